//! In-place value iteration, certified afterwards by its residual.

mod kernel;
mod layout;
mod momentum;
mod passes;

use std::sync::atomic::AtomicU64;

use gridworld_core::Table;

use super::accuracy::Accuracy;
use super::bound::{Extent, Length, ResidualBound};
use super::order::Order;
use super::parallel::collect_each;
use super::rounding::ROUNDING;
use crate::Progress;
pub(super) use kernel::Blocks;
use kernel::{LOST, Values, load, with_kernel};
use layout::CHUNK;
pub(super) use layout::Layout;
use passes::Passes;

/// Passes between checks of the budget.
const EPOCH: usize = 64;
/// A value that changes by less than this share of itself is moved only by rounding.
const OWN_ROUNDING: f64 = 32.0 * ROUNDING;
/// Residuals that are a share of each value add up at the start to that share, times the length of an episode,
/// times the logarithm of the range of the values. No range in floating point has a logarithm far above this.
const LOG_RANGE: f64 = 1000.0;

/// A Bellman equation, ready to sweep.
pub(super) struct Sweeper<'s> {
    pub table: &'s Table,
    pub progress: &'s Progress,
    pub order: &'s Order,
    pub layout: &'s Layout,
    pub blocks: &'s Blocks,
    pub residual_bound: ResidualBound,
}

/// How much work a solve may do, in backups per state.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// Past this, roughly, another method would be faster.
    pub patience: u64,
    /// Never exceeded.
    pub cap: Option<u64>,
}

pub(super) struct Swept {
    /// By state.
    pub values: Vec<f64>,
    pub error_bound: f64,
    /// Backups per state, rounded up.
    pub iterations: u64,
    /// It stopped at the cap.
    pub capped: bool,
    /// It stopped because the values no longer move by more than rounding.
    pub at_rounding: bool,
    /// The start's value is as close as was asked, by the bound or by being exact.
    pub start_is_right: bool,
    /// No value moves by more than its own rounding, so small ones have as many digits as large ones.
    pub start_is_exact: bool,
}

