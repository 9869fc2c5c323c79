//! A model that counts every distinct result of each action, and draws them in proportion.
//!
//! One that kept only the last result would be wrong wherever moves slip.

use gridworld_core::Table;

use crate::learn::agent::{End, Transition};
use crate::learn::stream::Stream;

/// An action that has been tried in a state.
#[derive(Clone, Debug, Default)]
struct Tried {
    /// In the order first seen, each with how often it or an earlier one has followed.
    results: Vec<(Transition, u64)>,
}

#[derive(Clone, Debug)]
pub(super) struct CountsModel {
    tried: Vec<Tried>,
    /// By state and action, one more than its place in `tried`; 0 until it is tried.
    places: Vec<u32>,
    first_start: usize,
}

impl CountsModel {
    pub fn new(table: &Table) -> Self {
        let first_start = table.starts().first().map_or(0, |&state| state as usize);
        Self { tried: Vec::new(), places: vec![0; table.states() * table.actions().len()], first_start }
    }

    pub fn add(&mut self, pair: usize, step: &Transition) {
        if self.places[pair] == 0 {
            self.tried.push(Tried::default());
            self.places[pair] = self.tried.len() as u32;
        }
        // Endings that pay the same are one result, wherever they happen.
        let next = if step.end == End::Terminal { self.first_start } else { step.next };
        let step = Transition { next, end: End::No, ..*step };
        let results = &mut self.tried[self.places[pair] as usize - 1].results;
        let at = results.iter().position(|(result, _)| *result == step).unwrap_or_else(|| {
            results.push((step, results.last().map_or(0, |last| last.1)));
            results.len() - 1
        });
        results[at..].iter_mut().for_each(|(_, times)| *times += 1);
    }

    #[inline]
    pub fn draw(&self, random: &mut Stream) -> Transition {
        let results = &self.tried[random.below(self.tried.len() as u64) as usize].results;
        let draw = if results.len() == 1 { 0 } else { random.below(results[results.len() - 1].1) };
        results[results.partition_point(|&(_, times)| times <= draw)].0
    }
}
