//! Over-relaxation, for the chunks that earn it.
//!
//! Where value spreads by diffusion, as on a slippery lake, going further than each backup asks saves most
//! of the sweeps. Where it spreads by drift, the same thing diverges. So a chunk overshoots only after
//! creeping steadily one way for a while, and stops at the first sign of swinging.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU64};

use super::kernel::{Change, load};

const FIRST_CREDIT: i32 = -15;
const CREDITS: (i32, i32) = (-50, 25);
const OVERSHOOT_PER_CREDIT: f64 = 0.02;
const PENALTY: i32 = 10;

/// Atomic only so that passes on several threads can share it; one pass at a time uses it.
pub(super) struct Momentum {
    credit: AtomicI32,
    last_change: AtomicU64,
}

impl Default for Momentum {
    fn default() -> Self {
        Self { credit: FIRST_CREDIT.into(), last_change: AtomicU64::default() }
    }
}

impl Momentum {
    #[inline(always)]
    pub fn overshoot(&self) -> f64 {
        OVERSHOOT_PER_CREDIT * f64::from(self.credit.load(Relaxed).max(0))
    }

    #[inline(always)]
    pub fn observe(&self, change: Change) {
        let (now, last) = (change.rise + change.fall, load(&self.last_change));
        let swings = (now * last < 0.0) | (now.abs() < 0.9 * change.size());
        let creeps = now.abs() > 0.8 * last.abs();
        let earned = if swings { -PENALTY } else { 2 * i32::from(creeps) - 1 };
        self.credit.store((self.credit.load(Relaxed) + earned).clamp(CREDITS.0, CREDITS.1), Relaxed);
        self.last_change.store(now.to_bits(), Relaxed);
    }
}
