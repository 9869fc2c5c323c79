//! Turns a Bellman residual into a bound on the error of the values.
//!
//! If no backup moves a value by more than r, then no value is off by more than r times the expected
//! (discounted) length of an episode. Below gamma 1 that length is at most 1 / (1 - gamma). At gamma 1 it
//! is known when every step that cannot end the episode costs at least c: a policy that is worth v, and
//! is paid at most R for ending, takes at most (R - v) / c steps.

use gridworld_core::{ActionSet, Table};

use super::rewards::{ending_chance, largest_reward, mean_reward};
use super::rounding::ROUNDING;

#[derive(Clone, Copy, Debug)]
pub(super) enum Length {
    Discounted { gamma: f64 },
    Costly { step_cost: f64, ending_reward: f64 },
    AtMost(f64),
}

/// What is needed to judge a residual.
#[derive(Clone, Copy, Debug)]
pub(super) struct ResidualBound {
    pub length: Length,
    /// The most operations that round in one backup.
    operations: f64,
    pub largest_reward: f64,
}

/// The least and the greatest of the finite values.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    pub low: f64,
    pub high: f64,
}

impl Extent {
    pub fn size(self) -> f64 {
        self.high.max(-self.low)
    }
}

impl ResidualBound {
    /// The residual_bound for the table's own rewards, unless gamma is 1 and some step may be free.
    pub fn of(table: &Table) -> Option<Self> {
        let length = if table.gamma() < 1.0 {
            Length::Discounted { gamma: table.gamma() }
        } else {
            let steps = table
                .outcomes_by_action()
                .filter(|outcomes| !outcomes.is_empty())
                .map(|o| (mean_reward(o), ending_chance(o)));
            let costs = steps.clone().filter(|&(_, ends)| ends == 0.0).map(|(reward, _)| -reward);
            // If every action can end the episode, any cost will do.
            let any_cost = || Some(largest_reward(table)).filter(|&reward| reward > 0.0).unwrap_or(1.0);
            let step_cost =
                Some(costs.reduce(f64::min).unwrap_or_else(any_cost)).filter(|&cost| cost > 0.0)?;
            let bonuses =
                steps.filter(|&(_, ends)| ends > 0.0).map(|(reward, ends)| (reward + step_cost) / ends);
            Length::Costly { step_cost, ending_reward: bonuses.reduce(f64::max).unwrap_or(0.0) }
        };
        Some(Self::new(table, length, largest_reward(table)))
    }

    pub fn new(table: &Table, length: Length, largest_reward: f64) -> Self {
        let widths = table.outcomes_by_action().map(<[_]>::len);
        Self { length, operations: widths.max().unwrap_or(0) as f64 + 8.0, largest_reward }
    }

    /// The same for a policy whose backups average over several actions.
    pub fn mixing(self, policy: &[ActionSet]) -> Self {
        let most = policy.iter().map(|actions| actions.len()).max().unwrap_or(1).max(1);
        Self { operations: (self.operations - 8.0) * most as f64 + 8.0, ..self }
    }

    /// The most that rounding can hide of a residual.
    pub fn noise(&self, values: Extent) -> f64 {
        self.operations * ROUNDING * (2.0 * values.size() + self.largest_reward)
    }

    /// A bound on the expected length of an episode, under the greedy policy and under an optimal one.
    pub fn steps(&self, residual: f64, values: Extent) -> f64 {
        match self.length {
            Length::Discounted { gamma } => 1.0 / (1.0 - gamma),
            Length::AtMost(steps) => steps,
            Length::Costly { step_cost, ending_reward } if residual < step_cost => {
                ((ending_reward - values.low) / (step_cost - residual)).max(1.0)
            }
            Length::Costly { .. } => f64::INFINITY,
        }
    }

    /// A proven bound on the error of values whose computed residual is `residual`.
    pub fn error(&self, residual: f64, values: Extent) -> f64 {
        let residual = residual + self.noise(values);
        residual * self.steps(residual, values) * (1.0 + 1e-9)
    }
}
