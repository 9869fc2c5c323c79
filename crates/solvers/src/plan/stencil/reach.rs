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
        self.widened(&self.starts, self.down, self.up, steps)
    }

    /// Those of [`Reach::after`] from which one of `targets` may be reached in `more` steps.
    pub fn on_the_way(&self, steps: u64, targets: &Range<usize>, more: u64) -> Range<usize> {
        let (after, before) = (self.after(steps), self.widened(targets, self.up, self.down, more));
        let start = after.start.max(before.start);
        start..after.end.min(before.end).max(start)
    }

    fn widened(&self, states: &Range<usize>, below: usize, above: usize, steps: u64) -> Range<usize> {
        let distance = |step: usize| (step as u64).saturating_mul(steps).min(self.states as u64) as usize;
        states.start.saturating_sub(distance(below))..self.states.min(states.end + distance(above))
    }
}
