//! Random worlds that mix every feature, against the plain solvers.

use gridworld_core::{Policy, Table};
use proptest::prelude::*;
use solvers::plan::{Method, Model, PolicyEvaluation, Positive, Solution, Status, ValueIteration};

use crate::reference;
use crate::strategies::{config, picks, policy, scaled, scenarios, tables, wide_jumps};
use crate::worlds::{parsed, planned};

/// What the reference's own rounding may add to a gap.
const SLACK: f64 = 1e-9;

#[track_caller]
fn assert_within(found: &[f64], expected: &[f64], bound: f64) {
    assert_eq!(found.len(), expected.len());
    for (state, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let slack = SLACK * (1.0 + expected.abs());
        let close = found == expected || expected.is_finite() && (found - expected).abs() <= bound + slack;
        assert!(close, "state {state}: {found}, not {expected} within {bound}");
    }
}

/// The reference loses digits in proportion to the length of an episode, of totals that grow with it too.
fn reference_error(table: &Table, policy: &Policy) -> f64 {
    let steps = [1.0, table.gamma()].map(|gamma| reference::totals(table, policy, gamma, |_| 1.0));
    1e-14 * steps.into_iter().flatten().filter(|steps| steps.is_finite()).fold(0.0, f64::max).powi(2)
}

/// The status is right for the values, and the policy earns them.
fn assert_achieved(table: &Table, solution: &Solution) {
    let unbounded = solution.values.contains(&f64::INFINITY);
    assert_eq!(solution.status, if unbounded { Status::Unbounded } else { Status::Converged });
    let largest =
        solution.values.iter().filter(|value| value.is_finite()).fold(0.0, |a: f64, b| a.max(b.abs()));
    assert!(solution.error_bound <= (1e-12 * largest).max(1e-6), "bound {}", solution.error_bound);
    let bound = 2.0 * solution.error_bound + reference_error(table, &solution.policy);
    assert_within(&reference::evaluate(table, &solution.policy), &solution.values, bound);
}

fn check_discounted(model: &Model) {
    let table = model.table();
    let truth = reference::sweeps(table, 2 + (-36.0 / table.gamma().ln()) as usize);
    let start = table.at_start(&truth).unwrap();
    for solution in planned(model) {
        assert_within(&solution.values, &truth, solution.error_bound);
        assert_achieved(table, &solution);
        assert_within(&[table.at_start(&solution.values).unwrap()], &[start], 5e-7 * start.abs());
    }
    let tolerance = Positive::new(1e-6);
    for method in [Method::Auto, Method::Synchronous] {
        for max_iterations in [Some(1), Some(4), None] {
            let solution =
                ValueIteration { tolerance, method, max_iterations, ..Default::default() }.solve(model);
            assert_within(&solution.values, &truth, solution.error_bound);
            assert!(solution.iterations <= max_iterations.unwrap_or(u64::MAX));
            assert_eq!(solution.status == Status::Converged, solution.error_bound <= 1e-6);
        }
    }
}

fn check_against_all_policies(model: &Model) {
    let truth = reference::best_of_all_policies(model.table());
    for solution in planned(model) {
        assert_within(&solution.values, &truth, solution.error_bound);
        assert_achieved(model.table(), &solution);
    }
    let textbook =
        ValueIteration { method: Method::Synchronous, max_iterations: Some(3000), ..Default::default() };
    let solution = textbook.solve(model);
    assert_within(&solution.values, &truth, solution.error_bound);
}

fn check_cannot_be_improved(model: &Model) {
    let solutions = planned(model);
    assert_within(
        &solutions[0].values,
        &solutions[1].values,
        solutions[0].error_bound + solutions[1].error_bound,
    );
    for solution in solutions {
        assert_achieved(model.table(), &solution);
        // Infinities of both signs can meet in a backup.
        let kept = |(new, &old): (f64, &f64)| if old == f64::INFINITY { old } else { new };
        let improved: Vec<f64> = reference::backup(model.table(), &solution.values)
            .into_iter()
            .zip(&solution.values)
            .map(kept)
            .collect();
        assert_within(&improved, &solution.values, 2.0 * solution.error_bound);
    }
}

