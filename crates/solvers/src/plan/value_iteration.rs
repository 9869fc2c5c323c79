//! Value iteration: V <- max over a of E[r + gamma V'].
//!
//! The default method sweeps in place, outward from the rewards. Its `error_bound` is proven afterwards, so
//! it holds however the values were found.

use gridworld_core::Fault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::backup::{ROUNDING, largest};
use super::bound::Length;
use super::sweeps::{Effort, Sweeper};
use super::{Horizon, Model, Positive, Solution, Status, horizon, policy_iteration, synchronous};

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
    /// A proven bound on the largest error of any value.
    pub tolerance: Positive,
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
            (None, Method::Synchronous) => synchronous::solve(model, self),
            (None, Method::Auto) => self.solve_in_place(model),
        }
    }

    fn solve_in_place(&self, model: &Model) -> Solution {
        let (tolerance, cap) = (self.tolerance.get(), self.max_iterations);
        let Some(sweeper) = model.sweeper() else { return policy_iteration::take_over(model, self, None) };
        let first_guess = first_guess(model, &sweeper);
        let guess = |state| model.infinite_value(state).unwrap_or(first_guess);
        let swept = sweeper.solve(guess, tolerance, Effort { patience: patience(model), cap });

        let converged = swept.error_bound <= tolerance;
        let hopeless = swept.at_rounding && tolerance < 4.0 * ROUNDING * largest(&swept.values);
        if !converged && !hopeless && !swept.capped && cap.is_none_or(|cap| swept.iterations < cap) {
            return policy_iteration::take_over(model, self, Some(&swept));
        }
        let status = if converged { Status::Converged } else { Status::Limit };
        model.solution((status, swept.iterations, swept.error_bound), swept.values, swept.error_bound, None)
    }
}

/// A value that most states can beat. Values rise quickly along the order, but fall only slowly.
fn first_guess(model: &Model, sweeper: &Sweeper<'_>) -> f64 {
    let (order, yardstick) = (model.order(), sweeper.yardstick);
    match yardstick.length {
        Length::Discounted { gamma } => order.typical_reward / (1.0 - gamma),
        _ => -(4.0 * order.level_ends.len() as f64 + 16.0) * yardstick.largest_reward,
    }
}

/// Backups per state that cost about as much as policy iteration would.
pub(super) fn patience(model: &Model) -> u64 {
    200 + 20 * (model.order().states.len() as u64).isqrt()
}
