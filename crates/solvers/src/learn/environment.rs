//! A table rearranged so that sampling a step is one lookup.
//!
//! The range of a random word is cut at the thresholds that most actions share, such as those of the slip.
//! Between two cuts an action nearly always has one outcome, which is stored ready to use.

use std::sync::Arc;

use gridworld_core::{Outcome, Table, Target};
use rustc_hash::FxHashMap;

use super::clock::Tick;
use super::lookup::{Hop, Moves};
use super::random::threshold;
use crate::lists::Lists;

const MOST_CUTS: usize = 15;

/// One outcome, as the driver uses it.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Move {
    pub reward: f64,
    /// Gamma, or 0 if the episode ends: nothing is bootstrapped from beyond an ending.
    pub discount: f64,
    /// An ending leads straight to the first start state.
    pub hop: Hop,
    /// [`Tick::UNDECIDED`] if several outcomes share this stretch of words.
    pub tick: Tick,
}

/// A table that learners can act in. Build it once for all runs on a world.
pub struct Environment {
    pub(super) table: Arc<Table>,
    pub(super) cuts: Vec<u32>,
    /// By row, then stretch between cuts, then action.
    pub(super) moves: Vec<Move>,
    pub(super) has_undecided_moves: bool,
    /// By row and action, the word at which each outcome gives way to the next.
    thresholds: Lists<u32>,
}

impl Environment {
    /// Prepares `table` for learning.
    ///
    /// # Panics
    /// If the table has no start state.
    pub fn new(table: impl Into<Arc<Table>>) -> Self {
        let table: Arc<Table> = table.into();
        assert!(!table.starts().is_empty(), "learning needs a start state");
        let actions = table.actions().len();
        let mut thresholds = Lists::with_capacity(table.rows().len() * actions, 0);
        for outcomes in table.outcomes_by_action() {
            let ends = outcomes[..outcomes.len().saturating_sub(1)].iter().scan(0.0, |sum, outcome| {
                *sum += outcome.probability;
                u32::try_from(threshold(*sum)).ok()
            });
            thresholds.push(ends);
        }
        let mut counts: FxHashMap<u32, usize> = FxHashMap::default();
        thresholds.items.iter().for_each(|&end| *counts.entry(end).or_default() += 1);
        let mut cuts: Vec<u32> = counts.keys().copied().collect();
        cuts.sort_unstable_by_key(|cut| (std::cmp::Reverse(counts[cut]), *cut));
        cuts.truncate(MOST_CUTS);
        cuts.sort_unstable();

        let undecided = Move { reward: 0.0, discount: 0.0, hop: Hop::default(), tick: Tick::UNDECIDED };
        let mut moves = Vec::with_capacity(table.rows().len() * (cuts.len() + 1) * actions);
        for (id, row) in table.rows().enumerate() {
            for stretch in 0..=cuts.len() {
                let first_word = stretch.checked_sub(1).map_or(0, |before| cuts[before]);
                let last_word = cuts.get(stretch).map_or(u32::MAX, |cut| cut.saturating_sub(1));
                moves.extend((0..actions).map(|action| {
                    let selected =
                        |word| thresholds[id * actions + action].partition_point(|&end| end <= word);
                    let outcome = row.outcomes(action).get(selected(first_word));
                    outcome
                        .filter(|_| selected(first_word) == selected(last_word))
                        .map_or(undecided, |o| Move::new(&table, o))
                }));
            }
        }
        assert!(moves.len() <= (u32::MAX / Moves::WORDS) as usize, "too many distinct rows to learn on");
        Self { table, has_undecided_moves: counts.len() > MOST_CUTS, cuts, moves, thresholds }
    }

    /// Where the moves of `state` start.
    pub(super) fn first_move(&self, state: usize) -> u32 {
        (self.table.row_id(state) * (self.cuts.len() + 1) * self.table.actions().len()) as u32
    }

    /// The outcome that a random `word` selects.
    pub(super) fn outcome(&self, state: usize, action: usize, word: u32) -> &Outcome {
        let thresholds = &self.thresholds[self.table.row_id(state) * self.table.actions().len() + action];
        &self.table.row(state).outcomes(action)[thresholds.partition_point(|&end| end <= word)]
    }

    #[cold]
    pub(super) fn decide(&self, state: usize, action: usize, word: u32) -> Move {
        Move::new(&self.table, self.outcome(state, action, word))
    }
}

impl Move {
    fn new(table: &Table, outcome: &Outcome) -> Self {
        let (discount, target) = if outcome.ends() {
            (0.0, Target::fixed(table.starts()[0]))
        } else {
            (table.gamma(), outcome.target)
        };
        Self {
            reward: outcome.reward,
            discount,
            hop: Hop::new(target, table.actions().len()),
            tick: Tick::new(outcome.ends(), outcome.reward != 0.0),
        }
    }
}
