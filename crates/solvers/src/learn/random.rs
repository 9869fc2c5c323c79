//! A run's randomness: two ChaCha8 streams whose key is the seed.
//!
//! Stream 0 gives every step two 32-bit words, one for the agent and one for the world. It is generated
//! many blocks at a time, one per vector lane, which is several times faster than block by block.
//! Stream 1 serves everything else.

use std::hint::select_unpredictable;

use fearless_simd::{dispatch, prelude::*, u32x16};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::lookup::Moves;
use super::q_table::{modulus, picks_row};
use crate::simd;

/// Steps whose words are generated together.
pub(super) const BATCH: usize = 256;

/// The share of 32-bit words that lie below the result is `probability`, to within 2^-33.
pub(super) fn threshold(probability: f64) -> u64 {
    (probability * (1u64 << 32) as f64 + 0.5) as i64 as u64
}

/// Reads the agent's words under one epsilon.
#[derive(Clone, Copy)]
pub(super) struct Explorer<const WIDTH: usize> {
    actions: u32,
    /// Words up to this one explore, if any does.
    last_word: u32,
    /// The row of picks that an exploring word selects.
    row: u32,
}

impl<const WIDTH: usize> Explorer<WIDTH> {
    #[inline(always)]
    pub fn new(actions: usize, epsilon: f64) -> Self {
        let (words, actions) = (threshold(epsilon), actions as u32);
        let row = if words == 0 { 0 } else { picks_row(WIDTH, (1 << actions) - 1) };
        Self { actions, last_word: words.wrapping_sub(1) as u32, row }
    }

    /// A place among the picks, to be or-ed with a state's ties: a column, and all actions if it explores.
    #[inline(always)]
    pub fn pick(self, word: u32) -> u32 {
        self.revise(word % modulus(WIDTH), word)
    }

    /// As `new` and then `revise`, but cheaper for an epsilon that reads only one word.
    #[inline(always)]
    pub fn revise_once(actions: usize, epsilon: f64, pick: u32, word: u32) -> u32 {
        let explores = f64::from(word) + 0.5 <= epsilon * (1u64 << 32) as f64;
        (pick % picks_row(WIDTH, 1)) | select_unpredictable(explores, picks_row(WIDTH, (1 << actions) - 1), 0)
    }

    /// What `pick` would give, from a pick that another epsilon made of this word.
    #[inline(always)]
    pub fn revise(self, pick: u32, word: u32) -> u32 {
        (pick % picks_row(WIDTH, 1)) | select_unpredictable(word <= self.last_word, self.row, 0)
    }
}

/// The words of the next [`BATCH`] steps, and what can be worked out from them in advance.
#[repr(C, align(64))]
pub(super) struct Draws {
    /// The agent explores if this is below its threshold.
    pub agent: [u32; BATCH],
    /// The agent's word as an [`Explorer::pick`].
    pub pick: [u32; BATCH],
    pub world: [u32; BATCH],
    /// How far past a state's first move lie those for the world's word.
    pub branch: [u32; BATCH],
}

impl Draws {
    pub fn new() -> Self {
        Self { agent: [0; BATCH], pick: [0; BATCH], world: [0; BATCH], branch: [0; BATCH] }
    }

    /// Reads the words from `first` on again, under a new epsilon.
    pub fn revise<const WIDTH: usize>(&mut self, first: usize, explorer: Explorer<WIDTH>) {
        let (picks, words) = (self.pick.as_chunks_mut::<16>().0, self.agent.as_chunks::<16>().0);
        dispatch!(simd::level(), _ => for (picks, words) in picks.iter_mut().zip(words).skip(first / 16) {
            *picks = std::array::from_fn(|at| explorer.revise(picks[at], words[at]));
        })
    }

    /// Draws batch number `batch`.
    #[inline(never)]
    pub fn refill<const WIDTH: usize>(
        &mut self,
        seed: u64,
        batch: u64,
        explorer: Explorer<WIDTH>,
        cuts: &[u32],
    ) {
        let stride = explorer.actions * Moves::WORDS;
        dispatch!(simd::level(), simd => {
            chacha8(simd, seed, 32 * batch, [&mut self.agent, &mut self.world]);
            let (picks, branches) = (self.pick.as_chunks_mut::<16>().0, self.branch.as_chunks_mut::<16>().0);
            for (at, (picks, branches)) in picks.iter_mut().zip(branches).enumerate() {
                *picks = std::array::from_fn(|lane| explorer.pick(self.agent[16 * at + lane]));
                let (words, mut branch) = (u32x16::from_slice(simd, &self.world[16 * at..][..16]), u32x16::splat(simd, 0));
                for &cut in cuts {
                    branch = words.simd_ge(cut).select(branch + stride, branch);
                }
                branch.store_array(branches);
            }
        })
    }
}

