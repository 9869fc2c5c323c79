//! The episode driver that all learners share.
//!
//! A step is a chain of dependent loads, so several runs take their steps in turn and the processor
//! overlaps them. Runs share nothing that changes, so how they are grouped never shows in a result.

use std::ops::Range;
use std::time::Instant;

use fearless_simd::Simd;
use gridworld_core::ActionSet;

use super::agent::Gear;
use super::clock::Clock;
use super::environment::Environment;
use super::lookup::Moves;
use super::random::BATCH;
use super::rate::Counting;
use super::rules::Rule;
use super::run::{Pace, Run};
use super::{Learned, Learner, Step};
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
    pub gear: Gear<()>,
    pub max_steps: u64,
    pub moves: Moves<'c>,
}

impl<'c> Course<'c> {
    pub fn new(
        learner: &'c Learner,
        environment: &'c Environment,
        probe: Option<Probe<'c>>,
        watched: bool,
    ) -> Self {
        assert!(
            learner.settings.is_sound(),
            "alpha and epsilon must stay from 0 to 1, and initial_q be finite"
        );
        let max_steps = learner.settings.max_steps_in(&environment.table);
        let gear = Gear {
            simd: (),
            alpha: Counting::of(learner.settings.alpha),
            epsilon: Counting::of(learner.settings.epsilon),
            undecided_moves: environment.has_undecided_moves,
        };
        Self { learner, environment, probe, watched, gear, max_steps, moves: Moves::of(environment) }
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
                used = self.advance(&mut runs, used..stop, observer);
                runs.iter_mut().for_each(|run| run.check_steps(self, used));
            }
        }
    }

    /// Steps every run through `draws`, or until one is over. Returns the draws used.
    fn advance<R: Rule, O: Observer, const WIDTH: usize>(
        &self,
        runs: &mut [Run<R, WIDTH>],
        draws: Range<usize>,
        observer: &mut O,
    ) -> usize {
        let Gear { alpha, epsilon, undecided_moves, .. } = self.gear;
        macro_rules! compiled_for {
            ($count:expr, $alpha:expr, $epsilon:expr, $undecided_moves:expr) => {
                with_four_lanes!(simd => {
                    let gear = Gear { simd, alpha: $alpha, epsilon: $epsilon, undecided_moves: $undecided_moves };
                    let count = $count;
                    self.take_turns(gear, &mut runs[..count], draws, observer)
                })
            };
        }
        // The same loop, compiled again for the commonest cases.
        match (alpha, epsilon, undecided_moves || O::WATCHES) {
            (Counting::No, Counting::No, false) if runs.len() == ABREAST => {
                compiled_for!(ABREAST, Counting::No, Counting::No, false)
            }
            (Counting::No, Counting::No, false) => {
                compiled_for!(runs.len(), Counting::No, Counting::No, false)
            }
            (Counting::Reciprocal, Counting::No, false) => {
                compiled_for!(runs.len(), Counting::Reciprocal, Counting::No, false)
            }
            (_, Counting::Power, false) => compiled_for!(runs.len(), alpha, Counting::Power, false),
            _ => compiled_for!(runs.len(), alpha, epsilon, undecided_moves),
        }
    }

    #[inline(always)]
    fn take_turns<S: Simd, R: Rule, O: Observer, const WIDTH: usize>(
        &self,
        gear: Gear<S>,
        runs: &mut [Run<R, WIDTH>],
        draws: Range<usize>,
        observer: &mut O,
    ) -> usize {
        // A copy that no store can alias stays in registers.
        let course = &Course { ..*self };
        let (mut at, end) = (draws.start, draws.end.min(BATCH));
        loop {
            // No episode can be truncated before this.
            let room = runs
                .iter()
                .map(|run| self.max_steps - run.pace.clock.steps())
                .fold((end - at) as u64, u64::min);
            let stop = (at + room as usize).min(BATCH);
            let mut paces: [Pace; ABREAST] =
                std::array::from_fn(|turn| runs.get(turn).map_or_else(Pace::default, |run| run.pace));
            while at < stop {
                // Spelled out, so that each pace can live in registers.
                macro_rules! turns {
                    ($($turn:literal)*) => {$(
                        if let Some(run) = runs.get_mut($turn) {
                            run.step(gear, course, at, &mut paces[$turn], observer);
                        }
                    )*};
                }
                turns!(0 1 2 3);
                at += 1;
                if Clock::any_rings([paces[0].clock, paces[1].clock, paces[2].clock, paces[3].clock]) {
                    break;
                }
            }
            let mut over = at == end;
            for (run, pace) in runs.iter_mut().zip(paces) {
                run.pace = pace;
                if Clock::any_rings([pace.clock]) || pace.clock.steps() == self.max_steps {
                    run.end_episode(self, at);
                    over |= run.tally.is_finished();
                }
            }
            if over {
                return at;
            }
        }
    }
}
