//! Over-relaxation, for the chunks that earn it.
//!
//! Where value spreads by diffusion, as on a slippery lake, going further than each backup asks saves most
//! of the sweeps. Where it spreads by drift, the same thing diverges. So a chunk overshoots only after
//! creeping steadily one way for a while, and stops at the first sign of swinging.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU64};

use super::values::{Change, load};

// A chunk earns credit by creeping and loses it by swinging, and overshoots in proportion to what it has. These
// figures were tuned on lakes, windy grids and grids with bonuses. They affect only speed, never a bound.

/// A chunk starts in debt, so one that settles within the usual band of some twenty passes never overshoots.
const FIRST_CREDIT: i32 = -15;
/// A chunk that has swung often can still earn its way back within a lake's hundreds of passes.
const LEAST_CREDIT: i32 = -50;
/// With the next, this allows half as much again as a backup asks. More makes lopsided moves diverge.
const MOST_CREDIT: i32 = 25;
const OVERSHOOT_PER_CREDIT: f64 = 0.02;
/// The credit lost by a swing. It far outweighs a creep, since overshooting does more harm than it saves.
const PENALTY: i32 = 10;
/// How far a swing while overshooting lowers the ceiling: a dozen of them end the overshooting for good.
const CEILING_DROP: i32 = 2;
/// A change that grows by this factor while overshooting is the start of a swing.
const GROWING: f64 = 1.2;
/// A chunk swings unless its rises and falls net to this share of the larger.
const ONE_WAY: f64 = 0.9;
/// A change that keeps this share of the last one is creeping. Faster decay needs no help.
const CREEPING: f64 = 0.8;

/// Atomic only so that passes on several threads can share it; one pass at a time uses it.
pub(super) struct Momentum {
    credit: AtomicI32,
    ceiling: AtomicI32,
    last_change: AtomicU64,
}

impl Default for Momentum {
    fn default() -> Self {
        Self { credit: FIRST_CREDIT.into(), ceiling: MOST_CREDIT.into(), last_change: AtomicU64::default() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Overshoot {
    share: f64,
    /// Set by the previous change, so that an error cannot be multiplied from state to state within a pass.
    most: f64,
}

impl Overshoot {
    pub fn is_on(self) -> bool {
        self.share > 0.0
    }

    #[inline(always)]
    pub fn beyond(self, moved: f64) -> f64 {
        let extra = self.share * moved;
        let extra = if extra < self.most { extra } else { self.most };
        if extra > -self.most { extra } else { -self.most }
    }
}

impl Momentum {
    #[inline(always)]
    pub fn overshoot(&self) -> Overshoot {
        let share = OVERSHOOT_PER_CREDIT * f64::from(self.credit.load(Relaxed).max(0));
        Overshoot { share, most: share * load(&self.last_change).abs() }
    }

    #[inline(always)]
    pub fn observe(&self, change: Change) {
        let (now, last) = (change.rise + change.fall, load(&self.last_change));
        let credit = self.credit.load(Relaxed);
        let grows = (now.abs() > GROWING * last.abs()) & (credit > 0);
        let swings = (now * last < 0.0) | (now.abs() < ONE_WAY * change.size()) | grows;
        let creeps = now.abs() > CREEPING * last.abs();
        let earned = if swings { -PENALTY } else { 2 * i32::from(creeps) - 1 };
        // Each swing while overshooting lowers the ceiling for good, so trouble ends in plain sweeps.
        let ceiling = self.ceiling.load(Relaxed) - CEILING_DROP * i32::from(swings & (credit > 0));
        self.ceiling.store(ceiling, Relaxed);
        self.credit.store((credit + earned).max(LEAST_CREDIT).min(ceiling), Relaxed);
        self.last_change.store(now.to_bits(), Relaxed);
    }
}
