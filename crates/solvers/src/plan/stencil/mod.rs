//! Synchronous sweeps, with consecutive states as the lanes of a vector.
//!
//! A table stores successors as offsets, and neighbouring states mostly have the same ones. So the values
//! that a strip of 64 states reads are a few shifted copies of the value array, with masks for the states
//! that differ, such as those beside a wall. `program` works out those reads and the sums over them once,
//! and `kernel` repeats them in every sweep. A strip whose states have too little in common is backed up
//! state by state, so any table can be swept. Nothing here knows of rows and columns.

mod compiler;
mod kernel;
mod per_action;
mod pick;
mod preferences;
mod program;
mod reach;
mod strip;
mod sweep;
#[cfg(test)]
mod tests;
mod totals;
mod vectors;

pub(super) use per_action::PerAction;
pub(super) use pick::Pick;
pub(super) use preferences::Preferences;
pub(super) use reach::Reach;
pub(super) use sweep::Stencil;
pub(super) use totals::Totals;
