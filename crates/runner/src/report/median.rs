//! The exact median of a stream of numbers, in bounded memory.

use std::io;

use crate::store::Spill;

/// Numbers held in memory; more go to a temporary file.
const IN_MEMORY: usize = 1 << 14;
const NUMBER_BYTES: usize = size_of::<f64>();
/// A longer stream's median is found this many bits at a time, in one pass for each.
const DIGIT_BITS: u32 = 16;
const SIGN: u64 = 1 << 63;

#[derive(Default)]
pub(super) struct Median {
    count: u64,
    /// Held apart, so that a single run allocates nothing.
    first: f64,
    rest: Spill,
    has_undefined: bool,
}

/// An integer that sorts as the number does.
fn sort_key(number: f64) -> u64 {
    if number.is_sign_negative() { !number.to_bits() } else { number.to_bits() | SIGN }
}

fn from_sort_key(key: u64) -> f64 {
    f64::from_bits(if key & SIGN == 0 { !key } else { key & !SIGN })
}

impl Median {
    pub fn add(&mut self, number: f64) -> io::Result<()> {
        self.count += 1;
        self.has_undefined |= number.is_nan();
        if self.count == 1 {
            self.first = number;
        } else if !self.has_undefined {
            self.rest.append(&number.to_le_bytes(), NUMBER_BYTES * IN_MEMORY)?;
        }
        Ok(())
    }

    /// NaN if any number was.
    pub fn get(&self) -> io::Result<f64> {
        let (lower, upper) = (self.count.saturating_sub(1) / 2, self.count / 2);
        Ok(match self.count {
            _ if self.has_undefined => f64::NAN,
            ..=1 => self.first,
            count if count <= IN_MEMORY as u64 => {
                let mut numbers = Vec::with_capacity(count as usize);
                self.visit(&mut |number| numbers.push(number))?;
                numbers.sort_unstable_by(f64::total_cmp);
                numbers[lower as usize].midpoint(numbers[upper as usize])
            }
            _ => self.select(lower)?.midpoint(self.select(upper)?),
        })
    }

    fn visit(&self, visit: &mut dyn FnMut(f64)) -> io::Result<()> {
        const BLOCK: usize = NUMBER_BYTES * IN_MEMORY;
        visit(self.first);
        let mut bytes = Vec::new();
        for offset in (0..self.rest.len()).step_by(BLOCK) {
            bytes.resize(((self.rest.len() - offset) as usize).min(BLOCK), 0);
            self.rest.read(offset, &mut bytes)?;
            bytes.as_chunks().0.iter().for_each(|&number| visit(f64::from_le_bytes(number)));
        }
        Ok(())
    }

    /// The number of this rank, from 0. Each pass finds the next digit of its sort key, by counting the digits of
    /// the keys that begin as it does.
    fn select(&self, mut rank: u64) -> io::Result<f64> {
        let mut prefix = 0u64;
        for shift in (0..u64::BITS).step_by(DIGIT_BITS as usize).rev() {
            let mut counts = vec![0u64; 1 << DIGIT_BITS];
            self.visit(&mut |number| {
                let leading = sort_key(number) >> shift;
                if leading >> DIGIT_BITS == prefix {
                    counts[(leading % (1 << DIGIT_BITS)) as usize] += 1;
                }
            })?;
            let mut digit = 0;
            while counts[digit] <= rank {
                rank -= counts[digit];
                digit += 1;
            }
            prefix = prefix << DIGIT_BITS | digit as u64;
        }
        Ok(from_sort_key(prefix))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_a_spilled_stream_is_that_of_sorting() {
        for (count, shift) in [(2, 0.0), (7, 0.0), (3 * IN_MEMORY, -200.0), (3 * IN_MEMORY + 1, 200.0)] {
            let mut numbers: Vec<f64> =
                (0..count).map(|n| (n as f64 * 12.9898).sin() * 1e3 + shift).collect();
            numbers[1] = f64::INFINITY;
            let mut median = Median::default();
            numbers.iter().for_each(|&number| median.add(number).unwrap());
            numbers.sort_by(f64::total_cmp);
            assert_eq!(median.get().unwrap(), (numbers[(count - 1) / 2] + numbers[count / 2]) / 2.0);
            median.add(f64::NAN).unwrap();
            assert!(median.get().unwrap().is_nan());
        }
    }
}
