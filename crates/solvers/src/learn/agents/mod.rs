//! The built-in learners. Each file has an agent, and then the settings that make it.

mod builtin;
mod counts_model;
mod double_q_learning;
mod dyna_q;
mod expected_sarsa;
mod q_learning;
mod sarsa;

pub use double_q_learning::{DoubleQLearning, DoubleQLearningAgent};
pub use dyna_q::{DynaQ, DynaQAgent};
pub use expected_sarsa::{ExpectedSarsa, ExpectedSarsaAgent};
pub use q_learning::{QLearning, QLearningAgent};
pub use sarsa::{Sarsa, SarsaAgent};