fn check_evaluation(model: &Model, policy: &Policy) {
    let table = model.table();
    let truth = reference::evaluate(table, policy);
    let solution = PolicyEvaluation::default().solve(model, policy.clone()).unwrap();
    // The reference gives an infinity to rewards that have no total.
    let defined =
        |(&found, &truth): (&f64, &f64)| if found.is_nan() && !truth.is_finite() { truth } else { found };
    let (steps, lost) = (reference::totals(table, policy, 1.0, |_| 1.0), reference_error(table, policy));
    let values: Vec<f64> = solution.values.iter().zip(&truth).map(defined).collect();
    assert_within(&values, &truth, solution.error_bound + lost);
    assert!(solution.error_bound <= 1e-6 + lost);

    let judged = model.assess(policy).unwrap();
    let at_start = |values: &[f64]| [table.at_start(values).unwrap()];
    assert_within(&[judged.expected_steps], &at_start(&steps), lost);
    for (ending, &chance) in judged.endings.iter().enumerate() {
        let chances = reference::totals(table, policy, 1.0, |o| f64::from(o.ending == Some(ending as u16)));
        assert_within(&[chance], &at_start(&chances), lost);
    }
    if at_start(&solution.values)[0].is_nan() {
        assert!(judged.policy_value.is_nan());
    } else {
        assert_within(&[judged.policy_value], &at_start(&truth), 2e-9 + lost);
        assert!(judged.regret() >= 0.0 || judged.optimal_value.is_nan(), "{judged:?}");
    }
    assert_eq!(model.policy_value(policy).unwrap().to_bits(), judged.policy_value.to_bits());
}

fn check_horizon(model: &Model, policy: &Policy, steps: usize) {
    let (table, horizon) = (model.table(), Some((steps as u64).try_into().unwrap()));
    let (best, optimum) =
        (ValueIteration { horizon, ..Default::default() }.solve(model), reference::sweeps(table, steps));
    assert_eq!(best.status, Status::Finished);
    assert_within(&best.values, &optimum, 0.0);

    let followed = PolicyEvaluation { horizon, ..Default::default() }.solve(model, policy.clone()).unwrap();
    let values = reference::totals_within(table, policy, (table.gamma(), steps), |outcome| outcome.reward);
    assert_within(&followed.values, &values, 0.0);
    let (judged, lengths) = (
        model.assess_solution(&followed).unwrap(),
        reference::totals_within(table, policy, (1.0, steps), |_| 1.0),
    );
    let expected = [&values, &optimum, &lengths].map(|values| table.at_start(values).unwrap());
    assert_within(&[judged.policy_value, judged.optimal_value, judged.expected_steps], &expected, 0.0);
}

/// The figures of `policy`, in units of ten to the `power`.
fn figures(model: &Model, policy: &Policy, power: i32) -> [f64; 3] {
    let judged = model.assess(policy).unwrap();
    // Any number will do for a total that does not exist, so long as it is the same.
    [judged.policy_value, judged.optimal_value, judged.regret()]
        .map(|x| if x.is_nan() { 7.0 } else { x / 10f64.powi(power) })
}

