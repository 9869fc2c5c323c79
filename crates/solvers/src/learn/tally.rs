//! Counts a run's episodes and rewards, cuts them into the windows of its curve, and reports its progress.

use gridworld_core::{Policy, Table};

use super::agent::Estimate;
use super::learned::{CurvePoint, Learned, Totals};
use super::training::{Budget, Monitor, Training};
use crate::progress::PartialRun;

/// Updates between reports of progress: under a millisecond of work, and enough to hide the atomic additions.
const REPORT_EVERY: u64 = 1 << 14;

/// The most episodes that are booked together.
pub(super) const LARGEST_POOL: u64 = 1 << 20;

/// Running sums of reward.
#[derive(Clone, Copy, Default)]
pub(super) struct Rewards {
    /// Since episodes were last booked.
    unbooked: f64,
    whole_run: f64,
}

impl Rewards {
    #[inline(always)]
    pub fn add(&mut self, reward: f64) {
        *self = Self { unbooked: self.unbooked + reward, whole_run: self.whole_run + reward };
    }
}

pub(super) struct Tally<'t> {
    table: &'t Table,
    training: Training,
    monitor: Monitor<'t>,
    partial_run: Option<PartialRun<'t>>,
    unreported: u64,
    pub totals: Totals,
    curve: Vec<CurvePoint>,
    windows: u64,
    /// The episode or step at which the open window closes.
    window_end: u64,
    /// Of the episodes completed in the open window.
    window_reward: f64,
    window_steps: u64,
    /// The step at which the last episode was completed.
    completed_at: u64,
}

impl<'t> Tally<'t> {
    /// `training` has been checked.
    pub fn new(table: &'t Table, training: &Training, monitor: Monitor<'t>) -> Self {
        let (Budget::Episodes(budget) | Budget::Steps(budget)) = training.budget;
        let windows = training.curve_points.clamp(1, budget);
        Self {
            table,
            training: *training,
            monitor,
            partial_run: monitor.progress.map(|progress| progress.begin_run()),
            unreported: 0,
            totals: Totals::default(),
            curve: Vec::with_capacity(windows as usize),
            windows,
            window_end: budget / windows,
            window_reward: 0.0,
            window_steps: 0,
            completed_at: 0,
        }
    }

    #[inline]
    pub fn is_finished(&self) -> bool {
        self.curve.len() as u64 == self.windows
    }

    /// The step at which the open window closes, or the largest number if windows go by episodes.
    #[inline]
    pub fn last_step(&self) -> u64 {
        if matches!(self.training.budget, Budget::Steps(_)) { self.window_end } else { u64::MAX }
    }

    /// Whether the open window is complete, after `steps` steps and the episodes booked.
    #[inline]
    pub fn window_is_full(&self, steps: u64) -> bool {
        self.used(steps) == self.window_end
    }

    #[inline]
    fn used(&self, steps: u64) -> u64 {
        if matches!(self.training.budget, Budget::Steps(_)) { steps } else { self.totals.episodes() }
    }

    /// How many episodes to book together next, unless one is truncated first.
    ///
    /// Episodes can run on into each other if the agent is `settled`: it has nothing to do between them. Their
    /// rewards are then added up in one sum, which rounds differently from a sum for each. So both loops
    /// pool by this one rule.
    #[inline]
    pub fn pool(&self, settled: bool) -> u64 {
        match self.training.budget {
            Budget::Episodes(_) if settled && self.table.starts().len() == 1 => {
                (self.window_end - self.totals.episodes()).clamp(1, LARGEST_POOL)
            }
            _ => 1,
        }
    }

    /// Books the episodes completed since the last call, the last of which took step number `steps`.
    #[inline]
    pub fn book(&mut self, ended: u64, truncated: bool, rewards: &mut Rewards, steps: u64) {
        self.totals.ended += ended;
        self.totals.truncated += u64::from(truncated);
        self.totals.reward = rewards.whole_run;
        self.window_reward += std::mem::take(&mut rewards.unbooked);
        self.window_steps += steps - std::mem::replace(&mut self.completed_at, steps);
    }

    /// Adds a point to the curve. `estimate` is called only for a probe.
    #[inline(always)]
    pub fn close_window(&mut self, steps: u64, estimate: &dyn Fn() -> Estimate) {
        let probe = self.monitor.probe.filter(|_| self.training.curve_points > 0);
        let probed = probe.map(|probe| self.judge(probe, estimate));
        let episodes = self.totals.episodes();
        let count = (episodes - self.curve.last().map_or(0, |point| point.episodes)) as f64;
        let mean_return = std::mem::take(&mut self.window_reward) / count;
        let mean_length = std::mem::take(&mut self.window_steps) as f64 / count;
        self.curve.push(CurvePoint { episodes, steps, mean_return, mean_length, probed });
        // The limits on the budget and on the points keep this product below 2^60.
        let (Budget::Episodes(budget) | Budget::Steps(budget)) = self.training.budget;
        self.window_end = budget * (self.curve.len() as u64 + 1) / self.windows;
        if probed.is_some() {
            self.report(steps);
        }
    }

    #[inline(never)]
    fn judge(&self, probe: &dyn Fn(&Policy) -> f64, estimate: &dyn Fn() -> Estimate) -> f64 {
        probe(&Learned::from_estimate(self.table, estimate()).policy)
    }

    /// Counts more updates, real or replayed, now that `steps` steps are taken.
    #[inline]
    pub fn count_updates(&mut self, updates: u64, steps: u64) {
        self.unreported = self.unreported.saturating_add(updates);
        if self.unreported >= REPORT_EVERY {
            self.report(steps);
        }
    }

    #[cold]
    fn report(&mut self, steps: u64) {
        let (Budget::Episodes(budget) | Budget::Steps(budget)) = self.training.budget;
        let (updates, share) =
            (std::mem::take(&mut self.unreported), self.used(steps) as f64 / budget as f64);
        if let Some((progress, run)) = self.monitor.progress.zip(self.partial_run.as_mut()) {
            progress.add_updates(updates);
            run.reach(share);
        }
    }

    pub fn finish(mut self, steps: u64, saw_reward: bool, estimate: Estimate, seconds: f64) -> Learned {
        self.curve.truncate(self.training.curve_points as usize);
        let totals = Totals { steps, saw_reward, ..self.totals };
        Learned { totals, curve: self.curve, seconds, ..Learned::from_estimate(self.table, estimate) }
    }
}
