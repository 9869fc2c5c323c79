//! What a sweep writes.

use crate::lab::{HAZARD, Lab, mixed};

#[test]
fn threads_and_vector_instructions_never_show() {
    let large = "world = { generate = { kind = 'frozen_lake', size = 400, density = 0.05 }, gamma = 0.97, slip = '2/3' }";
    let wide = HAZARD.replace("gamma", "moves = 8\nstay = true\nslip = 0.3\ngamma")
        + "[policy_iteration]\n[sarsa]\nepisodes = 99\nseeds = 6\n[double_q_learning]\nsteps = 999\n[output]\nq_values = true";
    for case in [&mixed(), large, &wide] {
        let lab = Lab::new(case);
        lab.run("sweep case.toml --threads 1 --out one");
        lab.run("sweep case.toml --threads 5 --out five");
        assert!(
            lab.command("sweep case.toml --out portable")
                .env("GRIDLAB_PORTABLE", "1")
                .output()
                .unwrap()
                .status
                .success()
        );
        lab.assert_same("one/case", "five/case");
        lab.assert_same("one/case", "portable/case");
    }
}

#[test]
fn axes_multiply_only_their_own_solver() {
    let lab = Lab::new(&mixed());
    assert_eq!(lab.run("check case.toml"), "case: ok, 2 worlds of 16 states, 48 runs\n");
    lab.run("sweep case.toml");
    let label = |row: &crate::lab::Row| {
        ["solver", "world.slip", "q_learning.epsilon", "runs"].map(|c| row.text(c).to_owned()).join(" ")
    };
    let labels: Vec<String> = lab.csv("results/case/summary.csv").iter().map(label).collect();
    assert_eq!(
        labels[..5],
        [
            "value_iteration 0.1  1",
            "q_learning 0.1 0.05 9",
            "q_learning 0.1 0.2 9",
            "dyna_q 0.1  5",
            "value_iteration 0.2  1"
        ]
    );
    assert!(
        lab.csv("results/case/runs.csv")
            .iter()
            .zip(0..)
            .all(|(row, run)| row.number("run") == f64::from(run))
    );
    assert!(lab.run("check case.toml --set 'sweep.q_learning.steps=[5, 6]'").ends_with("84 runs\n"));
    assert!(lab.fail("check case.toml --set world.slip.forward=1", 2).contains("the same"));
    assert!(lab.run("check case.toml --set world.slip=0.3").ends_with("24 runs\n"));
    assert!(
        lab.run("check case.toml --set q_learning.steps=5 --set 'sweep.q_learning.seeds=[1, [7, 8]]'")
            .ends_with("24 runs\n")
    );
}

#[test]
fn ranges_step_in_decimal() {
    let lab = Lab::new(HAZARD);
    for (range, values) in [
        ("{ from = 0.1, to = 0.3, step = 0.1 }", "0.1 0.2 0.3"),
        ("{ from = 0.3, to = -0.35, step = -0.15 }", "0.3 0.15 0 -0.15 -0.3"),
        ("{ from = 0, to = 1, step = '1/3' }", "0 0.3333333333333333 0.6666666666666666 1"),
        ("{ from = 0.7, to = 1, count = 4 }", "0.7 0.8 0.9 1"),
        ("{ from = 0.001, to = 10, count = 5, log = true }", "0.001 0.01 0.1 1 10"),
    ] {
        lab.run(&format!("sweep case.toml --set \"sweep.tiles.X.reward={range}\""));
        let rows = lab.csv("results/case/runs.csv");
        assert_eq!(rows.iter().map(|row| row.text("tiles.X.reward")).collect::<Vec<_>>().join(" "), values);
    }
}

#[test]
fn the_summary_describes_the_runs() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml");
    let (runs, summary) = (lab.csv("results/case/runs.csv"), lab.csv("results/case/summary.csv"));
    assert!(
        ["regret_ci_low", "regret_sd", "mean_return_mean"]
            .iter()
            .all(|column| summary[0].text(column).is_empty())
    );
    for metric in ["regret", "mean_return", "policy_value", "start_value"] {
        let mut numbers: Vec<f64> = runs[1..10].iter().map(|run| run.number(metric)).collect();
        numbers.sort_by(f64::total_cmp);
        let (mean, of) =
            (numbers.iter().sum::<f64>() / 9.0, |part| summary[1].number(&format!("{metric}_{part}")));
        let deviation = (numbers.iter().map(|n| (n - mean).powi(2)).sum::<f64>() / 8.0).sqrt();
        assert!(
            (of("mean") - mean).abs() < 1e-9
                && (of("sd") - deviation).abs() < 1e-9
                && of("median") == numbers[4]
        );
        // Student's interval for nine runs is the least; a regret cannot be below 0.
        let half = (2.306 * deviation / 3.0).min(summary[1].number("regret_mean"));
        assert!(of("ci_low") <= mean - 0.999 * half && mean + 0.999 * half <= of("ci_high"), "{metric}");
    }
    let (curves, means) = (lab.csv("results/case/curves.csv"), lab.csv("results/case/curve_summary.csv"));
    let at_150 = curves
        .iter()
        .take(900)
        .filter(|row| row.text("episode") == "150")
        .map(|row| row.number("mean_return"));
    assert!(
        means[49].text("episode") == "150"
            && (at_150.sum::<f64>() / 9.0 - means[49].number("mean_return_mean")).abs() < 1e-9
    );
    assert_eq!([means[200].text("budget"), means[200].text("steps")], ["steps", "5"]);
}

