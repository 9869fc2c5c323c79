//! The commands that print to the terminal.

mod backup;
mod export;
mod grid;
mod picked;
mod show;
mod trace;

use std::io::Write;

use crate::cli::Inputs;
use crate::scenario::{Axis, load_all};
pub use backup::backup;
pub use export::export;
pub use grid::{Scale, extent, ink_on};
pub use show::show;
pub use trace::trace;

/// The `check` command.
pub fn check(inputs: &Inputs) -> anyhow::Result<()> {
    for scenario in load_all(inputs)? {
        let states = match scenario.survey.states.unwrap_or_default() {
            (fewest, most) if fewest == most => counted(most as u64, "state"),
            (fewest, most) => format!("{fewest} to {most} states"),
        };
        let (worlds, runs) = (counted(scenario.worlds, "world"), counted(scenario.runs(), "run"));
        writeln!(std::io::stdout(), "{}: ok, {worlds} of {states}, {runs}", scenario.name)?;
    }
    Ok(())
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A number to six significant digits.
pub fn short(number: f64) -> String {
    let rounded: f64 = format!("{number:.5e}").parse().unwrap_or(number) + 0.0;
    match rounded.abs() {
        size if size.is_nan() => "undefined".to_owned(),
        0.0 | 1e-4..1e6 | f64::INFINITY => rounded.to_string(),
        1e6..1e12 => format!("{number:.0}"),
        _ => format!("{rounded:e}"),
    }
}

/// The same, in brackets if it is negative, for use after an operator.
fn operand(number: f64) -> String {
    if number < 0.0 { format!("({})", short(number)) } else { short(number) }
}

/// Users' text on one line, with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.split(|c: char| c.is_control())
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// An axis value, cut short if it is as long as a map.
pub fn brief(value: &str) -> String {
    let number = value.parse::<f64>().ok().filter(|_| value.contains('.'));
    let text = number.map_or_else(|| printable(value), short);
    if text.chars().count() > 48 { text.chars().take(47).chain(['…']).collect() } else { text }
}

/// A solver and its axis values, as in `q_learning slip=0.1 epsilon=0.2`.
pub fn label<'a>(solver: &str, values: impl Iterator<Item = (&'a Axis, impl AsRef<str>)>) -> String {
    values.fold(solver.to_owned(), |label, (axis, value)| {
        let name = axis.name.split_once('.').map_or(&*axis.name, |(_, rest)| rest);
        format!("{label} {}={}", printable(name), brief(value.as_ref()))
    })
}
