//! The world's side of a run, one step at a time.

use std::sync::Arc;

use gridworld_core::Outcome;

use super::agent::{End, Estimate, Transition};
use super::chacha::BATCH;
use super::effects::{Effect, Effects, Lacks};
use super::environment::Environment;
use super::failure::Failure;
use super::learned::{CurvePoint, Learned};
use super::sampler::Sampler;
use super::stream::{StepWords, Stream};
use super::tally::{Rewards, Tally};
use super::training::Training;
use crate::hint::unusual;

/// The episodes of one run: their outcomes, truncation, changes of table, budget, totals and curve.
///
/// [`train`](super::train()) steps one for an [`Agent`](super::Agent). A learner with a loop of its own calls
/// [`begin`](Self::begin) and [`step`](Self::step) until [`is_finished`](Self::is_finished).
pub struct Episodes {
    environment: Environment,
    /// The number of the table in force, and its sampler.
    in_force: usize,
    pub(super) sampler: Arc<Sampler>,
    max_steps: u64,
    words: StepWords,
    /// For each of the world's words, its offset among the [`Effects`] in force.
    offsets: [u32; BATCH],
    pub(super) tally: Tally,
    state: usize,
    is_under_way: bool,
    steps: u64,
    /// The step that will truncate this episode.
    truncates_at: u64,
    /// The first step that will fill the open window or use up the words.
    checkpoint: u64,
    /// The earlier of those two.
    stop: u64,
    rewards: Rewards,
    /// The bits of every reward, or-ed together. All but the sign are 0 until one is not 0.
    reward_bits: u64,
    /// Episodes that have ended but are not yet booked, and how many to wait for.
    ended: u64,
    pool: u64,
}

impl Episodes {
    /// A run that has not begun. The world's luck follows from the seed of `random` alone.
    pub fn new(environment: &Environment, training: &Training, random: &Stream) -> Result<Self, Failure> {
        environment.check(training).map(|()| Self::checked(environment, training, random))
    }

    pub(super) fn checked(environment: &Environment, training: &Training, random: &Stream) -> Self {
        let mut episodes = Self {
            environment: environment.clone(),
            in_force: 0,
            sampler: environment.samplers()[0].clone(),
            max_steps: environment.max_steps(training),
            words: random.step_words(),
            offsets: [0; BATCH],
            tally: Tally::new(training),
            state: 0,
            is_under_way: false,
            steps: 0,
            truncates_at: 0,
            checkpoint: 0,
            stop: 0,
            rewards: Rewards::default(),
            reward_bits: 0,
            ended: 0,
            pool: 1,
        };
        episodes.find_offsets();
        episodes.set_checkpoint();
        episodes
    }

    fn find_offsets(&mut self) {
        let actions = self.sampler.table().actions().len() as u32;
        self.sampler.stretches.of_each(self.words.of_world(), actions, &mut self.offsets);
    }

    /// Starts an episode, and gives its first state. One that is abandoned for it counts as truncated.
    pub fn begin(&mut self, random: &mut Stream) -> usize {
        if self.is_under_way && self.step_number() > 0 && !self.is_finished() && self.book(End::Truncated) {
            self.pass_checkpoint();
        }
        self.begin_pooled(random, false)
    }

    /// Takes `action` in the episode under way. There is none after its last step, or once the budget is used.
    pub fn step(&mut self, action: usize) -> Result<(Transition, Outcome), Failure> {
        if !self.is_under_way || self.is_finished() {
            return Err(Failure::NoEpisode);
        }
        let step = self.take(action).ok_or(Failure::UnknownAction { state: self.state, action })?;
        let outcome = self.last_outcome(&step);
        if self.is_at_stop(&step) && self.book(step.end) {
            self.pass_checkpoint();
        }
        Ok((step, outcome))
    }

