//! Synchronous sweeps and horizons, on worlds that are large and regular enough to be swept as vectors.

use gridworld_core::{Outcome, Policy, Table, TableBuilder, TableEntry};
use proptest::prelude::*;
use proptest::sample::select;
use solvers::plan::{Method, Model, PolicyEvaluation, Positive, Solution, ValueIteration};

use crate::reference;
use crate::strategies::{config, picks, policy, scenarios, tables};
use crate::worlds::{model, parsed};

/// A generated map with one kind of odd tile, rare or common, and a start anywhere.
fn regular_worlds(gammas: &'static [f64]) -> impl Strategy<Value = String> {
    let tiles = [
        "reward = -7",
        "reward = { one_of = [-3, 1, 2] }, on = 'leave'",
        "terminal = true",
        "reward = 2, terminal = true, on = 'leave'",
        "slip = 0.6",
        "wind = { towards = 'up', cells = { one_of = [0, 1, -2] } }",
        "jump = 'S'",
        "jump = '.'",
    ];
    let rules = ["", "", "", "moves = 8", "stay = true", "bump_reward = -2"];
    let slips = ["0", "0.2", "0.2", "{ forward = 0.7, left = 0.1, right = 0.1, back = 0.1 }"];
    let map = (3..20usize, 12..40usize, select(&[0.01, 0.2][..]), 0..1000u64);
    let rules = (select(gammas), select(&[0, -1][..]), select(slips.to_vec()), select(rules.to_vec()));
    (map, rules, select(tiles.to_vec()), (0..1000usize, 0..1000usize)).prop_map(|(map, rules, tile, start)| {
        let ((rows, columns, hazards, seed), (gamma, step, slip, rule)) = (map, rules);
        let start = [start.0 % (rows - 1), start.1 % columns];
        format!(
            "[world]\ngenerate = {{ kind = 'cluttered', size = [{rows}, {columns}], hazards = {hazards}, seed = {seed} }}\n\
             gamma = {gamma}\nstep_reward = {step}\nslip = {slip}\n{rule}\n\
             [tiles]\nX = {{ {tile} }}\nS.at = [{start:?}]\n'.'.at = [{start:?}]"
        )
    })
}

/// A river of states with the same offsets and up to 16 actions, where an ending leads to an active state.
fn river(states: usize, actions: usize) -> Table {
    let mut builder = TableBuilder::new(0.9, (0..actions).map(|action| format!("a{action}"))).unwrap();
    for (state, action) in (0..states).flat_map(|state| (0..actions).map(move |action| (state, action))) {
        let (next, reward) = ((state + action).min(states - 1), ((state * 7 + action) % 5) as f64 - 2.0);
        let entry = TableEntry { state, action, next, probability: 0.7, reward, ending: None };
        builder.add(entry).unwrap();
        let ending = (state % 50 == 3).then_some("sunk");
        builder.add(TableEntry { next: state.saturating_sub(1), probability: 0.3, ending, ..entry }).unwrap();
    }
    builder.start(states / 2).unwrap();
    builder.build().unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (at, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let is_close = expected.is_finite() && (found - expected).abs() <= 1e-11 * (1.0 + expected.abs());
        assert!(found == expected || is_close, "item {at}: {found}, not {expected}");
    }
}

/// Sweeps from zero, or from infinity where the optimum is, until the change is small or for 40 sweeps.
fn check_synchronous(model: &Model) {
    let (table, optimum) = (model.table(), ValueIteration::default().solve(model).values);
    let fixed = |values: Vec<f64>| -> Vec<f64> {
        values
            .iter()
            .zip(&optimum)
            .map(|(&value, &best)| if best.is_finite() { value } else { best })
            .collect()
    };
    let (mut values, mut sweeps, mut change) = (fixed(vec![0.0; table.states()]), 0, f64::INFINITY);
    // No sum of these rewards comes within rounding of this threshold.
    let small = 0.0123456789;
    while sweeps < 40 && change > small {
        let next = fixed(reference::backup(table, &values));
        change = next.iter().zip(&values).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        (values, sweeps) = (next, sweeps + 1);
    }
    let (method, stop_change) = (Method::Synchronous, Positive::new(small));
    let solution =
        ValueIteration { method, stop_change, max_iterations: Some(40), ..Default::default() }.solve(model);
    assert_eq!(solution.iterations, sweeps);
    assert_close(&solution.values, &values);
}

