//! Compares the solvers of a finished sweep, each at its best settings.

mod budgets;
mod comparison;
mod contender;
mod table;

pub(crate) use comparison::compare;
pub use comparison::{Best, CompareOptions, Comparison};
