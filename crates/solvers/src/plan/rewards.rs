//! What one step pays on average, and how large a table's rewards are.

use gridworld_core::{Outcome, Row, Table};

use super::rounding::ROUNDING;

/// The sum of `terms`. A sum that is only the rounding of terms that cancel is zero, so that a fair bet
/// neither pays for ever nor drowns a small value.
pub(super) fn net(terms: impl Iterator<Item = f64>) -> f64 {
    let (sum, size) = terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
    // A term has been rounded as a chance, as a reward, as their product, and in the sum.
    if sum.abs() <= 4.0 * ROUNDING * size { 0.0 } else { sum }
}

/// The expected reward of an action.
pub(super) fn mean_reward(outcomes: &[Outcome]) -> f64 {
    net(outcomes.iter().map(|outcome| outcome.probability * outcome.reward))
}

/// The outcomes of picking each action with the given chance, and the chance of each outcome.
pub(super) fn mixed_outcomes<'t>(
    row: Row<'t>,
    chances: impl Iterator<Item = (usize, f64)> + Clone,
) -> impl Iterator<Item = (f64, &'t Outcome)> + Clone {
    chances.flat_map(move |(action, chance)| {
        row.outcomes(action).iter().map(move |outcome| (chance * outcome.probability, outcome))
    })
}

/// The expected reward of picking each action with the given chance.
pub(super) fn policy_reward(row: Row<'_>, chances: impl Iterator<Item = (usize, f64)> + Clone) -> f64 {
    net(mixed_outcomes(row, chances).map(|(chance, outcome)| chance * outcome.reward))
}

/// The chance that an action ends the episode.
pub(super) fn ending_chance(outcomes: &[Outcome]) -> f64 {
    outcomes.iter().filter(|outcome| outcome.ends()).map(|outcome| outcome.probability).sum()
}

/// The largest mean size of an action's reward.
pub(super) fn largest_reward(table: &Table) -> f64 {
    table
        .outcomes_by_action()
        .map(|outcomes| outcomes.iter().map(|o| o.probability * o.reward.abs()).sum())
        .fold(0.0, f64::max)
}

/// Every reward that the table can pay.
pub(super) fn all_rewards(table: &Table) -> impl Iterator<Item = f64> + Clone {
    table.rows().flat_map(Row::all_outcomes).map(|outcome| outcome.reward)
}
