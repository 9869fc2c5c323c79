//! What an agent can choose.

use serde::{Deserialize, Serialize};

/// The most actions a table can have, which is what an [`ActionSet`] holds.
pub const MAX_ACTIONS: usize = u16::BITS as usize;

/// An action. [`Table::action_name`](crate::Table::action_name) names any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// An action that is no move on a grid, by its position among its table's actions.
    Other(u8),
}

use Action::*;

impl Action {
    /// The moves on a grid, in the order that worlds list them.
    pub const MOVES: [Action; 9] = [Up, Down, Left, Right, UpLeft, UpRight, DownLeft, DownRight, Stay];

    /// A move's name in result files. Only its table knows the name of another action.
    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Up => "up",
            Down => "down",
            Left => "left",
            Right => "right",
            UpLeft => "up_left",
            UpRight => "up_right",
            DownLeft => "down_left",
            DownRight => "down_right",
            Stay => "stay",
            Other(_) => return None,
        })
    }

    /// The move of this name.
    pub fn from_name(name: &str) -> Option<Action> {
        Self::MOVES.into_iter().find(|action| action.name() == Some(name))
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
        Self(((1u32 << count) - 1) as u16)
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
