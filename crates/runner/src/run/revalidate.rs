//! Decides whether a run stored in format 1 is right to six digits.
//!
//! Its errors were absolute: about 2e-9 in the true figures, and 1e-6 in a planner's values. Large figures are
//! therefore right. Small ones are worked out again from the stored policy, and compared.

use gridworld_core::{ActionSet, Policy};
use solvers::registry::Role;

use super::compute::Job;
use crate::store::format_1::has_default_accuracy;
use crate::store::record::{Record, RunStatus, States, Truth};

/// Half a unit in the sixth digit of the largest six-digit number.
const SIX_DIGITS: f64 = 5e-7;
/// An error of 2e-9 leaves six digits of this.
const LARGE: f64 = 0.004;
/// Policies on at most this many states were judged by elimination, whose errors are relative.
const ELIMINATED_STATES: usize = 1000;

fn agree(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= SIX_DIGITS * a.abs().min(b.abs()) || a.is_nan() && b.is_nan()
}

/// The record as this release would keep it, unless it must be computed again.
pub fn revalidate(job: &Job<'_>, mut record: Record) -> Option<Record> {
    let has_horizon = job.solver.horizon().is_some();
    // Backward induction had no tolerance.
    let is_right = has_horizon || truth_is_right(job, &record) && values_are_right(job, &record);
    is_right.then(|| job.world.add_caveats(&mut record, has_horizon))?;
    Some(record)
}

fn truth_is_right(job: &Job<'_>, record: &Record) -> bool {
    let Some(truth) = &record.truth else { return true };
    let is_large = |figure: f64| figure.is_nan() || figure.abs() >= LARGE;
    let is_eliminated = job.world.world.states() <= ELIMINATED_STATES;
    let is_sure_chance = |chance| is_eliminated || is_large(chance);
    let optimum_is_right = || {
        is_large(truth.optimal_value)
            || job.world.solved_model().optimal_value().is_some_and(|found| agree(found, truth.optimal_value))
    };
    // A policy's value was replaced by the optimum if near it, which hides an error where both are small.
    let is_sure = |value| is_large(value) || is_eliminated && value != truth.optimal_value;
    let endings = job.world.world.endings().zip(&truth.endings);
    let mut chances = endings.filter(|(tile, _)| job.world.world.has_tile(tile)).map(|(_, &chance)| chance);
    let mut along_curve = record.curve.iter().filter_map(|window| window.policy_value);
    optimum_is_right()
        && along_curve.all(is_sure)
        && (is_sure(truth.policy_value) && chances.all(is_sure_chance)
            || record.states.as_ref().is_some_and(|states| is_confirmed(job, states, truth)))
}

fn is_confirmed(job: &Job<'_>, states: &States, stored: &Truth) -> bool {
    let model = job.world.solved_model();
    let sets = if job.registration.role() == Role::Learner { &states.ties } else { &states.policy };
    // Where no choice matters, none was stored.
    let choice =
        |(state, &set)| if set == 0 { model.table().actions_in(state).first() } else { ActionSet(set) };
    model.assess(&sets.iter().enumerate().map(choice).collect::<Policy>()).is_ok_and(|found| {
        agree(found.policy_value, stored.policy_value)
            && agree(found.optimal_value, stored.optimal_value)
            && std::iter::zip(&found.endings, &stored.endings).all(|(&found, &stored)| agree(found, stored))
    })
}

/// Assumes that the record's true figures are right.
fn values_are_right(job: &Job<'_>, record: &Record) -> bool {
    let Some((_, error_bound)) = record.planning() else { return true };
    if record.status != RunStatus::Converged || !has_default_accuracy(job.solver) {
        return true;
    }
    match (record.start_value.zip(record.truth.as_ref()), &record.states) {
        (Some((start_value, truth)), _) => {
            let must_be_optimal = job.registration.role() == Role::Optimiser;
            agree(start_value, truth.policy_value)
                && (!must_be_optimal || agree(truth.policy_value, truth.optimal_value))
        }
        (None, Some(states)) => {
            let finite = states.values.iter().filter(|value| value.is_finite());
            error_bound <= 2.0 * SIX_DIGITS * finite.fold(0.0, |largest, value| value.abs().max(largest))
        }
        (None, None) => true,
    }
}
