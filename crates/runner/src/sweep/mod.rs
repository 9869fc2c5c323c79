//! The `sweep` and `merge` commands.

mod compute;
mod dealer;
mod digest;
mod ordered;
mod shard;
mod slurm;
mod worker;

use std::time::Instant;

use anyhow::bail;
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::{Batch, Sweep};
use crate::report::Report;
use crate::scenario::{Scenario, load_all};
use crate::store::{Folder, Store};
pub use compute::Site;
use dealer::Dealer;
pub use shard::Shard;
use worker::{Counts, Worker};

#[derive(Clone, Copy)]
enum Mode {
    /// Compute what is missing, and write the result files.
    Whole,
    /// Compute what is missing from one shard.
    Part(Shard),
    /// Write the result files if nothing is missing.
    Merge { shards: Option<u64> },
}

pub fn sweep(options: &Sweep) -> anyhow::Result<()> {
    let jobs = prepare(&options.batch)?;
    if let Some(tasks) = options.slurm {
        return slurm::sweep(options, tasks, &jobs);
    }
    let mode = options.shard.map_or(Mode::Whole, Mode::Part);
    jobs.iter().try_for_each(|job| job.run(mode, !options.recompute).map(drop))
}

pub fn merge(batch: &Batch) -> anyhow::Result<()> {
    let mut gaps = Vec::new();
    for job in prepare(batch)? {
        if !job.folder.path.is_dir() {
            gaps.push(format!(
                "{}: every run is missing; there is no {}",
                job.scenario.name,
                job.folder.path.display()
            ));
            continue;
        }
        let shards = job.folder.shards();
        gaps.extend(digest::gap(&job.scenario, &job.run(Mode::Merge { shards }, true)?, shards));
    }
    if !gaps.is_empty() {
        bail!(
            "{}\nRun those with the same --set options as this merge, or finish with `gridlab sweep`.",
            gaps.join("\n")
        );
    }
    Ok(())
}

/// A valid scenario, and where its results go.
struct Job {
    scenario: Scenario,
    folder: Folder,
}

fn prepare(batch: &Batch) -> anyhow::Result<Vec<Job>> {
    const MOST_THREADS: usize = 1024;
    let threads = batch.threads.map_or(0, |threads| usize::from(threads.get()).min(MOST_THREADS));
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    let job = |scenario: Scenario| Job { folder: Folder::at(batch.out.join(&scenario.name)), scenario };
    Ok(load_all(&batch.inputs)?.into_iter().map(job).collect())
}

impl Job {
    fn run(&self, mode: Mode, reuse: bool) -> anyhow::Result<Counts> {
        let (Self { scenario, folder }, began) = (self, Instant::now());
        // Shards only append, so they need not wait for each other.
        let (stride, _lock, mut report) = match mode {
            Mode::Part(Shard { count, .. }) => {
                folder.create().and_then(|()| folder.note_shards(count))?;
                (count, None, None)
            }
            _ => (1, Some(folder.lock()?), Some(Report::new(scenario, folder)?)),
        };
        let store = Store::open(folder, reuse)?;
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len} runs, {eta} left")?;
        let progress = ProgressBar::new(scenario.runs().div_ceil(stride))
            .with_style(style)
            .with_message(scenario.name.clone());
        progress.tick();

        let mut counts = Counts::default();
        let worker = || {
            let mut worker = Worker::new(scenario, mode, &store, &progress);
            move |task| worker.work(task).map(|(rows, counts)| (rows.size(), (rows, counts)))
        };
        let outcome = ordered::run(
            Dealer::new(scenario, stride, rayon::current_num_threads() as u64),
            worker,
            |(rows, more)| {
                counts.add(more);
                report.take_if(|_| counts.missing > 0);
                report.as_mut().map_or(Ok(()), |report| report.take(rows))
            },
        );
        progress.finish_and_clear();
        outcome?;
        store.close()?;

        match (mode, report) {
            (Mode::Part(shard), _) => digest::shard_done(scenario, shard, &counts, began.elapsed()),
            (_, Some(report)) => {
                let notes = report.publish()?;
                digest::sweep_done(scenario, folder, &counts, &notes, began.elapsed())?;
            }
            (_, None) => {}
        }
        Ok(counts)
    }
}
