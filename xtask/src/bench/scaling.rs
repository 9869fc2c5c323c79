//! How gridlab's own costs grow with threads, runs and cells.

use std::fs;

use super::{duration, header, least, work};
use crate::gridlab::{Cost, Gridlab};

const PHASES: [&str; 3] = ["build_seconds", "solve_seconds", "evaluate_seconds"];

fn phases(gridlab: &Gridlab) -> anyhow::Result<Vec<f64>> {
    PHASES.iter().map(|phase| gridlab.total("timings.csv", phase)).collect()
}

pub fn threads(gridlab: &Gridlab) -> anyhow::Result<()> {
    header(&["work", "one thread", "two", "ratio"]);
    let big = |gamma| work::grid("cluttered", 1024, gamma, "");
    let cases = [
        ("sweep of workload A, whole process", work::workload('A', 4096), false),
        ("sweep of workload B, whole process", work::workload('B', 64), false),
        ("100,000 tiny runs, whole process", work::tiny_runs(100_000), false),
        ("one 1024x1024 solve, gamma 0.99", big(0.99), true),
        ("one 1024x1024 solve, gamma 0.999", big(0.999), true),
    ];
    for (name, scenario, solve_only) in cases {
        let time = |threads| {
            let whole = gridlab.sweep(&scenario, threads)?.seconds;
            if solve_only { gridlab.total("timings.csv", "solve_seconds") } else { Ok(whole) }
        };
        let (one, two) = (least(5, || time(1))?, least(5, || time(2))?);
        println!("| {name} | {} | {} | {:.2}x |", duration(one), duration(two), one / two);
    }
    Ok(())
}

pub fn many_runs(gridlab: &Gridlab) -> anyhow::Result<()> {
    header(&[
        "runs",
        "whole process",
        "runs per second",
        "building, solving, evaluating",
        "the rest",
        "peak MB",
        "again, from the store",
    ]);
    for runs in [100_000, 1_000_000] {
        let Cost { seconds, megabytes } = gridlab.sweep(&work::tiny_runs(runs), 1)?;
        let phases = phases(gridlab)?;
        let again = gridlab.run(&["sweep", "case.toml", "--threads", "1"])?;
        let (rate, rest) = (runs as f64 / seconds, duration(seconds - phases.iter().sum::<f64>()));
        let phases = phases.into_iter().map(duration).collect::<Vec<_>>().join(" + ");
        let again = format!("{}, {:.0} MB", duration(again.seconds), again.megabytes);
        println!(
            "| {runs} | {} | {rate:.0} | {phases} | {rest} | {megabytes:.0} | {again} |",
            duration(seconds)
        );
    }
    Ok(())
}

pub fn growth(gridlab: &Gridlab) -> anyhow::Result<()> {
    header(&["cluttered grid, gamma 0.999", "build", "solve", "evaluate", "whole process", "peak MB"]);
    for size in [256, 512, 1024, 2048, 4096] {
        let Cost { seconds, megabytes } = gridlab.sweep(&work::grid("cluttered", size, 0.999, ""), 1)?;
        let phases = phases(gridlab)?.into_iter().map(duration).collect::<Vec<_>>().join(" | ");
        println!("| {size}x{size} | {phases} | {} | {megabytes:.0} |", duration(seconds));
    }
    Ok(())
}

pub fn commands(gridlab: &Gridlab) -> anyhow::Result<()> {
    header(&["command", "8x8", "1024x1024"]);
    for size in [8, 1024] {
        fs::write(gridlab.path(&format!("{size}.toml")), work::grid("cluttered", size, 0.99, ""))?;
    }
    let commands = [
        "check FILE",
        "sweep FILE --recompute",
        "sweep FILE",
        "plot DIR",
        "show FILE",
        "export FILE",
        "backup FILE --cell 0,0",
        "trace FILE --set q_learning.steps=10000",
    ];
    for command in commands {
        print!("| `{command}` |");
        for size in [8, 1024] {
            let line =
                command.replace("FILE", &format!("{size}.toml")).replace("DIR", &format!("results/{size}"));
            print!(
                " {} |",
                duration(least(3, || Ok(gridlab.run(&line.split(' ').collect::<Vec<_>>())?.seconds))?)
            );
        }
        println!();
    }
    Ok(())
}
