//! The values of a given policy, from one linear system.

use gridworld_core::ActionSet;
use serde::Serialize;

use super::backup::{greedy, policy_reward};
use super::exact::Problem;
use super::followed::Followed;
use super::{Horizon, Model, Positive, Solution, Status, horizon};

/// Finds the values of a policy, to a proven tolerance.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PolicyEvaluation {
    /// A proven bound on the largest error of any value.
    pub tolerance: Positive,
    /// Count only this many steps.
    pub horizon: Option<Horizon>,
}

impl PolicyEvaluation {
    /// Changes whenever the same settings give other numbers.
    pub const VERSION: u32 = 1;

    /// Evaluates `policy`, which picks uniformly from a set of actions in each active state.
    ///
    /// # Panics
    /// If an active state has no action.
    pub fn solve(&self, model: &Model, policy: Vec<ActionSet>) -> Solution {
        let (table, tolerance) = (model.table(), self.tolerance.get());
        assert!((0..table.states()).all(|state| policy[state].is_empty() != table.is_active(state)));
        if let Some(steps) = self.horizon {
            return horizon::solve(model, Some(&policy), steps.get(), None);
        }
        let followed = Followed::everywhere(model, &policy);
        let (values, error_bound, iterations) = match followed.swept_values(None, tolerance) {
            Some(swept) if swept.error_bound <= tolerance => {
                (swept.values, swept.error_bound, swept.iterations)
            }
            _ => {
                let mut values = followed.exact_values();
                let error_bound = prove(model, &followed, &mut values, tolerance);
                (values, error_bound, 1)
            }
        };
        let status = match () {
            _ if values.contains(&f64::INFINITY) => Status::Unbounded,
            _ if error_bound <= tolerance && !values.iter().any(|value| value.is_nan()) => Status::Converged,
            _ => Status::Limit,
        };
        let ties = greedy(table, &values, error_bound).1;
        Solution { status, iterations, error_bound, values, policy, ties, finite: None }
    }
}

/// A bound on the error of the finite values, which it may improve.
fn prove(model: &Model, followed: &Followed<'_>, values: &mut [f64], tolerance: f64) -> f64 {
    let quick = followed.error_of(values);
    if quick <= tolerance {
        return quick;
    }
    let (table, graph, policy) = (model.table(), model.graph(), &followed.policy);
    // Idle states, from which no reward can be reached, are worth exactly 0 and may never end.
    let mut earning = graph.actions_where(|state, _| policy_reward(table.row(state), policy[state]) != 0.0);
    graph.attract(policy, &mut earning, |_| false);
    let idle: Vec<bool> = earning.iter().map(|actions| actions.is_empty()).collect();
    let finite = Problem::among(&graph, model.order(), model.loops(), |state| values[state].is_finite());
    finite.settle_policy(values, policy, &idle, tolerance)
}
