//! The random words of a batch of steps, and what can be worked out from them in advance.

use std::hint::select_unpredictable;

use fearless_simd::{dispatch, prelude::*, u32x16};

use super::cell::{modulus, picks_row};
use super::chacha::chacha8;
use super::moves::{Move, threshold};
use crate::learn::explore::explores;
use crate::learn::stream::BATCH;
use crate::simd;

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
        let all = picks_row(WIDTH, (1 << actions) - 1);
        (pick % picks_row(WIDTH, 1)) | select_unpredictable(explores(epsilon, word), all, 0)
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
        let stride = explorer.actions * Move::WORDS;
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

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::learn::stream::generator;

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
            assert_eq!(draws.branch, draws.world.map(|word| 4 * Move::WORDS * (word >> 31)));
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
