//! Where a move ends, given walls, barriers, edges and wind.

use super::World;
use super::spec::Direction;
use crate::{Action, limits};

/// A cell as row and column.
pub(super) type Place = (i32, i32);

/// Where a move ends, and whether it was blocked.
pub(super) type Landing = (Place, bool);

impl World {
    #[inline]
    pub(super) fn state_of(&self, (row, column): Place) -> usize {
        row as usize * self.columns() + column as usize
    }

    #[inline]
    fn is_free(&self, place: Place) -> bool {
        (place.0 as usize) < self.rows()
            && (place.1 as usize) < self.columns()
            && !self.tile(self.state_of(place)).wall
    }

    #[inline]
    fn is_open(&self, from: Place, to: Place) -> bool {
        self.is_free(to) && !self.has_barrier(self.state_of(from), self.state_of(to))
    }

    #[inline]
    fn can_step(&self, from: Place, (down, right): (i32, i32)) -> bool {
        let to = (from.0 + down, from.1 + right);
        if down == 0 || right == 0 {
            return self.is_open(from, to);
        }
        let corners = [(to.0, from.1), (from.0, to.1)];
        if self.rules.cut_corners {
            // Corners may be cut, but a line of barriers must still hold.
            let barred = |a, b| self.has_barrier(self.state_of(a), self.state_of(b));
            self.is_free(to) && corners.into_iter().any(|corner| !barred(from, corner) && !barred(corner, to))
        } else {
            corners.into_iter().all(|corner| self.is_open(from, corner) && self.is_open(corner, to))
        }
    }

    /// A move in still air.
    #[inline]
    pub(super) fn step(&self, from: Place, offset: (i32, i32)) -> Landing {
        let open = self.can_step(from, offset);
        let moved = i32::from(open);
        ((from.0 + offset.0 * moved, from.1 + offset.1 * moved), !open)
    }

    /// A move in a wind: the sum of the two, clamped to the grid, and stopped short by walls.
    pub(super) fn step_in_wind(
        &self,
        from: Place,
        action: Action,
        towards: Direction,
        cells: f64,
    ) -> Landing {
        let (sign, mut cells) = (cells.signum() as i32, cells.abs().min(limits::CELLS as f64) as i32);
        let push = (towards.offset().0 * sign, towards.offset().1 * sign);
        let mut offset = action.offset();
        if cells > 0 && offset.0 * push.0 + offset.1 * push.1 < 0 {
            // A move against the wind cancels one cell of it, so the cell it aimed at plays no part.
            offset = (offset.0 + push.0, offset.1 + push.1);
            cells -= 1;
        }
        let moved = |place: Place, by: (i32, i32)| {
            (
                (place.0 + by.0).clamp(0, self.rows() as i32 - 1),
                (place.1 + by.1).clamp(0, self.columns() as i32 - 1),
            )
        };
        let walk = |place: Place| {
            let to = moved(place, offset);
            self.step(place, (to.0 - place.0, to.1 - place.1))
        };
        let blow = |mut place: Place| {
            for _ in 0..cells {
                let (next, blocked) = self.step(place, push);
                if blocked {
                    break;
                }
                place = next;
            }
            place
        };
        let (sum, (walked, bumped)) =
            (moved(from, (offset.0 + cells * push.0, offset.1 + cells * push.1)), walk(from));
        let landing = blow(walked);
        // The sum is reached if the way is clear in either order.
        if landing != sum && walk(blow(from)).0 == sum { (sum, false) } else { (landing, bumped) }
    }
}
