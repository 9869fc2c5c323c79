//! Which states matter to a total that is wanted only at the starts.

use std::ops::Range;

use gridworld_core::{Row, Table, Target};

/// Bounds the states that an episode can be in after some steps.
pub(in crate::plan) struct Reach {
    starts: Range<usize>,
    /// The most that one step can lower and raise the number of the state.
    down: usize,
    up: usize,
    states: usize,
}

impl Reach {
    pub fn new(table: &Table) -> Self {
        let states = table.states();
        // A jump may go anywhere.
        let distance = |sign: i32, target: &Target| {
            target.offset().map_or(states, |offset| (sign * offset).max(0) as usize)
        };
        let furthest =
            |sign| table.rows().flat_map(Row::successors).map(|target| distance(sign, target)).max();
        let ends = table.starts().first().zip(table.starts().last());
        let starts = ends.map_or(0..0, |(&first, &last)| first as usize..last as usize + 1);
        Self { starts, down: furthest(-1).unwrap_or(0), up: furthest(1).unwrap_or(0), states }
    }

    pub fn after(&self, steps: u64) -> Range<usize> {
        let distance = |step: usize| (step as u64).saturating_mul(steps).min(self.states as u64) as usize;
        self.starts.start.saturating_sub(distance(self.down))
            ..self.states.min(self.starts.end + distance(self.up))
    }
}
