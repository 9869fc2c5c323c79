//! An episode's bookkeeping in one word, so that most episodes end without a branch.
//!
//! The low bits count the steps of this episode and the middle bits count endings. An ending sets all the
//! low bits before the increment, whose carry then clears them and counts the ending. The top bit records
//! that a reward was seen.

const STEP_BITS: u32 = 41;
const STEPS: u64 = (1 << STEP_BITS) - 1;
/// Set by adding [`Clock::allowance`] once the episode is as long as allowed.
const TOO_LONG: u64 = 1 << (STEP_BITS - 1);
/// Set once the awaited number of episodes have ended.
const ALL_ENDED: u64 = 1 << 62;
const REWARDED: u64 = 1 << 63;

/// What a step does to the clock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Tick(u64);

impl Tick {
    /// No real step has this tick.
    pub const UNDECIDED: Tick = Tick(1);

    pub fn new(ends: bool, rewarded: bool) -> Self {
        Self(if ends { STEPS } else { 0 } | if rewarded { REWARDED } else { 0 })
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Clock(u64);

impl Clock {
    /// The most endings that one alarm can wait for.
    pub const LONGEST_WAIT: u64 = 1 << 20;

    /// The argument of [`Clock::advance`] that rings after `max_steps` steps of an episode.
    pub fn allowance(max_steps: u64) -> u64 {
        TOO_LONG - max_steps.clamp(1, TOO_LONG)
    }

    /// Starts an episode, and sets the alarm for `endings` endings from now.
    pub fn wind(&mut self, endings: u64) {
        self.0 = self.0 & REWARDED | (ALL_ENDED - (endings << STEP_BITS));
    }

    /// Counts a step, and returns whether the alarm rings.
    #[inline(always)]
    pub fn advance(&mut self, tick: Tick, allowance: u64) -> bool {
        self.0 = (self.0 | tick.0) + 1;
        (self.0 + allowance) & (TOO_LONG | ALL_ENDED) != 0
    }

    /// How many of the awaited endings have not happened.
    pub fn endings_left(self) -> u64 {
        (ALL_ENDED - (self.0 & !REWARDED & !STEPS)) >> STEP_BITS
    }

    /// The steps of the episode under way.
    pub fn steps(self) -> u64 {
        self.0 & STEPS
    }

    pub fn saw_reward(self) -> bool {
        self.0 & REWARDED != 0
    }
}
