//! A validated grid with its rules.

mod compile;
mod drawing;
mod generate;
mod layout;
mod movement;
mod size;
mod spec;
mod tiles;

use std::io;
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use crate::input::{Document, Error, Fault, Node, Random, Real, read_text};
use crate::{Action, ActionSet};
use drawing::Drawing;
use spec::{Slip, Trigger};
pub use spec::{TileSpec, WorldSpec};
use tiles::Tile;

/// How moves work all over the grid.
#[derive(Clone, Debug, Serialize)]
struct Rules {
    gamma: Real,
    step_reward: Random,
    bump_reward: Real,
    slip: Slip,
    moves: usize,
    stay: bool,
    diagonal_cost: Real,
    cut_corners: bool,
}

/// A gridworld that has passed every check.
#[derive(Clone, Debug)]
pub struct World {
    rules: Rules,
    /// Each cell's index into `tiles`.
    grid: Drawing,
    tiles: Vec<Tile>,
    starts: Vec<u32>,
    /// Pairs of states, the lower first.
    barriers: FxHashSet<(u32, u32)>,
}

/// What a drawing needs to know about a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell<'w> {
    /// The name of its tile.
    pub tile: &'w str,
    /// It cannot be entered.
    pub wall: bool,
    /// It ends the episode.
    pub terminal: bool,
    /// Episodes start here.
    pub start: bool,
    /// It can be occupied: it is no wall, and entering it does not jump elsewhere.
    pub exists: bool,
    /// Its tile triggers when an action is taken here, not on entry.
    pub on_leave: bool,
}

