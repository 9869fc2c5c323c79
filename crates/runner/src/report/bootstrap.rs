//! Means with 95% percentile bootstrap intervals, for many columns at once.
//!
//! Runs are resampled whole, so a curve's points share their resamples. The seed is fixed, so an interval
//! depends only on its own numbers. Above [`MOST_BATCHES`] runs, consecutive runs are pooled and the pools
//! are resampled, which estimates the same interval in bounded time and memory.

use std::cell::RefCell;

use fearless_simd::dispatch;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const RESAMPLES: usize = 1000;
/// Resampled means that lie beyond each end of the interval.
const TAIL: usize = RESAMPLES / 40;
const MOST_BATCHES: u64 = 1024;

/// NaN where there is too little to go on.
pub(super) struct Estimate {
    /// The runs that had a number here.
    pub count: u64,
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

/// One column of one batch.
#[derive(Clone, Copy, Default)]
struct Cell {
    /// Of the differences from the column's origin; infinite if a number was.
    sum: f64,
    count: f64,
}

pub(super) struct Pool {
    batch_size: u64,
    seen: u64,
    /// Each column's first finite number. Summing differences from it makes the mean of equal numbers exact.
    origins: Vec<f64>,
    /// By batch, then column.
    cells: Vec<Cell>,
}

impl Pool {
    pub fn new(runs: u64) -> Self {
        Self { batch_size: runs.div_ceil(MOST_BATCHES), seen: 0, origins: Vec::new(), cells: Vec::new() }
    }

    /// Adds one run's number for each of `columns`. NaN is left out.
    pub fn add(&mut self, columns: usize, numbers: impl Iterator<Item = f64>) {
        self.origins.resize(columns, f64::NAN);
        let start = (self.seen / self.batch_size) as usize * columns;
        self.cells.resize(start + columns, Cell::default());
        self.seen += 1;
        for ((cell, origin), number) in self.cells[start..].iter_mut().zip(&mut self.origins).zip(numbers) {
            if origin.is_nan() && number.is_finite() {
                *origin = number;
            }
            if !number.is_nan() {
                cell.sum += if number.is_finite() { number - *origin } else { number };
                cell.count += 1.0;
            }
        }
    }

    pub fn estimates(&self) -> Vec<Estimate> {
        let columns = self.origins.len();
        let estimate = |column: usize| {
            let cells = self.cells[column..].iter().step_by(columns);
            let origin = Some(self.origins[column]).filter(|origin| !origin.is_nan()).unwrap_or(0.0);
            let (sum, count) =
                cells.clone().fold((0.0, 0.0), |(sum, count), cell| (sum + cell.sum, count + cell.count));
            let (low, high) = match count {
                ..2.0 => (f64::NAN, f64::NAN),
                _ if cells.clone().all(|cell| cell.sum == 0.0) => (0.0, 0.0),
                _ => WEIGHTS.with_borrow_mut(|weights| weights.interval(&cells.copied().collect::<Vec<_>>())),
            };
            Estimate {
                count: count as u64,
                mean: origin + sum / count,
                low: origin + low,
                high: origin + high,
            }
        };
        (0..columns).map(estimate).collect()
    }
}

thread_local! {
    static WEIGHTS: RefCell<Weights> = const { RefCell::new(Weights(Vec::new())) };
}

/// For each batch, how often each resample draws it.
struct Weights(Vec<[u8; RESAMPLES]>);

impl Weights {
    fn draw(&mut self, batches: usize) {
        let mut generator = ChaCha8Rng::from_seed([b'b'; 32]);
        self.0 = vec![[0; RESAMPLES]; batches];
        for resample in 0..RESAMPLES {
            for _ in 0..batches {
                self.0[((u64::from(generator.next_u32()) * batches as u64) >> 32) as usize][resample] += 1;
            }
        }
    }

