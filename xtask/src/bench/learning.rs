//! Updates per second on one thread. gridlab is timed as a whole process, and Numba only in its loop.

use anyhow::{Context, ensure};

use super::peers::Peers;
use super::{header, least, work};
use crate::gridlab::Gridlab;

fn whole_process_rate(gridlab: &Gridlab, scenario: &str) -> anyhow::Result<f64> {
    let seconds = least(3, || Ok(gridlab.sweep(scenario, 1)?.seconds))?;
    Ok(gridlab.total("runs.csv", "steps")? / seconds / 1e6)
}

pub fn against_numba(gridlab: &Gridlab) -> anyhow::Result<()> {
    let peers = Peers::install()?;
    header(&["workload", "gridlab, M updates/s", "Numba", "ratio", "mean return", "Numba's"]);
    for (name, seeds) in work::WORKLOADS {
        let ours = whole_process_rate(gridlab, &work::workload(name, seeds))?;
        let our_return = gridlab.total("summary.csv", "mean_return_mean")?;
        let (mut theirs, mut their_return) = (0.0f64, 0.0);
        for _ in 0..3 {
            let arguments = [name.to_string(), seeds.to_string()];
            let report = peers.run(
                "learner.py",
                &arguments.each_ref().map(|a| a.as_ref()),
                ["seconds", "steps", "mean_return", "error"],
            )?;
            let [seconds, steps, mean_return, error] = report.context("Numba was killed")?;
            // Different generators agree only in distribution: here, to four standard errors of a difference.
            ensure!(
                (mean_return - our_return).abs() <= 4.0 * 2f64.sqrt() * error,
                "returns {our_return} and {mean_return} differ"
            );
            (theirs, their_return) = (theirs.max(steps / seconds / 1e6), mean_return);
        }
        println!(
            "| {name} | {ours:.0} | {theirs:.0} | {:.2}x | {our_return:.1} | {their_return:.1} |",
            ours / theirs
        );
    }
    Ok(())
}

pub fn variants(gridlab: &Gridlab) -> anyhow::Result<()> {
    header(&["change from Q-learning", "A, M updates/s", "slower by", "B, M updates/s", "slower by"]);
    let changes: [(&str, &[(&str, &str)]); 10] = [
        ("none", &[]),
        (
            "one long run alone",
            &[
                ("seeds = ", "seeds = 1 #"),
                ("episodes = 10000", "episodes = 1e7"),
                ("episodes = 2000", "episodes = 3e5"),
            ],
        ),
        ("falling epsilon", &[("epsilon = 0.2", "epsilon = { start = 1, end = 0.01, multiply = 0.9995 }")]),
        ("epsilon by visits", &[("epsilon = 0.2", "epsilon = { visits = 0.5 }")]),
        ("alpha by visits, power 0.8", &[("alpha = ", "alpha = { visits = 0.8 } #")]),
        ("budget in steps", &[("episodes = 10000", "steps = 70000"), ("episodes = 2000", "steps = 3500000")]),
        ("8 moves", &[("slip = ", "moves = 8\nslip = ")]),
        ("SARSA", &[("q_learning", "sarsa")]),
        ("Expected SARSA", &[("q_learning", "expected_sarsa")]),
        ("Double Q-learning", &[("q_learning", "double_q_learning")]),
    ];
    let mut plain = [None; 2];
    for (change, edits) in changes {
        print!("| {change} |");
        for ((name, seeds), plain) in work::WORKLOADS.into_iter().zip(&mut plain) {
            let scenario =
                edits.iter().fold(work::workload(name, seeds / 2), |text, (old, new)| text.replace(old, new));
            let rate = whole_process_rate(gridlab, &scenario)?;
            print!(" {rate:.0} | {:.2}x |", *plain.get_or_insert(rate) / rate);
        }
        println!();
    }
    Ok(())
}
