//! The `backup` command: one Bellman backup, written out to be checked by hand.

use std::io::Write;

use anyhow::bail;
use gridworld_core::{ActionSet, Error};
use solvers::plan::{Horizon, PolicyEvaluation, ValueIteration, action_value, outcome_value};

use super::picked::Picked;
use super::{counted, operand, short};
use crate::cli::Backup;
use crate::scenario::{Solver, evaluated_policy};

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

    // A run with a horizon has its last backup one sweep short of it.
    let sweeps = options.sweeps.or(picked.solver.horizon().map(|steps| steps.saturating_sub(1)));
    let (model, horizon) =
        (picked.site.model(), sweeps.map(Horizon::try_from).transpose().map_err(Error::new)?);
    let (solution, whose) = match &picked.solver {
        Solver::PolicyEvaluation(settings, drawn) => {
            let policy = evaluated_policy(world, drawn.as_deref())?;
            (PolicyEvaluation { horizon, ..settings.clone() }.solve(model, policy.into())?, "policy's")
        }
        _ => (ValueIteration { horizon, ..Default::default() }.solve(model), "optimal"),
    };
    let (table, values) = (model.table(), solution.values);
    let source = format!(
        "the {whose} values{}",
        sweeps.map_or(String::new(), |k| format!(" after {}", counted(k, "sweep")))
    );

    let mut out = std::io::BufWriter::new(std::io::stdout());
    writeln!(out, "{}\nBackup of [{row}, {column}] (state {state}) from {source}", picked.heading())?;
    writeln!(out, "Each term is probability * (reward + gamma * value of the next cell).")?;
    let q_values: Vec<f64> =
        (0..table.actions().len()).map(|action| action_value(table, &values, state, action)).collect();
    for (index, action) in table.actions().iter().enumerate() {
        writeln!(out, "\n{}", table.action_name(*action))?;
        for outcome in table.row(state).outcomes(index) {
            let next = outcome.next(state);
            let place = format!(
                "{} to {}{}",
                table.action_name(outcome.taken),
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
    let name = sweeps.map_or("V".to_owned(), |k| format!("V after {}", counted(k + 1, "sweep")));
    let names = |actions: ActionSet, joint| {
        actions.iter().map(|a| table.action_name(table.actions()[a])).collect::<Vec<_>>().join(joint)
    };
    if let Solver::PolicyEvaluation(..) = picked.solver {
        let taken = solution.policy[state];
        let mean = taken.iter().map(|action| q_values[action]).sum::<f64>() / taken.len() as f64;
        writeln!(out, "\n{name} = mean Q = {}, over {}", short(mean), names(taken, ", "))?;
    } else {
        let best = q_values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let is_best = |action: usize| {
            q_values[action] == best || best - q_values[action] <= (1e-7 * best.abs()).min(2e-6)
        };
        writeln!(
            out,
            "\n{name} = max Q = {}, by {}",
            short(best),
            names(table.actions_in(state).filter(is_best), " or ")
        )?;
    }
    Ok(out.flush()?)
}
