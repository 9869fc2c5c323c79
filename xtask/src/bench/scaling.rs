//! How gridlab's own costs grow with threads, runs and cells.

use std::fs;

use super::timer::{Bench, duration, header, ratio, row};
use super::work;
use crate::gridlab::Gridlab;

const PHASES: [&str; 3] = ["build_seconds", "solve_seconds", "evaluate_seconds"];

/// The least time of a whole `sweep` on one thread, with its peak megabytes and the time of each phase.
fn in_phases(bench: &Bench, name: &str, scenario: &str) -> anyhow::Result<(f64, (f64, Vec<f64>))> {
    bench.best(name, |gridlab| {
        let cost = gridlab.sweep(scenario, 1)?;
        let phases = PHASES.iter().map(|phase| gridlab.total("timings.csv", phase));
        Ok((cost.seconds, (cost.megabytes, phases.collect::<anyhow::Result<_>>()?)))
    })
}

pub fn threads(bench: &Bench) -> anyhow::Result<()> {
    header(&["work", "one thread", "two", "ratio"]);
    let big = |gamma| work::grid("cluttered", 1024, gamma, "");
    let cases = [
        ("sweep of workload A, whole process", work::workload('A', 4096), false),
        ("sweep of workload B, whole process", work::workload('B', 64), false),
        ("100,000 tiny runs, whole process", work::tiny_runs(100_000), false),
        ("one 1024x1024 solve, gamma 0.99", big(0.99), true),
        ("one 1024x1024 solve, gamma 0.999", big(0.999), true),
    ];
    for (name, scenario, solve_only) in cases.into_iter().filter(|(name, ..)| bench.wants(name, false)) {
        let time = |threads, how| match (format!("{name}, {how}"), solve_only) {
            (name, true) => bench.solving(&name, &scenario, threads),
            (name, false) => Ok(bench.whole(&name, &scenario, threads)?.0),
        };
        let (one, two) = (time(1, "one thread")?, time(2, "two threads")?);
        row(&[name.to_owned(), duration(one), duration(two), ratio(one / two)]);
    }
    Ok(())
}

pub fn many_runs(bench: &Bench) -> anyhow::Result<()> {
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
        let name = format!("{runs} runs");
        if !bench.wants(&name, runs > 100_000) {
            continue;
        }
        let (seconds, (megabytes, phases)) = in_phases(bench, &name, &work::tiny_runs(runs))?;
        let (again, again_megabytes) = bench.again(&name)?;
        row(&[
            runs.to_string(),
            duration(seconds),
            format!("{:.0}", runs as f64 / seconds),
            phases.iter().copied().map(duration).collect::<Vec<_>>().join(" + "),
            duration(seconds - phases.iter().sum::<f64>()),
            format!("{megabytes:.0}"),
            format!("{}, {again_megabytes:.0} MB", duration(again)),
        ]);
    }
    Ok(())
}

pub fn growth(bench: &Bench) -> anyhow::Result<()> {
    header(&["cluttered grid, gamma 0.999", "build", "solve", "evaluate", "whole process", "peak MB"]);
    for size in [256, 512, 1024, 2048, 4096] {
        let name = format!("{size}x{size}");
        if bench.wants(&name, size > 2048) {
            let scenario = work::grid("cluttered", size, 0.999, "");
            let (seconds, (megabytes, phases)) =
                in_phases(bench, &format!("{name}, whole process"), &scenario)?;
            let times = phases.into_iter().chain([seconds]).map(duration);
            row(&[name].into_iter().chain(times).chain([format!("{megabytes:.0}")]).collect::<Vec<_>>());
        }
    }
    Ok(())
}

pub fn commands(bench: &Bench) -> anyhow::Result<()> {
    header(&["command", "8x8", "1024x1024"]);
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
    for command in commands.into_iter().filter(|command| bench.wants(command, false)) {
        let mut cells = vec![format!("`{command}`")];
        for size in [8, 1024] {
            let (file, folder) = (format!("{size}.toml"), format!("results/{size}"));
            let line = command.replace("FILE", &file).replace("DIR", &folder);
            let measure = |gridlab: &Gridlab| {
                if !gridlab.path(&folder).exists() {
                    fs::write(gridlab.path(&file), work::grid("cluttered", size, 0.99, ""))?;
                    gridlab.run(&["sweep", &file])?;
                }
                Ok((gridlab.run(&line.split(' ').collect::<Vec<_>>())?.seconds, ()))
            };
            cells.push(duration(bench.best(&format!("`{command}`, {size}x{size}"), measure)?.0));
        }
        row(&cells);
    }
    Ok(())
}
