//! What a policy is really worth at the start, how its episodes end, and the optimum to compare it with.

use gridworld_core::Policy;

use super::accuracy::{Accuracy, JUDGED};
use super::assessment::Assessment;
use super::errors::{AssessError, check_policy};
use super::model::Model;
use super::policy_chain::{EpisodeStats, PolicyChain};
use super::rewards::{all_rewards, largest_reward};
use super::rounding::largest;
use super::solution::{Solution, Status};
use crate::linear::CANCELLING;

impl Model {
    /// Judges a planner's policy, within its horizon if it has one.
    ///
    /// # Errors
    /// If the table has no start, or the solution is of a table with other states or actions.
    pub fn assess_solution(&self, solution: &Solution) -> Result<Assessment, AssessError> {
        match &solution.finite {
            Some(finite) => finite.assessment.clone().ok_or(AssessError::NoStart),
            None => self.assess(&solution.policy),
        }
    }

    /// Judges a policy.
    ///
    /// # Errors
    /// If the table has no start, or the policy does not fit it.
    pub fn assess(&self, policy: &Policy) -> Result<Assessment, AssessError> {
        let (chain, optimal_value) = self.follow(policy)?;
        let swept = self.swept_value(&chain, optimal_value);
        let (value, EpisodeStats { expected_steps, endings }) =
            chain.complete(swept.map(|(value, _)| value), chain.swept_stats());
        let policy_value =
            self.identified(&chain, (value, swept.map_or(0.0, |(_, error)| error)), optimal_value);
        Ok(Assessment { policy_value, optimal_value, expected_steps, endings })
    }

    /// Only the `policy_value` of [`Model::assess`], which takes less time.
    ///
    /// # Errors
    /// If the table has no start, or the policy does not fit it.
    pub fn policy_value(&self, policy: &Policy) -> Result<f64, AssessError> {
        let (chain, optimal_value) = self.follow(policy)?;
        let value = self.swept_value(&chain, optimal_value).unwrap_or_else(|| (chain.exact_value(), 0.0));
        Ok(self.identified(&chain, value, optimal_value))
    }

    fn follow<'m>(&'m self, policy: &'m Policy) -> Result<(PolicyChain<'m>, f64), AssessError> {
        check_policy(self.table(), policy)?;
        let optimal_value = self.optimal_value().ok_or(AssessError::NoStart)?;
        Ok((PolicyChain::from_start(self, policy), optimal_value))
    }

    /// The policy's value and a bound on its error, if sweeps find it.
    fn swept_value(&self, chain: &PolicyChain<'_>, optimal_value: f64) -> Option<(f64, f64)> {
        chain.is_worth_sweeping().then_some(())?;
        let (default, optimum) = (Accuracy::new(self.table(), None), self.optimum());
        // Only the start matters, so the tolerance is just a first try at what that needs.
        let size = if optimal_value.is_finite() { optimal_value.abs() } else { 0.0 };
        let tolerance = default.tolerance.max(JUDGED * size);
        let accuracy = Accuracy { tolerance, start_share: Some(JUDGED), ..default };
        let swept =
            chain.swept_values(Some(&optimum.values), accuracy).filter(|swept| swept.start_is_right)?;
        let error = if swept.start_is_exact { 0.0 } else { swept.error_bound };
        Some((self.table().at_start(&swept.values)?, error))
    }

    /// The optimal value if `value`, which may be off by `error`, cannot be told from it; or else `value`.
    fn identified(&self, chain: &PolicyChain<'_>, (value, error): (f64, f64), optimal_value: f64) -> f64 {
        let gap = (optimal_value - value).abs();
        let agrees =
            || gap <= self.resolution() + error || self.is_rounding_of_optimum(value, &|| chain.turnover());
        if gap.is_finite() && agrees() { optimal_value } else { value }
    }

    /// Whether `value` differs from the optimum only by the rounding of gains and costs that cancel. `turnover`
    /// gives the total size of those behind `value`.
    pub(super) fn is_rounding_of_optimum(&self, value: f64, turnover: &dyn Fn() -> f64) -> bool {
        let (table, values) = (self.table(), &self.optimum().values);
        let gap = table.at_start(values).map_or(0.0, |optimum| (optimum - value).abs());
        let of_optimum = || {
            let optimal =
                self.solution((Status::Converged, 0, 0.0), values.clone(), self.optimum().error_bound, None);
            PolicyChain::from_start(self, &optimal.policy).turnover()
        };
        // The first tests spare nearly every policy the last, which takes eliminations.
        gap <= CANCELLING * self.reward_scale()
            && all_rewards(table).any(|reward| reward > 0.0)
            && all_rewards(table).any(|reward| reward < 0.0)
            && gap <= CANCELLING * (turnover() + self.optimal_turnover.get_or(of_optimum))
    }

    /// The size of the largest optimal value or reward.
    fn reward_scale(&self) -> f64 {
        *self.reward_scale.get_or(|| largest(&self.optimum().values) + largest_reward(self.table()))
    }
}
