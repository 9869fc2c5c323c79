//! One Bellman backup, written out to be checked by hand.

use gridworld_core::{ActionSet, Fault, Table};
use solvers::plan::{Horizon, action_value, outcome_value, tied_actions};

use super::pick::Pick;
use crate::control::Activity;
use crate::error::Error;
use crate::wording::{counted, operand, short};

pub fn backup(pick: Pick<'_>, cell: (usize, usize), sweeps: Option<Horizon>) -> Result<String, Error> {
    let world = &pick.world.world;
    let state = world
        .state_at(cell.0, cell.1)
        .ok_or(Error::OffGrid { cell, size: (world.rows(), world.columns()) })?;
    if !world.is_active(state) {
        return Err(Error::NoBackup {
            cell,
            wall: world.cell(state).wall,
            terminal: world.cell(state).terminal,
        });
    }
    let _busy = pick.control.begin(&pick.scenario.name, Activity::Running(1));
    // A run with a horizon has its last backup one sweep short of it.
    let horizon = sweeps.or_else(|| pick.solver.horizon()?.saturating_sub(1).try_into().ok());
    let explain = |fault: Fault| pick.scenario.explain(&fault.under([pick.registration().name()]));
    let given =
        pick.solver.planner().map_or(Ok(None), |planner| planner.given_policy(world)).map_err(explain)?;
    let (model, is_given) = (pick.world.model(), given.is_some());
    let solution = solvers::reference::solve(model, given, horizon)
        .map_err(|error| explain(Fault::new(error.to_string())))?;
    let (table, mut values) = (model.table(), solution.values);
    values.resize(table.nodes(), 0.0);
    table.average_landings(&mut values);

    let after = |sweeps: u64| format!(" after {}", counted(sweeps, "sweep"));
    let (whose, when) =
        (if is_given { "policy's" } else { "optimal" }, horizon.map(|sweeps| after(sweeps.get())));
    let mut lines = vec![
        pick.heading(),
        format!(
            "Backup of {} (state {state}) from the {whose} values{}",
            pick.cell(state),
            when.unwrap_or_default()
        ),
        "Each term is probability * (reward + gamma * value of the next cell).".to_owned(),
    ];
    let q = |action| action_value(table, &values, state, action);
    for (action, name) in table.action_names().enumerate() {
        lines.push(format!("\n{name}"));
        lines.extend(terms(&pick, table, &values, state, action));
        lines.push(format!("  Q = {}", short(q(action))));
    }
    let name = format!("V{}", horizon.map(|sweeps| after(sweeps.get() + 1)).unwrap_or_default());
    let names = |set: ActionSet| {
        set.iter().map(|action| table.action_name(table.actions()[action])).collect::<Vec<_>>()
    };
    lines.push(if is_given {
        let mean = solution.policy.chances(state).map(|(action, chance)| chance * q(action)).sum();
        format!("\n{name} = mean Q = {}, over {}\n", short(mean), names(solution.policy[state]).join(", "))
    } else {
        let best = table.actions_in(state).iter().map(q).fold(f64::NEG_INFINITY, f64::max);
        let ties = tied_actions(table, &values, state, solution.error_bound);
        format!("\n{name} = max Q = {}, by {}\n", short(best), names(ties).join(" or "))
    });
    Ok(lines.join("\n"))
}

/// A line for each outcome of an action. A wide jump is one outcome, worth the mean of its landings.
fn terms(pick: &Pick<'_>, table: &Table, values: &[f64], state: usize, action: usize) -> Vec<String> {
    let term = |outcome: &gridworld_core::Outcome| {
        let next = outcome.next(state);
        let place = match table.landings(next).len() {
            0 => format!("{}{}", pick.cell(next), if outcome.ends() { ", ends" } else { "" }),
            landings => format!("any of {landings}"),
        };
        let place = format!("{} to {place}", table.action_name(outcome.taken));
        let next_value = operand(if outcome.ends() { 0.0 } else { values[next] });
        let [probability, reward, gamma] = [outcome.probability, outcome.reward, table.gamma()].map(short);
        let term = short(outcome.probability * outcome_value(table, values, state, outcome));
        format!("  {place:<24} {probability} * ({reward} + {gamma} * {next_value}) = {term}")
    };
    table.row(state).outcomes(action).iter().map(term).collect()
}
