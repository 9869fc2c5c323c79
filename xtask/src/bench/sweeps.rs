//! A fixed number of synchronous sweeps, against a stencil that is written for the plain grid.

use anyhow::ensure;
use gridworld_core::World;
use serde_json::{Value, json};

use super::peers::{PeerReport, Peers};
use super::timer::{Bench, duration, header, ratio, row};
use super::work;
use crate::gridlab::Gridlab;

/// A quarter of what these grids need to converge, which keeps a slow baseline bearable.
const SWEEPS: usize = 500;
/// Both sides make the same sweeps, and differ only by rounding.
const AGREEMENT: f64 = 1e-9;

pub fn against_stencil(bench: &Bench) -> anyhow::Result<()> {
    header(&["500 sweeps", "gridlab", "ns a cell and sweep", "two threads", "stencil", "ratio"]);
    let synchronous = format!("[value_iteration]\nmethod = 'synchronous'\nmax_iterations = {SWEEPS}\n");
    let horizon = format!("[value_iteration]\nhorizon = {SWEEPS}\n");
    let evaluation = format!("[policy_evaluation]\npolicy = 'uniform'\nhorizon = {SWEEPS}\n");
    let plain = |size| work::grid("cluttered", size, 0.99, "");
    // The last item says whether the stencil can do the same.
    let cases = [
        ("synchronous", 256, plain(256) + &synchronous, true),
        ("synchronous", 1024, plain(1024) + &synchronous, true),
        ("horizon", 256, plain(256) + &horizon, true),
        ("horizon", 1024, plain(1024) + &horizon, true),
        ("synchronous, 8 moves", 256, work::grid("cluttered", 256, 0.99, "moves = 8") + &synchronous, false),
        ("synchronous, wind", 256, work::windy(256, 0.99) + &synchronous, false),
        ("synchronous, ice", 256, work::icy(256, 0.99) + &synchronous, false),
        ("horizon, uniform policy", 256, plain(256) + &evaluation, false),
    ];
    for (kind, size, scenario, has_peer) in cases {
        let name = format!("{kind}, {size}x{size}");
        if !bench.wants(&name, size > 256) {
            continue;
        }
        let two = bench.solving_alone(&scenario, 2)?;
        let one = bench.solving(&name, &scenario, 1)?;
        ensure!(bench.gridlab.total("runs.csv", "iterations")? == SWEEPS as f64, "{name}: it stopped early");
        let mut theirs = [String::new(), String::new()];
        if has_peer {
            let stencil = run_stencil(&bench.gridlab, &scenario, work::SLIP, json!({ "sweeps": SWEEPS }))?;
            let (seconds, difference) = (stencil.number("seconds")?, stencil.number("difference")?);
            ensure!(difference <= AGREEMENT, "{name}: the stencil differs by {difference}");
            theirs = [duration(seconds), ratio(seconds / one)];
        }
        let rate = format!("{:.2}", one * 1e9 / (size * size * SWEEPS) as f64);
        row(&[&[name, duration(one), rate, duration(two)][..], &theirs].concat());
    }
    Ok(())
}

/// Runs the stencil on the `scenario` that was swept last, adding the world to a `job` that says when to stop.
pub fn run_stencil(
    gridlab: &Gridlab,
    scenario: &str,
    slip: f64,
    mut job: Value,
) -> anyhow::Result<PeerReport> {
    let world = World::from_toml(scenario)?;
    let table = world.table();
    // In the stencil's worlds, the reward depends only on the cell that a move ends in.
    let mut paid = vec![0.0; table.states()];
    for state in 0..table.states() {
        table.row(state).all_outcomes().iter().for_each(|outcome| paid[outcome.next(state)] = outcome.reward);
    }
    let mut grid = csv::Writer::from_path(gridlab.path("grid.csv"))?;
    grid.write_record(["row", "col", "paid", "ends"])?;
    for state in (0..table.states()).filter(|&state| table.exists(state)) {
        let (row, column) = world.coordinates(state);
        grid.serialize((row, column, paid[state], u8::from(!table.is_active(state))))?;
    }
    grid.flush()?;
    job["grid"] = json!(gridlab.path("grid.csv"));
    job["values"] = json!(gridlab.path("results/case/values.csv"));
    (job["gamma"], job["slip"]) = (table.gamma().into(), slip.into());
    Peers::install()?.run("stencil.py", &job)
}
