//! The kinds of number that planners' settings take.

use gridworld_core::input::Real;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A number above zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Real")]
pub struct Positive(f64);

impl Positive {
    /// `number`, if it is above zero.
    pub fn new(number: f64) -> Option<Self> {
        (number > 0.0).then_some(Self(number))
    }

    /// The number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<Real> for Positive {
    type Error = String;

    fn try_from(Real(number): Real) -> Result<Self, String> {
        Self::new(number).ok_or_else(|| format!("must be above 0, found {number}"))
    }
}

/// A number of steps to look ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "u64")]
pub struct Horizon(u64);

impl Horizon {
    /// The longest horizon accepted.
    pub const LIMIT: u64 = 10_000_000;

    /// The number of steps.
    pub fn get(self) -> u64 {
        self.0
    }
}

impl TryFrom<u64> for Horizon {
    type Error = String;

    fn try_from(steps: u64) -> Result<Self, String> {
        (steps <= Self::LIMIT)
            .then_some(Self(steps))
            .ok_or_else(|| format!("is over the limit of {}", Self::LIMIT))
    }
}
