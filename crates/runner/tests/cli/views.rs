//! `show`, `trace`, `backup` and `export`.

use std::process::Stdio;

use crate::lab::{HAZARD, Lab, mixed, parse_csv};

#[test]
fn show_draws_ties_walls_and_barriers() {
    let lab = Lab::new(
        "world = { map = \"S.#\\n..G\", gamma = 1, step_reward = -1, barriers = [[[0, 1], [1, 1]]] }\n\
         tiles.G.terminal = true",
    );
    let expected = "
┌─────┬─────┬─────┐  ┌───────┬───────┬───────┐
│ S ↓ │   ← │█████│  │ -3.00 │ -4.00 │███████│
├─────┼━━━━━┼─────┤  ├───────┼━━━━━━━┼───────┤
│   → │   → │ [G] │  │ -2.00 │ -1.00 │  0.00 │
└─────┴─────┴─────┘  └───────┴───────┴───────┘
";
    assert!(lab.run("show case.toml").contains(expected));
    let open = lab.run("show case.toml --set 'world.barriers=[]' --q-values");
    assert!(open.contains("S ↓→ │") && open.contains("-4           -3*          -4           -3*"), "{open}");
}

#[test]
fn show_picks_the_run_that_the_sweep_wrote() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml");
    let shown = lab.run("show case.toml --run 40");
    assert!(shown.contains(
        "run 40 (of 0 to 47; pick with --run): q_learning, world.slip = 0.2, q_learning.epsilon = 0.2, seed 6"
    ));
    assert!(shown.contains(&format!("{} steps", lab.csv("results/case/runs.csv")[40].text("steps"))));
    assert!(lab.fail("show case.toml --run 48", 2).contains("0 to 47"));
}

#[test]
fn show_fits_the_width() {
    let lab = Lab::new("world = { generate = { kind = 'rooms', size = 7 }, gamma = 0.9 }");
    for (size, width) in [(7, 120), (7, 60), (7, 30), (70, 80), (500, 80)] {
        let shown = lab.run(&format!("show case.toml --set world.generate.size={size} --width {width}"));
        assert!(
            shown.lines().all(|line| line.chars().count() <= width)
                && shown.contains('S')
                && shown.contains('G'),
            "{shown}"
        );
    }
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let lab = Lab::new(HAZARD);
    let coloured = |names: &[&str]| {
        lab.command("show case.toml")
            .envs(names.iter().map(|name| (name, "1")))
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    };
    assert_eq!(
        [coloured(&[]), coloured(&["CLICOLOR_FORCE"]), coloured(&["CLICOLOR_FORCE", "NO_COLOR"])],
        [false, true, false]
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let lab = Lab::new(&mixed());
    for command in
        ["trace --csv --episodes 1-300", "show", "export", "trace", "check", "sweep", "backup --cell 0,0"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = lab
            .command(&format!("{command} case.toml --set world.slip=0"))
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{command}");
    }
}

#[test]
fn a_trace_learns_what_the_sweep_did() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml --set output.q_values=true");
    let mut learned = std::collections::BTreeMap::new();
    for step in parse_csv(lab.run("trace case.toml --run 5 --episodes 1-300 --csv").as_bytes()) {
        let [old, alpha, reward, gamma, next, new] =
            ["old_q", "alpha", "reward", "gamma", "next_value", "new_q"].map(|c| step.number(c));
        assert_eq!(old + alpha * (reward + gamma * next - old), new);
        learned.insert((step.number("state") as usize, step.text("action").to_owned()), new);
    }
    let values = lab.csv("results/case/values.csv");
    assert!(
        learned.len() > 30
            && learned
                .iter()
                .all(|((state, action), &q)| values[5 * 16 + state].number(&format!("q_{action}")) == q)
    );
    assert!(lab.fail("trace case.toml --run 0", 2).contains("try --run 1"));
    assert!(lab.fail("trace case.toml --episodes 301", 2).contains("stops with episode 300"));
}

#[test]
fn a_trace_writes_out_the_worked_update() {
    // With two actions left at 0.5, and a goal that has been learned once to be worth 1.
    let lab = Lab::new(
        "world = { map = 'SG', gamma = 0.9 }\ntiles.G = { reward = 5.5, terminal = true }\n\
         q_learning = { episodes = 2, initial_q = 0.5, seeds = 40, epsilon = 1 }",
    );
    let traces: String =
        (0..40).map(|run| lab.run(&format!("trace case.toml --run {run} --episodes 2"))).collect();
    assert!(traces.contains("0.5 + 0.1 * (0 + 0.9 * 1 - 0.5) = 0.54\n"));
}

#[test]
fn a_backup_ends_on_the_next_sweeps_value() {
    let lab = Lab::new(&HAZARD.replace("gamma", "slip = 0.1\ngamma"));
    let first = lab.run("backup case.toml --cell 3,2 --sweeps 0");
    assert!(
        first.contains("0.9 * (100 + 0.99 * 0) = 90\n")
            && first.ends_with("V after 1 sweep = max Q = 89.9, by right\n")
    );
    assert!(lab.run("backup case.toml --cell 1,0").ends_with("V = max Q = 87.3813, by right\n"));
    assert!(
        lab.run("backup case.toml --cell 3,2 --set value_iteration.horizon=1")
            .ends_with("= 89.9, by right\n")
    );
    assert!(
        lab.run("backup scenarios/corners.toml --cell 0,1 --run 1")
            .ends_with("mean Q = -14, over up, down, left, right\n")
    );
    assert!(lab.fail("backup case.toml --cell 3,3", 2).contains("ends the episode"));
    assert!(lab.fail("backup case.toml --cell 4,0", 2).contains("[row, col]"));
}

#[test]
fn export_merges_alike_outcomes() {
    let lab =
        Lab::new("world = { map = 'SG', gamma = 1, slip = 0.5 }\ntiles.G = { reward = 1, terminal = true }");
    let expected = "state,action,next_state,probability,reward,terminal\n\
                    0,up,0,0.75,0.0,FALSE\n0,up,1,0.25,1.0,TRUE\n0,down,0,0.75,0.0,FALSE\n0,down,1,0.25,1.0,TRUE\n\
                    0,left,0,1.0,0.0,FALSE\n0,right,0,0.5,0.0,FALSE\n0,right,1,0.5,1.0,TRUE\n";
    assert_eq!(lab.run("export case.toml"), expected);
}
