//! Exact totals in a Markov chain: `x = b + γ P x`, solved without iterating.
//!
//! `totals` splits a chain into its strongly connected `components`. Each is ordered by nested `dissection`
//! and eliminated by the `frontal` method, whose inner loop is `dense`.

mod chain;
mod components;
mod dense;
mod dissection;
mod frontal;
#[cfg(test)]
mod tests;
mod totals;

pub(crate) use chain::{Amounts, Chain, Link, TooLarge};
pub(crate) use components::strong_components;
pub(crate) use dissection::Dissection;
pub(crate) use totals::{CANCELLING, Needs};
