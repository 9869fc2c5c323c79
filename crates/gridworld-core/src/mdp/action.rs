//! The moves an agent can choose.

use serde::{Deserialize, Serialize};

/// The most actions a world can have: eight moves and `stay`.
pub const MAX_ACTIONS: usize = 9;

/// A move on the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Action {
    Up,
    Down,
    Left,
    Right,
    UpLeft,
    UpRight,
    DownLeft,
    DownRight,
    Stay,
}

use Action::*;

impl Action {
    /// Every action, in the order that tables list them.
    pub const ALL: [Action; MAX_ACTIONS] =
        [Up, Down, Left, Right, UpLeft, UpRight, DownLeft, DownRight, Stay];

    /// The name used in result files.
    pub fn name(self) -> &'static str {
        ["up", "down", "left", "right", "up_left", "up_right", "down_left", "down_right", "stay"]
            [self as usize]
    }

    /// The symbol used in drawings.
    pub fn arrow(self) -> char {
        ['↑', '↓', '←', '→', '↖', '↗', '↙', '↘', 'o'][self as usize]
    }

    /// The change in row and column.
    pub fn offset(self) -> (i32, i32) {
        [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1), (0, 0)][self as usize]
    }

    pub(crate) fn is_diagonal(self) -> bool {
        matches!(self, UpLeft | UpRight | DownLeft | DownRight)
    }

    /// This move turned clockwise by a number of eighths of a circle.
    pub(crate) fn turned(self, eighths: usize) -> Action {
        const CLOCKWISE: [Action; 8] = [Up, UpRight, Right, DownRight, Down, DownLeft, Left, UpLeft];
        CLOCKWISE.iter().position(|&action| action == self).map_or(self, |at| CLOCKWISE[(at + eighths) % 8])
    }
}

/// A set of actions, each given by its index in [`Table::actions`](crate::Table::actions).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ActionSet(pub u16);

impl ActionSet {
    /// No action.
    pub const EMPTY: ActionSet = ActionSet(0);

    /// The first `count` actions.
    #[inline]
    pub fn all(count: usize) -> Self {
        Self((1 << count) - 1)
    }

    /// One action alone.
    #[inline]
    pub fn only(action: usize) -> Self {
        Self(1 << action)
    }

    /// Whether `action` is in the set.
    #[inline]
    pub fn contains(self, action: usize) -> bool {
        self.0 >> action & 1 == 1
    }

    /// How many actions the set holds.
    #[inline]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether the set holds no action.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The first action alone, or none.
    #[inline]
    pub fn first(self) -> Self {
        Self(self.0 & self.0.wrapping_neg())
    }

    /// The actions that pass `keep`.
    #[inline]
    pub fn filter(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        Self(self.iter().fold(0, |bits, action| bits | u16::from(keep(action)) << action))
    }

    /// The actions in ascending order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let action = (rest != 0).then(|| rest.trailing_zeros() as usize);
            rest &= rest.wrapping_sub(1);
            action
        })
    }
}
