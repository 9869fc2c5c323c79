//! Value iteration: V <- max over a of E[r + gamma V'].
//!
//! The default method sweeps in place, outward from the rewards. Its `error_bound` is proven afterwards, so
//! it holds however the values were found.

use gridworld_core::Fault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::accuracy::Accuracy;
use super::model::Model;
use super::settings::{Horizon, Positive};
use super::solution::Solution;
use super::stopping::StoppingRule;
use super::{horizon, synchronous};

/// How value iteration sweeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// The fastest way to the tolerance.
    #[default]
    Auto,
    /// The textbook's sweeps from zero.
    Synchronous,
}

/// Finds the optimal values, to a proven tolerance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct ValueIteration {
    /// A proven bound on the largest error of any value. Without it, that bound is 1e-6 and the start's value
    /// is also right to six significant digits.
    pub tolerance: Option<Positive>,
    /// How to sweep.
    pub method: Method,
    /// With "synchronous": stop after the first sweep that changes no value by more than this.
    pub stop_change: Option<Positive>,
    /// Make exactly this many synchronous sweeps from zero: the finite-horizon optimum.
    pub horizon: Option<Horizon>,
    /// Stop with status "limit" after this many sweeps.
    pub max_iterations: Option<u64>,
}

impl ValueIteration {
    /// Changes whenever the same settings give other numbers.
    pub const VERSION: u32 = 1;

    /// Refuses settings that contradict each other.
    pub fn check(&self) -> Result<(), Fault> {
        if self.max_iterations == Some(0) {
            return Err(Fault::new("must be 1 or more").under(["max_iterations"]));
        }
        let problem = match self {
            Self { stop_change: Some(_), horizon: Some(_), .. } => "cannot be combined with `horizon`",
            Self { stop_change: Some(_), method: Method::Auto, .. } => "needs method = \"synchronous\"",
            _ => return Ok(()),
        };
        Err(Fault::new(problem).under(["stop_change"]).on_key())
    }

    /// The most sweeps it will make. Synchronous sweeps always have a cap, since they can swing for ever.
    pub fn cap(&self) -> Option<u64> {
        self.max_iterations
            .or((self.method == Method::Synchronous && self.horizon.is_none()).then_some(1_000_000))
    }

    /// Solves the model's table.
    pub fn solve(&self, model: &Model) -> Solution {
        match (self.horizon, self.method) {
            (Some(steps), _) => horizon::solve(model, None, steps.get(), self.max_iterations),
            (None, Method::Synchronous) => synchronous::solve(
                model,
                &StoppingRule::new(model, self.tolerance, self.stop_change),
                self.cap(),
            ),
            (None, Method::Auto) => {
                let accuracy = Accuracy::new(model.table(), self.tolerance);
                match self.max_iterations {
                    None => model.solve_and_remember(accuracy),
                    cap => model.complete(model.solve_in_place(accuracy, cap), accuracy),
                }
            }
        }
    }
}
