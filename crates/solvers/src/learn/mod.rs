//! Learners: methods that only act, observe and update.
//!
//! They share one episode driver. Exploring picks uniformly among all actions, greedy ties break at random,
//! a truncated episode still bootstraps and an ended one does not.

mod agent;
mod clock;
mod driver;
mod environment;
mod lookup;
mod q_table;
mod random;
mod rate;
mod rules;
mod run;
mod settings;
mod tally;

use gridworld_core::{ActionSet, Outcome};

pub use agent::Update;
pub use driver::Probe;
use driver::{Course, Observer, Watcher};
pub use environment::Environment;
pub use settings::{Budget, InitialQ, Schedule, Settings};
pub use tally::{CurvePoint, Totals};

macro_rules! algorithms {
    ($($module:ident::$rule:ident, version $version:literal;)*) => {
        /// An update rule.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum Algorithm {
            $($rule,)*
        }

        impl Algorithm {
            /// Every algorithm.
            pub const ALL: &[Algorithm] = &[$(Self::$rule,)*];

            /// The name of its table in a scenario.
            pub fn name(self) -> &'static str {
                [$(stringify!($module),)*][self as usize]
            }

            /// Changes whenever the same settings and seed give other numbers.
            pub fn version(self) -> u32 {
                [$($version,)*][self as usize]
            }

            fn drive<O: Observer>(self, course: &Course<'_>, seeds: &[u64], observer: &mut O, done: Done<'_>) {
                match self {
                    $(Self::$rule => course.drive::<rules::$module::$rule, O>(seeds, observer, done),)*
                }
            }
        }
    };
}

algorithms! {
    q_learning::QLearning, version 1;
    sarsa::Sarsa, version 1;
    expected_sarsa::ExpectedSarsa, version 1;
    double_q_learning::DoubleQLearning, version 1;
    dyna_q::DynaQ, version 1;
}

type Done<'d> = &'d mut dyn FnMut(usize, Learned);

/// What a run learned. Its lists are indexed by state, and are zero or empty where the state is not active.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The value of each state's best action.
    pub values: Vec<f64>,
    /// The greedy actions.
    pub policy: Vec<ActionSet>,
    /// By state, then action.
    pub q_values: Vec<f64>,
    /// Counts over the whole run.
    pub totals: Totals,
    /// The run in equal windows of its budget.
    pub curve: Vec<CurvePoint>,
    /// Its share of the time spent stepping. Nothing else here differs between two runs of one seed.
    pub seconds: f64,
}

/// One real step of a traced run.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The episode, from 1.
    pub episode: u64,
    /// The step within the episode, from 1.
    pub number: u64,
    /// Where the action was taken.
    pub state: usize,
    /// The chance of exploring when the action was chosen.
    pub epsilon: f64,
    /// Whether the action was picked among all, not among the best.
    pub explored: bool,
    /// An index into the table's actions.
    pub action: usize,
    /// What happened.
    pub outcome: Outcome,
    /// What was learned.
    pub update: Update,
    /// Whether `max_steps` cut the episode off here.
    pub truncated: bool,
}

/// An algorithm with its settings.
///
/// Learning panics if alpha or epsilon can leave the range from 0 to 1, or if `initial_q` is past
/// [`gridworld_core::limits::MAGNITUDE`]. Settings read from TOML are never like that.
#[derive(Clone, Debug, PartialEq)]
pub struct Learner {
    /// The update rule.
    pub algorithm: Algorithm,
    /// Its settings.
    pub settings: Settings,
    /// The most windows to record. It never changes what is learned.
    pub curve_points: u64,
}

impl Learner {
    /// How many seeds [`Learner::learn_each`] needs to reach its full speed.
    pub const ABREAST: usize = driver::ABREAST;

    /// A learner that records a curve of up to 100 points.
    pub fn new(algorithm: Algorithm, settings: Settings) -> Self {
        Self { algorithm, settings, curve_points: 100 }
    }

    /// Learns from one seed.
    pub fn learn(&self, environment: &Environment, seed: u64) -> Learned {
        let mut result = None;
        self.learn_each(environment, &[seed], None, &mut |_, learned| result = Some(learned));
        result.expect("one seed gives one run")
    }

    /// Learns from each seed, faster than one by one and with the same results. As each run ends, `done`
    /// gets its place in `seeds` and its result.
    pub fn learn_each(
        &self,
        environment: &Environment,
        seeds: &[u64],
        probe: Option<Probe<'_>>,
        done: Done<'_>,
    ) {
        self.algorithm.drive(&Course::new(self, environment, probe, false), seeds, &mut (), done);
    }

    /// Learns from one seed, showing every step to `watch`. If that returns false, it stops with no result.
    pub fn trace(
        &self,
        environment: &Environment,
        seed: u64,
        watch: &mut dyn FnMut(&Step) -> bool,
    ) -> Option<Learned> {
        let (course, mut result) = (Course::new(self, environment, None, true), None);
        self.algorithm
            .drive(&course, &[seed], &mut Watcher(Some(watch)), &mut |_, learned| result = Some(learned));
        result
    }
}
