//! `--slurm N`: the shards of a sweep as a job array.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Write, stderr};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, bail};

use super::{Job, Mode, digest};
use crate::cli::Sweep;
use crate::interrupt::OnInterrupt;

pub(super) fn sweep(options: &Sweep, tasks: u64, jobs: &[Job]) -> anyhow::Result<()> {
    let merge = Mode::Merge { shards: Some(tasks) };
    let (mut wanted, mut unfinished) = (BTreeSet::new(), Vec::new());
    for job in jobs {
        let missing = job.run(merge, !options.recompute)?.missing_shards;
        unfinished.extend((!missing.is_empty()).then_some(job));
        wanted.extend(missing);
    }
    if wanted.is_empty() {
        return Ok(());
    }

    let logs = std::path::absolute(options.batch.out.join("slurm-logs"))?;
    std::fs::create_dir_all(&logs).with_context(|| format!("cannot write to {}", logs.display()))?;
    let (id, succeeded) = submit(options, &script(options, tasks)?, &wanted, &logs)?;
    let mut problems = Vec::new();
    for job in unfinished {
        problems.extend(digest::gap(&job.scenario, &job.run(merge, true)?, Some(tasks)));
    }
    if !succeeded || !problems.is_empty() {
        problems.insert(
            0,
            format!("a task of Slurm job {id} failed; see {id}_<shard>.log in {}", logs.display()),
        );
        let advice = if options.recompute {
            "Its shard keeps any runs stored earlier."
        } else {
            "Run the same command again to redo only what is missing."
        };
        bail!("{}\n{advice}", problems.join("\n"));
    }
    Ok(())
}

/// The shell script of one task. Everything that the user wrote is quoted.
fn script(options: &Sweep, tasks: u64) -> anyhow::Result<Vec<u8>> {
    let quote =
        |word: &OsStr| shlex::bytes::try_quote(word.as_encoded_bytes()).map(|quoted| quoted.into_owned());
    let option = |name: &str, value: &OsStr| OsString::from_iter([name.as_ref(), value]);
    let batch = &options.batch;
    let mut words =
        vec![std::env::current_exe()?.into_os_string(), "sweep".into(), option("--out=", batch.out.as_ref())];
    words.extend(batch.inputs.overrides.set.iter().map(|assignment| option("--set=", assignment.as_ref())));
    words.extend(options.recompute.then(|| "--recompute".into()));
    words.extend(batch.inputs.paths.iter().map(|path| Path::new(".").join(path).into_os_string()));

    let mut script =
        [b"#!/bin/sh\ncd ".to_vec(), quote(std::env::current_dir()?.as_ref())?, b" && exec".to_vec()]
            .concat();
    for word in &words {
        script.push(b' ');
        script.extend(quote(word)?);
    }
    let threads =
        batch.threads.map_or("${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}".into(), |n| n.to_string());
    writeln!(script, " --threads=\"{threads}\" --shard=\"$SLURM_ARRAY_TASK_ID/{tasks}\"")?;
    Ok(script)
}

/// Submits the array and waits for it. Returns the job's id, and whether every task succeeded.
fn submit(
    options: &Sweep,
    script: &[u8],
    shards: &BTreeSet<u64>,
    logs: &Path,
) -> anyhow::Result<(String, bool)> {
    // In a file name, sbatch expands % and has no way to spell a backslash.
    let output = match logs.to_str().filter(|logs| !logs.contains('\\')) {
        Some(logs) => format!("--output={}/%A_%a.log", logs.replace('%', "%%")),
        None => "--output=/dev/null".to_owned(),
    };
    // Later options win, so the user's can replace the name and the log but not the array.
    let mut sbatch = Command::new("sbatch")
        .args(["--job-name=gridlab", &output])
        .args(&options.sbatch)
        .args(["--parsable", "--wait", &format!("--array={}", digest::ranges(shards))])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot run sbatch; is Slurm installed?")?;
    // If sbatch refuses its options it stops reading, and its own message says why.
    let _ = sbatch.stdin.take().map(|mut input| input.write_all(script));
    let mut answer =
        BufReader::new(sbatch.stdout.take().context("sbatch has no output")?).lines().map_while(Result::ok);
    let Some(id) = answer.find_map(|line| line.split(';').next()?.parse::<u64>().ok()) else {
        bail!("sbatch did not accept the job ({})", sbatch.wait()?);
    };
    let _cancel = OnInterrupt::new(move || drop(Command::new("scancel").arg(id.to_string()).status()));
    let _ = writeln!(
        stderr(),
        "submitted Slurm job {id} with {}; waiting",
        crate::view::counted(shards.len() as u64, "task")
    );
    Ok((id.to_string(), sbatch.wait()?.success()))
}
