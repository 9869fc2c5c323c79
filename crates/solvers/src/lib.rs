//! Planners and learners for a [`gridworld_core::Table`].
//!
//! [`plan`] holds value iteration, policy iteration and policy evaluation, each with a proven error bound.
//! [`learn`] holds Q-learning and its relatives. A solver is just its settings; results depend on nothing
//! but the table, those settings and the seed.
//!
//! ```
//! use gridworld_core::World;
//! use solvers::learn::{Algorithm, Budget, Environment, Learner, Settings};
//! use solvers::plan::{Model, Status, ValueIteration};
//!
//! let world = World::from_toml(
//!     r#"
//!     world = { map = "S..G", gamma = 0.9 }
//!     tiles.G = { reward = 1, terminal = true }
//!     "#,
//! )?;
//! let model = Model::new(world.table());
//!
//! let solution = ValueIteration::default().solve(&model);
//! assert_eq!(solution.status, Status::Converged);
//! assert!((solution.values[0] - 0.81).abs() <= solution.error_bound);
//!
//! let learner = Learner::new(Algorithm::QLearning, Settings::new(Budget::Episodes(200)));
//! let learned = learner.learn(&Environment::new(model.table().clone()), 7);
//! assert_eq!(model.assess(&learned.policy).unwrap().regret(), 0.0);
//! # Ok::<(), gridworld_core::Error>(())
//! ```
#![warn(missing_docs)]

mod csr;
mod float;
mod hint;
pub mod learn;
mod linear;
pub mod plan;
mod policy_text;
mod progress;
pub mod reference;
pub mod registry;
mod simd;

pub use policy_text::PolicyText;
pub use progress::{Cancelled, PartialRun, Progress};
pub use simd::level as vector_level;
