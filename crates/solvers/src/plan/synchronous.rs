//! The textbook's value iteration: every state is backed up from the previous sweep's values, from zero.

use super::backup::{Backups, ROUNDING, collect_each, largest};
use super::bound::Extent;
use super::{Model, Solution, Status, ValueIteration};

/// The largest difference between finite values.
fn distance(a: &[f64], b: &[f64]) -> f64 {
    largest(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
}

pub(super) fn solve(model: &Model, settings: &ValueIteration) -> Solution {
    let (table, tolerance) = (model.table(), settings.tolerance.get());
    let mut values: Vec<f64> =
        (0..table.states()).map(|state| model.infinite_value(state).unwrap_or(0.0)).collect();
    let backups = Backups::new(table);
    let discounted = model.analysis().yardstick.filter(|_| table.gamma() < 1.0);
    let error = |values: &[f64], change: f64| match discounted {
        Some(yardstick) => {
            yardstick.error(table.gamma() * change, Extent { low: 0.0, high: largest(values) + change })
        }
        // The change proves nothing at gamma 1, so measure against the proven optimum.
        None => {
            let optimum = model.optimum(None);
            (distance(values, &optimum.values) + optimum.error_bound) * (1.0 + 4.0 * ROUNDING)
        }
    };

    let (mut status, mut sweeps, mut error_bound) = (Status::Limit, 0, f64::INFINITY);
    while settings.cap().is_none_or(|cap| sweeps < cap) {
        let before = values;
        let moves = |state: usize| table.is_active(state) && before[state].is_finite();
        values = collect_each(before.len(), |state| {
            if moves(state) { backups.of(&before, state).best } else { before[state] }
        });
        sweeps += 1;
        let change = distance(&values, &before);
        error_bound = error(&values, change);
        if settings.stop_change.map_or(error_bound <= tolerance, |small| change <= small.get()) {
            status = Status::Converged;
            break;
        }
        if change <= 2.0 * ROUNDING * largest(&values) {
            break;
        }
    }
    // Undiscounted ties are blurred by the error, and missing one can leave the policy circling.
    let blur = if discounted.is_some() { 0.0 } else { error_bound };
    model.solution((status, sweeps, error_bound), values, blur, None)
}
