//! The planners, against closed forms and plain reference solvers.

mod hard_cases;
mod random_worlds;
mod reference;
