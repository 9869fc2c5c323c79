//! Policy iteration: evaluate a policy exactly, improve it, and repeat.
//!
//! It starts from a policy that is sure to end, and changes an action only for a strictly better one. So it
//! ends despite ties, and at gamma 1 it never evaluates a policy that circles for ever at a cost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::accuracy::Accuracy;
use super::exact::Request;
use super::model::Model;
use super::settings::Positive;
use super::solution::Solution;

/// Finds the optimal values by policy iteration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct PolicyIteration {
    /// A proven bound on the largest error of any value. Without it, that bound is 1e-6 and the start's value
    /// is also right to six significant digits.
    pub tolerance: Option<Positive>,
}

impl PolicyIteration {
    /// Changes whenever the same settings give other numbers.
    pub const VERSION: u32 = 1;

    /// Solves the model's table.
    pub fn solve(&self, model: &Model) -> Solution {
        let accuracy = Accuracy::new(model.table(), self.tolerance);
        let request = Request { accuracy, sweeps: 1, most_rounds: u64::MAX, guess: None };
        model.complete(model.iterate_policies(&request), accuracy)
    }
}