/// Thirty-two blocks from `first_block`, a multiple of 32. In each half, word w of block b is at `16 * w + b`.
///
/// The halves advance together, because each alone would leave the processor waiting on its own results.
#[inline(always)]
fn chacha8<S: Simd>(simd: S, seed: u64, first_block: u64, halves: [&mut [u32; BATCH]; 2]) {
    let mut common = [0; 16];
    common[..4].copy_from_slice(&[0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574]);
    (common[4], common[5], common[13]) = (seed as u32, (seed >> 32) as u32, (first_block >> 32) as u32);
    let mut start = [[u32x16::splat(simd, 0); 16]; 2];
    for (half, start) in start.iter_mut().enumerate() {
        for (vector, word) in start.iter_mut().zip(common) {
            *vector = u32x16::splat(simd, word);
        }
        start[12] = u32x16::from_fn(simd, |lane| first_block as u32 + (16 * half + lane) as u32);
    }
    let mut state = start;
    macro_rules! quarter_rounds {
        ($([$a:literal $b:literal $c:literal $d:literal])*) => {$(
            quarter_rounds!($a $b $d 16, $c $d $b 12, $a $b $d 8, $c $d $b 7);
        )*};
        ($($sum:literal $add:literal $mix:literal $turn:literal),*) => {$(
            for x in &mut state {
                x[$sum] += x[$add];
                x[$mix] ^= x[$sum];
                x[$mix] = x[$mix] << $turn | x[$mix] >> (32 - $turn);
            }
        )*};
    }
    for _ in 0..4 {
        quarter_rounds!([0 4 8 12] [1 5 9 13] [2 6 10 14] [3 7 11 15]);
        quarter_rounds!([0 5 10 15] [1 6 11 12] [2 7 8 13] [3 4 9 14]);
    }
    for (half, words) in halves.into_iter().enumerate() {
        for (word, lanes) in words.chunks_exact_mut(16).enumerate() {
            (state[half][word] + start[half][word]).store_slice(lanes);
        }
    }
}

fn generator(seed: u64, stream: u64) -> ChaCha8Rng {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut generator = ChaCha8Rng::from_seed(key);
    generator.set_stream(stream);
    generator
}

/// Stream 1. It uses only raw words, which no release of `rand` changes.
pub(super) struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(generator(seed, 1))
    }

    #[inline]
    pub fn word(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// A whole number below `count`, each equally likely to within 2^-64.
    #[inline]
    pub fn below(&mut self, count: u64) -> u64 {
        if count == 1 { 0 } else { ((u128::from(self.0.next_u64()) * u128::from(count)) >> 64) as u64 }
    }

    /// A number in [0, 1).
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_generator_is_chacha8() {
        for (seed, batch) in [(0, 0), (7, 3), (u64::MAX - 5, 1 << 30)] {
            let mut draws = Draws::new();
            draws.refill(seed, batch, Explorer::<1>::new(4, 0.1), &[1 << 31]);
            let mut reference = generator(seed, 0);
            reference.set_word_pos(u128::from(batch) * 2 * BATCH as u128);
            for words in [draws.agent, draws.world] {
                (0..BATCH).for_each(|at| assert_eq!(words[at % 16 * 16 + at / 16], reference.next_u32()));
            }
            assert_eq!(draws.branch, draws.world.map(|word| 4 * Moves::WORDS * (word >> 31)));
        }
    }

    /// The published ChaCha8 keystream for a zero key starts 3e 00 ef 2f 89 5f 40 d6.
    #[test]
    fn the_stream_matches_the_published_vector() {
        let mut draws = Draws::new();
        draws.refill(0, 0, Explorer::<1>::new(4, 0.1), &[]);
        assert_eq!([draws.agent[0], draws.agent[16]], [0x2fef_003e, 0xd640_5f89]);
    }
}
