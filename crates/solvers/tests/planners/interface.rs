//! What callers rely on beside the numbers: errors, progress, and results that do not depend on history.

use std::sync::Arc;

use gridworld_core::{ActionSet, Policy};
use solvers::Progress;
use solvers::plan::{
    AssessError, PolicyError, PolicyEvaluation, PolicyIteration, Positive, Status, ValueIteration,
    WrongValueCount, tied_actions,
};

use crate::worlds::{TILES, generated, model};

#[test]
fn a_policy_that_does_not_fit_is_an_error() {
    let model = model("S.G", "gamma = 0.9", TILES);
    let sets = |bits: &[u16]| bits.iter().copied().map(ActionSet).collect::<Policy>();
    for (policy, error) in [
        (sets(&[]), PolicyError::WrongStates { expected: 3, found: 0 }),
        (sets(&[1, 0, 0]), PolicyError::NoAction { state: 1 }),
        (sets(&[1, 0b10_0001, 0]), PolicyError::UnknownAction { state: 1, action: 5 }),
        (Policy::weighted(2, vec![1.0; 6]).unwrap(), PolicyError::WrongActions { expected: 4, found: 2 }),
    ] {
        assert_eq!(model.assess(&policy), Err(AssessError::Policy(error)));
        assert_eq!(model.policy_value(&policy), Err(AssessError::Policy(error)));
        assert_eq!(PolicyEvaluation::default().solve(&model, policy).unwrap_err(), error);
    }
}

#[test]
fn actions_where_the_agent_does_not_act_are_ignored() {
    let model = model("S.G#", "gamma = 0.5", TILES);
    for policy in [vec![ActionSet(8); 4].into(), Policy::weighted(4, [0.0, 0.0, 0.0, 2.0].repeat(4)).unwrap()]
    {
        assert_eq!(model.policy_value(&policy), Ok(0.5));
        assert_eq!(PolicyEvaluation::default().solve(&model, policy).unwrap().values, [0.5, 1.0, 0.0, 0.0]);
    }
}

#[test]
fn a_world_without_a_start_is_solved_but_not_judged() {
    let model = model("..G", "gamma = 0.5", TILES);
    let solution = ValueIteration::default().solve(&model);
    assert_eq!(solution.values, [0.5, 1.0, 0.0]);
    assert_eq!((model.assess_solution(&solution), model.optimal_value()), (Err(AssessError::NoStart), None));
    assert!(model.start_can_end() && model.can_rank_policies());
}

#[test]
fn the_optimum_does_not_depend_on_what_was_solved_first() {
    for (kind, rules) in [("cluttered", "step_reward = -1"), ("frozen_lake", "")] {
        let world = || {
            generated(&format!("kind = '{kind}', size = 120"), &format!("gamma = 0.95\nslip = 0.2\n{rules}"))
        };
        for tolerance in [None, Positive::new(1e-6), Positive::new(1e-3)] {
            let used = world();
            ValueIteration { tolerance, ..Default::default() }.solve(&used);
            assert_eq!(used.optimal_value(), world().optimal_value());
        }
    }
}

#[test]
fn the_public_rule_for_ties_is_the_planners_own() {
    let model = generated("kind = 'open', size = 5", "gamma = 0.9\nslip = 0.2\nstep_reward = -1");
    let solution = ValueIteration::default().solve(&model);
    assert_eq!(solution.ties[0], ActionSet(0b1010));
    for (state, &ties) in solution.ties.iter().enumerate() {
        assert_eq!(tied_actions(model.table(), &solution.values, state, solution.error_bound), ties);
    }
}

#[test]
fn given_values_get_a_bound_and_a_policy() {
    let model = model("S..G", "gamma = 0.5", TILES);
    let right = model.solution_from(vec![0.25, 0.5, 1.0, 9.0], 3, None).unwrap();
    assert!(right.status == Status::Converged && right.error_bound < 1e-12 && right.values[3] == 0.0);
    assert_eq!(model.assess_solution(&right).unwrap().regret(), 0.0);
    for (first, error) in [(0.5, 0.25), (f64::NAN, f64::INFINITY)] {
        let wrong = model.solution_from(vec![first, 0.5, 1.0, 0.0], 3, None).unwrap();
        assert!(wrong.status == Status::Limit && (error..=1.001 * error).contains(&wrong.error_bound));
    }
    assert_eq!(model.solution_from(vec![], 0, None).unwrap_err(), WrongValueCount { expected: 4, found: 0 });
}

#[test]
fn long_solves_report_their_work() {
    let horizon = Some(300.try_into().unwrap());
    for planner in 0..3 {
        let progress = Arc::new(Progress::default());
        let model =
            generated("kind = 'open', size = 100", "gamma = 1\nslip = 0.2").with_progress(progress.clone());
        match planner {
            0 => ValueIteration::default().solve(&model),
            1 => ValueIteration { horizon, ..Default::default() }.solve(&model),
            _ => PolicyIteration::default().solve(&model),
        };
        assert!(progress.updates() >= 5000 && progress.partial_runs() == 0.0, "planner {planner}");
    }
}
