//! A finished run, as it is stored.
//!
//! These types are frozen, and use none from another crate: users' stores hold their fields by position. A
//! new variant goes last, and any new figure goes into [`Record::named`].

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub status: RunStatus,
    pub work: Work,
    pub start_value: Option<f64>,
    pub truth: Option<Truth>,
    pub curve: Vec<Window>,
    pub states: Option<States>,
    pub seconds: Seconds,
    /// Figures that only some runs have. A release passes over the names that it does not know.
    #[serde(skip)]
    pub named: Vec<(String, Vec<f64>)>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum RunStatus {
    Converged,
    Limit,
    Unbounded,
    Finished,
    Diverged,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    Planned { iterations: u64, error_bound: f64 },
    Learned(Experience),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Experience {
    pub ended: u64,
    pub truncated: u64,
    pub steps: u64,
    /// Of the completed episodes.
    pub reward: f64,
    pub saw_reward: bool,
}

/// The exact figures of the run's policy, seen from the start.
#[derive(Serialize, Deserialize)]
pub struct Truth {
    pub policy_value: f64,
    pub optimal_value: f64,
    pub expected_steps: f64,
    /// The chance of each of the world's endings.
    pub endings: Vec<f64>,
}

/// One point of a learning curve. The means are NaN if no episode ended in it.
#[derive(Serialize, Deserialize)]
pub struct Window {
    pub episodes: u64,
    pub steps: u64,
    pub mean_return: f64,
    pub mean_length: f64,
    pub policy_value: Option<f64>,
}

/// By state. A set of actions has a bit for each, and is empty where no choice matters.
#[derive(Serialize, Deserialize)]
pub struct States {
    pub values: Vec<f64>,
    /// A planner's policy picks uniformly from these. For a learner, the first of `ties`.
    pub policy: Vec<u16>,
    pub ties: Vec<u16>,
    /// By state, then action. Empty for a learner that has none.
    pub q_values: Option<Vec<f64>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Seconds {
    pub build: f64,
    pub solve: f64,
    pub evaluate: f64,
}

impl Record {
    /// Named if some start cannot reach an ending, whatever the policy.
    pub const START_CANNOT_END: &str = "start_cannot_end";
    /// Named if floating point cannot tell this world's policies apart.
    pub const CANNOT_RANK: &str = "cannot_rank";
    /// Named if the world has a start, but is too large for the policy to be judged.
    pub const NOT_JUDGED: &str = "not_judged";
    /// Goes before the name of a solver's own metric.
    pub const METRIC: &str = "metric.";

    pub fn has(&self, name: &str) -> bool {
        self.named.iter().any(|(known, _)| known == name)
    }

    pub fn metric(&self, name: &str) -> Option<f64> {
        let found = self.named.iter().find(|(known, _)| known.strip_prefix(Self::METRIC) == Some(name));
        found?.1.first().copied()
    }

    pub fn experience(&self) -> Option<Experience> {
        if let Work::Learned(experience) = self.work { Some(experience) } else { None }
    }

    /// A planner's iterations and error bound.
    pub fn planning(&self) -> Option<(u64, f64)> {
        if let Work::Planned { iterations, error_bound } = self.work {
            Some((iterations, error_bound))
        } else {
            None
        }
    }

    pub fn regret(&self) -> Option<f64> {
        self.truth.as_ref().map(Truth::regret)
    }

    /// Whether an episode under its policy may go on for ever.
    pub fn may_never_end(&self) -> bool {
        self.truth.as_ref().is_some_and(|truth| truth.expected_steps.is_infinite())
    }
}

impl RunStatus {
    pub fn name(self) -> &'static str {
        ["converged", "limit", "unbounded", "finished", "diverged"][self as usize]
    }
}

impl Experience {
    pub fn episodes(&self) -> u64 {
        self.ended + self.truncated
    }

    /// NaN if no episode was completed.
    pub fn mean_return(&self) -> f64 {
        self.reward / self.episodes() as f64
    }
}

impl Truth {
    /// It is 0 where both values are the same infinity.
    pub fn regret(&self) -> f64 {
        if self.policy_value == self.optimal_value { 0.0 } else { self.optimal_value - self.policy_value }
    }
}
