//! Values by position in the order.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::plan::bound::Extent;

/// Stands for minus infinity, which would turn a zero weight into NaN.
pub(super) const LOST: f64 = -1e300;

/// They are atomic only so that passes on several threads can share them.
pub(super) type SharedValues = [AtomicU64];

#[inline(always)]
pub(super) fn load(value: &AtomicU64) -> f64 {
    f64::from_bits(value.load(Relaxed))
}

#[inline(always)]
pub(super) fn store(value: &AtomicU64, new: f64) {
    value.store(new.to_bits(), Relaxed);
}

/// Whether `value` is [`LOST`], or that times a chance. Rewards are limited, so no real value comes near.
pub(super) fn is_lost(value: f64) -> bool {
    value < LOST * 1e-100
}

/// The greatest and the least change that some backups made, or zero.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    pub rise: f64,
    pub fall: f64,
}

impl Change {
    #[inline(always)]
    pub fn size(self) -> f64 {
        if self.rise > -self.fall { self.rise } else { -self.fall }
    }
}

pub(super) fn extent(values: &SharedValues) -> Extent {
    // The residuals pass over NaN, so it must spoil the bound here.
    let sizable = |value: f64| if value.is_nan() { f64::INFINITY } else { value };
    values.iter().map(load).filter(|&value| !is_lost(value)).map(sizable).fold(
        Extent::default(),
        |Extent { low, high }, value| Extent {
            low: if value < low { value } else { low },
            high: if value > high { value } else { high },
        },
    )
}
