//! What a policy is really worth at the start, how its episodes end, and the optimum to compare it with.

use gridworld_core::ActionSet;
use serde::{Deserialize, Serialize};

use super::followed::Followed;
use super::sweeps::{Effort, Swept};
use super::value_iteration::patience;
use super::{Model, Solution, ValueIteration};

/// The error aimed for in the values that runs are judged by.
pub(super) const ACCURACY: f64 = 1e-9;

/// The truth about a policy, seen from the start.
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

/// The optimal values, as exact as is cheap.
pub(super) struct Optimum {
    pub values: Vec<f64>,
    pub error_bound: f64,
}

impl Model {
    /// `known`, if given, must be the solution of the default value iteration; it only saves time.
    pub(super) fn optimum(&self, known: Option<&Solution>) -> &Optimum {
        self.optimum.get_or(|| {
            let rough = match known {
                Some(solution) => {
                    Optimum { values: solution.values.clone(), error_bound: solution.error_bound }
                }
                None => {
                    let Solution { values, error_bound, .. } = ValueIteration::default().solve(self);
                    Optimum { values, error_bound }
                }
            };
            let Some(sweeper) = self.sweeper().filter(|_| rough.error_bound > ACCURACY) else { return rough };
            let effort = Effort { patience: patience(self), cap: None };
            let Swept { values, error_bound, .. } =
                sweeper.solve(|state| rough.values[state], ACCURACY, effort);
            if error_bound < rough.error_bound { Optimum { values, error_bound } } else { rough }
        })
    }

    /// Judges a solution of `settings`. `None` if the table has no start.
    pub fn assess_value_iteration(
        &self,
        settings: &ValueIteration,
        solution: &Solution,
    ) -> Option<Assessment> {
        if *settings == ValueIteration::default() && !self.table.starts().is_empty() {
            self.optimum(Some(solution));
        }
        self.assess_solution(solution)
    }

    /// Judges a planner's policy, within its horizon if it has one. `None` if the table has no start.
    pub fn assess_solution(&self, solution: &Solution) -> Option<Assessment> {
        solution
            .finite
            .as_ref()
            .map_or_else(|| self.assess(&solution.policy), |finite| finite.assessment.clone())
    }

    /// Judges a policy that picks uniformly from a set of actions in each active state. `None` if the table
    /// has no start.
    pub fn assess(&self, policy: &[ActionSet]) -> Option<Assessment> {
        self.judge(policy, true)
    }

    /// Only the `policy_value` of [`Model::assess`].
    pub fn policy_value(&self, policy: &[ActionSet]) -> Option<f64> {
        self.judge(policy, false).map(|assessment| assessment.policy_value)
    }

    fn judge(&self, policy: &[ActionSet], with_fate: bool) -> Option<Assessment> {
        self.table.starts().first()?;
        let optimum = self.optimum(None);
        let optimal_value = self.table.at_start(&optimum.values)?;
        let followed = Followed::from_start(self, policy);
        let swept = followed.swept_values(Some(&optimum.values), ACCURACY);
        let swept = swept
            .filter(|swept| swept.error_bound <= ACCURACY || swept.at_rounding && swept.error_bound <= 1e-7);
        let value = swept.and_then(|swept| self.table.at_start(&swept.values));
        let fate = if with_fate { followed.swept_fate() } else { Some(vec![f64::NAN]) };
        let (value, mut fate) = followed.complete(value, fate);

        // A gap within the proven errors is no evidence of regret.
        let blur = optimum.error_bound.min(1e-6) + ACCURACY + 1e-13 * optimal_value.abs();
        let policy_value =
            if (optimal_value - value).abs() <= blur && blur.is_finite() { optimal_value } else { value };
        let expected_steps = fate.remove(0);
        // An episode that is sure to end has chances that sum to 1, whatever rounding made of them.
        let total: f64 = if expected_steps.is_finite() { fate.iter().sum() } else { 1.0 };
        fate.iter_mut().for_each(|chance| *chance = (*chance / total).clamp(0.0, 1.0));
        Some(Assessment { policy_value, optimal_value, expected_steps, endings: fate })
    }
}
