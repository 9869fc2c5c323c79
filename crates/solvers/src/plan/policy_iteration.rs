//! Policy iteration: evaluate a policy exactly, improve it, and repeat.
//!
//! It starts from a policy that is sure to end, and changes an action only for a strictly better one. So it
//! ends despite ties, and at gamma 1 it never evaluates a policy that circles for ever at a cost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::exact::{Problem, Request};
use super::sweeps::Swept;
use super::{Model, Positive, Solution, Status, ValueIteration};

/// Finds the optimal values by policy iteration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct PolicyIteration {
    /// A proven bound on the largest error of any value.
    pub tolerance: Positive,
}

impl PolicyIteration {
    /// Changes whenever the same settings give other numbers.
    pub const VERSION: u32 = 1;

    /// Solves the model's table.
    pub fn solve(&self, model: &Model) -> Solution {
        let tolerance = self.tolerance.get();
        run(model, Request { tolerance, sweeps: 1, most_rounds: u64::MAX, guess: None }, 0)
    }
}

/// Finishes a value iteration that sweeps alone could not.
pub(super) fn take_over(model: &Model, settings: &ValueIteration, swept: Option<&Swept>) -> Solution {
    let done = swept.map_or(0, |swept| swept.iterations);
    let most_rounds = settings.max_iterations.map_or(u64::MAX, |cap| cap - done);
    let guess = swept.map(|swept| &swept.values[..]);
    run(model, Request { tolerance: settings.tolerance.get(), sweeps: 8, most_rounds, guess }, done)
}

fn run(model: &Model, request: Request<'_>, done: u64) -> Solution {
    let graph = model.graph();
    let quick_bound =
        |values: &[f64]| model.sweeper().map_or(f64::INFINITY, |sweeper| sweeper.error_of(values));
    let found = Problem::new(&graph, model.order(), model.loops()).solve(&request, quick_bound);
    let status = if found.error_bound <= request.tolerance { Status::Converged } else { Status::Limit };
    let ending = (status, done + found.rounds, found.error_bound);
    model.solution(ending, found.values, found.error_bound, Some(found.policy))
}
