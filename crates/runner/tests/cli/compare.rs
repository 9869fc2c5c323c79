//! `compare`, `--where` and the console's summary.

use crate::lab::{HAZARD, Lab, Row, mean, parse_csv};

fn swept() -> Lab {
    let lab = Lab::new(&format!(
        "{HAZARD}[value_iteration]\n[learners]\nepisodes = 40\nseeds = 20\n[q_learning]\n[sarsa]\nalpha = 0.3\n\
         [sweep]\nworld.slip = [0, '1/5']\nlearners.alpha = {{ from = 0.1, to = 0.9, step = 0.2 }}"
    ));
    lab.run("sweep case.toml");
    lab
}

fn compare(lab: &Lab, options: &str) -> Vec<Row> {
    parse_csv(lab.run(&format!("compare results/case --csv {options}")).as_bytes())
}

#[test]
fn even_seeds_choose_and_odd_ones_score() {
    let lab = swept();
    let (runs, rows) = (lab.csv("results/case/runs.csv"), compare(&lab, "--metric total_reward"));
    assert_eq!(rows.len(), 4);
    for (slip, pair) in ["0", "0.2"].into_iter().zip(rows.chunks(2)) {
        let rewards = |solver: &str, alpha: &str, first: usize, step: usize| -> Vec<f64> {
            let is_wanted = |run: &&Row| {
                [run.text("world.slip"), run.text("solver"), run.text("learners.alpha")]
                    == [slip, solver, alpha]
            };
            runs.iter()
                .filter(is_wanted)
                .skip(first)
                .step_by(step)
                .map(|run| run.number("total_reward"))
                .collect()
        };
        let on_even = |alpha| mean(&rewards("q_learning", alpha, 0, 2));
        let best =
            ["0.1", "0.3", "0.5", "0.7", "0.9"].into_iter().max_by(|a, b| on_even(a).total_cmp(&on_even(b)));
        for row in pair {
            let (alpha, scores) = match row.text("solver") {
                "sarsa" => ("", rewards("sarsa", "", 0, 1)),
                _ => (best.unwrap(), rewards("q_learning", best.unwrap(), 1, 2)),
            };
            assert_eq!((row.text("learners.alpha"), row.number("runs")), (alpha, scores.len() as f64));
            assert!((row.number("mean") - mean(&scores)).abs() < 1e-9);
            let difference = row.number("mean") - pair[0].number("mean");
            assert!(difference <= 0.0 && row.number("difference") == difference);
            assert!(
                (row.number("difference_ci_low")..=row.number("difference_ci_high")).contains(&difference)
            );
        }
    }
}

#[test]
fn two_seeds_give_the_paired_interval_of_the_tables() {
    let lab = swept();
    let picked = "--where slip=1/5 --where alpha=0.1 --where alpha=9e-1 --where seed=3 --where seed=4";
    let rows = compare(&lab, &format!("--metric steps --by alpha {picked}"));
    let runs = lab.csv("results/case/runs.csv");
    let steps = |row: &Row, seed| {
        let is_wanted = |run: &&Row| {
            ["world.slip", "learners.alpha"].iter().all(|axis| run.text(axis) == row.text(axis))
                && run.text("seed") == seed
        };
        runs.iter().find(is_wanted).unwrap().number("steps")
    };
    let [first, second] = ["3", "4"].map(|seed| steps(&rows[1], seed) - steps(&rows[0], seed));
    let half_width = 12.706205 * (first - second).abs() / 2.0;
    assert!(rows.len() == 2 && first + second >= 0.0 && half_width > 0.0);
    assert!((rows[1].number("difference_ci_high") - (first + second) / 2.0 - half_width).abs() < 1e-6);
}

