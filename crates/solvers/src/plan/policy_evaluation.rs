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
use super::policy_sweeps::{ELIMINATE_UP_TO, PolicySweeps};
use super::rewards::policy_reward;
use super::rounding::{by_node, largest};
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
        let (values, error_bound, iterations) = evaluate(model, &policy, accuracy);
        let mut values = by_node(table, values);
        let ties = greedy(table, &values, error_bound).1;
        let chance_values = values.split_off(table.states());
        let is_defined = !values.iter().any(|value| value.is_nan());
        let status = match values.contains(&f64::INFINITY) {
            true => Status::Unbounded,
            false => {
                Status::converged_if(is_defined && accuracy.accepts(table, error_bound, largest(&values)))
            }
        };
        Ok(Solution { status, iterations, error_bound, values, policy, ties, chance_values, finite: None })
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

/// The values by node, a bound on their error, and the iterations taken.
fn evaluate(model: &Model, policy: &Policy, accuracy: Accuracy) -> (Vec<f64>, f64, u64) {
    let sweeps = PolicySweeps::everywhere(model, policy);
    let swept =
        (model.order().nodes.len() > ELIMINATE_UP_TO).then(|| sweeps.values(None, accuracy)).flatten();
    if let Some(swept) = swept.filter(|swept| swept.error_bound <= accuracy.tolerance) {
        return (swept.values, swept.error_bound, swept.iterations);
    }
    let Ok(mut values) = PolicyChain::everywhere(model.mdp(), model.order(), policy).values() else {
        return (vec![0.0; model.mdp().nodes()], f64::INFINITY, 0);
    };
    let mut error_bound = sweeps.error_of(&values);
    if error_bound > accuracy.tolerance && model.mdp().can_be_spelled_out() {
        error_bound = certify(model, policy, &mut values, accuracy.tolerance);
    }
    (values, error_bound, 1)
}

/// A bound on the error of the finite values, which it may improve.
fn certify(model: &Model, policy: &Policy, values: &mut [f64], tolerance: f64) -> f64 {
    let (mdp, graph) = (model.mdp(), model.graph());
    // Idle nodes, from which no reward can be reached, are worth exactly 0 and may never end.
    let earns =
        |node: usize| mdp.row(node).is_some_and(|row| policy_reward(row, policy.chances(node)) != 0.0);
    let mut earning: Vec<ActionSet> = (0..mdp.nodes()).map(|node| ActionSet(earns(node).into())).collect();
    graph.attract(&mdp.by_node(policy.to_vec()), &mut earning, |_| false);
    let idle: Vec<bool> = earning.iter().map(|actions| actions.is_empty()).collect();
    let finite = Problem::among(graph, model.order(), model.loops(), |node| values[node].is_finite());
    finite.settle_policy(values, policy, &idle, tolerance)
}
