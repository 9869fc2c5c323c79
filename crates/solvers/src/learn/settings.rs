//! What a learner can be told.

use gridworld_core::input::{Form, Fraction, Real};
use gridworld_core::{Table, limits};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How long a learner runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Budget {
    /// This many whole episodes.
    Episodes(u64),
    /// This many steps. An episode that is cut off by the budget is not counted.
    Steps(u64),
}

/// The settings that all learners share.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Settings {
    /// How long to learn.
    pub budget: Budget,
    /// Steps after which an episode is truncated. `None` means 100 per state, and at least 1,000.
    pub max_steps: Option<u64>,
    /// The step size.
    pub alpha: Schedule,
    /// The chance of exploring.
    pub epsilon: Schedule,
    /// The values before any learning.
    pub initial_q: InitialQ,
    /// Updates replayed from the model after each real step. Only Dyna-Q has a model.
    pub planning_steps: u64,
}

impl Settings {
    /// The largest budget, and the largest `max_steps`.
    pub const LIMIT: u64 = 1_000_000_000_000;

    /// Whether every rate stays from 0 to 1 and the initial values are in range, which keeps all values finite.
    pub(super) fn is_sound(&self) -> bool {
        let shares = |numbers: &[f64]| numbers.iter().all(|&number| Fraction::new(number).is_some());
        let is_rate = |schedule| match schedule {
            Schedule::Constant(value) => shares(&[value]),
            Schedule::Linear { start, end, subtract: step }
            | Schedule::Geometric { start, end, multiply: step } => shares(&[start, end, step]),
            Schedule::Visits(power) => power >= 0.0,
        };
        let (InitialQ::Constant(high) | InitialQ::Uniform(_, high)) = self.initial_q;
        is_rate(self.alpha)
            && is_rate(self.epsilon)
            && [self.initial_q.low(), high].iter().all(|q| q.abs() <= limits::MAGNITUDE)
    }

    /// The steps after which an episode in `table` is truncated.
    pub fn max_steps_in(&self, table: &Table) -> u64 {
        let states = || (0..table.states()).filter(|&state| table.is_active(state)).count() as u64;
        self.max_steps.unwrap_or_else(|| (100 * states()).max(1000)).clamp(1, Self::LIMIT)
    }

    /// The defaults: alpha and epsilon 0.1, values from 0, and 10 planning steps.
    pub fn new(budget: Budget) -> Self {
        let (alpha, epsilon) = (Schedule::Constant(0.1), Schedule::Constant(0.1));
        Self {
            budget,
            max_steps: None,
            alpha,
            epsilon,
            initial_q: InitialQ::Constant(0.0),
            planning_steps: 10,
        }
    }
}

/// A number, `{ start, end, subtract }`, `{ start, end, multiply }` or `{ visits = w }`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Form<Fraction, ScheduleTable>")]
#[allow(missing_docs)]
pub enum Schedule {
    /// Never changes.
    Constant(f64),
    /// Falls by `subtract` after each episode, down to `end`.
    Linear { start: f64, end: f64, subtract: f64 },
    /// Is multiplied after each episode, down to `end`.
    Geometric { start: f64, end: f64, multiply: f64 },
    /// 1 / n^w on the nth visit.
    Visits(f64),
}

impl Schedule {
    /// The value in the first episode. Visit counts override it.
    pub(super) fn first(self) -> f64 {
        match self {
            Self::Constant(start) | Self::Linear { start, .. } | Self::Geometric { start, .. } => start,
            Self::Visits(_) => 1.0,
        }
    }

    /// The value after `episodes` episodes, given the `previous` one.
    pub(super) fn next(self, previous: f64, episodes: u64) -> f64 {
        match self {
            Self::Linear { start, end, subtract } => (start - episodes as f64 * subtract).max(end),
            Self::Geometric { end, multiply, .. } => (previous * multiply).max(end),
            Self::Constant(_) | Self::Visits(_) => previous,
        }
    }

    /// Whether it can still change from `current` between episodes.
    pub(super) fn is_moving(self, current: f64) -> bool {
        matches!(self, Self::Linear { end, .. } | Self::Geometric { end, .. } if current > end)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ScheduleTable {
    /// The value in the first episode.
    start: Option<Fraction>,
    /// The value that it falls to. Default 0.
    end: Option<Fraction>,
    /// Taken off after each episode.
    subtract: Option<Fraction>,
    /// Applied after each episode.
    multiply: Option<Fraction>,
    /// The w in 1 / n^w, where n counts visits, this one included.
    visits: Option<Real>,
}

impl TryFrom<Form<Fraction, ScheduleTable>> for Schedule {
    type Error = String;

    fn try_from(form: Form<Fraction, ScheduleTable>) -> Result<Self, String> {
        let table = match form {
            Form::Short(value) => return Ok(Self::Constant(value.get())),
            Form::Long(table) => table,
        };
        let numbers = [table.start, table.end, table.subtract, table.multiply].map(|n| n.map(Fraction::get));
        let end = numbers[1].unwrap_or(0.0);
        match (numbers, table.visits) {
            ([None, None, None, None], Some(Real(power))) if power >= 0.0 => Ok(Self::Visits(power)),
            ([None, None, None, None], Some(Real(power))) => {
                Err(format!("`visits` must be 0 or more, found {power}"))
            }
            ([Some(start), ..], None) if start < end => {
                Err(format!("`end` ({end}) is above `start` ({start})"))
            }
            ([Some(start), _, Some(subtract), None], None) => Ok(Self::Linear { start, end, subtract }),
            ([Some(start), _, None, Some(multiply)], None) => Ok(Self::Geometric { start, end, multiply }),
            _ => {
                Err("expected a number, { start, end, subtract }, { start, end, multiply } or { visits }"
                    .into())
            }
        }
    }
}

/// A number, or `{ uniform = [low, high] }`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Form<Real, UniformTable>")]
pub enum InitialQ {
    /// The same for every state and action.
    Constant(f64),
    /// Drawn for each state and action from this range.
    Uniform(f64, f64),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct UniformTable {
    /// `[low, high]`.
    uniform: [Real; 2],
}

impl TryFrom<Form<Real, UniformTable>> for InitialQ {
    type Error = String;

    fn try_from(form: Form<Real, UniformTable>) -> Result<Self, String> {
        match form {
            Form::Short(Real(value)) => Ok(Self::Constant(value)),
            Form::Long(UniformTable { uniform: [Real(low), Real(high)] }) if low <= high => {
                Ok(Self::Uniform(low, high))
            }
            Form::Long(_) => Err("`uniform` is [low, high], with the low end first".into()),
        }
    }
}

impl InitialQ {
    pub(super) fn low(self) -> f64 {
        let (Self::Constant(low) | Self::Uniform(low, _)) = self;
        low
    }
}
