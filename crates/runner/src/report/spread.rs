//! The exact median and the standard deviation of a stream of numbers, in bounded memory.

use std::io;

use crate::store::Spill;

/// Numbers held in memory; more go to a temporary file.
const BLOCK: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Spread {
    count: u64,
    /// Welford's running mean and sum of squared deviations.
    mean: f64,
    squares: f64,
    /// Held apart, so that a single run allocates nothing.
    first: f64,
    rest: Spill,
}

/// Maps floats to integers in the same order. Applied twice, it gives back the bits.
fn ordered(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

impl Spread {
    /// NaN is left out.
    pub fn add(&mut self, number: f64) -> io::Result<()> {
        if number.is_nan() {
            return Ok(());
        }
        self.count += 1;
        let deviation = number - self.mean;
        self.mean += deviation / self.count as f64;
        self.squares += deviation * (number - self.mean);
        if self.count == 1 {
            self.first = number;
            return Ok(());
        }
        self.rest.append(&number.to_le_bytes(), 8 * BLOCK)
    }

    /// NaN for fewer than two numbers, or if one is infinite.
    pub fn standard_deviation(&self) -> f64 {
        if self.count < 2 { f64::NAN } else { (self.squares / (self.count - 1) as f64).sqrt() }
    }

    pub fn median(&self) -> io::Result<f64> {
        let (lower, upper) = (self.count.saturating_sub(1) / 2, self.count / 2);
        Ok(match self.count {
            0 => f64::NAN,
            1 => self.first,
            count if count <= BLOCK as u64 => {
                let mut numbers = Vec::with_capacity(count as usize);
                self.each(|number| numbers.push(number))?;
                numbers.sort_unstable_by(f64::total_cmp);
                numbers[lower as usize].midpoint(numbers[upper as usize])
            }
            _ => self.select(lower)?.midpoint(self.select(upper)?),
        })
    }

    fn each(&self, mut visit: impl FnMut(f64)) -> io::Result<()> {
        visit(self.first);
        let mut bytes = Vec::new();
        for offset in (0..self.rest.len()).step_by(8 * BLOCK) {
            bytes.resize(((self.rest.len() - offset) as usize).min(8 * BLOCK), 0);
            self.rest.read(offset, &mut bytes)?;
            bytes.as_chunks().0.iter().for_each(|&number| visit(f64::from_le_bytes(number)));
        }
        Ok(())
    }

    /// The number of this rank, found sixteen bits at a time.
    fn select(&self, mut rank: u64) -> io::Result<f64> {
        const SIGN: u64 = 1 << 63;
        let mut found = 0u64;
        for shift in [48, 32, 16, 0] {
            let mut counts = vec![0u64; 1 << 16];
            self.each(|number| {
                let key = (ordered(number.to_bits() as i64) as u64 ^ SIGN) >> shift;
                counts[key as u16 as usize] += u64::from(key >> 16 == found);
            })?;
            let digit =
                counts.iter().position(|&count| rank.checked_sub(count).map(|left| rank = left).is_none());
            found = found << 16 | digit.expect("the rank is below the count") as u64;
        }
        Ok(f64::from_bits(ordered((found ^ SIGN) as i64) as u64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_a_spilled_stream_is_that_of_sorting() {
        for count in [2, 7, 3 * BLOCK, 3 * BLOCK + 1] {
            let mut numbers: Vec<f64> =
                (0..count).map(|n| (n as f64 * 12.9898).sin() * 1e3 - 200.0).collect();
            numbers[1] = f64::INFINITY;
            let mut spread = Spread::default();
            numbers.iter().chain(&[f64::NAN]).for_each(|&number| spread.add(number).unwrap());
            numbers.sort_by(f64::total_cmp);
            assert_eq!(spread.median().unwrap(), (numbers[(count - 1) / 2] + numbers[count / 2]) / 2.0);
        }
    }

    #[test]
    fn the_deviation_is_that_of_a_sample() {
        let mut spread = Spread::default();
        [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].into_iter().for_each(|number| spread.add(number).unwrap());
        assert!((spread.standard_deviation() - (32.0f64 / 7.0).sqrt()).abs() < 1e-14);
    }
}
