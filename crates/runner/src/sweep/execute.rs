//! A whole sweep, one shard of it, or the merge of its shards.

use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::ordered;
use super::shard::Shard;
use super::tasks::TaskSplitter;
use super::worker::{Counts, Mode, Shared, Worker};
use crate::control::{Activity, Control};
use crate::error::{Error, MissingRuns};
use crate::folder::{Folder, Replaced, Reuse};
use crate::report::{Layout, Report};
use crate::run::Note;
use crate::scenario::Scenario;
use crate::store::Store;

/// A sweep whose result files are written.
#[derive(Clone, Debug)]
pub struct Swept {
    /// How many runs were computed and reused.
    pub counts: Counts,
    /// How long it took.
    pub elapsed: Duration,
    /// A solver's name, something unusual, and how many of its runs had it.
    pub notes: Vec<(String, Note, u64)>,
    /// What became of earlier files.
    pub replaced: Replaced,
}

#[derive(Clone, Copy)]
pub struct Sweep<'s> {
    pub scenario: &'s Scenario,
    pub folder: &'s Folder,
    pub reuse: &'s Reuse,
    pub pool: &'s ThreadPool,
    pub control: &'s Control,
}

impl Sweep<'_> {
    pub fn whole(&self) -> Result<Swept, Error> {
        self.write_results(Mode::Whole)
    }

    pub fn merge(&self, shard_count: Option<u64>) -> Result<Swept, Error> {
        self.write_results(Mode::Merge { shard_count: shard_count.filter(|&count| count > 0) })
    }

    /// Shards only append, so they need not wait for each other.
    pub fn shard(&self, shard: Shard) -> Result<Counts, Error> {
        self.folder.check_source(self.scenario)?;
        let (layout, _kept) = (Layout::of(self.scenario)?, self.folder.keep_store()?);
        self.folder.note_shards(shard.count())?;
        self.run(Mode::Part(shard), &layout, &mut None)
    }

    fn write_results(&self, mode: Mode) -> Result<Swept, Error> {
        let (Self { scenario, folder, control, .. }, began) = (*self, Instant::now());
        let layout = Layout::of(scenario)?;
        folder.check_free_for(scenario)?;
        let _locks = (folder.keep_store()?, folder.lock_results(&scenario.name, control)?);
        let mut report = Some(Report::new(&layout, folder, control)?);
        let counts = self.run(mode, &layout, &mut report)?;
        let Some(report) = report else {
            let shard_count = if let Mode::Merge { shard_count } = mode { shard_count } else { None };
            let (name, runs, Counts { missing, missing_shards: shards, .. }) =
                (scenario.name.clone(), scenario.runs(), counts);
            return Err(Error::Missing(Box::new(MissingRuns {
                scenario: name,
                missing,
                runs,
                shard_count,
                shards,
            })));
        };
        let (notes, replaced) = report.publish(control)?;
        let notes = notes
            .into_iter()
            .map(|((solver, note), runs)| (scenario.solvers[solver].name().to_owned(), note, runs));
        Ok(Swept { counts, elapsed: began.elapsed(), notes: notes.collect(), replaced })
    }

    /// The `report` is dropped as soon as a run is found missing.
    fn run(&self, mode: Mode, layout: &Layout<'_>, report: &mut Option<Report<'_>>) -> Result<Counts, Error> {
        let Self { scenario, control, pool, .. } = *self;
        let stride = if let Mode::Part(shard) = mode { shard.count() } else { 1 };
        let _busy = control.begin(&scenario.name, Activity::Running(scenario.runs().div_ceil(stride)));
        let (store, mut counts) = (Store::open(self.folder, self.reuse)?, Counts::default());
        let worker = || {
            let mut worker = Worker::new(Shared { scenario, layout, store: &store, control, mode });
            move |task| worker.work(task).map(|(mut rows, counts)| (rows.close(), (rows, counts)))
        };
        let take = |(rows, more)| {
            counts.add(more);
            report.take_if(|_| counts.missing > 0);
            report.as_mut().map_or(Ok(()), |report| report.append(rows))
        };
        let tasks = TaskSplitter::new(scenario, stride, pool.current_num_threads() as u64);
        pool.install(|| ordered::run(tasks, worker, take))?;
        store.close().map(|()| counts)
    }
}
