//! The keys that every learner's table takes.

use std::sync::Arc;

use gridworld_core::Fault;
use gridworld_core::input::Form;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::learn::{Budget, Training};

/// A count n, meaning 0 to n - 1, or a list of seeds.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Form<u64, Vec<u64>>")]
pub enum Seeds {
    /// From 0 up to this, which is left out.
    Count(u64),
    /// These, all different.
    List(Arc<[u64]>),
}

impl Seeds {
    /// How many there are.
    pub fn count(&self) -> u64 {
        match self {
            Self::Count(count) => *count,
            Self::List(seeds) => seeds.len() as u64,
        }
    }

    /// The seed at `index`, which must be below [`Seeds::count`].
    pub fn nth(&self, index: u64) -> u64 {
        match self {
            Self::Count(_) => index,
            Self::List(seeds) => seeds[index as usize],
        }
    }
}

impl TryFrom<Form<u64, Vec<u64>>> for Seeds {
    type Error = Fault;

    fn try_from(form: Form<u64, Vec<u64>>) -> Result<Self, Fault> {
        match form {
            Form::Short(count @ 1..) => Ok(Self::Count(count)),
            Form::Long(seeds) if !seeds.is_empty() => {
                let mut sorted = seeds.clone();
                sorted.sort_unstable();
                match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
                    Some(pair) => Err(Fault::new(format!("seed {} is listed twice", pair[0]))),
                    None => Ok(Self::List(seeds.into())),
                }
            }
            _ => Err(Fault::new("at least one seed is needed: a count, or a list such as [0]")),
        }
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub(super) struct TrainingSpec {
    /// The budget, in episodes. One of `episodes` and `steps` is required.
    episodes: Option<u64>,
    /// The budget, in steps.
    steps: Option<u64>,
    /// Steps after which an episode is truncated. Default 100 per state, and at least 1,000.
    max_steps: Option<u64>,
    /// Default 1.
    // Each run has its own seed in its key, so the list is no setting of a run.
    #[serde(skip_serializing)]
    seeds: Option<Seeds>,
}

impl TrainingSpec {
    pub const KEYS: [&str; 4] = ["episodes", "steps", "max_steps", "seeds"];

    pub fn training(&self, curve_points: u64) -> Result<(Training, Seeds), Fault> {
        let budget = match (self.episodes, self.steps) {
            (Some(episodes), None) => Budget::Episodes(episodes),
            (None, Some(steps)) => Budget::Steps(steps),
            _ => return Err(Fault::new("exactly one of `episodes` and `steps` is required, as the budget")),
        };
        let training = Training { budget, max_steps: self.max_steps, curve_points };
        Ok((training, self.seeds.clone().unwrap_or(Seeds::Count(1))))
    }
}
