//! Random worlds that mix every feature, against the plain solvers.

use gridworld_core::{ActionSet, Table, World};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use solvers::plan::{Method, Model, PolicyEvaluation, PolicyIteration, Solution, Status, ValueIteration};

use crate::reference;

/// What the reference's own rounding may add to a gap.
const SLACK: f64 = 1e-9;

fn scenarios(rows: usize, columns: usize, gammas: &'static [f64]) -> impl Strategy<Value = String> {
    let symbols = || select("........####SGGHXXCJKWIa".chars().collect::<Vec<_>>());
    let map = (1..=rows, 2..=columns).prop_flat_map(move |(rows, columns)| {
        prop::collection::vec(prop::collection::vec(symbols(), columns).prop_map(String::from_iter), rows)
    });
    let slip = || {
        let tables = [
            "{ forward = 0.6, left = 0.1, back = 0.2, stay = 0.1 }",
            "{ forward = 0.7, left = 0.1, right = 0.1, back = 0.1 }",
        ];
        select([&["0", "0", "0.2", "\"2/3\""][..], &tables].concat())
    };
    let reward = || {
        select(
            &["0", "0", "-1", "-1", "1", "-0.04", "-5", "2", "{ one_of = [-3, 1] }", "{ one_of = [-1, 1] }"]
                [..],
        )
    };
    let step = select(&["0", "0", "-1", "-1", "-0.04", "{ one_of = [-12, 10] }", "0.5"][..]);
    let rules =
        (select(gammas), step, select(&[0, 0, -1][..]), slip(), select(&[4, 4, 8][..]), any::<[bool; 3]>());
    let tiles = (
        [reward(), reward(), reward(), reward()],
        slip(),
        select(&["enter", "leave"][..]),
        select(&["up", "left"][..]),
    );
    (map, rules, tiles).prop_map(|(map, (gamma, step, bump, slip, moves, flags), (rewards, ice, on, towards))| {
        let [stay, cut_corners, barrier] = flags;
        let barriers = if barrier { "[[[0, 0], [0, 1]]]" } else { "[]" };
        let jump = if map.concat().contains('a') { ", jump = \"a\"" } else { "" };
        let [hole, coin, enter_jump, leave_jump] = rewards;
        format!(
            "[world]\nmap = \"\"\"\n{}\n\"\"\"\ngamma = {gamma}\nstep_reward = {step}\nbump_reward = {bump}\n\
             slip = {slip}\nmoves = {moves}\nstay = {stay}\ncut_corners = {cut_corners}\ndiagonal_cost = 1.5\n\
             barriers = {barriers}\n[tiles]\nG = {{ reward = 3, terminal = true, on = \"{on}\" }}\n\
             H = {{ reward = {hole}, terminal = true }}\nX = {{ reward = -7 }}\nC = {{ reward = {coin}, on = \"{on}\" }}\n\
             J = {{ reward = {enter_jump}{jump} }}\nK = {{ reward = {leave_jump}{jump}, on = \"leave\" }}\na = {{}}\n\
             W = {{ wind = {{ towards = \"{towards}\", cells = {{ one_of = [1, 2], weights = [3, 1] }} }} }}\n\
             I = {{ slip = {ice} }}\n",
            map.join("\n")
        )
    })
}

fn model(scenario: &str) -> Model {
    Model::new(World::from_toml(scenario).unwrap().table())
}

fn planned(model: &Model) -> [Solution; 2] {
    [ValueIteration::default().solve(model), PolicyIteration::default().solve(model)]
}

#[track_caller]
fn assert_within(found: &[f64], expected: &[f64], bound: f64) {
    for (state, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let slack = SLACK * (1.0 + expected.abs());
        let close = found == expected || expected.is_finite() && (found - expected).abs() <= bound + slack;
        assert!(close, "state {state}: {found}, not {expected} within {bound}");
    }
}

/// The reference loses digits in proportion to the length of an episode, of totals that grow with it too.
fn reference_error(table: &Table, policy: &[ActionSet]) -> f64 {
    let steps = reference::totals(table, policy, 1.0, |_| 1.0);
    1e-14 * steps.into_iter().filter(|steps| steps.is_finite()).fold(0.0, f64::max).powi(2)
}

