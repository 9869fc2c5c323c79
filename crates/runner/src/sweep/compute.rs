//! Computes runs: a world and a solver in, records out.

use std::sync::OnceLock;
use std::time::Instant;

use gridworld_core::{ActionSet, Table, World};
use solvers::learn::{Environment, Learned, Learner, Monitor};
use solvers::plan::{Model, Solution, Status, ValueIteration};
use xxhash_rust::xxh3::xxh3_128;

use crate::scenario::{Kind, Output, Solver, evaluated_policy};
use crate::store::{Cells, Key, Record, Seconds, Work};

/// A world, with what all its runs share. The table is built only if some run is not already stored.
pub struct Site {
    pub world: World,
    fingerprint: u128,
    model: OnceLock<(Model, f64)>,
    environment: OnceLock<Environment>,
    optimum_found: OnceLock<()>,
}

/// Seconds since the last lap.
struct Stopwatch(Instant);

impl Stopwatch {
    fn lap(&mut self) -> f64 {
        let before = std::mem::replace(&mut self.0, Instant::now());
        (self.0 - before).as_secs_f64()
    }
}

impl Site {
    pub fn new(world: World) -> Self {
        Self {
            fingerprint: world.fingerprint(),
            world,
            model: OnceLock::new(),
            environment: OnceLock::new(),
            optimum_found: OnceLock::new(),
        }
    }

    fn built(&self) -> &(Model, f64) {
        self.model.get_or_init(|| {
            let mut watch = Stopwatch(Instant::now());
            (Model::new(self.world.table()), watch.lap())
        })
    }

    pub fn model(&self) -> &Model {
        &self.built().0
    }

    pub fn environment(&self) -> &Environment {
        self.environment.get_or_init(|| Environment::new(self.model().table().clone()))
    }

    /// Lets the first judgement of a policy go alone, so that the optimum it finds is found only once.
    fn judge<T>(&self, judgement: impl Fn() -> T) -> T {
        let mut first = None;
        self.optimum_found.get_or_init(|| first = Some(judgement()));
        first.unwrap_or_else(judgement)
    }

    /// `settings` comes from [`settings_key`].
    pub fn key(&self, settings: u128, seed: Option<u64>) -> Key {
        xxh3_128([self.fingerprint, settings, seed.unwrap_or(0).into()].map(u128::to_le_bytes).as_flattened())
    }

    /// Runs `solver`: a planner once, a learner once for each of `seeds`. `done` gets each run's place in
    /// `seeds` and its record, as soon as it is over.
    pub fn compute(
        &self,
        solver: &Solver,
        seeds: &[u64],
        output: &Output,
        done: &mut dyn FnMut(usize, Record),
    ) {
        let &(ref model, build) = self.built();
        let mut watch = Stopwatch(Instant::now());
        let solution = match solver {
            Solver::Learner(learner, _) => return self.learn(learner, seeds, output, done),
            Solver::ValueIteration(settings) => settings.solve(model),
            Solver::PolicyIteration(settings) => settings.solve(model),
            Solver::PolicyEvaluation(settings, drawn) => settings
                .solve(
                    model,
                    evaluated_policy(&self.world, drawn.as_deref()).expect("it was validated").into(),
                )
                .expect("it was validated"),
        };
        let solve = watch.lap();
        let assessment = self.judge(|| model.assess_solution(&solution).ok());
        let seconds = Seconds { build, solve, evaluate: watch.lap() };

        let table = model.table();
        let q_values = output.q_values.then(|| {
            let pairs =
                (0..table.states()).flat_map(|state| (0..table.actions().len()).map(move |a| (state, a)));
            pairs.map(|(state, action)| solution.action_value(table, state, action)).collect()
        });
        let Solution { status, iterations, error_bound, values, policy, ties, .. } = solution;
        let (start_value, is_optimal) =
            (table.at_start(&values), !matches!(solver, Solver::PolicyEvaluation(..)));
        let cells = output.values.then(|| {
            blank_idle_choices(table, is_optimal, Cells { values, policy: policy.into(), ties, q_values })
        });
        let work = Work::Planned { iterations, error_bound };
        done(0, Record { status, work, start_value, assessment, curve: Vec::new(), cells, seconds });
    }

    fn learn(&self, learner: &Learner, seeds: &[u64], output: &Output, done: &mut dyn FnMut(usize, Record)) {
        let &(ref model, build) = self.built();
        let probe = |policy: &gridworld_core::Policy| {
            self.judge(|| model.policy_value(policy).ok()).unwrap_or(f64::NAN)
        };
        let probe = output.curve_policy_value.then_some(&probe as _);
        learner.learn_each(
            self.environment(),
            seeds,
            Monitor { probe, progress: None },
            &mut |index, learned| {
                let Learned { values, policy: ties, q_values, totals, curve, seconds: solve, .. } = learned;
                let mut watch = Stopwatch(Instant::now());
                let assessment = self.judge(|| model.assess(&ties).ok());
                let seconds = Seconds { build, solve, evaluate: watch.lap() };
                let start_value = model.table().at_start(&values);
                let cells = output.values.then(|| {
                    let policy = ties.iter().map(|ties| ties.first()).collect();
                    let q_values = q_values.filter(|_| output.q_values);
                    blank_idle_choices(
                        model.table(),
                        false,
                        Cells { values, policy, ties: ties.into(), q_values },
                    )
                });
                let (status, work) = (Status::Finished, Work::Learned(totals));
                done(index, Record { status, work, start_value, assessment, curve, cells, seconds });
            },
        );
    }
}

/// No choice matters where all actions do the same, or where even the best loses everything.
fn blank_idle_choices(table: &Table, is_optimal: bool, mut cells: Cells) -> Cells {
    for state in 0..table.states() {
        if !table.row(state).has_choice() || is_optimal && cells.values[state] == f64::NEG_INFINITY {
            (cells.policy[state], cells.ties[state]) = (ActionSet::EMPTY, ActionSet::EMPTY);
        }
    }
    cells
}

/// Identifies everything about a run but its world and seed.
pub fn settings_key(kind: Kind, solver: &Solver, output: &Output) -> u128 {
    // Every run reports the optimum, which value iteration finds.
    let bytes =
        postcard::to_stdvec(&(kind.name(), kind.version(), ValueIteration::VERSION)).and_then(|bytes| {
            match solver {
                Solver::ValueIteration(settings) => postcard::to_extend(settings, bytes),
                Solver::PolicyIteration(settings) => postcard::to_extend(settings, bytes),
                Solver::PolicyEvaluation(settings, drawn) => postcard::to_extend(
                    &(settings, drawn.as_ref().map(|rows| rows.split_whitespace().collect::<String>())),
                    bytes,
                ),
                Solver::Learner(learner, _) => postcard::to_extend(
                    &(&learner.settings, learner.curve_points, output.curve_policy_value),
                    bytes,
                ),
            }
        });
    xxh3_128(&bytes.expect("plain data serializes"))
}
