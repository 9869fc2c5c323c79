//! Checks path lengths against a folder of MovingAI benchmark files.

use std::fs;
use std::path::Path;

use anyhow::{bail, ensure};

use crate::gridlab::{Gridlab, files_in};

pub fn check(folder: &Path, sample: usize) -> anyhow::Result<()> {
    let (gridlab, files) = (Gridlab::build()?, files_in(folder, ".map.scen")?);
    ensure!(!files.is_empty(), "there are no .map.scen files in {}", folder.display());
    for file in files {
        fs::copy(file.with_extension(""), gridlab.path("case.map"))?;
        let text = fs::read_to_string(&file)?;
        let problems: Vec<&str> = text.lines().skip(1).filter(|line| !line.trim().is_empty()).collect();
        let (mut checked, mut slowest, mut worst) = (0, 0.0f64, 0.0f64);
        // The longest problems come last.
        for problem in problems.iter().rev().step_by(problems.len().div_ceil(sample.max(1)).max(1)) {
            let [.., x, y, goal_x, goal_y, length] = problem.split_whitespace().collect::<Vec<_>>()[..]
            else {
                bail!("{} has a short line: {problem}", file.display());
            };
            if (x, y) == (goal_x, goal_y) {
                continue;
            }
            let scenario = format!(
                "world = {{ file = 'case.map', gamma = 1, step_reward = -1, moves = 8, diagonal_cost = {} }}\n\
                 tiles = {{ S = {{ at = [[{y}, {x}]] }}, G = {{ terminal = true, at = [[{goal_y}, {goal_x}]] }} }}",
                2f64.sqrt()
            );
            slowest = slowest.max(gridlab.sweep(&scenario, 1)?.seconds);
            let error = (gridlab.total("runs.csv", "policy_value")? + length.parse::<f64>()?).abs();
            ensure!(error <= 1e-3, "{}: off by {error} on {problem}", file.display());
            (checked, worst) = (checked + 1, worst.max(error));
        }
        println!(
            "{}: {checked} problems match within {worst:.1e}; the slowest took {slowest:.2} s",
            file.display()
        );
    }
    Ok(())
}
