//! Policy iteration with exact evaluation, for any gamma, and a proof of its result.
//!
//! It is the planner of that name, and what value iteration turns to when sweeps cannot prove their result:
//! at gamma 1 with free steps, or when episodes are so long that sweeping barely moves.
//!
//! `loops` sets the infinite values apart, which leaves a `problem`. That is spelled out as a `process`, on
//! which `iteration` works. `solve` runs it, and `certificate` bounds the error.

mod advantage;
mod certificate;
mod groups;
mod iteration;
mod loops;
mod problem;
mod process;
mod solve;

pub(super) use loops::Loops;
pub(super) use problem::Problem;
pub(super) use solve::Request;
