//! When the textbook's sweeps towards the optimum may stop, and how far from it they then are.

use super::accuracy::{Accuracy, JUDGED};
use super::bound::{Extent, ResidualBound};
use super::model::Model;
use super::rounding::{ROUNDING, mean_at_start};
use super::settings::Positive;
use super::solution::{Solution, Status};

/// What one sweep did to the finite values.
#[derive(Clone, Copy, Debug)]
pub(super) struct SweepSummary {
    /// The largest change of any.
    pub change: f64,
    /// The largest magnitude afterwards.
    pub size: f64,
}

pub(super) struct StoppingRule<'m> {
    model: &'m Model,
    accuracy: Accuracy,
    stop_change: Option<Positive>,
    /// Present below gamma 1, where a sweep's change bounds the error.
    discounted: Option<ResidualBound>,
}

impl<'m> StoppingRule<'m> {
    pub fn new(model: &'m Model, tolerance: Option<Positive>, stop_change: Option<Positive>) -> Self {
        let table = model.table();
        let discounted = (table.gamma() < 1.0).then(|| ResidualBound::of(table)).flatten();
        Self { model, accuracy: Accuracy::new(table, tolerance), stop_change, discounted }
    }

    /// Why to stop after `sweep`, or `None` to go on. It reads `value`, by state, only near the end.
    pub fn verdict(&self, sweep: SweepSummary, value: &dyn Fn(usize) -> f64) -> Option<Status> {
        // A change this small may be rounding that swings for ever.
        let has_stalled = sweep.change <= 2.0 * ROUNDING * sweep.size;
        if let Some(small) = self.stop_change {
            let is_met = sweep.change <= small.get();
            return (is_met || has_stalled).then_some(Status::converged_if(is_met));
        }
        // At gamma 1, measuring the error takes as long as a sweep.
        if self.discounted.is_none() && !has_stalled && self.is_plainly_far(value) {
            return None;
        }
        let bound = self.error_bound(sweep, value);
        if bound > self.accuracy.tolerance && !has_stalled {
            return None;
        }
        if !self.accuracy.accepts(self.model.table(), bound, sweep.size) {
            return Some(Status::Limit);
        }
        let start = mean_at_start(self.model.table(), &value);
        let allowed = self.accuracy.at_start(start);
        if bound <= allowed {
            return Some(Status::Converged);
        }
        if !has_stalled {
            return None;
        }
        // The bound can fall no further, but a start far below the largest value may still be on its way.
        let is_final = sweep.change == 0.0;
        let agrees = |start: f64, optimum: f64| {
            let slack = if is_final { allowed } else { JUDGED * optimum.abs() };
            (start - optimum).abs() <= slack || self.model.is_rounding_of_optimum(start, &|| 0.0)
        };
        let is_right = start.zip(self.model.optimal_value()).is_none_or(|(start, best)| agrees(start, best));
        (is_right || is_final).then_some(Status::converged_if(is_right))
    }

    /// Completes a solution from the `values` that the `last` of `sweeps` sweeps left.
    pub fn solution(&self, status: Status, sweeps: u64, last: SweepSummary, values: Vec<f64>) -> Solution {
        let error_bound = self.error_bound(last, &|state| values[state]);
        // Undiscounted ties are blurred by the error, and missing one can leave the policy circling.
        let blur = if self.discounted.is_some() { 0.0 } else { error_bound };
        self.model.solution((status, sweeps, error_bound), values, blur, None)
    }

    /// Whether one of a few telling states is plainly outside the tolerance.
    fn is_plainly_far(&self, value: &dyn Fn(usize) -> f64) -> bool {
        let (optimum, order) = (self.model.refined_optimum(), self.model.order());
        let furthest =
            order.nodes[..order.connected].iter().rfind(|&&node| !self.model.mdp().is_chance(node as usize));
        let gap = |&state: &u32| (value(state as usize) - optimum.values[state as usize]).abs();
        let mut gaps = self.model.table().starts().first().into_iter().chain(furthest).map(gap);
        gaps.any(|gap| gap > self.accuracy.tolerance && gap.is_finite())
    }

    fn error_bound(&self, SweepSummary { change, size }: SweepSummary, value: &dyn Fn(usize) -> f64) -> f64 {
        if let Some(bound) = self.discounted {
            // The next sweep would change no value by more than gamma times this one's change.
            return bound
                .error(self.model.table().gamma() * change, Extent { low: 0.0, high: size + change });
        }
        // The change proves nothing at gamma 1, so measure against the proven optimum.
        self.model.distance_from_optimum(value)
    }
}