    /// Whether the budget is used.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.tally.is_finished()
    }

    /// The number of the table in force, among the [`Environment::samplers`].
    #[inline]
    pub fn in_force(&self) -> usize {
        self.in_force
    }

    /// The steps taken.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The episodes completed.
    #[inline]
    pub fn completed(&self) -> u64 {
        self.tally.totals.episodes() + self.ended
    }

    /// The curve so far. A step or a beginning adds at most one point, whose `probed` is the caller's to fill.
    pub fn curve_mut(&mut self) -> &mut [CurvePoint] {
        self.tally.curve_mut()
    }

    /// The result of the run so far, with `estimate` checked against the last table. Its `seconds` are 0.
    pub fn finish(self, estimate: Estimate, updates: u64) -> Learned {
        let fitted = Learned::from_estimate(self.environment.last_table(), estimate);
        self.tally.finish(self.steps, updates, self.rewards, self.reward_bits << 1 != 0, fitted)
    }

    /// Starts an episode after the last has ended. `settled` is for [`Tally::pool`].
    #[inline(always)]
    pub(super) fn begin_pooled(&mut self, random: &mut Stream, settled: bool) -> usize {
        if self.environment.changes() {
            self.follow_changes();
        } else if self.ended == 0 {
            self.pool = self.tally.pool(settled, self.sampler.table());
        }
        (self.state, self.is_under_way) = (self.sampler.start(random), true);
        self.truncates_at = self.steps + self.max_steps;
        self.stop = self.checkpoint.min(self.truncates_at);
        self.state
    }

    #[cold]
    fn follow_changes(&mut self) {
        let in_force = self.environment.in_force(self.steps, self.completed());
        if in_force != self.in_force {
            (self.in_force, self.sampler) = (in_force, self.environment.samplers()[in_force].clone());
            self.find_offsets();
        }
    }

    fn set_checkpoint(&mut self) {
        let batch_end = (self.steps | (BATCH as u64 - 1)) + 1;
        self.checkpoint = self.tally.last_step().min(batch_end);
        self.stop = self.checkpoint.min(self.truncates_at);
    }

    /// The number of the last step within its episode, from 1.
    pub(super) fn step_number(&self) -> u64 {
        self.steps + self.max_steps - self.truncates_at
    }

    #[inline(always)]
    pub(super) fn state(&self) -> usize {
        self.state
    }

    /// The words of the next step: the agent's, and the world's.
    #[inline(always)]
    pub(super) fn words(&self) -> [u32; 2] {
        self.words.after(self.steps)
    }

    /// Takes a step, unless there is no such action.
    #[inline(always)]
    pub(super) fn take(&mut self, action: usize) -> Option<Transition> {
        if action >= self.sampler.table().actions().len() {
            return None;
        }
        let offset = self.offsets[self.steps as usize % BATCH];
        let effect = self.sampler.effect(self.state, action, self.words()[1], offset);
        let end = match effect.ends {
            true => End::Terminal,
            false if self.steps + 1 == self.truncates_at => End::Truncated,
            false => End::No,
        };
        Some(Transition { end, forced: effect.forced, ..self.apply(action, &effect) })
    }

    /// The same for a step whose effect is ordinary but for any terrain, and that is not at a stop.
    /// Any other is left untaken.
    #[inline(always)]
    pub(super) fn take_ordinary(&mut self, effects: Effects<'_>, action: usize) -> Option<Transition> {
        let effect = effects.get(self.state, self.offsets[self.steps as usize % BATCH], action)?;
        let mut reward = effect.reward;
        if !effect.is_ordinary {
            unusual();
            if effect.ends || effect.forced || effect.lacks != Lacks::Terrain {
                return None;
            }
            reward = self.sampler.reward_on_terrain(self.state, action, effect);
        }
        (self.steps + 1 != self.stop).then(|| self.apply(action, &Effect { reward, ..*effect }))
    }

    #[inline(always)]
    fn apply(&mut self, action: usize, effect: &Effect) -> Transition {
        let (state, Effect { reward, discount, .. }) = (self.state, *effect);
        (self.state, self.steps) = (effect.next(state), self.steps + 1);
        self.rewards.add(reward);
        self.reward_bits |= reward.to_bits();
        Transition { state, action, forced: false, reward, next: self.state, discount, end: End::No }
    }

    /// The whole outcome of the `step` just taken, until it is booked.
    pub(super) fn last_outcome(&self, step: &Transition) -> Outcome {
        self.sampler.outcome(step.state, step.action, self.words.after(self.steps - 1)[1])
    }

    /// Whether the `step` just taken has to be booked.
    #[inline(always)]
    pub(super) fn is_at_stop(&self, step: &Transition) -> bool {
        step.end != End::No || self.steps == self.stop
    }

    /// Counts the episode if `end` ends it, and says whether that reaches a checkpoint or fills the open window.
    #[inline(always)]
    pub(super) fn book(&mut self, end: End) -> bool {
        self.is_under_way = end == End::No;
        self.ended += u64::from(end == End::Terminal);
        if self.ended == self.pool || end == End::Truncated {
            let ended = std::mem::take(&mut self.ended);
            self.tally.book(ended, end == End::Truncated, &mut self.rewards, self.steps);
        }
        self.steps == self.checkpoint || self.tally.window_is_full(self.steps)
    }

    /// Does what is due at such a point, and says whether it closed a window.
    pub(super) fn pass_checkpoint(&mut self) -> bool {
        let is_full = self.tally.window_is_full(self.steps);
        if is_full {
            self.tally.close_window(self.steps, self.rewards);
        }
        if self.steps.is_multiple_of(BATCH as u64) {
            self.words.refill(self.steps);
            self.find_offsets();
        }
        self.set_checkpoint();
        is_full
    }
}
