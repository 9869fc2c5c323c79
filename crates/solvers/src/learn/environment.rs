//! A table that agents can act in.

use std::sync::{Arc, OnceLock};

use gridworld_core::Table;

use super::failure::Failure;
use super::fast::MoveTable;
use super::sampler::Sampler;
use super::training::Training;

/// A table, prepared for drawing outcomes. Build it once for all runs on a world.
pub struct Environment {
    pub(super) sampler: Sampler,
    moves: OnceLock<Option<MoveTable>>,
}

impl Environment {
    /// Prepares `table` for learning.
    pub fn new(table: impl Into<Arc<Table>>) -> Self {
        Self { sampler: Sampler::new(table.into()), moves: OnceLock::new() }
    }

    /// The table.
    #[inline]
    pub fn table(&self) -> &Table {
        &self.sampler.table
    }

    /// Requires that `training` can be done here.
    pub(super) fn check(&self, training: &Training) -> Result<(), Failure> {
        if self.table().starts().is_empty() { Err(Failure::NoStart) } else { training.check() }
    }

    /// The accelerator's form of the table, if it has one. Only runs that use it pay for it.
    pub(super) fn moves(&self) -> Option<&MoveTable> {
        self.moves.get_or_init(|| MoveTable::new(&self.sampler)).as_ref()
    }
}
