//! Why a policy or values cannot be evaluated or judged.

use std::fmt;

use gridworld_core::{ActionSet, Policy, Table};

use crate::linear::TooLarge;

/// A policy does not fit the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PolicyError {
    /// It is for another number of states.
    WrongStates {
        /// The table's states.
        expected: usize,
        /// The policy's.
        found: usize,
    },
    /// It has weights for another number of actions.
    WrongActions {
        /// The table's actions.
        expected: usize,
        /// The policy's weights in each state.
        found: usize,
    },
    /// It has no action in a state where the agent acts.
    NoAction {
        /// The first such state.
        state: usize,
    },
    /// It takes an action that the table does not have.
    UnknownAction {
        /// The first state where it does.
        state: usize,
        /// The action's index.
        action: usize,
    },
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::WrongStates { expected, found } => {
                write!(f, "the policy has {found} states, but the world has {expected}")
            }
            Self::WrongActions { expected, found } => {
                write!(f, "the policy has weights for {found} actions, but the world has {expected}")
            }
            Self::NoAction { state } => write!(f, "the policy has no action in state {state}"),
            Self::UnknownAction { state, action } => {
                write!(
                    f,
                    "the policy takes action {action} in state {state}, but the world has no such action"
                )
            }
        }
    }
}

impl std::error::Error for PolicyError {}

/// A policy cannot be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssessError {
    /// The table has no start to judge it from.
    NoStart,
    /// It does not fit the table.
    Policy(PolicyError),
    /// Sweeps cannot find its figures or the optimum, and elimination would take more memory than is allowed.
    TooLarge,
}

impl fmt::Display for AssessError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoStart => f.write_str("the world has no start to judge a policy from"),
            Self::Policy(error) => error.fmt(f),
            Self::TooLarge => f.write_str("the world is too large to judge this policy exactly"),
        }
    }
}

impl std::error::Error for AssessError {}

impl From<PolicyError> for AssessError {
    fn from(error: PolicyError) -> Self {
        Self::Policy(error)
    }
}

impl From<TooLarge> for AssessError {
    fn from(_: TooLarge) -> Self {
        Self::TooLarge
    }
}

/// A list of values does not have one for each state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrongValueCount {
    /// The table's states.
    pub expected: usize,
    /// The values given.
    pub found: usize,
}

impl fmt::Display for WrongValueCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there are {} values, but the world has {} states", self.found, self.expected)
    }
}

impl std::error::Error for WrongValueCount {}

/// Refuses a policy that does not fit. What it says of states where the agent does not act is ignored.
pub(super) fn check_policy(table: &Table, policy: &Policy) -> Result<(), PolicyError> {
    let (states, actions) = (table.states(), table.actions().len());
    if policy.len() != states {
        return Err(PolicyError::WrongStates { expected: states, found: policy.len() });
    }
    if let Some(weights) = policy.weights().filter(|weights| weights.len() != states * actions) {
        return Err(PolicyError::WrongActions { expected: actions, found: weights.len() / states });
    }
    let unknown = |state: usize| ActionSet(policy[state].0 & !ActionSet::all(actions).0);
    // Walls cannot be predicted, so this does not branch on them.
    let is_faulty =
        |&state: &usize| table.is_active(state) & (policy[state].is_empty() | !unknown(state).is_empty());
    let Some(state) = (0..states).find(is_faulty) else { return Ok(()) };
    Err(match unknown(state).iter().next() {
        Some(action) => PolicyError::UnknownAction { state, action },
        None => PolicyError::NoAction { state },
    })
}
