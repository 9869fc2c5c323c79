//! The `gridlab` command.

mod cli;
mod interrupt;
mod plot;
mod report;
mod scenario;
mod starter;
mod store;
mod sweep;
mod view;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use cli::{Cli, Command};

/// Tiny runs are largely allocation, and large ones would fault the same pages in again and again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Err(error) = run(Cli::parse().command) else { return ExitCode::SUCCESS };
    if error.chain().any(is_closed_pipe) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::from(if error.is::<gridworld_core::Error>() { 2 } else { 1 })
}

/// A reader such as `head` that has seen enough is no failure.
fn is_closed_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    let from_csv = || match cause.downcast_ref::<csv::Error>()?.kind() {
        csv::ErrorKind::Io(error) => Some(error),
        _ => None,
    };
    cause
        .downcast_ref::<io::Error>()
        .or_else(from_csv)
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn run(command: Command) -> anyhow::Result<()> {
    interrupt::install()?;
    match command {
        Command::Sweep(options) => sweep::sweep(&options),
        Command::Merge(batch) => sweep::merge(&batch),
        Command::Clean { folders } => store::clean(&folders),
        Command::Check(inputs) => view::check(&inputs),
        Command::Show(options) => view::show(&options),
        Command::Trace(options) => view::trace(&options),
        Command::Backup(options) => view::backup(&options),
        Command::Export(pick) => view::export(&pick),
        Command::Plot(options) => plot::plot(&options),
        Command::New(options) => starter::new(&options),
        Command::Schema => Ok(writeln!(io::stdout(), "{:#}", scenario::schema())?),
        Command::Completions { shell } => {
            // Buffered, because the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gridlab", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}
