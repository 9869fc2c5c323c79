//! An episode's bookkeeping in one word, so that most episodes end without a branch.
//!
//! The low bits count the steps of this episode and the high bits count endings. An ending sets all the
//! step bits before the increment, whose carry then clears them and counts the ending. The lowest bit records
//! that a reward was seen.

use crate::learn::tally::LARGEST_POOL;
use crate::learn::training::Training;

const REWARDED: u64 = 1;
const ONE_STEP: u64 = 2;
const STEP_BITS: u32 = 42;
const STEPS: u64 = (1 << STEP_BITS) - ONE_STEP;
/// Set once the awaited number of episodes have ended.
const ALL_ENDED: u64 = 1 << 63;

// The longest episode, and the most endings that are awaited, fit their bits.
const _: () = assert!(Training::LIMIT < STEPS / ONE_STEP && LARGEST_POOL < ALL_ENDED >> STEP_BITS);

/// What a step does to the clock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Tick(u64);

impl Tick {
    /// No real step has this tick.
    pub const UNDECIDED: Tick = Tick(ONE_STEP);

    pub fn new(ends: bool, rewarded: bool) -> Self {
        Self(if ends { STEPS } else { 0 } | if rewarded { REWARDED } else { 0 })
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Clock(u64);

impl Clock {
    /// Starts an episode, and sets the alarm for `endings` endings from now.
    #[inline]
    pub fn wind(&mut self, endings: u64) {
        self.0 = self.0 & REWARDED | (ALL_ENDED - (endings << STEP_BITS));
    }

    /// Counts a step.
    #[inline(always)]
    pub fn advance(&mut self, tick: Tick) {
        self.0 = (self.0 | tick.0) + ONE_STEP;
    }

    /// Whether all the awaited endings have happened, on any of `clocks`.
    #[inline(always)]
    pub fn any_rings(clocks: impl IntoIterator<Item = Clock>) -> bool {
        clocks.into_iter().fold(0, |bits, clock| bits | clock.0) & ALL_ENDED != 0
    }

    /// How many of the awaited endings have not happened.
    #[inline]
    pub fn endings_left(self) -> u64 {
        (ALL_ENDED - (self.0 & !REWARDED & !STEPS)) >> STEP_BITS
    }

    /// The steps of the episode under way.
    #[inline]
    pub fn steps(self) -> u64 {
        (self.0 & STEPS) / ONE_STEP
    }

    pub fn saw_reward(self) -> bool {
        self.0 & REWARDED != 0
    }
}