    /// The total of `part` in each resample.
    fn totals(&self, cells: &[Cell], part: impl Fn(&Cell) -> f64) -> [f64; RESAMPLES] {
        let mut totals = [0.0; RESAMPLES];
        dispatch!(solvers::vector_level(), _ => for (weights, amount) in self.0.iter().zip(cells.iter().map(&part)) {
            let pairs = totals.iter_mut().zip(weights);
            if amount.is_finite() {
                pairs.for_each(|(total, &weight)| *total += f64::from(weight) * amount);
            } else {
                pairs.filter(|(_, weight)| **weight > 0).for_each(|(total, _)| *total += amount);
            }
        });
        totals
    }

    fn interval(&mut self, cells: &[Cell]) -> (f64, f64) {
        if self.0.len() != cells.len() {
            self.draw(cells.len());
        }
        let is_even = cells.iter().all(|cell| cell.count == cells[0].count);
        let counts = if is_even {
            [cells[0].count * cells.len() as f64; RESAMPLES]
        } else {
            self.totals(cells, |c| c.count)
        };
        let mut means = self.totals(cells, |cell| cell.sum);
        means.iter_mut().zip(counts).for_each(|(mean, count)| *mean /= count);
        (tail_end(&means, 1.0), -tail_end(&means, -1.0))
    }
}

/// The low end of the interval of `sign` times the means. Resamples that drew no number are left out.
fn tail_end(means: &[f64; RESAMPLES], sign: f64) -> f64 {
    // The largest of the minima of TAIL + 1 groups has at least TAIL + 1 means at or below it, so the rest
    // need not be ranked.
    let mut minima = [f64::INFINITY; TAIL + 1];
    for group in means.chunks_exact(TAIL + 1) {
        minima
            .iter_mut()
            .zip(group)
            .for_each(|(low, mean)| *low = if sign * mean < *low { sign * mean } else { *low });
    }
    let ceiling = minima.into_iter().fold(f64::NEG_INFINITY, f64::max);
    let (mut lowest, mut count) = ([0.0; RESAMPLES + 1], 0);
    for mean in means {
        lowest[count] = sign * mean;
        count += usize::from(sign * mean <= ceiling);
    }
    if count <= TAIL { f64::NAN } else { *lowest[..count].select_nth_unstable_by(TAIL, f64::total_cmp).1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(numbers: &[f64]) -> Estimate {
        let mut pool = Pool::new(numbers.len() as u64);
        numbers.iter().for_each(|&number| pool.add(1, [number].into_iter()));
        pool.estimates().remove(0)
    }

    fn uniform(generator: &mut ChaCha8Rng, count: usize) -> Vec<f64> {
        (0..count).map(|_| f64::from(generator.next_u32()) / 2f64.powi(32)).collect()
    }

    #[test]
    fn intervals_cover_the_true_mean_about_95_times_in_100() {
        let mut generator = ChaCha8Rng::seed_from_u64(1);
        let covers = |_: &u32| {
            Some(estimate(&uniform(&mut generator, 60))).is_some_and(|e| e.low < 0.5 && 0.5 < e.high)
        };
        assert!((920..=970).contains(&(0..1000).filter(covers).count()));
    }

    #[test]
    fn pooled_runs_give_the_width_of_the_normal_interval() {
        let Estimate { low, high, .. } = estimate(&uniform(&mut ChaCha8Rng::seed_from_u64(2), 50_001));
        let expected = 2.0 * 1.96 * (1.0f64 / 12.0 / 50_001.0).sqrt();
        assert!(((high - low) / expected - 1.0).abs() < 0.12, "{low} to {high}");
    }

    #[test]
    fn one_run_has_no_interval_and_an_infinite_one_is_not_dropped() {
        let alone = estimate(&[3.0, f64::NAN]);
        assert!(alone.count == 1 && alone.mean == 3.0 && alone.low.is_nan() && alone.high.is_nan());
        let wild = estimate(&[f64::INFINITY, 1.0, 1.0, 1.0, 1.0]);
        assert_eq!((wild.count, wild.mean, wild.low, wild.high), (5, f64::INFINITY, 1.0, f64::INFINITY));
    }
}
