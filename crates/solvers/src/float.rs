//! Shortcuts with floating-point numbers that planners and learners share.

/// Adding this rounds a number within 2^51 of 0 to a whole one, which is left in the low bits.
pub const ROUND: f64 = (3u64 << 51) as f64;
