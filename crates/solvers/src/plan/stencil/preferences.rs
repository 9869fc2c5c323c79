//! Breaks ties among actions for a whole strip at once.

use std::ops::Range;

use gridworld_core::{ActionSet, MAX_ACTIONS};

use super::program::DENSE;
use super::strip::{Mask, MaskBytes, STRIP, mask_where, strips};
use crate::plan::model::Model;

/// Which of any two tied actions each state takes. That is the same at every step.
pub(in crate::plan) struct Preferences {
    actions: usize,
    /// By strip, then action, then rival: the states where the rival wins.
    defeats: Vec<Mask>,
}

impl Preferences {
    /// Ties can then be broken in the `wanted` states.
    pub fn new(model: &Model, wanted: Range<usize>) -> Self {
        let table = model.table();
        let (states, actions) = (table.states(), table.actions().len());
        let mut defeats = vec![0; strips(states).len() * actions * actions];
        let mut rest = vec![ActionSet::EMPTY; states];
        wanted.clone().for_each(|state| rest[state] = table.actions_in(state));
        // The favourite among the rest wins against all of them, and the last one left against none.
        for _ in 1..actions {
            let favourites = model.nearest_actions(&rest);
            std::iter::zip(&mut rest, &favourites).for_each(|(rest, favourite)| rest.0 &= !favourite.0);
            let by_strip = strips(states).zip(defeats.chunks_exact_mut(actions * actions));
            for (strip, defeats) in by_strip.take(wanted.end.div_ceil(STRIP)).skip(wanted.start / STRIP) {
                let having = |sets: &[ActionSet], action| {
                    mask_where(strip.clone(), |state| sets[state].contains(action))
                };
                let losers: [Mask; MAX_ACTIONS] =
                    std::array::from_fn(|action| if action < actions { having(&rest, action) } else { 0 });
                for rival in 0..actions {
                    let wins = having(&favourites, rival);
                    (0..actions)
                        .for_each(|action| defeats[action * actions + rival] |= losers[action] & wins);
                }
            }
        }
        Self { actions, defeats }
    }

    /// Leaves each of `states` only the favourite among its `ties`, which are by strip and then action.
    pub fn break_ties(&self, states: Range<usize>, ties: &mut [MaskBytes]) {
        let strips = states.start / STRIP..states.end.div_ceil(STRIP);
        match self.actions {
            // With the usual count as a constant, the loops unroll.
            DENSE => self.break_ties_among(DENSE, strips, ties),
            actions => self.break_ties_among(actions, strips, ties),
        }
    }

    #[inline(always)]
    fn break_ties_among(&self, actions: usize, strips: Range<usize>, ties: &mut [MaskBytes]) {
        for strip in strips {
            let ties = &mut ties[strip * actions..][..actions];
            // The favourite beats every other and is never dropped, so the order of dropping is free.
            for action in 0..actions {
                let defeats = &self.defeats[(strip * actions + action) * actions..][..actions];
                let beaten = ties
                    .iter()
                    .zip(defeats)
                    .fold(0, |all, (&tied, wins)| all | Mask::from_le_bytes(tied) & wins);
                ties[action] = (Mask::from_le_bytes(ties[action]) & !beaten).to_le_bytes();
            }
        }
    }
}