impl World {
    /// Reads `[world]` and `[tiles]` from a scenario's text. Map files are relative to the working folder.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        let document = Document::parse("scenario", text)?;
        Self::from_node(&document.root, &|file| read_text(Path::new(file)))
            .map_err(|fault| document.explain(&document.root, &fault))
    }

    /// Reads `[world]` and `[tiles]` from a document's root. `load` fetches the text of a map file.
    pub fn from_node(root: &Node, load: &dyn Fn(&str) -> io::Result<String>) -> Result<Self, Fault> {
        let world = root.get("world").ok_or_else(|| Fault::new("a [world] table is required"))?;
        let mut spec: WorldSpec = world.read().map_err(|fault| fault.under(["world"]))?;
        let moves = spec.moves.unwrap_or(4);
        if moves != 4 && moves != 8 {
            return Err(Fault::new(format!("must be 4 or 8, found {moves}")).under(["world", "moves"]));
        }
        let rules = Rules {
            gamma: Real(spec.gamma.get()),
            step_reward: spec.step_reward.take().unwrap_or_else(|| Random::certain(0.0)),
            bump_reward: spec.bump_reward,
            slip: spec.slip.unwrap_or(Slip::NONE),
            moves: moves as usize,
            stay: spec.stay,
            diagonal_cost: spec.diagonal_cost.unwrap_or(Real(1.0)),
            cut_corners: spec.cut_corners,
        };
        let tiles =
            tiles::read(root.get("tiles"), spec.generate.is_some()).map_err(|f| f.under(["tiles"]))?;
        let world = layout::lay_out(rules, &spec, tiles, load)?;
        world.check_size()?;
        Ok(world)
    }

    /// The grid's height.
    pub fn rows(&self) -> usize {
        self.grid.rows
    }

    /// The grid's width. A state's number is `row * columns + col`.
    pub fn columns(&self) -> usize {
        self.grid.columns
    }

    /// The actions on offer, in table order.
    pub fn actions(&self) -> Vec<Action> {
        let moves = Action::ALL[..self.rules.moves].iter().copied();
        moves.chain(self.rules.stay.then_some(Action::Stay)).collect()
    }

    /// The states where an episode starts, in ascending order.
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    /// The names of the terminal tiles, in the order of [`Table::endings`](crate::Table::endings).
    pub fn endings(&self) -> impl Iterator<Item = &str> {
        self.tiles.iter().filter(|tile| tile.ending.is_some()).map(|tile| &*tile.name)
    }

    /// Whether a tile of this name is on the grid.
    pub fn has_tile(&self, name: &str) -> bool {
        self.tiles.iter().any(|tile| &*tile.name == name && tile.count > 0)
    }

    /// How many cells can be occupied.
    pub fn state_count(&self) -> usize {
        (0..self.grid.cells.len()).filter(|&state| self.exists(state)).count()
    }

    /// Whether `state` can be occupied.
    #[inline]
    pub fn exists(&self, state: usize) -> bool {
        self.tile(state).exists()
    }

    /// Whether the agent acts in `state`.
    #[inline]
    pub fn is_active(&self, state: usize) -> bool {
        self.tile(state).can_stand()
    }

    /// Describes the cell of `state`.
    pub fn cell(&self, state: usize) -> Cell<'_> {
        let tile = self.tile(state);
        Cell {
            tile: &tile.name,
            wall: tile.wall,
            terminal: tile.ending.is_some(),
            start: self.starts.binary_search(&(state as u32)).is_ok(),
            exists: tile.exists(),
            on_leave: tile.on == Trigger::Leave,
        }
    }

    /// Whether a barrier stands between two neighbouring states.
    #[inline]
    pub fn has_barrier(&self, a: usize, b: usize) -> bool {
        !self.barriers.is_empty() && self.barriers.contains(&(a.min(b) as u32, a.max(b) as u32))
    }

    /// Identifies the world by what it is, however it was written or wherever its map came from.
    pub fn fingerprint(&self) -> u128 {
        let mut barriers: Vec<_> = self.barriers.iter().collect();
        barriers.sort_unstable();
        let parts = (&self.rules, self.grid.columns, &self.grid.cells, &self.tiles, &self.starts, barriers);
        let bytes = Vec::with_capacity(self.grid.cells.len() + 512);
        xxh3_128(&postcard::to_extend(&parts, bytes).expect("plain data serializes"))
    }

    /// The policy that picks among all actions.
    pub fn uniform_policy(&self) -> Vec<ActionSet> {
        let all = ActionSet::all(self.actions().len());
        (0..self.grid.cells.len())
            .map(|state| if self.is_active(state) { all } else { ActionSet::EMPTY })
            .collect()
    }

    /// Reads a policy drawn like the map, with `^ v < >` or arrows. Cells with no choice may hold anything.
    pub fn read_policy(&self, text: &str) -> Result<Vec<ActionSet>, Fault> {
        let actions = self.actions();
        let drawing = Drawing::parse(text, |symbol| {
            let typed = ["^", "v", "<", ">"].iter().position(|&typed| typed == symbol);
            let drawn = || actions.iter().position(|action| symbol.starts_with(action.arrow()));
            Ok(typed.or_else(drawn).map_or(0, |action| ActionSet::only(action).0))
        })?;
        if (drawing.rows, drawing.columns) != (self.rows(), self.columns()) {
            return Err(Fault::new(format!(
                "expected \"uniform\", or {} rows of {} cells like the map; found {} of {}",
                self.rows(),
                self.columns(),
                drawing.rows,
                drawing.columns
            )));
        }
        let choice = |(state, &drawn): (usize, &u16)| match (self.tile(state).moves_from_here(), drawn) {
            (true, 0) => {
                let (row, column) = (state / self.columns(), state % self.columns());
                let arrows: String = actions.iter().flat_map(|action| [' ', action.arrow()]).collect();
                let line = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).nth(row);
                Err(Fault::new(format!("[{row}, {column}] needs one of ^ v < >{arrows}"))
                    .on_line(line.map_or(0, |(number, _)| number)))
            }
            (true, _) => Ok(ActionSet(drawn)),
            (false, _) => Ok(ActionSet::all(usize::from(self.tile(state).can_stand()))),
        };
        drawing.cells.iter().enumerate().map(choice).collect()
    }

    #[inline]
    fn tile(&self, state: usize) -> &Tile {
        &self.tiles[usize::from(self.grid.cells[state])]
    }
}
