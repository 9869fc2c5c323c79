//! Does one task: fetches or computes each of its runs, and formats their rows.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::compute::{Site, settings_key};
use super::dealer::Task;
use super::{Mode, Shard};
use crate::report::{Configuration, Rows};
use crate::scenario::{Cursor, Place, Scenario, Solver};
use crate::store::{Record, Store};

/// Quick runs are written together, so a kill can cost about this much finished work.
const FLUSH_INTERVAL: Duration = Duration::from_millis(2);

/// What became of some runs.
#[derive(Default)]
pub struct Counts {
    pub computed: u64,
    pub reused: u64,
    pub missing: u64,
    /// The shards of the missing runs.
    pub missing_shards: BTreeSet<u64>,
}

impl Counts {
    pub fn add(&mut self, other: Self) {
        self.computed += other.computed;
        self.reused += other.reused;
        self.missing += other.missing;
        self.missing_shards.extend(other.missing_shards);
    }
}

/// Finished runs on their way to the store.
struct Outbox<'w> {
    store: &'w Store<'w>,
    progress: &'w ProgressBar,
    bytes: Vec<u8>,
    runs: u64,
    flushed: Instant,
}

impl Outbox<'_> {
    fn flush(&mut self) -> anyhow::Result<()> {
        self.store.append(&self.bytes)?;
        self.progress.inc(std::mem::take(&mut self.runs));
        self.bytes.clear();
        self.bytes.shrink_to(1 << 20);
        self.flushed = Instant::now();
        Ok(())
    }
}

pub struct Worker<'w> {
    scenario: &'w Scenario,
    mode: Mode,
    cursor: Cursor<'w>,
    outbox: Outbox<'w>,
    /// The last solver read, with its block, its configuration and its key.
    solver: Option<((usize, u64), Arc<Solver>, u128)>,
}

impl<'w> Worker<'w> {
    pub fn new(scenario: &'w Scenario, mode: Mode, store: &'w Store<'w>, progress: &'w ProgressBar) -> Self {
        let outbox = Outbox { store, progress, bytes: Vec::new(), runs: 0, flushed: Instant::now() };
        Self { scenario, mode, cursor: scenario.cursor(), outbox, solver: None }
    }

    pub fn work(&mut self, task: Task) -> anyhow::Result<(Rows, Counts)> {
        let (mut rows, mut counts) = (Rows::default(), Counts::default());
        let (mut run, mut current) = (task.runs.start, None::<(u64, Arc<Site>)>);
        while run < task.runs.end {
            let place = self.scenario.place(run);
            let stretch = run..place.siblings.end.min(task.runs.end);
            run = stretch.end;
            if !stretch.clone().any(|run| self.is_ours(run)) {
                continue;
            }
            let site = match current.take().filter(|(world, _)| *world == place.world) {
                Some((_, site)) => site,
                None => self.site(&task, place.world)?,
            };
            self.stretch(&site, &place, stretch, &mut rows, &mut counts)?;
            current = Some((place.world, site));
        }
        self.outbox.flush()?;
        Ok((rows, counts))
    }

    fn is_ours(&self, run: u64) -> bool {
        match self.mode {
            Mode::Part(Shard { index, count }) => Shard::of(&self.scenario.name, run, count) == index,
            _ => true,
        }
    }

    fn site(&mut self, task: &Task, world: u64) -> Result<Arc<Site>, gridworld_core::Error> {
        let mut build = || self.cursor.world(world).map(|world| Arc::new(Site::new(world)));
        match task.edges.iter().find(|(edge, _)| *edge == world) {
            Some((_, shared)) => shared.get_or_init(build).clone(),
            None => build(),
        }
    }

    fn solver(&mut self, place: &Place) -> anyhow::Result<(Arc<Solver>, u128)> {
        let id = (place.block, place.configuration);
        let (_, solver, key) = match self.solver.take().filter(|(last, ..)| *last == id) {
            Some(known) => self.solver.insert(known),
            None => {
                let solver = self.cursor.solver(place.block, place.configuration)?;
                let key = settings_key(self.scenario.kind(place), &solver, &self.scenario.output);
                self.solver.insert((id, Arc::new(solver), key))
            }
        };
        Ok((solver.clone(), *key))
    }

    /// Handles runs that differ only in their seed.
    fn stretch(
        &mut self,
        site: &Arc<Site>,
        place: &Place,
        runs: Range<u64>,
        rows: &mut Rows,
        counts: &mut Counts,
    ) -> anyhow::Result<()> {
        let (scenario, output) = (self.scenario, &self.scenario.output);
        let (solver, settings) = self.solver(place)?;
        let seed = |run: u64| solver.seed(run - place.siblings.start);
        let enough = |record: &Record| match &record.cells {
            Some(cells) => cells.q_values.is_some() || !output.q_values,
            None => !output.values,
        };
        let mut records = Vec::new();
        for run in runs.filter(|&run| self.is_ours(run)) {
            records.push((run, self.outbox.store.find(site.key(settings, seed(run)), enough)?));
        }
        let absent: Vec<usize> = (0..records.len()).filter(|&at| records[at].1.is_none()).collect();
        counts.reused += (records.len() - absent.len()) as u64;
        self.outbox.runs += (records.len() - absent.len()) as u64;

        if let Mode::Merge { shards } = self.mode {
            counts.missing += absent.len() as u64;
            let shard = |&at: &usize| shards.map(|count| Shard::of(&scenario.name, records[at].0, count));
            counts.missing_shards.extend(absent.iter().filter_map(shard));
        } else if !absent.is_empty() {
            let seeds: Vec<u64> = absent.iter().filter_map(|&at| seed(records[at].0)).collect();
            let mut written = Ok(());
            site.compute(&solver, &seeds, output, &mut |index, record| {
                let was_slow =
                    record.seconds.solve + record.seconds.evaluate > FLUSH_INTERVAL.as_secs_f64() / 4.0;
                let (run, slot) = &mut records[absent[index]];
                slot.insert(record).append_to(site.key(settings, seed(*run)), &mut self.outbox.bytes);
                self.outbox.runs += 1;
                if written.is_ok() && (was_slow || self.outbox.flushed.elapsed() > FLUSH_INTERVAL) {
                    written = self.outbox.flush();
                }
            });
            written?;
            counts.computed += absent.len() as u64;
        }

        if !matches!(self.mode, Mode::Part(_)) && counts.missing == 0 {
            let finished = records.into_iter().filter_map(|(run, record)| Some((run, record?)));
            rows.add(&Configuration { scenario, place, solver: &solver, site }, finished)?;
        }
        Ok(())
    }
}
