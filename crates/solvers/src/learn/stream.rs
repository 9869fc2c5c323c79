//! A run's randomness: two ChaCha8 streams whose key is the seed.
//!
//! Stream 0 gives every step two 32-bit words, one for choosing the action and one for the world. So runs with
//! the same seed meet the same luck, whatever else their agents draw. Stream 1 serves everything else.
//! Only raw words are used, which no release of `rand` changes.

use gridworld_core::ActionSet;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The steps whose words are generated together: 16 blocks of 16 words for the agent, then as many for the world.
pub(super) const BATCH: usize = 256;

/// How many values a word has.
pub(super) const WORDS: f64 = (1u64 << 32) as f64;

/// The middle of the share of [0, 1] that `word` stands for. It is at most p with chance p, to within 2^-33.
#[inline(always)]
pub(super) fn fraction(word: u32) -> f64 {
    (f64::from(word) + 0.5) / WORDS
}

pub(super) fn generator(seed: u64, stream: u64) -> ChaCha8Rng {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut generator = ChaCha8Rng::from_seed(key);
    generator.set_stream(stream);
    generator
}

/// The random numbers of one run.
#[derive(Clone, Debug)]
pub struct Stream {
    seed: u64,
    generator: ChaCha8Rng,
    /// The agent's word for the step under way, until it is used.
    step_word: Option<u32>,
}

impl Stream {
    /// The same seed always gives the same numbers.
    pub fn new(seed: u64) -> Self {
        Self { seed, generator: generator(seed, 1), step_word: None }
    }

    /// 32 random bits.
    #[inline]
    pub fn word(&mut self) -> u32 {
        self.generator.next_u32()
    }

    /// 32 random bits to choose an action with: the step's own word the first time, and then any other.
    #[inline]
    pub fn choice_word(&mut self) -> u32 {
        self.step_word.take().unwrap_or_else(|| self.word())
    }

    /// A whole number below `count`, each equally likely to within 2^-64. A count of 0 or 1 gives 0.
    #[inline]
    pub fn below(&mut self, count: u64) -> u64 {
        if count == 1 {
            0
        } else {
            ((u128::from(self.generator.next_u64()) * u128::from(count)) >> 64) as u64
        }
    }

    /// A number in [0, 1).
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.generator.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// One of `actions`, each equally likely; action 0 if there are none.
    #[inline]
    pub fn pick(&mut self, actions: ActionSet) -> usize {
        actions.iter().nth(self.below(actions.len() as u64) as usize).unwrap_or(0)
    }

    #[inline]
    pub(super) fn set_step_word(&mut self, word: Option<u32>) {
        self.step_word = word;
    }

    pub(super) fn step_words(&self) -> StepWords {
        StepWords { generator: generator(self.seed, 0), batch: [[[0; 4]; BATCH]; 2], used: BATCH }
    }
}

/// Stream 0.
pub(super) struct StepWords {
    generator: ChaCha8Rng,
    batch: [[[u8; 4]; BATCH]; 2],
    used: usize,
}

impl StepWords {
    /// The next step's words: the agent's, and the world's.
    #[inline]
    pub fn draw(&mut self) -> [u32; 2] {
        if self.used >= BATCH {
            self.generator.fill_bytes(self.batch.as_flattened_mut().as_flattened_mut());
            self.used = 0;
        }
        // Word 0 of every block comes first, then word 1: the order in which vector code makes them.
        let at = self.used % 16 * 16 + self.used / 16;
        self.used += 1;
        [u32::from_le_bytes(self.batch[0][at]), u32::from_le_bytes(self.batch[1][at])]
    }
}
