//! The figures that a policy is judged by.

use serde::{Deserialize, Serialize};

/// The truth about a policy, seen from the start. Each figure is right to six significant digits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    /// The policy's expected discounted return. NaN if its rewards have no total.
    pub policy_value: f64,
    /// The best that any policy can do.
    pub optimal_value: f64,
    /// The expected length of an episode; infinite if it may never end.
    pub expected_steps: f64,
    /// The chance of each of the table's endings.
    pub endings: Vec<f64>,
}

impl Assessment {
    /// What the policy loses. It is 0 where both values are the same infinity.
    pub fn regret(&self) -> f64 {
        if self.policy_value == self.optimal_value { 0.0 } else { self.optimal_value - self.policy_value }
    }
}

/// How long a policy's episodes are, and how they end.
pub(super) struct EpisodeStats {
    pub expected_steps: f64,
    /// The chance of each of the table's endings.
    pub endings: Vec<f64>,
}

impl EpisodeStats {
    pub fn new(expected_steps: f64, mut endings: Vec<f64>) -> Self {
        // An episode that is sure to end has chances that sum to 1, whatever rounding made of them.
        let total: f64 = if expected_steps.is_finite() { endings.iter().sum() } else { 1.0 };
        endings.iter_mut().for_each(|chance| *chance = (*chance / total).clamp(0.0, 1.0));
        Self { expected_steps, endings }
    }
}
