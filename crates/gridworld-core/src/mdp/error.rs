//! Why a table cannot be built.

use std::fmt::{self, Display};

use super::action::MAX_ACTIONS;
use crate::input::printable;
use crate::limits;

/// Why a [`TableBuilder`](crate::TableBuilder) refuses its input. Most give an action by its name.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum TableError {
    /// The discount is not from 0 to 1.
    Gamma { gamma: f64 },
    /// There are no actions, or more than [`MAX_ACTIONS`].
    ActionCount { count: usize },
    /// An action's name is empty, or is given twice.
    ActionName { name: String },
    /// An entry's action is past the last one.
    UnknownAction { state: usize, action: usize },
    /// A probability is negative or not finite.
    Probability { state: usize, action: String, probability: f64 },
    /// A reward is not finite, or is larger than [`limits::MAGNITUDE`].
    Reward { state: usize, action: String, reward: f64 },
    /// An action's probabilities miss 1 by more than 1e-9.
    Sum { state: usize, action: String, sum: f64 },
    /// A state has entries, but none for this action.
    MissingAction { state: usize, action: String },
    /// An action goes on to `next`, which has no entries.
    LeadsNowhere { state: usize, action: String, next: usize },
    /// An episode would start in a state that has no entries.
    IdleStart { state: usize },
    /// No entry was added.
    Empty,
    /// There are more of `what` than one of the [`limits`] allows.
    Limit { what: &'static str, limit: usize },
}

impl Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use TableError::*;
        if let Probability { state, action, .. }
        | Reward { state, action, .. }
        | Sum { state, action, .. }
        | MissingAction { state, action }
        | LeadsNowhere { state, action, .. } = self
        {
            write!(f, "state {state}, action `{}`: ", printable(action))?;
        }
        match self {
            Gamma { gamma } => write!(f, "gamma must be from 0 to 1, found {gamma}"),
            ActionCount { count } => write!(f, "a table has 1 to {MAX_ACTIONS} actions, found {count}"),
            ActionName { name } if name.is_empty() => write!(f, "an action has no name"),
            ActionName { name } => write!(f, "two actions are named `{}`", printable(name)),
            UnknownAction { state, action } => write!(f, "state {state}: there is no action {action}"),
            Probability { probability, .. } => write!(f, "{probability} is not a probability"),
            Reward { reward, .. } => {
                write!(f, "expected a finite reward within ±{:e}, found {reward:e}", limits::MAGNITUDE)
            }
            Sum { sum, .. } => write!(f, "the probabilities sum to {sum}, not 1"),
            MissingAction { .. } => write!(f, "there are no outcomes; a state offers every action or none"),
            LeadsNowhere { next, .. } => {
                write!(f, "the episode goes on to state {next}, which has no actions")
            }
            IdleStart { state } => write!(f, "episodes would start in state {state}, which has no actions"),
            Empty => write!(f, "the table has no outcomes"),
            Limit { what, limit } => write!(f, "the {what} are over the limit of {limit}"),
        }
    }
}

impl std::error::Error for TableError {}
