//! Development chores.

mod bench;
mod generate;
mod gridlab;
mod maps;

use std::path::{Path, PathBuf};

use clap::Parser;

#[derive(Parser)]
enum Chore {
    /// Rewrite the generated files: result summaries, pictures, the schema and the packaged gallery
    Generate {
        /// Only fail if one is out of date
        #[arg(long)]
        check: bool,
    },
    /// Time gridlab and its peers on the same work, and print the ratios
    Bench(bench::Options),
    /// Hold the planner to the published path lengths of the MovingAI .map.scen files in a folder
    Maps {
        folder: PathBuf,
        /// Problems to sample from each file
        #[arg(long, default_value_t = 20)]
        sample: usize,
    },
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Generate { check } => generate::generate(check),
        Chore::Bench(options) => bench::bench(&options),
        Chore::Maps { folder, sample } => maps::check(&folder, sample),
    }
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}
