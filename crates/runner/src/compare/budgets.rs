//! The budget of each configuration.

use std::collections::HashMap;

use solvers::learn::Budget;

use crate::error::Error;
use crate::scenario::{Configuration, Cursor, Scenario};

/// Reading a solver's settings takes longer than reading its runs, so worlds share them where they can.
pub(super) struct Budgets<'s> {
    cursor: Cursor<'s>,
    go_with_worlds: bool,
    /// By solver and setting.
    known: HashMap<(usize, u64), Option<Budget>>,
}

impl<'s> Budgets<'s> {
    pub fn new(scenario: &'s Scenario) -> Self {
        let go_with_worlds = scenario.numbering.ties_solvers_to_worlds();
        Self { cursor: Cursor::new(scenario), go_with_worlds, known: HashMap::new() }
    }

    /// A planner has none.
    pub fn of(&mut self, at: &Configuration) -> Result<Option<Budget>, Error> {
        let key = (at.solver, at.setting);
        if self.go_with_worlds || !self.known.contains_key(&key) {
            self.known.insert(key, self.cursor.solver(at)?.training().map(|training| training.budget));
        }
        Ok(self.known[&key])
    }
}
