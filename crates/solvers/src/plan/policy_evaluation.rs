//! The values of a given policy, from one linear system.

use gridworld_core::{ActionSet, Policy, Table};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::accuracy::Accuracy;
use super::errors::{PolicyError, check_policy};
use super::exact::Problem;
use super::horizon;
use super::model::Model;
use super::policy_chain::PolicyChain;
use super::rewards::policy_reward;
use super::rounding::largest;
use super::settings::{Horizon, Positive};
use super::solution::{Solution, Status};
use super::ties::greedy;

/// Finds the values of a policy, to a proven tolerance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct PolicyEvaluation {
    /// A proven bound on the largest error of any value. Without it, that bound is 1e-6 and the start's value
    /// is also right to six significant digits.
    pub tolerance: Option<Positive>,
    /// Count only this many steps.
    pub horizon: Option<Horizon>,
}

impl PolicyEvaluation {
    /// Changes whenever the same settings give other numbers.
    pub const VERSION: u32 = 1;

    /// Evaluates `policy`.
    ///
    /// # Errors
    /// If the policy does not fit the model's table.
    pub fn solve(&self, model: &Model, policy: Policy) -> Result<Solution, PolicyError> {
        let (table, accuracy) = (model.table(), Accuracy::new(model.table(), self.tolerance));
        check_policy(table, &policy)?;
        let policy = where_active(table, policy);
        if let Some(steps) = self.horizon {
            return Ok(horizon::solve(model, Some(&policy), steps.get(), None));
        }
        let chain = PolicyChain::everywhere(model, &policy);
        let (values, error_bound, iterations) = match chain.swept_values(None, accuracy) {
            Some(swept) if swept.start_is_right && swept.error_bound <= accuracy.tolerance => {
                (swept.values, swept.error_bound, swept.iterations)
            }
            // Elimination keeps the digits of each value, however small.
            _ => {
                let mut values = chain.exact_values();
                let error_bound = prove(model, &chain, &policy, &mut values, accuracy.tolerance);
                (values, error_bound, 1)
            }
        };
        let is_defined = !values.iter().any(|value| value.is_nan());
        let status = match values.contains(&f64::INFINITY) {
            true => Status::Unbounded,
            false => Status::converged_if(is_defined && accuracy.accepts(error_bound, largest(&values))),
        };
        let ties = greedy(table, &values, error_bound).1;
        Ok(Solution { status, iterations, error_bound, values, policy, ties, finite: None })
    }
}

/// Drops what `policy` says of states where the agent does not act.
fn where_active(table: &Table, policy: Policy) -> Policy {
    let (states, actions) = (0..table.states(), table.actions().len());
    if states.clone().all(|state| table.is_active(state) | policy[state].is_empty()) {
        return policy;
    }
    let Some(weights) = policy.weights() else {
        return states.map(|state| ActionSet(policy[state].0 & table.actions_in(state).0)).collect();
    };
    let kept = |(at, &weight): (usize, &f64)| if table.is_active(at / actions) { weight } else { 0.0 };
    Policy::weighted(actions, weights.iter().enumerate().map(kept).collect()).unwrap_or(policy)
}

/// A bound on the error of the finite values, which it may improve.
fn prove(model: &Model, chain: &PolicyChain<'_>, policy: &Policy, values: &mut [f64], tolerance: f64) -> f64 {
    let quick = chain.error_of(values);
    if quick <= tolerance {
        return quick;
    }
    let (table, graph) = (model.table(), model.graph());
    // Idle states, from which no reward can be reached, are worth exactly 0 and may never end.
    let mut earning =
        graph.actions_where(|state, _| policy_reward(table.row(state), policy.chances(state)) != 0.0);
    graph.attract(policy, &mut earning, |_| false);
    let idle: Vec<bool> = earning.iter().map(|actions| actions.is_empty()).collect();
    let finite = Problem::among(&graph, model.order(), model.loops(), |state| values[state].is_finite());
    finite.settle_policy(values, policy, &idle, tolerance)
}
