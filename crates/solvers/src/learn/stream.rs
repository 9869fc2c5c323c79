//! A run's randomness: two ChaCha8 streams whose key is the seed.
//!
//! Stream 0 gives every step two 32-bit words, one for choosing the action and one for the world. So runs with
//! the same seed meet the same luck, whatever else their agents draw. Stream 1 serves everything else.
//! Only raw words are used, which no release of `rand` changes.

use gridworld_core::ActionSet;

use super::chacha::{BATCH, Words, generate, generate_transposed};
use crate::hint::unusual;

/// How many values a word has.
pub(super) const WORDS: f64 = (1u64 << 32) as f64;

/// The middle of the share of [0, 1] that `word` stands for. It is at most p with chance p, to within 2^-33.
#[inline(always)]
pub(super) fn fraction(word: u32) -> f64 {
    (f64::from(word) + 0.5) / WORDS
}

/// How many words have a [`fraction`] of at most `probability`.
pub(super) fn threshold(probability: f64) -> u64 {
    (probability * WORDS + 0.5) as i64 as u64
}

/// The random numbers of one run.
#[derive(Clone, Debug)]
pub struct Stream {
    words: Words,
    /// Words read of the batch.
    used: usize,
    batches: u64,
    seed: u64,
    stream: u32,
    /// The agent's word for the step under way, until it is used. Any number too large for a word is none.
    step_word: u64,
}

impl Stream {
    /// The same seed always gives the same numbers.
    pub fn new(seed: u64) -> Self {
        Self { words: [[0; BATCH]; 2], used: 2 * BATCH, batches: 0, seed, stream: 1, step_word: u64::MAX }
    }

    /// 32 random bits.
    #[inline(always)]
    pub fn word(&mut self) -> u32 {
        let at = if self.used < 2 * BATCH { self.used } else { self.refill() };
        self.used = at + 1;
        self.words.as_flattened()[at]
    }

    #[cold]
    fn refill(&mut self) -> usize {
        generate(self.seed, self.stream, self.batches, &mut self.words);
        self.batches += 1;
        0
    }

    /// For many draws in a row.
    #[inline(always)]
    pub(super) fn reader(&mut self) -> Reader<'_> {
        Reader { used: self.used, stream: self }
    }

    #[cold]
    fn two_words_across_batches(&mut self) -> u64 {
        u64::from(self.word()) | u64::from(self.word()) << 32
    }

    /// 32 random bits to choose an action with: the step's own word the first time, and then any other.
    #[inline(always)]
    pub fn choice_word(&mut self) -> u32 {
        std::mem::replace(&mut self.step_word, u64::MAX).try_into().unwrap_or_else(|_| {
            unusual();
            self.word()
        })
    }

    /// A whole number below `count`, each equally likely to within 2^-64. A count of 0 or 1 gives 0.
    #[inline(always)]
    pub fn below(&mut self, count: u64) -> u64 {
        self.reader().below(count)
    }

    /// A number in [0, 1).
    #[inline(always)]
    pub fn unit(&mut self) -> f64 {
        (self.reader().two_words() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// One of `actions`, each equally likely; action 0 if there are none.
    #[inline(always)]
    pub fn pick(&mut self, actions: ActionSet) -> usize {
        actions.iter().nth(self.below(actions.len() as u64) as usize).unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn set_step_word(&mut self, word: Option<u32>) {
        self.step_word = word.map_or(u64::MAX, u64::from);
    }

    /// Stream 2 of the same seed.
    pub(super) fn aside(&self) -> Self {
        Self { stream: 2, ..Self::new(self.seed) }
    }

    pub(super) fn step_words(&self) -> StepWords {
        let mut words = StepWords { words: [[0; BATCH]; 2], seed: self.seed };
        words.refill(0);
        words
    }
}

/// A [`Stream`] whose place is in a register. In memory, each draw may wait for the stores that the last one led to.
pub(super) struct Reader<'s> {
    stream: &'s mut Stream,
    used: usize,
}

impl Reader<'_> {
    /// Two words, the first as the low half.
    #[inline(always)]
    fn two_words(&mut self) -> u64 {
        let (at, words) = (self.used, self.stream.words.as_flattened());
        if at < 2 * BATCH - 1 {
            self.used += 2;
            return u64::from(words[at]) | u64::from(words[at + 1]) << 32;
        }
        self.stream.used = at;
        let words = self.stream.two_words_across_batches();
        self.used = self.stream.used;
        words
    }

    /// As [`Stream::below`].
    #[inline(always)]
    pub fn below(&mut self, count: u64) -> u64 {
        if count == 1 { 0 } else { ((u128::from(self.two_words()) * u128::from(count)) >> 64) as u64 }
    }
}

impl Drop for Reader<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.stream.used = self.used;
    }
}

/// A batch of stream 0.
pub(super) struct StepWords {
    words: Words,
    seed: u64,
}

impl StepWords {
    /// Moves on to the batch of the step that follows so many `steps`.
    pub fn refill(&mut self, steps: u64) {
        generate_transposed(self.seed, 0, steps / BATCH as u64, &mut self.words);
    }

    /// The world's words.
    pub fn of_world(&self) -> &[u32; BATCH] {
        &self.words[1]
    }

    /// The words of that step: the agent's, and the world's.
    #[inline(always)]
    pub fn after(&self, steps: u64) -> [u32; 2] {
        self.words.each_ref().map(|words| words[steps as usize % BATCH])
    }
}
