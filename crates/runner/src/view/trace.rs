//! The `trace` command: a learner's real steps, with the arithmetic of each update.

use std::io::{self, Write};

use anyhow::bail;
use gridworld_core::{Action, Error, Table};
use solvers::learn::{Algorithm, Budget, Step, Update};

use super::picked::Picked;
use super::{counted, operand, short};
use crate::cli::Trace;
use crate::report::Line;
use crate::scenario::{Kind, Solver};

const COLUMNS: &str = "episode,step,state,row,col,epsilon,explored,action,taken,next_state,next_row,next_col,reward,\
                       terminal,truncated,old_q,alpha,gamma,next_value,new_q";

pub fn trace(options: &Trace) -> anyhow::Result<()> {
    let scenario = options.pick.load()?;
    let first_learner = scenario.first_run_of(|kind| matches!(kind, Kind::Learner(_)));
    let picked = Picked::new(&scenario, options.pick.run.or(first_learner))?;
    let (Solver::Learner(learner, _), Some(seed)) = (&picked.solver, picked.seed) else {
        let advice = first_learner
            .map_or("add one, as with --set q_learning.episodes=10".into(), |run| format!("try --run {run}"));
        bail!(Error::new(format!("only a learner has steps to trace; {advice}")));
    };
    let first = options.episodes.iter().map(|range| *range.start()).min().unwrap_or(1);
    let last = options.episodes.iter().map(|range| *range.end()).max().unwrap_or(1);
    let too_few =
        |episodes| Error::new(format!("there is no episode {first}: the run stops with episode {episodes}"));
    if let Budget::Episodes(episodes) = learner.settings.budget
        && episodes < first
    {
        bail!(too_few(episodes));
    }

    let mut out = io::BufWriter::new(io::stdout());
    if options.csv {
        writeln!(out, "{COLUMNS}")?;
    } else {
        writeln!(out, "{}\nEach update is Q + alpha * (reward + gamma * next value - Q).", picked.heading())?;
        match learner.algorithm {
            Algorithm::DoubleQLearning => {
                writeln!(out, "Q is from the table that learns, the next value from the other.")?
            }
            Algorithm::DynaQ => writeln!(out, "Planning updates follow each step, and are not shown.")?,
            _ => {}
        }
    }
    let (table, mut written, mut reached, mut total) = (picked.site.model().table(), Ok(()), 0, 0.0);
    learner.trace(picked.site.environment(), seed, &mut |step| {
        reached = step.episode;
        total = step.outcome.reward + if step.number == 1 { 0.0 } else { total };
        if options.episodes.iter().any(|range| range.contains(&step.episode)) {
            written = if options.csv {
                as_csv(&mut out, &picked, table, step)
            } else {
                as_text(&mut out, &picked, table, step, total)
            };
        }
        written.is_ok() && step.episode <= last
    });
    written.and_then(|()| out.flush())?;
    if reached < first {
        bail!(too_few(reached));
    }
    Ok(())
}

/// An ending is shown as a next value of 0 under the world's gamma, as textbooks write it.
fn shown(step: &Step, table: &Table) -> Update {
    Update {
        discount: table.gamma(),
        next_value: if step.outcome.ends() { 0.0 } else { step.update.unwrap().next_value },
        ..step.update.unwrap()
    }
}

fn as_text(
    out: &mut impl Write,
    picked: &Picked<'_>,
    table: &Table,
    step: &Step,
    total: f64,
) -> io::Result<()> {
    let columns = |cells: [&str; 9]| {
        let [step, state, epsilon, choice, action, slip, next, reward, update] = cells;
        let name = if table.actions().len() > 5 { 10 } else { 6 };
        let cell = 1 + picked.cell(table.states()).len() + table.states().to_string().len();
        format!(
            "{step:>5}  {state:<cell$}  {epsilon:<8} {choice:<8} {action:<name$} {slip:<name$} {next:<cell$} {reward:>7}  {update}"
        )
    };
    if step.number == 1 {
        let header =
            columns(["step", "state", "epsilon", "choice", "action", "slip", "next", "reward", "update"]);
        writeln!(out, "\nepisode {}\n{header}", step.episode)?;
    }
    let (Update { old, alpha, reward, discount, next_value }, outcome) = (shown(step, table), step.outcome);
    let (target, new) = (
        format!("{} + {} * {}", short(reward), short(discount), operand(next_value)),
        step.update.unwrap().new_value(),
    );
    let update =
        format!("{} + {} * ({target} - {}) = {}", short(old), short(alpha), operand(old), short(new));
    let state = |state: usize| format!("{state} {}", picked.cell(state));
    let action = table.actions()[step.action];
    let slipped =
        outcome.taken != action && (outcome.taken != Action::Stay || table.row(step.state).has_choice());
    let line = columns([
        &step.number.to_string(),
        &state(step.state),
        &short((step.choice.unwrap().epsilon * 1e6).round() / 1e6),
        if step.choice.unwrap().explored { "explore" } else { "exploit" },
        table.action_name(action),
        if slipped { table.action_name(outcome.taken) } else { "-" },
        &state(outcome.next(step.state)),
        &short(reward),
        &update,
    ]);
    writeln!(out, "{line}")?;
    let end = outcome
        .ending
        .map(|ending| format!("ended at {}", super::printable(&table.endings()[usize::from(ending)])));
    match end.or_else(|| step.truncated.then(|| "truncated".to_owned())) {
        Some(end) => {
            writeln!(out, "{end} after {}, with return {}", counted(step.number, "step"), short(total))
        }
        None => Ok(()),
    }
}

fn as_csv(out: &mut impl Write, picked: &Picked<'_>, table: &Table, step: &Step) -> io::Result<()> {
    let (update, outcome, columns) = (shown(step, table), step.outcome, picked.site.world.columns() as u64);
    let (state, next, mut bytes) =
        (step.state as u64, outcome.next(step.state) as u64, Vec::with_capacity(256));
    let flag = |flag| if flag { "true" } else { "false" };
    let mut line = Line(&mut bytes);
    line.count(step.episode).count(step.number).count(state).count(state / columns).count(state % columns);
    line.number(step.choice.unwrap().epsilon)
        .word(flag(step.choice.unwrap().explored))
        .word(table.action_name(table.actions()[step.action]))
        .word(table.action_name(outcome.taken));
    line.count(next).count(next / columns).count(next % columns).number(update.reward);
    line.word(flag(outcome.ends())).word(flag(step.truncated)).number(update.old).number(update.alpha);
    line.number(update.discount).number(update.next_value).number(step.update.unwrap().new_value()).end();
    out.write_all(&bytes)
}
