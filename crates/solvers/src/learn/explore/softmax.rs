//! Softmax, or Boltzmann, exploration.
//!
//! ```text
//! pi(a | S) is proportional to exp(Q(S, a) / temperature)
//! ```

use fearless_simd::{Level, f64x4, prelude::*, u64x4};
use gridworld_core::{MAX_ACTIONS, Table};

use super::exploration::Exploration;
use crate::float::ROUND;
use crate::learn::agent::Choice;
use crate::learn::best::{max, unrolled};
use crate::learn::rate::Rate;
use crate::learn::schedule::Schedule;
use crate::learn::stream::{Stream, fraction};
use crate::simd::{self, with_four_lanes};

/// Chooses better actions more often. At a temperature of 0 it chooses only the best.
#[derive(Clone, Debug)]
pub struct Softmax {
    temperature: Rate,
    weights: Weights,
}

impl Softmax {
    /// A `temperature` that goes by visits counts those to each state of `table`.
    pub fn new(table: &Table, temperature: Schedule) -> Self {
        Self { temperature: Rate::new(temperature, table.states()), weights: Weights::new() }
    }

    #[inline(always)]
    fn weigh(&mut self, state: usize, values: &[f64]) {
        // It stays finite, so that the best action's gap of 0 stays 0.
        let scale = (1.0 / self.temperature.upcoming(state)).min(f64::MAX);
        self.weights.set(values, scale);
    }
}

impl Exploration for Softmax {
    #[inline(always)]
    fn sample(&mut self, state: usize, values: &[f64], random: &mut Stream) -> Choice {
        self.weigh(state, values);
        self.weights.choose(values, random)
    }

    #[inline(never)]
    fn mean(&mut self, state: usize, values: &[f64]) -> f64 {
        self.weigh(state, values);
        values.iter().zip(self.weights.chances()).map(|(value, chance)| value * chance).sum()
    }

    #[inline(always)]
    fn count(&mut self, state: usize, _: usize) {
        self.temperature.visit(state);
    }

    #[inline(always)]
    fn begin_episode(&mut self) {
        self.temperature.begin_episode();
    }
}

/// The softmax of one state's values. The best has weight 1, so that none overflows.
#[derive(Clone, Debug)]
pub(in crate::learn) struct Weights {
    weights: [f64; MAX_ACTIONS],
    total: f64,
    level: Level,
}

impl Weights {
    pub fn new() -> Self {
        Self { weights: [0.0; MAX_ACTIONS], total: 0.0, level: simd::level() }
    }

    #[inline(always)]
    pub fn set(&mut self, values: &[f64], scale: f64) {
        // Compiled on its own, the case of four is short enough to be inlined.
        match <&[f64; 4]>::try_from(values) {
            Ok(four) => with_four_lanes!(self.level, simd => self.set_with(simd, four, scale)),
            Err(_) => with_four_lanes!(self.level, simd => self.set_with(simd, values, scale)),
        }
    }

    #[inline(always)]
    fn set_with<S: Simd>(&mut self, simd: S, values: &[f64], scale: f64) {
        let (best, weights) = (max(values), &mut self.weights);
        for (at, weights) in weights.as_chunks_mut().0.iter_mut().enumerate().take(values.len().div_ceil(4)) {
            let four = f64x4::from_fn(simd, |lane| values.get(4 * at + lane).copied().unwrap_or(best));
            exp((four - best) * scale).store_array(weights);
        }
        self.total = weights[1..values.len()].iter().fold(weights[0], |sum, weight| sum + weight);
    }

    /// The chance of each action. The list goes on past the last.
    #[inline(always)]
    pub fn chances(&self) -> impl Iterator<Item = f64> {
        let scale = 1.0 / self.total;
        self.weights.iter().map(move |weight| weight * scale)
    }

    /// Draws an action. `values` are those that it was set from.
    #[inline(always)]
    pub fn choose(&self, values: &[f64], random: &mut Stream) -> Choice {
        let point = fraction(random.choice_word()) * self.total;
        unrolled!(values => {
            let (best, mut sum, mut action) = (max(values), 0.0, 0);
            for weight in &self.weights[..values.len() - 1] {
                sum += weight;
                action += usize::from(sum < point);
            }
            let ties = values.iter().filter(|&&value| value == best).count() as u32;
            Choice { action, epsilon: 1.0 - f64::from(ties) / self.total, explored: values[action] < best }
        })
    }
}

/// e^x for x up to 0, to within a few units in the last place; e^-708 below that, or for NaN.
///
/// It only adds and multiplies, so it gives the same bits on every machine. Unlike libm's, it has no branch, so
/// that a state's actions can share one vector.
#[inline(always)]
fn exp<S: Simd>(x: f64x4<S>) -> f64x4<S> {
    // Its 21 low bits are 0, so that whole multiples of it are exact.
    const LN_2_HIGH: f64 = f64::from_bits(std::f64::consts::LN_2.to_bits() >> 21 << 21);
    // The rest of ln 2.
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    // 1 / n!. With r within ln 2 / 2, the first term left out is below 2e-16.
    const TERMS: [f64; 13] = {
        let (mut terms, mut n) = ([1.0; 13], 2);
        while n < terms.len() {
            terms[n] = terms[n - 1] / n as f64;
            n += 1;
        }
        terms
    };

    // e^x = 2^k e^r, and 2^k is a normal number down to here.
    let lowest = f64x4::splat(x.simd, -708.0);
    let x = x.simd_gt(lowest).select(x, lowest);
    let rounded = x * std::f64::consts::LOG2_E + ROUND;
    let k = rounded - ROUND;
    let r = x - k * LN_2_HIGH - k * LN_2_LOW;
    // Estrin's scheme, whose products do not wait for each other.
    let (r2, r4) = (r * r, (r * r) * (r * r));
    macro_rules! four_terms {
        ($n:literal) => {
            (r * TERMS[$n + 1] + TERMS[$n]) + (r * TERMS[$n + 3] + TERMS[$n + 2]) * r2
        };
    }
    let series = (four_terms!(0) + four_terms!(4) * r4) + (four_terms!(8) + r4 * TERMS[12]) * (r4 * r4);
    let power_of_two: f64x4<S> = ((rounded.bitcast::<u64x4<S>>() + 1023) << 52).bitcast();
    series * power_of_two
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_agrees_with_libm() {
        let exp = |x: f64| with_four_lanes!(simd => exp(f64x4::splat(simd, x))[0]);
        assert_eq!(exp(0.0), 1.0);
        for x in (0..100_000).map(|n| -708.0 * (f64::from(n) / 1e5).powi(3)) {
            assert!((exp(x) / libm::exp(x) - 1.0).abs() < 1e-15, "{x}");
        }
        assert_eq!([exp(f64::NEG_INFINITY), exp(f64::NAN)], [exp(-708.0); 2]);
    }
}
