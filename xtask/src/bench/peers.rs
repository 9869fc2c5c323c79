//! The peers, installed from PyPI into a private environment under `target/`.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

use crate::workspace;

pub struct Peers {
    python: PathBuf,
}

impl Peers {
    pub fn install() -> anyhow::Result<Self> {
        let (home, requirements) =
            (workspace().join("target/peers"), workspace().join("xtask/peers/requirements.txt"));
        let (python, installed) = (home.join("bin/python"), home.join("installed.txt"));
        if fs::read(&installed).ok() != Some(fs::read(&requirements)?) {
            let base = std::env::var_os("PYTHON").unwrap_or("python3.12".into());
            // pyenv hides the versions that are not selected.
            let made = Command::new(base)
                .env("PYENV_VERSION", "3.12")
                .args(["-m", "venv", "--clear"])
                .arg(&home)
                .status();
            ensure!(
                made.is_ok_and(|status| status.success()),
                "the peers need Python 3.12; name it in PYTHON"
            );
            let pip = Command::new(&python)
                .args(["-m", "pip", "install", "--quiet", "-r"])
                .arg(&requirements)
                .status()?;
            ensure!(pip.success(), "pip could not install the peers");
            fs::copy(requirements, installed)?;
        }
        Ok(Self { python })
    }

    /// Runs a driver on one thread, and returns the numbers it reports; `None` if its time limit killed it.
    pub fn run<const N: usize>(
        &self,
        script: &str,
        arguments: &[&OsStr],
        keys: [&str; N],
    ) -> anyhow::Result<Option<[f64; N]>> {
        let mut command = Command::new(&self.python);
        command.arg(workspace().join("xtask/peers").join(script)).args(arguments).stderr(Stdio::inherit());
        let output = command
            .envs(["NUMBA", "OMP", "OPENBLAS"].map(|name| (format!("{name}_NUM_THREADS"), "1")))
            .output()?;
        #[cfg(unix)]
        if std::os::unix::process::ExitStatusExt::signal(&output.status) == Some(ALARM) {
            return Ok(None);
        }
        ensure!(output.status.success(), "{script} {arguments:?} failed: {}", output.status);
        let last_line =
            output.stdout.trim_ascii().rsplit(|&byte| byte == b'\n').next().context("no output")?;
        let report: serde_json::Value = serde_json::from_slice(last_line)?;
        Ok(Some(keys.map(|key| report[key].as_f64().unwrap_or(f64::NAN))))
    }
}

#[cfg(unix)]
const ALARM: i32 = 14;