impl Sweeper<'_> {
    /// Sweeps from `guess` until the error is proven to be within `tolerance`, or no more can be done.
    pub fn solve(&self, guess: &(dyn Fn(usize) -> f64 + Sync), accuracy: Accuracy, effort: Effort) -> Swept {
        let mut tolerance = accuracy.tolerance;
        let values = self.placed(guess);
        let count = values.len() as u64;
        let (patience, cap) = (effort.patience * count, effort.cap.map(|cap| cap.saturating_mul(count)));

        // The true size and length are known only at the end; these are for the first try.
        let (size, steps) = match self.residual_bound.length {
            Length::Costly { step_cost, ending_reward } => {
                let steps = 2.0 * self.order.level_ends.len() as f64;
                (ending_reward.abs() + step_cost * steps, steps)
            }
            _ => (
                extent(&values).size().max(self.residual_bound.largest_reward),
                self.residual_bound.steps(0.0, Extent::default()),
            ),
        };
        let finest = |size: f64| 4.0 * ROUNDING * size;
        let mut passes =
            Passes::new(self.layout, self.blocks, &values, (0.5 * tolerance / steps).max(finest(size)));
        let (mut backups, mut work) = (0, 0);
        loop {
            let mut capped = false;
            while !passes.is_settled() && work <= patience && !capped {
                // Only near the cap must passes be counted one by one.
                let (mut left, mut made) = (EPOCH, 0);
                if cap.is_some_and(|cap| backups + EPOCH as u64 * count > cap) {
                    while left > 0 && !passes.is_settled() && !capped {
                        capped = cap.is_some_and(|cap| backups + made + passes.next_size() > cap);
                        made += if capped { 0 } else { passes.run(1) };
                        left -= 1;
                    }
                } else {
                    made = passes.run(EPOCH);
                }
                backups += made;
                self.progress.add_updates(made);
                work += made + (EPOCH * self.layout.reach.len() / 8) as u64;
            }

            let (residuals, extent) = (self.residuals(&values), extent(&values));
            let residual = residuals.iter().copied().fold(0.0, f64::max);
            let error_bound = self.residual_bound.error(residual, extent);
            let noise = self.residual_bound.noise(extent);
            let steps = self.residual_bound.steps(residual + noise, extent);
            let at_rounding = passes.is_settled()
                && residual <= noise
                && noise.is_finite()
                && passes.threshold <= finest(extent.size());
            let allowed_at_start = accuracy.at_start(self.start_value(&values));
            let start_is_exact = passes.is_settled() && passes.relative_threshold.is_some();
            let start_is_right = error_bound <= allowed_at_start || start_is_exact;
            let is_done = error_bound <= tolerance || at_rounding || start_is_exact;
            let can_go_on = passes.is_settled() && noise.is_finite();
            if can_go_on && is_done && !start_is_right {
                // The start is too small for the tolerance. A finer one serves if it is well above the noise.
                if allowed_at_start > 8.0 * noise * steps && !at_rounding {
                    tolerance = allowed_at_start;
                    passes.threshold = 0.25 * tolerance / steps;
                    passes.restart();
                    continue;
                } else if accuracy.start_share.is_some_and(|share| OWN_ROUNDING * steps * LOG_RANGE <= share)
                {
                    passes.relative_threshold = Some(OWN_ROUNDING);
                    passes.restart();
                    continue;
                }
            }
            if is_done || !can_go_on {
                let by_state = collect_each(self.order.positions.len(), |state| {
                    let value = values.get(self.order.positions[state] as usize).map_or(0.0, load);
                    if is_lost(value) { f64::NEG_INFINITY } else { value }
                });
                let iterations = backups.div_ceil(count.max(1));
                return Swept {
                    values: by_state,
                    error_bound,
                    iterations,
                    capped,
                    at_rounding,
                    start_is_right,
                    start_is_exact,
                };
            }
            let allowed = tolerance / steps - noise;
            passes.threshold = (0.5 * allowed.min(passes.threshold)).max(finest(extent.size()));
            (0..residuals.len())
                .filter(|&chunk| residuals[chunk] > passes.threshold)
                .for_each(|c| passes.mark(c));
            passes.rewind();
            work += count;
        }
    }

    /// A proven bound on the error of `values`, which are by state.
    pub fn error_of(&self, values: &[f64]) -> f64 {
        let values = self.placed(|state| values[state]);
        self.residual_bound.error(self.residuals(&values).into_iter().fold(0.0, f64::max), extent(&values))
    }

    /// The mean value of the starts, unless there is none or one is lost.
    fn start_value(&self, values: &Values) -> Option<f64> {
        let starts = self.table.starts().iter().map(|&start| self.order.positions[start as usize] as usize);
        let total = starts.map(|position| load(&values[position])).reduce(|a, b| a + b)?;
        (!is_lost(total)).then(|| total / self.table.starts().len() as f64)
    }

    fn placed(&self, value: impl Fn(usize) -> f64 + Sync) -> Vec<AtomicU64> {
        let states = &self.order.states;
        collect_each(states.len(), |position| {
            AtomicU64::new(value(states[position] as usize).clamp(LOST, f64::INFINITY).to_bits())
        })
    }

    /// The largest change that a backup would make in each chunk.
    fn residuals(&self, values: &Values) -> Vec<f64> {
        let residual = |chunk: usize| {
            let positions = chunk * CHUNK..((chunk + 1) * CHUNK).min(values.len());
            with_kernel!(self.blocks, self.layout, simd, WIDTH, QUADS => {
                self.blocks.back_up::<_, WIDTH, QUADS>(simd, self.layout, values, positions.clone(), None).size()
            })
        };
        collect_each(values.len().div_ceil(CHUNK), residual)
    }
}

fn is_lost(value: f64) -> bool {
    value < LOST * 1e-100
}

fn extent(values: &Values) -> Extent {
    // The residuals pass over NaN, so it must spoil the bound here.
    let sizable = |value: f64| if value.is_nan() { f64::INFINITY } else { value };
    values.iter().map(load).filter(|&value| !is_lost(value)).map(sizable).fold(
        Extent::default(),
        |Extent { low, high }, value| Extent {
            low: if value < low { value } else { low },
            high: if value > high { value } else { high },
        },
    )
}
