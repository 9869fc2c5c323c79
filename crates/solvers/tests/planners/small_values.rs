//! Values and chances far below any tolerance still have six digits right.

use gridworld_core::{ActionSet, Policy};
use solvers::plan::{Model, PolicyEvaluation, Positive, Status, ValueIteration};

use crate::reference;
use crate::worlds::{TILES, all_planners, assert_six_digits, generated, model, planned};

const SLIPPERY: &str = "slip = '2/3'";

fn corridor(steps: usize, rules: &str) -> Model {
    model(&format!("S{}G", ".".repeat(steps - 1)), rules, TILES)
}

fn always(model: &Model, action: usize) -> Policy {
    vec![ActionSet::only(action); model.table().states()].into()
}

#[track_caller]
fn assert_all_find(model: &Model, optimum: f64) {
    for solution in all_planners(model) {
        assert!(solution.status == Status::Converged && solution.error_bound <= 1e-6);
        assert_six_digits(model.table().at_start(&solution.values).unwrap(), optimum);
        let judged = model.assess_solution(&solution).unwrap();
        assert_six_digits(judged.optimal_value, optimum);
        assert_six_digits(judged.policy_value, optimum);
    }
}

#[test]
fn a_far_goal_is_worth_its_discount() {
    for steps in [100, 200, 2000, 6000] {
        let model = corridor(steps, "gamma = 0.9");
        assert_all_find(&model, 0.9f64.powi(steps as i32 - 1));
        assert_eq!(model.policy_value(&always(&model, 0)), Ok(0.0));
        assert!(model.can_rank_policies());
    }
}

#[test]
fn lakes_agree_with_plain_sweeps_however_small_the_start() {
    // The plain sweeps only add, so they keep every digit. The last lake is large enough to be judged by sweeps.
    for (size, gamma, sweeps) in [(20, 0.9, 500), (50, 0.9, 800), (30, 0.5, 200), (112, 0.7, 600)] {
        let rules = format!("gamma = {gamma}\n{SLIPPERY}");
        let lake = generated(&format!("kind = 'frozen_lake', size = {size}, density = 0.1"), &rules);
        let table = lake.table();
        assert_all_find(&lake, reference::sweeps(table, sweeps)[0]);

        let uniform = table.uniform_policy();
        let truth = reference::totals_within(table, &uniform, (gamma, sweeps), |outcome| outcome.reward)[0];
        assert_six_digits(lake.policy_value(&uniform).unwrap(), truth);
        assert_six_digits(PolicyEvaluation::default().solve(&lake, uniform).unwrap().values[0], truth);
    }
}

#[test]
fn an_undiscounted_narrow_bridge_is_crossed_with_its_closed_form_chance() {
    // Walking straight on succeeds once in three steps. Facing a side does a little better.
    for steps in [25, 90] {
        let (holes, bridge) = ("H".repeat(steps + 1), format!("S{}G", ".".repeat(steps - 1)));
        let model = model(&format!("{holes}\n{bridge}\n{holes}"), &format!("gamma = 1\n{SLIPPERY}"), TILES);
        let truth = model.table().at_start(&reference::sweeps(model.table(), 2000)).unwrap();
        assert_all_find(&model, truth);
        let judged = model.assess(&always(&model, 3)).unwrap();
        assert_six_digits(judged.policy_value, 3f64.powi(-(steps as i32)));
        assert_six_digits(judged.endings[0], 3f64.powi(-(steps as i32)));
        assert!(judged.regret() > 0.0);
    }
}

#[test]
fn rare_endings_keep_their_digits_in_a_world_judged_by_sweeps() {
    // G comes first among the endings, and then last.
    for tiles in ["", "[tiles]\nH = { terminal = true }\nG = { reward = 1, terminal = true }"] {
        let rules = format!("gamma = 0.99\n{SLIPPERY}\n{tiles}");
        let lake = generated("kind = 'frozen_lake', size = 116, density = 0.2", &rules);
        let (table, uniform) = (lake.table(), lake.table().uniform_policy());
        let goal = table.endings().iter().position(|name| name == "G").unwrap();
        let truth = reference::totals_within(table, &uniform, (1.0, 900), |outcome| outcome.reward)[0];
        assert!(truth < 1e-30);
        assert_six_digits(lake.assess(&uniform).unwrap().endings[goal], truth);
    }
}

