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