#[test]
fn a_planner_is_compared_only_when_named_or_when_one_learner_is() {
    let lab = swept();
    let solvers =
        |options| compare(&lab, options).iter().map(|row| row.text("solver").to_owned()).collect::<Vec<_>>();
    assert!(!solvers("").contains(&"value_iteration".to_owned()));
    assert!(lab.run("compare results/case").contains("Planners are left out"));
    assert_eq!(
        solvers("--where solver=sarsa --where solver=value_iteration --where slip=0.2"),
        ["value_iteration", "sarsa"]
    );
}

#[test]
fn a_condition_that_picks_nothing_says_what_there_is() {
    let lab = swept();
    for (options, cause) in [
        ("--where solver=td", "value_iteration, q_learning, sarsa"),
        ("--where slip=0.3", "0, 0.2"),
        ("--where gamma=1", "solver, seed, world.slip, learners.alpha"),
        ("--where seed=20", "no run has seed=20"),
        ("--where solver=sarsa --where alpha=0.1", "solver=sarsa and alpha=0.1"),
        ("--where sarsa", "COLUMN=VALUE"),
        ("--metric status", "total_reward"),
        ("--metric iterations --where solver=sarsa", "none of these runs"),
        ("--by slip", "varies the world"),
        ("--by epsilon", "learners.alpha"),
    ] {
        let said = lab.fail(&format!("compare results/case {options}"), 2);
        assert!(said.contains(cause), "{options}: {said}");
    }
}

#[test]
fn the_console_shows_the_best_of_each_solver_and_world() {
    let lab = swept();
    let (said, summary) = (lab.run("sweep case.toml"), lab.csv("results/case/summary.csv"));
    assert!(said.contains("the best 8 of 14") && said.matches("  sarsa ").count() == 2, "{said}");
    for slip in ["0", "0.2"] {
        let settings =
            summary.iter().filter(|row| [row.text("solver"), row.text("world.slip")] == ["q_learning", slip]);
        let badness = |row: &Row| (row.number("regret_mean"), -row.number("total_reward_mean"));
        let best = settings.min_by(|a, b| badness(a).partial_cmp(&badness(b)).unwrap()).unwrap();
        let first = said.lines().find(|line| line.contains(&format!("q_learning slip={slip} "))).unwrap();
        assert!(first.contains(&format!("alpha={}", best.text("learners.alpha"))), "{said}");
    }
}

#[test]
fn a_learner_that_diverged_comes_last() {
    let lab = Lab::new(
        "world = { map = 'S.........G', gamma = 1, step_reward = -1, moves = ['left', 'right'] }\n\
         tiles.G.terminal = true\n\
         td = { policy = 'uniform', episodes = 300, lambda = 1, traces = 'accumulating', seeds = 2 }\n\
         sweep.td.alpha = [0.001, 0.002, 0.004, 0.1, 1]",
    );
    lab.run("sweep case.toml");
    let rows = compare(&lab, "--by alpha");
    assert_eq!((rows.len(), rows[4].text("td.alpha"), rows[4].text("mean")), (5, "1", ""));
    assert_eq!(lab.csv("results/case/values.csv")[0].text("action"), "");
}

#[test]
fn unequal_budgets_are_pointed_out() {
    let lab =
        Lab::new(&format!("{HAZARD}[q_learning]\nepisodes = 5\n[sarsa]\n[sweep]\nsarsa.episodes = [5, 50]"));
    lab.run("sweep case.toml");
    assert!(lab.run("compare results/case").contains("different budgets"));
    assert!(!lab.run("compare results/case --where episodes=5").contains("different budgets"));
}

#[test]
fn a_budget_that_goes_with_the_world_is_read_in_each() {
    let lab = Lab::new(&format!(
        "{HAZARD}[q_learning]\nepisodes = 5\n[sarsa]\n[sweep]\nworld.slip = [0, 0.2]\nsarsa.episodes = [5, 50]\n\
         together = [['world.slip', 'sarsa.episodes']]"
    ));
    lab.run("sweep case.toml");
    assert!(lab.run("compare results/case").contains("different budgets"));
    assert!(!lab.run("compare results/case --where slip=0").contains("different budgets"));
}
