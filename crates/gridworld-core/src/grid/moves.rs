//! What actions and winds mean on a grid.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::mdp::Action::{self, *};

/// A change in row and column.
pub(super) type Offset = (i32, i32);

/// Those of [`Action::MOVES`].
pub(super) const OFFSETS: [Offset; 9] =
    [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1), (0, 0)];

impl Action {
    /// A move's change in row and column.
    pub fn offset(self) -> Option<(i32, i32)> {
        self.move_index().map(|index| OFFSETS[index])
    }

    /// A move's symbol in drawings.
    pub fn arrow(self) -> Option<char> {
        self.move_index().map(|index| ['↑', '↓', '←', '→', '↖', '↗', '↙', '↘', 'o'][index])
    }

    /// Its position in [`Action::MOVES`].
    pub(super) fn move_index(self) -> Option<usize> {
        Some(match self {
            Up => 0,
            Down => 1,
            Left => 2,
            Right => 3,
            UpLeft => 4,
            UpRight => 5,
            DownLeft => 6,
            DownRight => 7,
            Stay => 8,
            Other(_) => return None,
        })
    }

    pub(super) fn is_diagonal(self) -> bool {
        matches!(self, UpLeft | UpRight | DownLeft | DownRight)
    }

    /// This move turned clockwise by a number of eighths of a circle.
    pub(super) fn turned(self, eighths: usize) -> Action {
        const CLOCKWISE: [Action; 8] = [Up, UpRight, Right, DownRight, Down, DownLeft, Left, UpLeft];
        /// Where each of [`Action::MOVES`] but `stay` is in that list.
        const BEARINGS: [usize; 8] = [0, 4, 6, 2, 7, 1, 5, 3];
        let bearing = self.move_index().and_then(|index| BEARINGS.get(index));
        bearing.map_or(self, |bearing| CLOCKWISE[(bearing + eighths) % 8])
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub fn offset(self) -> Offset {
        OFFSETS[self as usize]
    }

    pub fn opposite(self) -> Self {
        [Self::Down, Self::Up, Self::Right, Self::Left][self as usize]
    }
}