/// Follows the starts forwards under `policies`, one for each step, and compares every figure of `solution`.
fn check_figures(model: &Model, solution: &Solution, policies: &[Policy]) {
    let table = model.table();
    let mut chances = vec![0.0; table.states()];
    table.starts().iter().for_each(|&start| chances[start as usize] = 1.0 / table.starts().len() as f64);
    let (mut value, mut steps, mut endings) = (0.0, 0.0, vec![0.0; table.endings().len()]);
    for (step, policy) in policies.iter().enumerate() {
        let here = std::mem::replace(&mut chances, vec![0.0; table.states()]);
        for (state, &mass) in here.iter().enumerate() {
            steps += mass;
            for (action, share) in policy.chances(state) {
                for outcome @ Outcome { probability, reward, ending, .. } in
                    table.spelled_out(table.row(state).outcomes(action))
                {
                    let mass = mass * share * probability;
                    value += mass * reward * table.gamma().powi(step as i32);
                    *ending.map_or(&mut chances[outcome.next(state)], |ending| {
                        &mut endings[usize::from(ending)]
                    }) += mass;
                }
            }
        }
    }
    let (judged, optimum) =
        (model.assess_solution(solution).unwrap(), reference::sweeps(table, policies.len()));
    assert_close(
        &[judged.policy_value, judged.optimal_value, judged.expected_steps],
        &[value, table.at_start(&optimum).unwrap(), steps],
    );
    assert_close(&judged.endings, &endings);
}

fn check_horizon(model: &Model, given: Policy, steps: usize) {
    let (table, horizon) = (model.table(), |steps: usize| Some((steps as u64).try_into().unwrap()));
    let best = |steps| ValueIteration { horizon: horizon(steps), ..Default::default() }.solve(model);
    assert_close(&best(steps).values, &reference::sweeps(table, steps));
    // A solution's policy is for its first step, and is picked state by state.
    check_figures(model, &best(steps), &Vec::from_iter((1..=steps).rev().map(|left| best(left).policy)));

    let evaluation = PolicyEvaluation { horizon: horizon(steps), ..Default::default() };
    let followed = evaluation.solve(model, given.clone()).unwrap();
    assert_close(
        &followed.values,
        &reference::totals_within(table, &given, (table.gamma(), steps), |o| o.reward),
    );
    check_figures(model, &followed, &vec![given; steps]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, ..config() })]

    #[test]
    fn regular_worlds_give_the_textbook_iterates(scenario in regular_worlds(&[0.5, 0.9, 1.0]), picks in picks(), steps in 1..9usize) {
        let model = parsed(&scenario);
        check_synchronous(&model);
        check_horizon(&model, policy(model.table(), &picks), steps);
    }

    #[test]
    fn so_do_worlds_that_mix_every_feature(scenario in scenarios(3..=9, 9..=20, &[0.9, 1.0]), picks in picks()) {
        let model = parsed(&scenario);
        check_synchronous(&model);
        check_horizon(&model, policy(model.table(), &picks), 4);
    }

    #[test]
    fn so_do_built_tables(random in tables(60..=80, 1..=5, &[0.9, 1.0]), states in 1..300usize, actions in 1..=16usize, picks in picks()) {
        for model in [random, river(states, actions)].map(Model::new) {
            check_synchronous(&model);
            check_horizon(&model, policy(model.table(), &picks), 4);
        }
    }
}

#[test]
fn an_infinite_value_spoils_only_the_actions_that_risk_it() {
    // Below the corridor is a pit that cannot be left, and every step costs.
    let map = format!("S{}G\n##P{}", ".".repeat(70), "#".repeat(69));
    let tiles = "G.terminal = true\nP = { jump = 'P', on = 'leave' }";
    let model = model(&map, "gamma = 1\nstep_reward = -1", tiles);
    let solution = ValueIteration { method: Method::Synchronous, ..Default::default() }.solve(&model);
    assert_eq!((solution.values[0], solution.values[74]), (-71.0, f64::NEG_INFINITY));
}