/// The status is right for the values, and the policy earns them.
fn assert_achieved(table: &Table, solution: &Solution) {
    let unbounded = solution.values.contains(&f64::INFINITY);
    let reached = if solution.error_bound <= 1e-6 { Status::Converged } else { Status::Limit };
    assert_eq!(solution.status, if unbounded { Status::Unbounded } else { reached });
    let largest =
        solution.values.iter().filter(|value| value.is_finite()).fold(0.0, |a: f64, b| a.max(b.abs()));
    assert!(solution.error_bound <= (1e-12 * largest).max(1e-6), "bound {}", solution.error_bound);
    let bound = 2.0 * solution.error_bound + reference_error(table, &solution.policy);
    assert_within(&reference::evaluate(table, &solution.policy), &solution.values, bound);
}

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn discounted_planners_are_within_their_bounds(scenario in scenarios(6, 7, &[0.0, 0.5, 0.9, 0.98])) {
        let model = model(&scenario);
        let truth = reference::sweeps(model.table(), 1800);
        for solution in planned(&model) {
            assert_within(&solution.values, &truth, solution.error_bound);
            assert_achieved(model.table(), &solution);
        }
        for method in [Method::Auto, Method::Synchronous] {
            for max_iterations in [Some(1), Some(4), None] {
                let solution = ValueIteration { method, max_iterations, ..Default::default() }.solve(&model);
                assert_within(&solution.values, &truth, solution.error_bound);
                prop_assert!(solution.iterations <= max_iterations.unwrap_or(u64::MAX));
                prop_assert_eq!(solution.status == Status::Converged, solution.error_bound <= 1e-6);
            }
        }
    }

    #[test]
    fn undiscounted_planners_match_the_best_of_all_policies(scenario in scenarios(2, 3, &[1.0])) {
        let model = model(&scenario);
        if let Some(truth) = reference::best_of_all_policies(model.table()) {
            for solution in planned(&model) {
                assert_within(&solution.values, &truth, solution.error_bound);
                assert_achieved(model.table(), &solution);
            }
            let textbook = ValueIteration { method: Method::Synchronous, max_iterations: Some(3000), ..Default::default() };
            let solution = textbook.solve(&model);
            assert_within(&solution.values, &truth, solution.error_bound);
        }
    }

    #[test]
    fn long_sighted_values_are_achieved_and_cannot_be_improved(scenario in scenarios(7, 7, &[1.0, 1.0, 1.0, 0.9999])) {
        let model = model(&scenario);
        let solutions = planned(&model);
        assert_within(&solutions[0].values, &solutions[1].values, solutions[0].error_bound + solutions[1].error_bound);
        for solution in solutions {
            assert_achieved(model.table(), &solution);
            let mut improved = reference::backup(model.table(), &solution.values);
            // Infinities of both signs can meet in a backup.
            improved.iter_mut().zip(&solution.values).filter(|(_, old)| **old == f64::INFINITY).for_each(|(new, old)| *new = *old);
            assert_within(&improved, &solution.values, 2.0 * solution.error_bound);
        }
    }

    #[test]
    fn any_policy_is_evaluated_exactly(scenario in scenarios(6, 6, &[0.9, 1.0]), picks in any::<[[u16; 6]; 6]>()) {
        let model = model(&scenario);
        let table = model.table();
        let pick = |(state, &bits): (usize, &u16)| match ActionSet(bits & bits >> 5 & table.actions_in(state).0) {
            ActionSet::EMPTY => table.actions_in(state).first(),
            some => some,
        };
        let policy: Vec<_> = picks.as_flattened()[..table.states()].iter().enumerate().map(pick).collect();
        let truth = reference::evaluate(table, &policy);
        let solution = PolicyEvaluation::default().solve(&model, policy.clone());
        let defined = |(&found, &truth): (&f64, &f64)| if found.is_nan() && truth.is_infinite() { truth } else { found };
        let (steps, lost) = (reference::totals(table, &policy, 1.0, |_| 1.0), reference_error(table, &policy));
        assert_within(&solution.values.iter().zip(&truth).map(defined).collect::<Vec<_>>(), &truth, solution.error_bound + lost);
        prop_assert!(solution.error_bound <= 1e-6 + lost);

        if let Some(judged) = model.assess(&policy) {
            let at_start = |values: &[f64]| [table.at_start(values).unwrap()];
            assert_within(&[judged.expected_steps], &at_start(&steps), lost);
            for (ending, &chance) in judged.endings.iter().enumerate() {
                let chances = reference::totals(table, &policy, 1.0, |o| f64::from(o.ending == Some(ending as u16)));
                assert_within(&[chance], &at_start(&chances), lost);
            }
            if !judged.policy_value.is_nan() {
                assert_within(&[judged.policy_value], &at_start(&truth), 2e-9 + lost);
                prop_assert!(judged.regret() >= 0.0 || judged.regret().is_nan(), "{judged:?}");
            }
        }
    }

    #[test]
    fn a_horizon_gives_the_textbook_iterate(scenario in scenarios(5, 5, &[0.9, 1.0]), steps in 0..12usize) {
        let model = model(&scenario);
        let horizon = Some((steps as u64).try_into().unwrap());
        let solution = ValueIteration { horizon, ..Default::default() }.solve(&model);
        prop_assert_eq!(solution.status, Status::Finished);
        assert_within(&solution.values, &reference::sweeps(model.table(), steps), 0.0);
    }
}
