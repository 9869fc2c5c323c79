//! The `backup` command: one Bellman backup, written out to be checked by hand.

use std::io::Write;

use anyhow::bail;
use gridworld_core::Error;
use solvers::plan::{Horizon, ValueIteration, action_value, outcome_value};

use super::picked::Picked;
use super::{counted, operand, short};
use crate::cli::Backup;

pub fn backup(options: &Backup) -> anyhow::Result<()> {
    let scenario = options.pick.load()?;
    let picked = Picked::new(&scenario, options.pick.run)?;
    let (world, (row, column)) = (&picked.site.world, options.cell);
    if row >= world.rows() || column >= world.columns() {
        let last = picked.cell(world.rows() * world.columns() - 1);
        bail!(Error::new(format!(
            "[{row}, {column}] is off the grid; cells are [row, col], from [0, 0] to {last}"
        )));
    }
    let state = row * world.columns() + column;
    if !world.is_active(state) {
        let why = match world.cell(state) {
            cell if cell.wall => "is a wall",
            cell if cell.terminal => "ends the episode on entry, so its value is 0",
            _ => "jumps on entry",
        };
        bail!(Error::new(format!("[{row}, {column}] has no backup: it {why}")));
    }

    let horizon = options.sweeps.map(Horizon::try_from).transpose().map_err(Error::new)?;
    let model = picked.site.model();
    let (table, values) =
        (model.table(), ValueIteration { horizon, ..Default::default() }.solve(model).values);
    let source = options
        .sweeps
        .map_or("the optimal values".to_owned(), |k| format!("the values after {}", counted(k, "sweep")));

    let mut out = std::io::BufWriter::new(std::io::stdout());
    writeln!(out, "{}\nBackup of [{row}, {column}] (state {state}) from {source}", picked.heading())?;
    writeln!(out, "Each term is probability * (reward + gamma * value of the next cell).")?;
    let q_values: Vec<f64> =
        (0..table.actions().len()).map(|action| action_value(table, &values, state, action)).collect();
    for (index, action) in table.actions().iter().enumerate() {
        writeln!(out, "\n{}", action.name())?;
        for outcome in table.row(state).outcomes(index) {
            let next = outcome.next(state);
            let place = format!(
                "{} to {}{}",
                outcome.taken.name(),
                picked.cell(next),
                if outcome.ends() { ", ends" } else { "" }
            );
            let next_value = operand(if outcome.ends() { 0.0 } else { values[next] });
            let [probability, reward, gamma] =
                [outcome.probability, outcome.reward, table.gamma()].map(short);
            let term = short(outcome.probability * outcome_value(table, &values, state, outcome));
            writeln!(out, "  {place:<24} {probability} * ({reward} + {gamma} * {next_value}) = {term}")?;
        }
        writeln!(out, "  Q = {}", short(q_values[index]))?;
    }
    let best = q_values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let is_best = |q: f64| q == best || best - q <= (1e-7 * best.abs()).min(2e-6);
    let ties: Vec<_> =
        table.actions().iter().zip(&q_values).filter(|(_, q)| is_best(**q)).map(|(a, _)| a.name()).collect();
    let name = options.sweeps.map_or("V".to_owned(), |k| format!("V after {}", counted(k + 1, "sweep")));
    writeln!(out, "\n{name} = max Q = {}, by {}", short(best), ties.join(" or "))?;
    Ok(out.flush()?)
}
