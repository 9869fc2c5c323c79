//! Updates per second on one thread. gridlab is timed as a whole process, and Numba only in its loop.

use anyhow::ensure;
use serde_json::json;

use super::peers::Peers;
use super::timer::{Bench, header, ratio, row};
use super::work;

/// Millions of updates a second.
fn whole_process_rate(bench: &Bench, name: &str, scenario: &str) -> anyhow::Result<f64> {
    let (seconds, _) = bench.whole(name, scenario, 1)?;
    Ok(bench.gridlab.total("runs.csv", "steps")? / seconds / 1e6)
}

pub fn against_numba(bench: &Bench) -> anyhow::Result<()> {
    header(&["workload", "gridlab, M updates/s", "Numba", "ratio", "mean return", "Numba's"]);
    for (workload, seeds) in work::WORKLOADS {
        let name = format!("workload {workload}");
        if !bench.wants(&name, false) {
            continue;
        }
        let ours = whole_process_rate(bench, &name, &work::workload(workload, seeds))?;
        let our_return = bench.gridlab.total("summary.csv", "mean_return_mean")?;
        let job = json!({ "workload": workload, "seeds": seeds, "tries": 2 });
        let numba = Peers::install()?.run("learner.py", &job)?;
        let (theirs, their_return) =
            (numba.number("steps")? / numba.number("seconds")? / 1e6, numba.number("mean_return")?);
        // Different generators agree only in distribution: here, to four standard errors of a difference.
        ensure!(
            (their_return - our_return).abs() <= 4.0 * 2f64.sqrt() * numba.number("error")?,
            "returns {our_return} and {their_return} differ"
        );
        let rates =
            [workload.to_string(), format!("{ours:.0}"), format!("{theirs:.0}"), ratio(ours / theirs)];
        row(&[&rates[..], &[format!("{our_return:.1}"), format!("{their_return:.1}")]].concat());
    }
    Ok(())
}

pub fn variants(bench: &Bench) -> anyhow::Result<()> {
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
    // The other rows are measured against the first.
    let needs_plain = changes.iter().any(|(change, _)| bench.wants(change, false));
    for (change, edits) in changes {
        if !(bench.wants(change, false) || edits.is_empty() && needs_plain) {
            continue;
        }
        let mut cells = vec![change.to_owned()];
        for ((workload, seeds), plain) in work::WORKLOADS.into_iter().zip(&mut plain) {
            let scenario = edits
                .iter()
                .fold(work::workload(workload, seeds / 2), |text, (old, new)| text.replace(old, new));
            let rate =
                whole_process_rate(bench, &format!("workload {workload}, changing: {change}"), &scenario)?;
            cells.extend([format!("{rate:.0}"), ratio(*plain.get_or_insert(rate) / rate)]);
        }
        row(&cells);
    }
    Ok(())
}