fn has_few_policies(model: &Model) -> bool {
    let states = (0..model.table().states()).filter(|&state| model.table().is_active(state)).count();
    model.table().actions().len().pow(states as u32) <= 1100
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn discounted_planners_are_within_their_bounds(
        scenario in scenarios(1..=6, 2..=7, &[0.0, 0.5, 0.9, 0.98]),
    ) {
        check_discounted(&parsed(&scenario));
    }

    #[test]
    fn undiscounted_planners_match_the_best_of_all_policies(scenario in scenarios(1..=2, 2..=3, &[1.0])) {
        let model = parsed(&scenario);
        // A rejected case is replaced by another, and too many rejections fail the test.
        prop_assume!(has_few_policies(&model));
        check_against_all_policies(&model);
    }

    #[test]
    fn long_sighted_values_are_achieved_and_cannot_be_improved(
        scenario in scenarios(1..=7, 2..=7, &[1.0, 1.0, 1.0, 0.9999]),
    ) {
        check_cannot_be_improved(&parsed(&scenario));
    }

    #[test]
    fn any_policy_is_evaluated_exactly(scenario in scenarios(1..=6, 2..=6, &[0.9, 1.0]), picks in picks()) {
        let model = parsed(&scenario);
        check_evaluation(&model, &policy(model.table(), &picks));
    }

    #[test]
    fn a_horizon_gives_the_textbook_iterate(
        scenario in scenarios(1..=5, 2..=5, &[0.9, 1.0]),
        picks in picks(),
        steps in 0..12usize,
    ) {
        let model = parsed(&scenario);
        check_horizon(&model, &policy(model.table(), &picks), steps);
    }

    #[test]
    fn built_tables_with_up_to_16_actions_are_solved(
        table in tables(1..=12, 1..=16, &[0.0, 0.5, 0.9]),
        picks in picks(),
    ) {
        let model = Model::new(table);
        check_discounted(&model);
        check_evaluation(&model, &policy(model.table(), &picks));
        check_horizon(&model, &policy(model.table(), &picks), 5);
    }

    #[test]
    fn undiscounted_built_tables_are_solved(
        small in tables(1..=5, 1..=3, &[1.0]),
        large in tables(1..=40, 1..=16, &[1.0]),
        picks in picks(),
    ) {
        check_against_all_policies(&Model::new(small));
        let model = Model::new(large);
        check_cannot_be_improved(&model);
        check_evaluation(&model, &policy(model.table(), &picks));
    }

    #[test]
    fn wide_jumps_are_worth_their_landings_one_by_one(
        scenario in wide_jumps(&[0.5, 0.9, 0.9999, 1.0, 1.0]),
        picks in picks(),
    ) {
        let model = parsed(&scenario);
        prop_assert_eq!(model.table().chance_nodes().len(), 1);
        check_cannot_be_improved(&model);
        check_evaluation(&model, &policy(model.table(), &picks));
    }

    #[test]
    fn textbook_sweeps_cross_wide_jumps(scenario in wide_jumps(&[0.5]), picks in picks()) {
        let model = parsed(&scenario);
        check_discounted(&model);
        check_horizon(&model, &policy(model.table(), &picks), 5);
    }

    #[test]
    fn the_unit_of_reward_changes_only_the_unit(
        scenario in scenarios(1..=6, 2..=7, &[0.5, 0.9, 0.99, 1.0, 1.0]),
        picks in picks(),
    ) {
        let plain = parsed(&scenario);
        let (solutions, given) = (planned(&plain), policy(plain.table(), &picks));
        for power in [-60, -12, 9, 12] {
            let model = parsed(&scaled(&scenario, power));
            for (found, expected) in planned(&model).iter().zip(&solutions) {
                prop_assert_eq!(found.status, expected.status, "at 1e{}", power);
                let values: Vec<f64> = found.values.iter().map(|value| value / 10f64.powi(power)).collect();
                let bound = expected.error_bound + found.error_bound / 10f64.powi(power);
                assert_within(&values, &expected.values, bound);
                prop_assert!(found.error_bound <= 1.3e-5 * 10f64.powi(power));
                for ((found, expected), value) in found.ties.iter().zip(&expected.ties).zip(&expected.values) {
                    // Gains and costs that cancel exactly in one unit leave their rounding in another.
                    let may_cancel = value.abs() < 1e-6 && found.0 & expected.0 != 0;
                    prop_assert!(found == expected || may_cancel, "at 1e{}", power);
                }
                let [_, _, regret] = figures(&model, &found.policy, power);
                prop_assert_eq!(regret, figures(&plain, &expected.policy, 0)[2]);
            }
            let (found, expected) = (figures(&model, &given, power), figures(&plain, &given, 0));
            assert_within(&found, &expected, 1e-8);
            prop_assert_eq!(found[2] == 0.0, expected[2] == 0.0);
            prop_assert_eq!(model.can_rank_policies(), plain.can_rank_policies());
        }
    }
}
