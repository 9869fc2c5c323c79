//! The command line.

use std::ffi::OsString;
use std::num::NonZeroU16;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::error::{ContextKind, ContextValue};
use clap::{Args, Parser, Subcommand};
use gridworld_core::input::printable;
use runner::Shard;
use solvers::plan::Horizon;

/// A lab for gridworld decision problems: a TOML scenario in, CSV out.
#[derive(Parser)]
#[command(
    name = "gridlab",
    version,
    after_help = "Examples:
  gridlab new maze.toml       write a commented starter
  gridlab show maze.toml      solve it, and draw the policy and values
  gridlab sweep maze.toml     run every setting and seed into results/maze/
  gridlab plot results/maze   draw the results as SVG

Exit status: 0 done, 2 bad input (nothing was changed), 1 anything else, 130 interrupted, 143 terminated."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

/// What other tools call our commands, and what to use instead.
const OTHER_NAMES: [(&[&str], &str); 4] = [
    (
        &["run", "train", "learn", "experiment"],
        "`gridlab sweep FILE` runs a scenario and writes CSV; `gridlab show FILE` draws one run",
    ),
    (
        &["solve", "plan", "view", "render"],
        "`gridlab show FILE` solves a world and draws it; `gridlab sweep FILE` writes CSV",
    ),
    (&["init", "create"], "`gridlab new FILE` writes a commented starter"),
    (&["validate", "lint"], "`gridlab check FILE` validates a scenario"),
];

impl Cli {
    /// Reads the command line, or exits with a message.
    pub fn read() -> Self {
        Self::try_parse().unwrap_or_else(|mut error| {
            let word = error.get(ContextKind::InvalidSubcommand).map(ToString::to_string).unwrap_or_default();
            // A scenario named with no command is most likely meant to be run.
            let word = if word.ends_with(".toml") { "run" } else { &word };
            if let Some((_, advice)) = OTHER_NAMES.iter().find(|(words, _)| words.contains(&word)) {
                error.remove(ContextKind::SuggestedSubcommand);
                error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![(*advice).into()]));
            }
            // The message may quote a file's name.
            let quoted = error.context().filter_map(|(kind, value)| match value {
                ContextValue::String(text) => {
                    Some((kind, ContextValue::String(printable(text).into_owned())))
                }
                _ => None,
            });
            for (kind, value) in quoted.collect::<Vec<_>>() {
                error.insert(kind, value);
            }
            error.exit()
        })
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a commented starter, or a scenario from the gallery
    #[command(after_help = "Examples:
  gridlab new maze.toml
  gridlab new cliff
  gridlab new my-cliff.toml --from cliff
  gridlab new --list")]
    New(New),
    /// Validate scenarios, and count their states and runs
    #[command(after_help = "Example:\n  gridlab check scenarios/")]
    Check(Inputs),
    /// Solve one run, and draw its policy and values
    #[command(after_help = "Examples:
  gridlab show scenarios/hazard-4x4.toml
  gridlab show scenarios/hazard-4x4.toml --set world.slip=0.3 --q-values
  gridlab show scenarios/cliff.toml --run 1")]
    Show(Show),
    /// Run scenarios and write CSV; finished runs are kept and never repeated
    #[command(after_help = "Examples:
  gridlab sweep scenarios/
  gridlab sweep maze.toml --set q_learning.seeds=1000 --out big
  gridlab sweep maze.toml --shard 0/4
  gridlab sweep maze.toml --slurm 50 -- --time=30 --cpus-per-task=8")]
    Sweep(Sweep),
    /// Assemble the CSV files from finished shards, or name the missing ones
    #[command(after_help = "Example:\n  gridlab merge maze.toml --out big")]
    Merge(Batch),
    /// Draw a scenario's results as SVG files
    #[command(after_help = "Examples:
  gridlab plot results/hazard-4x4
  gridlab plot results/hazard-4x4 --run 1 --metric mean_return")]
    Plot(Plot),
    /// Print a learner's steps with the arithmetic of each update
    #[command(after_help = "Examples:
  gridlab trace scenarios/open-5x5.toml
  gridlab trace scenarios/open-5x5.toml --episodes 1,998-1000 --csv")]
    Trace(Trace),
    /// Print one cell's Bellman backup, term by term
    #[command(after_help = "Examples:
  gridlab backup scenarios/hazard-4x4.toml --cell 2,2
  gridlab backup scenarios/hazard-4x4.toml --cell 2,2 --sweeps 1")]
    Backup(Backup),
    /// Print the transition table as CSV
    #[command(after_help = "Example:\n  gridlab export scenarios/cliff.toml > cliff.csv")]
    Export(Pick),
    /// Delete the stored runs under result folders; CSV files stay
    #[command(after_help = "Example:\n  gridlab clean results")]
    Clean {
        /// A scenario's result folder, or a folder of them
        #[arg(required = true, value_name = "DIR")]
        folders: Vec<PathBuf>,
    },
    /// Print the JSON Schema of scenario files, for editors
    #[command(after_help = "Example:\n  gridlab schema > gridlab.schema.json")]
    Schema,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(gridlab completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Overrides {
    /// Override a setting, and any axis on it
    #[arg(long = "set", value_name = "PATH=VALUE")]
    pub set: Vec<String>,
}

#[derive(Args)]
pub struct Inputs {
    /// Scenario files, or folders to search for .toml files
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(Args)]
pub struct Batch {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Results go to DIR/<scenario>/
    #[arg(long, value_name = "DIR", default_value = "results")]
    pub out: PathBuf,
    /// Threads to use [default: one per core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroU16>,
}

#[derive(Args)]
pub struct Sweep {
    #[command(flatten)]
    pub batch: Batch,
    /// Compute every run again, ignoring the stored ones
    #[arg(long)]
    pub recompute: bool,
    /// Compute only part I of N (I from 0), and leave the CSV files to `merge`
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Run as a Slurm job array of N tasks, wait, and merge
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u64).range(1..=Shard::MOST))]
    pub slurm: Option<u64>,
    /// Passed on to sbatch
    #[arg(last = true, requires = "slurm", value_name = "SBATCH_OPTION")]
    pub sbatch: Vec<OsString>,
}

