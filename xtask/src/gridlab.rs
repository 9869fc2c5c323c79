//! Builds the real binary, runs it in a scratch folder, and measures it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, ensure};
use tempfile::TempDir;
use wait4::Wait4;

pub struct Gridlab {
    binary: PathBuf,
    scratch: TempDir,
}

/// What a whole process took.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

impl Gridlab {
    /// Builds it as `cargo run` would.
    pub fn build() -> anyhow::Result<Self> {
        Self::build_with(Command::new(env!("CARGO")).current_dir(crate::workspace()))
    }

    /// Takes the binary at a path, or else builds a git revision under `target/baseline`.
    pub fn other(path_or_revision: &str) -> anyhow::Result<Self> {
        if Path::new(path_or_revision).is_file() {
            return Ok(Self { binary: fs::canonicalize(path_or_revision)?, scratch: TempDir::new()? });
        }
        let git = |arguments: &[&str]| {
            stdout_of(Command::new("git").args(arguments).current_dir(crate::workspace()))
        };
        let commit = git(&["rev-parse", "--verify", "--quiet", &format!("{path_or_revision}^{{commit}}")])
            .with_context(|| format!("`{path_or_revision}` is neither a file nor a git revision"))?;
        let folder = crate::workspace().join("target/baseline").join(commit.trim());
        let name = folder.to_str().context("the workspace's path is not UTF-8")?;
        if !folder.exists() {
            git(&["clone", "--quiet", "--shared", "--no-checkout", ".", name])?;
        }
        git(&["-C", name, "checkout", "--quiet", "--detach", commit.trim()])?;
        Self::build_with(
            Command::new(env!("CARGO")).current_dir(&folder).env("CARGO_TARGET_DIR", folder.join("target")),
        )
    }

    fn build_with(cargo: &mut Command) -> anyhow::Result<Self> {
        let arguments =
            ["build", "--quiet", "--package", "runner", "--message-format", "json-render-diagnostics"];
        let output = stdout_of(cargo.args(arguments)).context("the build failed")?;
        let messages = serde_json::Deserializer::from_str(&output).into_iter::<serde_json::Value>();
        let binary =
            messages.flatten().filter_map(|message| message["executable"].as_str().map(PathBuf::from)).last();
        Ok(Self { binary: binary.context("cargo named no binary")?, scratch: TempDir::new()? })
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.scratch.path().join(relative)
    }

    /// Runs a command. Its standard output is left in the file `stdout`.
    pub fn run(&self, arguments: &[&str]) -> anyhow::Result<Cost> {
        let mut command = Command::new(&self.binary);
        command.args(arguments).current_dir(self.scratch.path());
        command.stdout(File::create(self.path("stdout"))?).stderr(File::create(self.path("stderr"))?);
        let began = Instant::now();
        let usage = command.spawn()?.wait4()?;
        let seconds = began.elapsed().as_secs_f64();
        ensure!(
            usage.status.success(),
            "gridlab {arguments:?} failed:\n{}",
            fs::read_to_string(self.path("stderr"))?
        );
        Ok(Cost { seconds, megabytes: usage.rusage.maxrss as f64 / 1e6 })
    }

    /// Sweeps `scenario` as `case.toml` into an empty `results/case/`.
    pub fn sweep(&self, scenario: &str, threads: usize) -> anyhow::Result<Cost> {
        fs::write(self.path("case.toml"), scenario)?;
        if self.path("results").exists() {
            fs::remove_dir_all(self.path("results"))?;
        }
        self.run(&["sweep", "case.toml", "--threads", &threads.to_string()])
    }

    /// A column of one of the last sweep's files.
    pub fn column(&self, file: &str, name: &str) -> anyhow::Result<Vec<f64>> {
        let mut reader = csv::Reader::from_path(self.path("results/case").join(file))?;
        let column = reader.headers()?.iter().position(|header| header == name).context("no such column")?;
        reader.records().map(|record| Ok(record?[column].parse()?)).collect()
    }

    pub fn total(&self, file: &str, name: &str) -> anyhow::Result<f64> {
        Ok(self.column(file, name)?.iter().sum())
    }
}

/// Runs a program that must succeed, and returns what it prints.
pub fn stdout_of(command: &mut Command) -> anyhow::Result<String> {
    let program = Path::new(command.get_program()).display().to_string();
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// The files in `folder` whose names end in `suffix`, sorted.
pub fn files_in(folder: &Path, suffix: &str) -> anyhow::Result<Vec<PathBuf>> {
    let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    files.retain(|file| file.to_string_lossy().ends_with(suffix));
    files.sort();
    Ok(files)
}
