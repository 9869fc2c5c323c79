//! The commands that only print: `check`, `show`, `trace`, `backup` and `export`.

use std::io::{Write, stdout};

use gridworld_core::input::printable;
use runner::wording::counted;
use runner::{Lab, Scenario, ShowOptions, TraceOptions};

use super::report;
use crate::cli::{Backup, Inputs, Pick, Show, Trace};
use crate::console::{self, say, warn};

/// The width assumed when output goes to a pipe or a file.
const PIPE_WIDTH: usize = 120;

pub fn check(inputs: &Inputs) -> anyhow::Result<()> {
    for scenario in console::open(None)?.load_all(&inputs.paths, &inputs.overrides.set)? {
        report::warnings(&scenario);
        let states = match scenario.states().into_inner() {
            (fewest, most) if fewest == most => counted(most as u64, "state"),
            (fewest, most) => format!("{fewest} to {most} states"),
        };
        let (worlds, runs) = (counted(scenario.worlds(), "world"), counted(scenario.runs(), "run"));
        say(&format!("{}: ok, {worlds} of {states}, {runs}", printable(scenario.name())));
    }
    Ok(())
}

fn load(pick: &Pick) -> anyhow::Result<(Lab, Scenario)> {
    let lab = console::open(None)?;
    let scenario = lab.load(&pick.file, &pick.overrides.set)?;
    console::clear();
    report::warnings(&scenario);
    Ok((lab, scenario))
}

/// Colours are dropped where they are not wanted.
fn print(text: &str) -> anyhow::Result<()> {
    console::clear();
    let mut out = anstream::stdout();
    Ok(out.write_all(text.as_bytes()).and_then(|()| out.flush())?)
}

pub fn show(options: &Show) -> anyhow::Result<()> {
    let (lab, scenario) = load(&options.pick)?;
    let measured = terminal_size::terminal_size_of(stdout()).map(|(width, _)| width.0);
    let width = options.width.or(measured).or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
    let colour = anstream::AutoStream::choice(&stdout()) != anstream::ColorChoice::Never;
    let shown =
        ShowOptions { q_values: options.q_values, width: width.map_or(PIPE_WIDTH, usize::from), colour };
    print(&lab.show(&scenario, options.pick.run.unwrap_or(0), &shown)?)
}

pub fn backup(options: &Backup) -> anyhow::Result<()> {
    let (lab, scenario) = load(&options.pick)?;
    print(&lab.backup(&scenario, options.pick.run.unwrap_or(0), options.cell, options.sweeps)?)
}

pub fn trace(Trace { pick, episodes, csv }: Trace) -> anyhow::Result<()> {
    let (lab, scenario) = load(&pick)?;
    match lab.trace(&scenario, pick.run, &TraceOptions { episodes, csv }, &mut stdout()) {
        Err(error @ runner::Error::NoLearner { learner: None }) => {
            Err(gridworld_core::Error::new(format!("{error}, as with --set q_learning.episodes=10")).into())
        }
        traced => Ok(traced?),
    }
}

pub fn export(pick: &Pick) -> anyhow::Result<()> {
    let (lab, scenario) = load(pick)?;
    if scenario.worlds() > 1 && pick.run.is_none() {
        warn(&format!("note: this is the first of {} worlds; pick with --run or --set", scenario.worlds()));
    }
    Ok(lab.export(&scenario, pick.run.unwrap_or(0), &mut stdout())?)
}
