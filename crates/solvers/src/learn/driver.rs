//! The episode driver that all learners share.
//!
//! A step is a chain of dependent loads, so several runs take their steps in turn and the processor
//! overlaps them. Runs share nothing that changes, so how they are grouped never shows in a result.

use std::time::Instant;

use fearless_simd::Simd;
use gridworld_core::ActionSet;

use super::clock::Clock;
use super::environment::{Environment, Move};
use super::random::BATCH;
use super::rules::Rule;
use super::run::Run;
use super::{Learned, Learner, Step, q_table};
use crate::simd::with_four_lanes;

/// Runs that step in turn.
pub(super) const ABREAST: usize = 4;
/// Above this many states, runs go one at a time to save memory.
const MOST_STATES_ABREAST: usize = 1 << 21;

/// Judges a greedy policy at each point of a curve.
pub type Probe<'p> = &'p dyn Fn(&[ActionSet]) -> f64;

pub(super) trait Observer {
    const WATCHES: bool;

    fn watch(&mut self, step: &Step);

    /// Whether it has seen all that it wants.
    fn is_done(&self) -> bool;
}

impl Observer for () {
    const WATCHES: bool = false;

    fn watch(&mut self, _: &Step) {}

    fn is_done(&self) -> bool {
        false
    }
}

/// Shows each step to a function, until that returns false.
pub(super) struct Watcher<'w>(pub Option<&'w mut dyn FnMut(&Step) -> bool>);

impl Observer for Watcher<'_> {
    const WATCHES: bool = true;

    fn watch(&mut self, step: &Step) {
        self.0.take_if(|watch| !watch(step));
    }

    fn is_done(&self) -> bool {
        self.0.is_none()
    }
}

/// What the runs of one learner on one world have in common.
pub(super) struct Course<'c> {
    pub learner: &'c Learner,
    pub environment: &'c Environment,
    pub probe: Option<Probe<'c>>,
    pub watched: bool,
    pub max_steps: u64,
    pub allowance: u64,
    pub moves: &'c [Move],
    pub picks: &'static [u8],
}

impl<'c> Course<'c> {
    pub fn new(
        learner: &'c Learner,
        environment: &'c Environment,
        probe: Option<Probe<'c>>,
        watched: bool,
    ) -> Self {
        let table = &environment.table;
        let states = || (0..table.states()).filter(|&state| table.is_active(state)).count() as u64;
        let max_steps = learner.settings.max_steps.unwrap_or_else(|| (100 * states()).max(1000));
        let (moves, picks) = (&environment.moves[..], q_table::picks(table.actions().len().div_ceil(4)));
        Self {
            learner,
            environment,
            probe,
            watched,
            max_steps,
            allowance: Clock::allowance(max_steps),
            moves,
            picks,
        }
    }

    /// Learns once for each seed, and hands each result to `done` with the seed's place.
    pub fn drive<R: Rule, O: Observer>(
        &self,
        seeds: &[u64],
        observer: &mut O,
        done: &mut dyn FnMut(usize, Learned),
    ) {
        match self.environment.table.actions().len().div_ceil(4) {
            1 => self.drive_with::<R, O, 1>(seeds, observer, done),
            2 => self.drive_with::<R, O, 2>(seeds, observer, done),
            _ => self.drive_with::<R, O, 3>(seeds, observer, done),
        }
    }

    fn drive_with<R: Rule, O: Observer, const WIDTH: usize>(
        &self,
        seeds: &[u64],
        observer: &mut O,
        done: &mut dyn FnMut(usize, Learned),
    ) {
        let abreast = if self.environment.table.states() > MOST_STATES_ABREAST { 1 } else { ABREAST };
        let mut waiting =
            seeds.iter().enumerate().map(|(index, &seed)| Run::<R, WIDTH>::new(self, index, seed));
        let mut runs = Vec::with_capacity(abreast.min(seeds.len()));
        let mut resumed = Instant::now();
        while !observer.is_done() {
            runs.extend(waiting.by_ref().take(abreast - runs.len()));
            if runs.is_empty() {
                return;
            }
            runs.iter_mut().for_each(|run| run.draw_batch(self));
            let mut used = 0;
            loop {
                if runs.iter().any(|run| run.tally.is_finished()) {
                    let share = resumed.elapsed().as_secs_f64() / runs.len() as f64;
                    runs.iter_mut().for_each(|run| run.seconds += share);
                    let finished = runs.extract_if(.., |run| run.tally.is_finished());
                    finished.for_each(|mut run| done(run.index, run.finish(self)));
                    resumed = Instant::now();
                }
                let Some(stop) = runs.iter().map(|run| run.stop(self)).min().filter(|_| used < BATCH) else {
                    break;
                };
                used = match &mut runs[..] {
                    all if O::WATCHES || all.len() < ABREAST => {
                        with_four_lanes!(simd => self.advance(simd, all, used..stop, observer))
                    }
                    // A known count lets the compiler unroll the turns.
                    all => {
                        with_four_lanes!(simd => self.advance(simd, &mut all[..ABREAST], used..stop, observer))
                    }
                };
                runs.iter_mut().for_each(|run| run.check_steps(self, used));
            }
        }
    }

    /// Steps every run through `draws`, or until one is over. Returns the draws used.
    #[inline(always)]
    fn advance<S: Simd, R: Rule, O: Observer, const WIDTH: usize>(
        &self,
        simd: S,
        runs: &mut [Run<R, WIDTH>],
        draws: std::ops::Range<usize>,
        observer: &mut O,
    ) -> usize {
        let (mut at, mut end) = (draws.start, draws.end.min(BATCH));
        while at < end {
            for run in &mut *runs {
                if run.step(simd, self, at % BATCH, observer) && run.end_episode(self, at + 1) {
                    end = at + 1;
                }
            }
            at += 1;
        }
        at
    }
}
