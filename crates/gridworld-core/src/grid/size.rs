//! Refuses worlds whose table would be too large, without building it.

use super::World;
use super::tiles::Tile;
use crate::input::{Fault, Random};
use crate::{Action, limits};

impl World {
    /// Counts outcomes generously: as if every move could reach the tile with the most of them.
    pub(super) fn check_size(&self) -> Result<(), Fault> {
        let count = |random: &Random| random.choices().len() as f64;
        let rewards = |tile: &Tile| tile.reward.as_ref().map_or(1.0, count);
        let landings = |tile: &Tile| tile.jump.map_or(0, |target| self.tiles[target].cells.len()) as f64;
        let used = self.tiles.iter().filter(|tile| tile.count > 0 && !tile.wall);
        let most = |of: &dyn Fn(&Tile) -> f64| used.clone().map(of).fold(1.0, f64::max);

        let on_entry = most(&|tile| if tile.on == super::Trigger::Enter { rewards(tile) } else { 1.0 });
        let per_cell = |tile: &Tile| {
            let slips = tile.slip.unwrap_or(self.rules.slip).branches(Action::Up, 4).count() as f64;
            let gusts = tile.wind.as_ref().map_or(1.0, |wind| count(&wind.cells));
            let on_leaving = if tile.on == super::Trigger::Leave { rewards(tile) } else { 1.0 };
            let actions = (self.rules.moves + usize::from(self.rules.stay)) as f64;
            actions * slips * gusts * (on_leaving * on_entry).max(count(&self.rules.step_reward))
        };
        let sizes = [
            (
                used.clone().map(|tile| tile.count as f64 * landings(tile)).sum(),
                limits::JUMP_PAIRS,
                "pairs of a jump cell and a landing cell",
            ),
            (most(&per_cell) * most(&landings), limits::OUTCOMES_PER_CELL, "outcomes in one cell"),
            (used.clone().map(|tile| tile.count as f64 * per_cell(tile)).sum(), limits::OUTCOMES, "outcomes"),
        ];
        match sizes.into_iter().find(|&(size, limit, _)| size > limit as f64) {
            Some((size, limit, what)) => {
                Err(Fault::new(format!("up to {size} {what} is over the limit of {limit}")).under(["world"]))
            }
            None => Ok(()),
        }
    }
}
