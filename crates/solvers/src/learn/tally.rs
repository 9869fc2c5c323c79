//! Counts a run's episodes and rewards, and cuts them into the windows of its curve.

use serde::{Deserialize, Serialize};

use super::Budget;

/// One window of a learning curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    /// Episodes completed by the window's end.
    pub episodes: u64,
    /// Steps taken by the window's end.
    pub steps: u64,
    /// Undiscounted reward per episode completed in the window; NaN if there were none.
    pub mean_return: f64,
    /// Steps per episode completed in the window; NaN if there were none.
    pub mean_length: f64,
    /// What the probe said of the greedy policy at the window's end.
    pub probed: Option<f64>,
}

/// Totals over a whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// Episodes that reached a terminal.
    pub ended: u64,
    /// Episodes that `max_steps` cut off.
    pub truncated: u64,
    /// Steps taken.
    pub steps: u64,
    /// The undiscounted reward of the completed episodes.
    pub reward: f64,
    /// Whether any step paid something other than zero.
    pub saw_reward: bool,
}

impl Totals {
    /// Episodes completed.
    pub fn episodes(&self) -> u64 {
        self.ended + self.truncated
    }

    /// Undiscounted reward per completed episode; NaN if there were none.
    pub fn mean_return(&self) -> f64 {
        self.reward / self.episodes() as f64
    }
}

pub(super) struct Tally {
    pub totals: Totals,
    pub curve: Vec<CurvePoint>,
    /// The episode or step at which the open window closes.
    pub window_end: u64,
    budget: u64,
    windows: u64,
    closed: u64,
    /// Of the episodes completed in the open window.
    window_reward: f64,
    window_steps: u64,
    /// The step at which the last episode was completed.
    completed_at: u64,
}

impl Tally {
    pub fn new(budget: Budget, curve_points: u64) -> Self {
        let (Budget::Episodes(budget) | Budget::Steps(budget)) = budget;
        let windows = curve_points.min(budget).max(1);
        let (totals, curve) = (Totals::default(), Vec::with_capacity(windows as usize));
        let window_end = budget / windows;
        Self {
            totals,
            curve,
            window_end,
            budget,
            windows,
            closed: 0,
            window_reward: 0.0,
            window_steps: 0,
            completed_at: 0,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.closed == self.windows || self.budget == 0
    }

    /// Books the episodes completed since the last call. `rewards` are theirs, and the whole run's.
    pub fn book(&mut self, ended: u64, truncated: bool, rewards: [f64; 2], steps: u64) {
        self.totals.ended += ended;
        self.totals.truncated += u64::from(truncated);
        self.totals.reward = rewards[1];
        self.window_reward += rewards[0];
        self.window_steps += steps - std::mem::replace(&mut self.completed_at, steps);
    }

    pub fn close_window(&mut self, steps: u64, probed: Option<f64>) {
        let episodes = self.totals.episodes();
        let count = (episodes - self.curve.last().map_or(0, |point| point.episodes)) as f64;
        let mean_return = std::mem::take(&mut self.window_reward) / count;
        let mean_length = std::mem::take(&mut self.window_steps) as f64 / count;
        self.curve.push(CurvePoint { episodes, steps, mean_return, mean_length, probed });
        self.totals.steps = steps;
        self.closed += 1;
        self.window_end =
            (u128::from(self.budget) * u128::from(self.closed + 1) / u128::from(self.windows)) as u64;
    }
}
