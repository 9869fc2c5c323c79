//! The benchmark. Each section prints one Markdown table.

mod learning;
mod peers;
mod planning;
mod scaling;
mod work;

use clap::ValueEnum;

use crate::gridlab::Gridlab;

#[derive(Clone, Copy, ValueEnum)]
pub enum Section {
    /// Cluttered grids against Storm, mdpsolver and QuantEcon
    Planning,
    /// The same on other kinds of world
    Worlds,
    /// Q-learning against Numba
    Learning,
    /// Other learners and settings against Q-learning
    Learners,
    /// Two threads against one
    Threads,
    /// Many tiny runs
    Runs,
    /// Larger and larger grids
    Growth,
    /// Every command, on a small and a large input
    Commands,
}

pub fn bench(sections: &[Section]) -> anyhow::Result<()> {
    let gridlab = Gridlab::build()?;
    for section in if sections.is_empty() { Section::value_variants() } else { sections } {
        match section {
            Section::Planning => planning::cluttered(&gridlab),
            Section::Worlds => planning::other_worlds(&gridlab),
            Section::Learning => learning::against_numba(&gridlab),
            Section::Learners => learning::variants(&gridlab),
            Section::Threads => scaling::threads(&gridlab),
            Section::Runs => scaling::many_runs(&gridlab),
            Section::Growth => scaling::growth(&gridlab),
            Section::Commands => scaling::commands(&gridlab),
        }?;
    }
    Ok(())
}

fn header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn duration(seconds: f64) -> String {
    let (amount, unit) = if seconds < 1.0 { (seconds * 1e3, "ms") } else { (seconds, "s") };
    format!("{amount:.*} {unit}", usize::from(amount < 100.0) + usize::from(amount < 10.0))
}

/// The least of `count` measurements.
fn least(count: usize, mut measure: impl FnMut() -> anyhow::Result<f64>) -> anyhow::Result<f64> {
    (0..count).try_fold(f64::INFINITY, |least, _| Ok(least.min(measure()?)))
}