/// One run of one scenario.
#[derive(Args)]
pub struct Pick {
    /// A scenario file
    pub file: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
    /// Which run of the sweep, as numbered in runs.csv [default: the first]
    #[arg(long, value_name = "N")]
    pub run: Option<u64>,
}

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    pub pick: Pick,
    /// Also list the value of every action
    #[arg(long, short)]
    pub q_values: bool,
    /// Characters per line [default: the terminal's width]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(20..))]
    pub width: Option<u16>,
}

#[derive(Args)]
pub struct Trace {
    #[command(flatten)]
    pub pick: Pick,
    /// Episodes to print, from 1, as in 1,5-7
    #[arg(long, alias = "episode", value_name = "LIST", value_delimiter = ',', default_value = "1", value_parser = episode_range)]
    pub episodes: Vec<RangeInclusive<u64>>,
    /// Print CSV with full-precision numbers
    #[arg(long)]
    pub csv: bool,
}

#[derive(Args)]
pub struct Backup {
    #[command(flatten)]
    pub pick: Pick,
    /// The cell, from 0,0 at the top left
    #[arg(long, value_name = "ROW,COL", value_parser = cell)]
    pub cell: (usize, usize),
    /// Back up from the values after K synchronous sweeps from zero [default: from the solution]
    #[arg(long, value_name = "K", value_parser = sweeps)]
    pub sweeps: Option<Horizon>,
}

#[derive(Args)]
pub struct Plot {
    /// A scenario's result folder, or a folder of them
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// The run whose values are drawn
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub run: u64,
    /// The result drawn against the axes: regret, mean_return, policy_value or start_value [default: regret for learners, start_value for planners]
    #[arg(long, value_name = "NAME")]
    pub metric: Option<String>,
}

#[derive(Args)]
pub struct New {
    /// The file to write, which must not exist, or a gallery scenario's name
    pub file: Option<PathBuf>,
    /// Start from a gallery scenario
    #[arg(long, value_name = "NAME")]
    pub from: Option<String>,
    /// List the gallery
    #[arg(long, conflicts_with_all = ["file", "from"])]
    pub list: bool,
}

fn episode_range(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first
        .trim()
        .parse()
        .ok()
        .zip(last.trim().parse().ok())
        .filter(|&(first, last)| 0 < first && first <= last);
    range.map(|(first, last)| first..=last).ok_or("expected an episode from 1, or a range such as 5-7")
}

fn cell(text: &str) -> Result<(usize, usize), &'static str> {
    let parts = text.trim_matches(['[', ']', ' ']).split_once(',');
    let cell = parts.and_then(|(row, column)| row.trim().parse().ok().zip(column.trim().parse().ok()));
    cell.ok_or("expected ROW,COL, as in 2,3")
}

fn sweeps(text: &str) -> Result<Horizon, String> {
    let sweeps = text.parse::<u64>().ok().and_then(|sweeps| sweeps.try_into().ok());
    sweeps.ok_or_else(|| format!("expected a whole number from 0 to {}", Horizon::LIMIT))
}