#[test]
fn several_starts_are_judged_by_their_mean() {
    let model = model(&format!("S{}S{}G#S", ".".repeat(9), ".".repeat(299)), "gamma = 0.9", TILES);
    assert_all_find(&model, (0.9f64.powi(309) + 0.9f64.powi(299)) / 3.0);
    assert!(!model.start_can_end());
}

#[test]
fn a_start_worth_nothing_is_exactly_zero() {
    let hazard = "G = { reward = 1, terminal = true }\nX = { reward = -10 }";
    for (map, rules) in
        [("S#.G", "gamma = 0.95\nslip = 0.2"), ("S.X.G", "gamma = 0.95"), ("S.X.G", "gamma = 1")]
    {
        let model = model(map, rules, hazard);
        assert_all_find(&model, 0.0);
        assert!(model.can_rank_policies());
        assert_eq!(model.start_can_end(), map != "S#.G");
    }
}

#[test]
fn a_fair_bet_on_every_step_does_not_drown_the_goal() {
    let rules = "gamma = 0.5\nslip = { forward = 0.7, stay = 0.3 }\n\
                 step_reward = { one_of = [-0.1, 0.2], weights = [2, 1] }";
    // Each step forward takes a geometric number of tries.
    let per_step: f64 = 0.7 * 0.5 / (1.0 - 0.3 * 0.5);
    assert_all_find(&corridor(80, rules), per_step.powi(80) / 0.5);
}

#[test]
fn rewards_that_cancel_leave_no_regret() {
    // The toll is what the prize is worth from there, so going and staying are both worth 0.
    let tiles = "G = { reward = 1, terminal = true }\nX = { reward = -0.343, jump = 'a' }\na = {}";
    let model = model("SX#a..G", "gamma = 0.7", tiles);
    for solution in planned(&model) {
        assert!(solution.status == Status::Converged && solution.values[0].abs() < 1e-15);
    }
    for action in [0, 3] {
        assert_eq!(model.assess(&always(&model, action)).unwrap().regret(), 0.0);
    }
}

#[test]
fn a_goal_lost_in_rounding_or_underflow_cannot_rank_policies() {
    for (steps, rules, can_rank) in [
        (100, "gamma = 0.9\nstep_reward = -1", true),
        (230, "gamma = 0.9\nstep_reward = -1", true),
        (500, "gamma = 0.9\nstep_reward = -1", false),
        (160, "gamma = 0.9\nstep_reward = -1\nslip = '2/3'", false),
        (500, "gamma = 1\nstep_reward = -1", true),
        (8000, "gamma = 0.9", false),
        (5000, "gamma = 0.9\nslip = '2/3'", false),
    ] {
        let model = corridor(steps, rules);
        assert_eq!(model.can_rank_policies(), can_rank, "{steps} steps, {rules}");
        assert_eq!(model.assess(&always(&model, 2)).unwrap().regret() > f64::MIN_POSITIVE, can_rank);
        assert!(planned(&model).iter().all(|solution| solution.status == Status::Converged));
    }
}

#[test]
fn an_explicit_tolerance_asks_for_no_more_than_itself() {
    let lake =
        generated("kind = 'frozen_lake', size = 50, density = 0.1", &format!("gamma = 0.9\n{SLIPPERY}"));
    let loose = ValueIteration { tolerance: Positive::new(1e-6), ..Default::default() }.solve(&lake);
    let strict = ValueIteration::default().solve(&lake);
    assert!(loose.status == Status::Converged && loose.iterations < strict.iterations / 2);
    // The judge is not misled by it.
    let judged = lake.assess_solution(&loose).unwrap();
    assert_six_digits(judged.optimal_value, strict.values[0]);
    assert!(judged.policy_value < 0.9 * judged.optimal_value);
}