#[test]
fn asking_for_exact_curves_changes_nothing_else() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml --out plain");
    lab.run("sweep case.toml --set output.curve_policy_value=true --set output.curve_points=3");
    assert_eq!(lab.read("plain/case/runs.csv"), lab.read("results/case/runs.csv"));
    let (runs, curves) = (lab.csv("results/case/runs.csv"), lab.csv("results/case/curves.csv"));
    assert!(
        curves.chunks(3).all(
            |run| run[2].text("policy_value") == runs[run[2].number("run") as usize].text("policy_value")
        )
    );
}

#[test]
fn the_manifest_reruns_any_row_alone() {
    let lab =
        Lab::new(&mixed().replace("map = \"\"\"\n....\nS...\n.X..\n...G\n\"\"\"", "file = 'my map.txt'"));
    lab.write("my map.txt", "S.X\r\n..G\r\n");
    lab.run("sweep case.toml --set world.gamma=0.9");
    std::fs::remove_file(lab.path("my map.txt")).unwrap();
    lab.run("sweep results/case/manifest.toml --out whole");
    assert_eq!(lab.read("whole/case-rerun/values.csv"), lab.read("results/case/values.csv"));

    lab.run("sweep results/case/manifest.toml --set world.slip=0.2 --set q_learning.epsilon=0.2 --set 'q_learning.seeds=[6]'");
    let (alone, among) =
        (lab.csv("results/case-rerun/runs.csv").remove(1), lab.csv("results/case/runs.csv").remove(40));
    assert_eq!(alone.without(&["run", "scenario"]), among.without(&["run", "scenario"]));
}

#[test]
fn odd_runs_say_what_happened_and_the_rest_go_on() {
    let lab = Lab::new(
        "world = { map = '.#S..G', gamma = 1 }\ntiles.G = { terminal = true }\n\
         value_iteration = {}\nq_learning = { episodes = 2, max_steps = 2 }\nsweep.world.step_reward = [1, 0, -1]",
    );
    lab.run("sweep case.toml");
    let runs = lab.csv("results/case/runs.csv");
    assert_eq!([0, 2, 4].map(|run| runs[run].text("status")), ["unbounded", "converged", "converged"]);
    assert_eq!(
        ["saw_reward", "episodes_truncated", "episodes_ended", "note"].map(|c| runs[3].text(c)),
        ["FALSE", "2", "0", "never saw a reward"]
    );
    assert_eq!(lab.csv("results/case/summary.csv")[0].text("runs_failed"), "1");
    assert!(lab.read("results/case/values.csv").contains("\n4,0,0,0,-inf,,\n4,2,0,2,-3.0,right,right\n"));

    lab.run(
        "sweep scenarios/hazard-4x4.toml --set q_learning.seeds=1 --set value_iteration.max_iterations=3",
    );
    let capped = lab.csv("results/hazard-4x4/runs.csv").remove(0);
    assert_eq!(
        ["status", "iterations", "note"].map(|column| capped.text(column)),
        ["limit", "3", "stopped by max_iterations"]
    );
}

#[test]
fn a_drawn_policy_is_evaluated() {
    let lab = Lab::new(&format!("{HAZARD}[policy_evaluation]\npolicy = '''\n>>>v\nv>>v\n>>>v\n>>>G'''"));
    lab.run("sweep case.toml");
    let run = lab.csv("results/case/runs.csv").remove(0);
    let through_the_hazard = -1.0 - 70.0 * 0.99 - 0.99f64.powi(2) - 0.99f64.powi(3) + 100.0 * 0.99f64.powi(4);
    assert!(
        (run.number("policy_value") - through_the_hazard).abs() < 1e-9
            && (run.number("regret") - 69.0 * 0.99).abs() < 1e-9
    );
}

#[test]
fn users_text_stays_text() {
    let lab = Lab::new("");
    lab.write(
        "=1+1,\"x\".toml",
        "world.gamma = 0.9\ntiles.'a,b' = { terminal = true, at = [[0, 1]] }\nsweep.world.file = ['@m.txt']",
    );
    lab.write("@m.txt", "S.");
    lab.run("sweep '=1+1,\"x\".toml'");
    let run = lab.csv("results/=1+1,\"x\"/runs.csv").remove(0);
    assert_eq!(
        ["scenario", "world.file", "p_end_a,b"].map(|column| run.text(column)),
        ["'=1+1,\"x\"", "'@m.txt", "1.0"]
    );
}
