//! Figures that could mislead, and what is said of them.

use crate::lab::{HAZARD, Lab, Row};

const GOAL: &str = "\ntiles.G = { terminal = true }\n";

fn first_run(case: &str) -> (Lab, Row) {
    let lab = Lab::new(case);
    lab.run("sweep case.toml");
    let run = lab.csv("results/case/runs.csv").remove(0);
    (lab, run)
}

#[test]
fn a_run_says_why_it_may_not_end() {
    let (_, walled) = first_run(&format!("world = {{ map = 'S#G', gamma = 0.9 }}{GOAL}"));
    assert_eq!(walled.text("note"), "the start cannot reach an ending");
    let (_, circling) = first_run(&format!(
        "world = {{ map = 'S..G', gamma = 1, step_reward = -1 }}{GOAL}policy_evaluation.policy = '><>G'"
    ));
    assert_eq!([circling.text("regret"), circling.text("note")], ["inf", "the policy may never end"]);
}

#[test]
fn a_regret_that_floating_point_cannot_see_is_not_called_zero() {
    let corridor = |steps: usize| {
        format!("world = {{ map = 'S{}G', gamma = 0.9, step_reward = -1 }}{GOAL}", ".".repeat(steps))
    };
    assert_eq!(first_run(&corridor(50)).1.text("note"), "");
    let (lab, far) = first_run(&corridor(500));
    assert!(far.text("note").contains("cannot tell policies apart"));
    for command in ["sweep", "show"] {
        assert!(
            lab.run(&format!("{command} case.toml --set world.slip=0"))
                .replace('\n', " ")
                .contains("regret too small to tell")
        );
    }
}

#[test]
fn the_console_counts_endless_policies_and_truncations() {
    let lab = Lab::new(HAZARD);
    let said = lab.run("sweep scenarios/cliff.toml");
    let endless = lab.csv("results/cliff/summary.csv")[2].text("runs_endless").to_owned();
    assert!(
        said.contains(&format!("median regret 4; {endless} of 100 policies may never end"))
            && !said.contains("inf"),
        "{said}"
    );
    assert!(
        lab.notes("sweep case.toml --set 'sarsa={ episodes = 50, max_steps = 6 }'")
            .contains("1 run of sarsa: max_steps cut")
    );
    assert!(!lab.notes("sweep case.toml --set sarsa.episodes=50").contains("max_steps"));
}

#[test]
fn a_mean_never_stands_for_runs_that_it_leaves_out() {
    let (lab, _) = first_run(&format!(
        "{HAZARD}[q_learning]\nsteps = 30\nseeds = 40\nepsilon = 1\n[output]\ncurve_points = 2"
    ));
    let without = lab.csv("results/case/runs.csv").iter().filter(|run| run.text("episodes") == "0").count();
    let summary = lab.csv("results/case/summary.csv").remove(0);
    assert!(0 < without && without < 40 && summary.number("runs_without_episode") == without as f64);
    for part in ["mean", "ci_low", "ci_high", "median", "sd"] {
        assert!(
            summary.text(&format!("mean_return_{part}")).is_empty()
                && summary.number(&format!("regret_{part}")) >= 0.0
        );
    }
    for window in lab.csv("results/case/curve_summary.csv") {
        assert!(window.number("runs") > 0.0 && window.text("mean_return_mean").is_empty());
    }
}

/// Real regrets come in clusters, one for each policy, and a few seeds can all miss the worst.
#[test]
fn intervals_cover_the_mean_of_many_seeds() {
    let exits = "world = { map = \"...G\\n.#.X\\nS...\", gamma = 0.95, step_reward = -0.04, slip = 0.2 }\n\
                 tiles = { G = { reward = 1, terminal = true }, X = { reward = -1, terminal = true } }\n[q_learning]";
    let hazard = HAZARD.replace("gamma", "slip = 0.1\ngamma") + "[q_learning]\nalpha = { visits = 1 }";
    for world in [exits, &hazard] {
        assert_covered(&Lab::new(&format!(
            "{world}\nepisodes = 200\n[output]\nvalues = false\ncurve_points = 0"
        )));
    }
}

fn assert_covered(lab: &Lab) {
    let sweep = |seeds: &str| {
        lab.run(&format!("sweep case.toml --set '{seeds}'"));
        lab.csv("results/case/summary.csv")
    };
    let truth = sweep("q_learning.seeds=6000").remove(0);
    for count in [3, 5, 10, 30] {
        let groups = sweep(&format!(
            "sweep.q_learning.seeds={:?}",
            (0..6000).collect::<Vec<_>>().chunks(count).collect::<Vec<_>>()
        ));
        for metric in ["regret", "mean_return", "policy_value"] {
            let (mean, end) = (truth.number(&format!("{metric}_mean")), |row: &Row, end| {
                row.text(&format!("{metric}_ci_{end}")).parse::<f64>()
            });
            let covers = |row: &&Row| {
                end(row, "low").is_ok_and(|low| low <= mean)
                    && end(row, "high").is_ok_and(|high| mean <= high)
            };
            let share = groups.iter().filter(covers).count() as f64 / groups.len() as f64;
            assert!(share >= 0.9, "{metric} with {count} seeds: {share}");
        }
    }
}

#[test]
fn likely_mistakes_in_a_world_are_warned_of() {
    let lab = Lab::new(&format!("{HAZARD}Z = {{ reward = 1 }}\nS = {{ at = [[0, 0]] }}"));
    for command in ["check", "sweep"] {
        let said = lab.notes(&format!("{command} case.toml"));
        assert!(
            said.contains("warning: tiles.Z: this tile is on no cell") && said.contains("case.toml:15:"),
            "{said}"
        );
        assert!(said.contains("both drawn in the map and placed"), "{said}");
    }
    // A tile that some world has is no mistake.
    assert_eq!(
        lab.notes("check case.toml --set 'tiles.S.at=[]' --set 'sweep.tiles.Z.at=[[], [[0, 1]]]'"),
        ""
    );
    assert_eq!(lab.notes("check scenarios"), "");
}
