//! Planning to a proven 1e-6 on one thread, against the best peer for each world.

use anyhow::{Context, ensure};
use serde_json::json;

use super::peers::{Peers, Report};
use super::timer::{Bench, duration, header, ratio, row};
use super::{sweeps, work};

const COLUMNS: [&str; 6] = ["world", "gridlab", "best peer", "its time", "ratio", "largest difference"];
const GAMMAS: [f64; 2] = [0.99, 0.999];
/// What every side is asked for.
const TOLERANCE: f64 = 1e-6;
/// How long the first peer may take.
const PATIENCE_SECONDS: f64 = 600.0;

pub fn cluttered(bench: &Bench) -> anyhow::Result<()> {
    header(&COLUMNS);
    for (size, gamma) in [32, 256, 1024].into_iter().flat_map(|size| GAMMAS.map(|gamma| (size, gamma))) {
        let name = format!("cluttered {size}x{size}, gamma {gamma}");
        if bench.wants(&name, size > 256) {
            compare(bench, &name, &work::grid("cluttered", size, gamma, ""), Some(work::SLIP))?;
        }
    }
    Ok(())
}

pub fn other_worlds(bench: &Bench) -> anyhow::Result<()> {
    header(&COLUMNS);
    for gamma in GAMMAS {
        let plain =
            ["maze", "rooms", "open"].map(|kind| (kind, work::grid(kind, 256, gamma, ""), Some(work::SLIP)));
        let others = [
            ("lake", work::lake(256, gamma), Some(work::LAKE_SLIP)),
            ("wind", work::windy(256, gamma), None),
            ("8 moves", work::grid("cluttered", 256, gamma, "moves = 8"), None),
        ];
        for (kind, scenario, slip) in plain.into_iter().chain(others) {
            let name = format!("{kind}, gamma {gamma}");
            if bench.wants(&name, gamma != GAMMAS[0]) {
                compare(bench, &name, &scenario, slip)?;
            }
        }
    }
    Ok(())
}

fn compare(bench: &Bench, name: &str, world: &str, stencil_slip: Option<f64>) -> anyhow::Result<()> {
    let scenario = format!("{world}[value_iteration]\ntolerance = {TOLERANCE:e}\n");
    let ours = bench.solving(name, &scenario, 1)?;
    let best = best_peer(bench, &scenario, stencil_slip).with_context(|| name.to_owned())?;
    let (peer, seconds) = (best.peer().unwrap_or_default().to_owned(), best.number("seconds")?);
    let difference = format!("{:.0e}", best.number("difference")?);
    row(&[name.to_owned(), duration(ours), peer, duration(seconds), ratio(seconds / ours), difference]);
    Ok(())
}

/// The quickest peer on the `scenario` that was swept last. The stencil takes part if it is given the slip.
pub fn best_peer(bench: &Bench, scenario: &str, stencil_slip: Option<f64>) -> anyhow::Result<Report> {
    let gridlab = &bench.gridlab;
    ensure!(gridlab.total("runs.csv", "error_bound")? <= TOLERANCE, "the tolerance was not proven");
    let until = ("tolerance", json!(TOLERANCE));
    let stencil = stencil_slip.map(|slip| sweeps::run_stencil(gridlab, scenario, slip, until)).transpose()?;
    gridlab.run(&["export", "case.toml"])?;
    let job = json!({
        "table": gridlab.path("stdout"),
        "values": gridlab.path("results/case/values.csv"),
        "gamma": gridworld_core::World::from_toml(scenario)?.table().gamma(),
        "tolerance": TOLERANCE,
        "limit": stencil.as_ref().map_or(Ok(PATIENCE_SECONDS), |stencil| stencil.number("seconds"))?,
    });
    let general = Some(Peers::install()?.run("planners.py", &job)?).filter(|report| report.peer().is_some());
    let best = general.or(stencil).context("no peer finished")?;
    // Both sides may be off by the tolerance.
    let difference = best.number("difference")?;
    ensure!(difference <= 2.0 * TOLERANCE, "{} differs by {difference}", best.peer().unwrap_or_default());
    Ok(best)
}
