//! The built-in learners. Each file has an agent, and then the settings that make it.

mod actor_critic;
mod built_in;
mod control_settings;
mod double_q_learning;
mod dyna_q;
mod expected_sarsa;
mod lambda;
mod monte_carlo;
mod n_step;
mod prioritized_sweeping;
mod q_learning;
mod sarsa;
mod td;

pub use actor_critic::ActorCritic;
pub use double_q_learning::{DoubleQLearning, DoubleQLearningAgent};
pub use dyna_q::{DynaQ, DynaQAgent};
pub use expected_sarsa::{ExpectedSarsa, ExpectedSarsaAgent};
pub use lambda::LambdaAgent;
pub use monte_carlo::{MonteCarlo, MonteCarloAgent};
pub use n_step::{NStepAgent, ReturnSteps};
pub use prioritized_sweeping::{PrioritizedSweeping, PrioritizedSweepingAgent};
pub use q_learning::{QLearning, QLearningAgent};
pub use sarsa::{Sarsa, SarsaAgent};
pub use td::Td;
