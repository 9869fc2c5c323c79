//! The solvers that scenarios may name.

use std::fmt;

use gridworld_core::Fault;
use gridworld_core::input::Node;

use super::built_in;
use super::registration::{Registration, Role};
use super::solver::Solver;
use crate::learn::Files;

/// Solvers by name, in the order that their runs are numbered. The default holds the built-in ones.
#[derive(Clone)]
pub struct Registry(Vec<Registration>);

/// A solver could not be registered, because its name already means something in a scenario.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameTaken {
    /// The name.
    pub name: String,
}

impl fmt::Display for NameTaken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a solver cannot be named `{}`, which scenarios already use", self.name)
    }
}

impl std::error::Error for NameTaken {}

impl Default for Registry {
    fn default() -> Self {
        Self(built_in::all())
    }
}

impl Registry {
    /// The top-level keys of a scenario that are no solvers.
    pub const RESERVED: [&str; 8] =
        ["description", "world", "tiles", "change", "learners", "sweep", "output", "manifest"];

    /// A registry of only these solvers. The first is the default.
    pub fn of(solvers: impl IntoIterator<Item = Registration>) -> Result<Self, NameTaken> {
        let mut registry = Self(Vec::new());
        solvers.into_iter().try_for_each(|solver| registry.add(solver)).map(|()| registry)
    }

    /// Adds a solver after the others.
    pub fn add(&mut self, solver: Registration) -> Result<(), NameTaken> {
        if Self::RESERVED.contains(&solver.name()) || self.get(solver.name()).is_some() {
            return Err(NameTaken { name: solver.name().to_owned() });
        }
        self.0.push(solver);
        Ok(())
    }

    /// Every solver.
    pub fn all(&self) -> &[Registration] {
        &self.0
    }

    /// The solver of this name.
    pub fn get(&self, name: &str) -> Option<&Registration> {
        self.0.iter().find(|solver| solver.name() == name)
    }

    /// The solver of a scenario that names none.
    pub fn default_solver(&self) -> Option<&Registration> {
        self.0.first()
    }

    /// Reads the `table` of `solver`. A learner records up to `curve_points` points. A fault's path starts with
    /// the solver's name.
    pub fn read(
        &self,
        solver: &Registration,
        table: &Node,
        curve_points: u64,
        files: Files<'_>,
    ) -> Result<Solver, Fault> {
        let explain = |fault: Fault| match fault.path() {
            [key] if table.get(key).is_some() && !solver.takes(key) => {
                self.unknown_key(solver, key).under([key])
            }
            _ => fault,
        };
        solver.read(table, curve_points, files).map_err(|fault| explain(fault).under([solver.name()]))
    }

    fn is_for_learners(&self, key: &str) -> bool {
        self.0.iter().any(|other| other.role() == Role::Learner && other.keys().any(|known| known == key))
    }

    fn unknown_key(&self, solver: &Registration, key: &str) -> Fault {
        let takers = self.0.iter().filter(|other| other.keys().any(|known| known == key));
        let others = match &takers.map(Registration::name).collect::<Vec<_>>()[..] {
            [only] => format!("only [{only}] takes it"),
            [first, second] => format!("only [{first}] and [{second}] take it"),
            // The usual advice would be to put it in a learner's table, where it is.
            [_, _, _, ..] if solver.role() == Role::Learner && self.is_for_learners(key) => {
                "other learners take it".into()
            }
            _ => return Fault::unknown_key(key, &solver.keys().collect::<Vec<_>>()),
        };
        let keys = solver.keys().collect::<Vec<_>>().join("`, `");
        Fault::new(format!("unknown key; {others}, but this one has only `{keys}`")).on_key()
    }
}
