//! Planning to a proven 1e-6 on one thread, against the best peer for each world.

use anyhow::{Context, ensure};

use super::peers::Peers;
use super::{duration, header, least, work};
use crate::gridlab::Gridlab;

const COLUMNS: [&str; 7] =
    ["world", "gamma", "gridlab", "best peer", "its time", "ratio", "largest difference"];
const GAMMAS: [f64; 2] = [0.99, 0.999];
/// Both sides may be off by 1e-6.
const AGREEMENT: f64 = 2e-6;

pub fn cluttered(gridlab: &Gridlab) -> anyhow::Result<()> {
    let peers = Peers::install()?;
    header(&COLUMNS);
    for (size, gamma) in [32, 256, 1024].into_iter().flat_map(|size| GAMMAS.map(|gamma| (size, gamma))) {
        compare(
            gridlab,
            &peers,
            &format!("cluttered {size}x{size}"),
            gamma,
            &work::grid("cluttered", size, gamma, ""),
        )?;
    }
    Ok(())
}

pub fn other_worlds(gridlab: &Gridlab) -> anyhow::Result<()> {
    let peers = Peers::install()?;
    header(&COLUMNS);
    for gamma in GAMMAS {
        let plain = ["maze", "rooms", "open"].map(|kind| (kind, work::grid(kind, 256, gamma, "")));
        let eight = work::grid("cluttered", 256, gamma, "moves = 8");
        let others =
            [("lake", work::lake(256, gamma)), ("wind", work::windy(256, gamma)), ("8 moves", eight)];
        for (name, scenario) in plain.into_iter().chain(others) {
            compare(gridlab, &peers, name, gamma, &scenario)?;
        }
    }
    Ok(())
}

fn compare(gridlab: &Gridlab, peers: &Peers, name: &str, gamma: f64, scenario: &str) -> anyhow::Result<()> {
    let ours =
        least(5, || gridlab.sweep(scenario, 1).and_then(|_| gridlab.total("timings.csv", "solve_seconds")))?;
    ensure!(gridlab.total("runs.csv", "error_bound")? <= 1e-6, "{name}: the tolerance was not proven");
    gridlab.run(&["export", "case.toml"])?;
    let (table, values) = (gridlab.path("stdout"), gridlab.path("results/case/values.csv"));

    let mut best: Option<(&str, f64, f64)> = None;
    for peer in ["mdpsolver", "storm", "quantecon"] {
        // A peer is stopped once it cannot be the best.
        let (gamma, limit) =
            (gamma.to_string(), best.map_or(600.0, |(_, seconds, _)| 2.0 * seconds + 1.0).to_string());
        let arguments = [table.as_ref(), values.as_ref(), gamma.as_ref(), peer.as_ref(), limit.as_ref()];
        if let Some([seconds, difference]) =
            peers.run("planners.py", &arguments, ["seconds", "difference"])?
        {
            ensure!(difference <= AGREEMENT, "{name}: {peer} differs by {difference}");
            best = best.filter(|&(_, least, _)| least <= seconds).or(Some((peer, seconds, difference)));
        }
    }
    let (peer, seconds, difference) = best.context("no peer finished")?;
    let (ratio, ours, theirs) = (seconds / ours, duration(ours), duration(seconds));
    println!("| {name} | {gamma} | {ours} | {peer} | {theirs} | {ratio:.1}x | {difference:.0e} |");
    Ok(())
}
