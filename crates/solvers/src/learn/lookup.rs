//! The three lookups of a step, without bounds checks, which would cost a fifth of it.
//!
//! All `unsafe` code of the workspace is here. It rests on one rule: a run's [`Cells`], and every [`Spot`]
//! used with them, come from the [`Environment`] whose [`Moves`] the run takes. Test builds check each
//! lookup.
#![allow(unsafe_code)]

use std::ops::{Index, IndexMut};

use gridworld_core::Target;

use super::environment::{Environment, Move};
use super::q_table::{Cell, picks};

/// The unit of a [`Spot`], which the processor can scale by as it forms an address.
const WORD: usize = 8;

/// A state, as the distance in words from the first cell to its own.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Spot(u32);

/// The words in a cell of a world with this many actions.
const fn words(actions: usize) -> u32 {
    ([size_of::<Cell<1>>(), size_of::<Cell<2>>(), size_of::<Cell<3>>()][actions.div_ceil(4) - 1] / WORD)
        as u32
}

const _: () = assert!(
    gridworld_core::limits::CELLS * words(gridworld_core::Action::MOVES.len()) as usize <= u32::MAX as usize
);

impl Spot {
    #[inline(always)]
    pub fn state<const WIDTH: usize>(self) -> usize {
        (self.0 / words(4 * WIDTH)) as usize
    }

    /// An index below [`Cells::words`] that leaves room for one more per action.
    #[inline(always)]
    pub fn word(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn after(self, hop: Hop) -> Self {
        Self((self.0 & hop.relative).wrapping_add(hop.offset))
    }
}

/// A [`Target`], measured as spots are.
#[derive(Clone, Copy, Default)]
pub(super) struct Hop {
    relative: u32,
    offset: u32,
}

impl Hop {
    pub fn new(target: Target, actions: usize) -> Self {
        let relative = if target.offset().is_some() { u32::MAX } else { 0 };
        Self { relative, offset: (target.from(0) as u32).wrapping_mul(words(actions)) }
    }
}

/// One cell for each state of an environment.
pub(super) struct Cells<const WIDTH: usize>(Box<[Cell<WIDTH>]>);

impl<const WIDTH: usize> Cells<WIDTH> {
    /// `initial` gives a state's cell, but for where its moves are.
    pub fn new(environment: &Environment, mut initial: impl FnMut(usize) -> Cell<WIDTH>) -> Self {
        assert_eq!(environment.table.actions().len().div_ceil(4), WIDTH);
        let cell = |state| initial(state).moving_from(environment.first_move(state) * Moves::WORDS);
        Self((0..environment.table.states()).map(cell).collect())
    }

    pub fn spot(&self, state: usize) -> Spot {
        assert!(state < self.0.len());
        Spot(state as u32 * words(4 * WIDTH))
    }

    pub fn words(&self) -> usize {
        size_of_val(&*self.0) / WORD
    }

    pub fn all(&self) -> &[Cell<WIDTH>] {
        &self.0
    }
}

impl<const WIDTH: usize> Index<Spot> for Cells<WIDTH> {
    type Output = Cell<WIDTH>;

    #[inline(always)]
    fn index(&self, spot: Spot) -> &Cell<WIDTH> {
        debug_assert!(spot == self.spot(spot.state::<WIDTH>()));
        // SAFETY: a spot is a checked state, or one that a move of its own row leads to, and a table's
        // outcomes only lead to its states.
        unsafe { &*self.0.as_ptr().byte_add(spot.0 as usize * WORD) }
    }
}

impl<const WIDTH: usize> IndexMut<Spot> for Cells<WIDTH> {
    #[inline(always)]
    fn index_mut(&mut self, spot: Spot) -> &mut Cell<WIDTH> {
        debug_assert!(spot == self.spot(spot.state::<WIDTH>()));
        // SAFETY: as in `index`.
        unsafe { &mut *self.0.as_mut_ptr().byte_add(spot.0 as usize * WORD) }
    }
}

/// An environment's moves, and the picks for its actions.
#[derive(Clone, Copy)]
pub(super) struct Moves<'m> {
    moves: &'m [Move],
    picks: &'static [u8],
}

impl<'m> Moves<'m> {
    /// The words in a move. A cell's first move and a draw's branch are measured in words too.
    pub const WORDS: u32 = (size_of::<Move>() / WORD) as u32;

    pub fn of(environment: &'m Environment) -> Self {
        Self { moves: &environment.moves, picks: picks(environment.table.actions().len().div_ceil(4)) }
    }

    /// The action that an explorer's `pick` selects in `cell`.
    #[inline(always)]
    pub fn pick<const WIDTH: usize>(self, cell: &Cell<WIDTH>, pick: u32) -> usize {
        let at = (cell.ties() | pick) as usize;
        debug_assert!(at < self.picks.len());
        // SAFETY: both halves hold only the world's actions (a cell's spare lanes never tie, since sound
        // settings keep its values finite) and a column below the row's length; `picks` has a row for each such set.
        let action = usize::from(unsafe { *self.picks.get_unchecked(at) });
        // SAFETY: a row of picks names only actions of its set.
        unsafe { std::hint::assert_unchecked(action < 4 * WIDTH) };
        action
    }

    /// The move for a draw's `branch` and an `action` from [`Moves::pick`].
    #[inline(always)]
    pub fn get<const WIDTH: usize>(self, cell: &Cell<WIDTH>, branch: u32, action: usize) -> &'m Move {
        let words = (cell.first_move() + branch) as usize + action * Self::WORDS as usize;
        debug_assert!(words * WORD < size_of_val(self.moves) && words.is_multiple_of(Self::WORDS as usize));
        // SAFETY: every row has a move for each action in each stretch between the environment's cuts,
        // and a branch counts those cuts.
        unsafe { &*self.moves.as_ptr().byte_add(words * WORD) }
    }
}
