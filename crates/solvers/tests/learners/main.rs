//! The learners: their arithmetic, their chances, and what they converge to.

mod accelerator;
mod custom;
mod episodes;
mod released;
mod rules;

use gridworld_core::World;
use solvers::learn::{Algorithm, Budget, Environment, Learned, Learner, Settings, Step};
use solvers::plan::Model;

const HAZARD: &str =
    "world = { map = \"....\\nS...\\n.X..\\n...G\", gamma = 0.99, step_reward = -1, slip = 0.2 }
                      tiles = { G = { reward = 100, terminal = true }, X = { reward = -70 } }";

fn prepare(scenario: &str) -> (Model, Environment) {
    let model = Model::new(World::from_toml(scenario).unwrap().table());
    let environment = Environment::new(model.table().clone());
    (model, environment)
}

fn learner(algorithm: Algorithm, budget: Budget, change: impl FnOnce(&mut Settings)) -> Learner {
    let mut settings = Settings::new(budget);
    change(&mut settings);
    Learner::new(algorithm, settings)
}

fn traced(learner: &Learner, environment: &Environment, seed: u64) -> (Vec<Step>, Learned) {
    let mut steps = Vec::new();
    let learned = learner.trace(environment, seed, &mut |step| {
        steps.push(*step);
        true
    });
    (steps, learned.unwrap())
}

/// Everything but the time taken.
fn essence(learned: &Learned) -> String {
    format!("{:?}", Learned { seconds: 0.0, ..learned.clone() })
}
