//! The solver tables of a scenario.

use std::sync::Arc;

use gridworld_core::input::{Form, Node};
use gridworld_core::{ActionSet, Fault, World};
use schemars::JsonSchema;
use serde::Deserialize;
use solvers::learn::{Algorithm, Budget, InitialQ, Learner, Schedule, Settings, Training};
use solvers::plan::{Horizon, PolicyEvaluation, PolicyIteration, Positive, ValueIteration};

use super::Output;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    ValueIteration,
    PolicyIteration,
    PolicyEvaluation,
    Learner(Algorithm),
}

impl Kind {
    /// In the order that their runs are numbered.
    pub fn all() -> impl Iterator<Item = Kind> {
        let learners = Algorithm::ALL.iter().copied().map(Self::Learner);
        [Self::ValueIteration, Self::PolicyIteration, Self::PolicyEvaluation].into_iter().chain(learners)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ValueIteration => "value_iteration",
            Self::PolicyIteration => "policy_iteration",
            Self::PolicyEvaluation => "policy_evaluation",
            Self::Learner(algorithm) => algorithm.name(),
        }
    }

    pub fn version(self) -> u32 {
        match self {
            Self::ValueIteration => ValueIteration::VERSION,
            Self::PolicyIteration => PolicyIteration::VERSION,
            Self::PolicyEvaluation => PolicyEvaluation::VERSION,
            Self::Learner(_) => 1,
        }
    }

    /// Reads this solver's table from a scenario's root.
    pub(super) fn read(self, root: &Node, output: &Output) -> Result<Solver, Fault> {
        let table = root.get(self.name()).expect("a solver is planned only if its table is present");
        let solver = match self {
            Self::ValueIteration => table
                .read::<ValueIteration>()
                .and_then(|spec| spec.check().map(|()| Solver::ValueIteration(spec))),
            Self::PolicyIteration => table.read().map(Solver::PolicyIteration),
            Self::PolicyEvaluation => table.read().map(|EvaluationSpec { policy, tolerance, horizon }| {
                let drawn = Some(policy).filter(|policy| policy.trim() != "uniform");
                Solver::PolicyEvaluation(PolicyEvaluation { tolerance, horizon }, drawn)
            }),
            Self::Learner(algorithm) => {
                table.read::<LearnerSpec>().and_then(|spec| spec.solver(algorithm, output))
            }
        };
        solver.map_err(|fault| fault.under([self.name()]))
    }
}

/// A solver with every setting decided but the seed.
pub enum Solver {
    ValueIteration(ValueIteration),
    PolicyIteration(PolicyIteration),
    /// With the drawn policy, unless it is the uniform one.
    PolicyEvaluation(PolicyEvaluation, Option<String>),
    Learner(Learner, Seeds),
}

impl Solver {
    pub fn runs(&self) -> u64 {
        match self {
            Self::Learner(_, Seeds::Count(count)) => *count,
            Self::Learner(_, Seeds::List(seeds)) => seeds.len() as u64,
            _ => 1,
        }
    }

    pub fn seed(&self, index: u64) -> Option<u64> {
        match self {
            Self::Learner(_, Seeds::Count(_)) => Some(index),
            Self::Learner(_, Seeds::List(seeds)) => Some(seeds[index as usize]),
            _ => None,
        }
    }

    pub fn horizon(&self) -> Option<u64> {
        match self {
            Self::ValueIteration(ValueIteration { horizon, .. })
            | Self::PolicyEvaluation(PolicyEvaluation { horizon, .. }, _) => horizon.map(Horizon::get),
            _ => None,
        }
    }
}

/// The policy that `[policy_evaluation]` follows in `world`.
pub fn evaluated_policy(world: &World, drawn: Option<&str>) -> Result<Vec<ActionSet>, Fault> {
    match drawn {
        Some(rows) => world
            .read_policy(rows)
            .map(Into::into)
            .map_err(|fault| fault.under(["policy_evaluation", "policy"])),
        None => Ok(world.uniform_policy().into()),
    }
}

/// Finds the values of a given policy.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EvaluationSpec {
    /// "uniform", or rows of `^ v < >` shaped like the map.
    policy: String,
    /// A proven bound on the largest error of any value.
    #[serde(default)]
    tolerance: Option<Positive>,
    /// Count only this many steps.
    horizon: Option<Horizon>,
}

/// A count n, meaning 0 to n - 1, or a list of seeds.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Form<u64, Vec<u64>>")]
pub enum Seeds {
    Count(u64),
    List(Arc<[u64]>),
}

impl TryFrom<Form<u64, Vec<u64>>> for Seeds {
    type Error = String;

    fn try_from(form: Form<u64, Vec<u64>>) -> Result<Self, String> {
        match form {
            Form::Short(count @ 1..) => Ok(Self::Count(count)),
            Form::Long(seeds) if !seeds.is_empty() => {
                let mut sorted = seeds.clone();
                sorted.sort_unstable();
                match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
                    Some(pair) => Err(format!("seed {} is listed twice", pair[0])),
                    None => Ok(Self::List(seeds.into())),
                }
            }
            _ => Err("at least one seed is needed: a count, or a list such as [0]".into()),
        }
    }
}

/// Learns by acting. One of `episodes` and `steps` is required.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LearnerSpec {
    /// The budget, in episodes.
    episodes: Option<u64>,
    /// The budget, in steps.
    steps: Option<u64>,
    /// Steps after which an episode is truncated. Default 100 per state, and at least 1,000.
    max_steps: Option<u64>,
    /// The step size. Default 0.1.
    alpha: Option<Schedule>,
    /// The chance of exploring. Default 0.1.
    epsilon: Option<Schedule>,
    /// The values before any learning. Default 0.
    initial_q: Option<InitialQ>,
    /// Default 1.
    seeds: Option<Seeds>,
    /// Dyna-Q only: updates replayed from the model after each real step. Default 10.
    planning_steps: Option<u64>,
}

impl LearnerSpec {
    fn solver(self, algorithm: Algorithm, output: &Output) -> Result<Solver, Fault> {
        let counts = [("episodes", self.episodes), ("steps", self.steps), ("max_steps", self.max_steps)];
        for (key, count) in counts.into_iter().filter_map(|(key, count)| Some((key, count?))) {
            if !(1..=Training::LIMIT).contains(&count) {
                return Err(
                    Fault::new(format!("must be from 1 to {}, found {count}", Training::LIMIT)).under([key])
                );
            }
        }
        if self.planning_steps.is_some() && algorithm != Algorithm::DynaQ {
            return Err(Fault::new("unknown key; only [dyna_q] plans").on_key().under(["planning_steps"]));
        }
        let defaults = Settings::new(match (self.episodes, self.steps) {
            (Some(episodes), None) => Budget::Episodes(episodes),
            (None, Some(steps)) => Budget::Steps(steps),
            _ => return Err(Fault::new("exactly one of `episodes` and `steps` is required, as the budget")),
        });
        let settings = Settings {
            max_steps: self.max_steps,
            alpha: self.alpha.unwrap_or(defaults.alpha),
            epsilon: self.epsilon.unwrap_or(defaults.epsilon),
            initial_q: self.initial_q.unwrap_or(defaults.initial_q),
            planning_steps: self.planning_steps.unwrap_or(defaults.planning_steps),
            ..defaults
        };
        let learner = Learner { algorithm, settings, curve_points: output.curve_points };
        Ok(Solver::Learner(learner, self.seeds.unwrap_or(Seeds::Count(1))))
    }
}
