//! Seeded maps. The start is at the top left, the goal at the bottom right, and a path joins them.

use std::collections::VecDeque;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use schemars::JsonSchema;
use serde::Deserialize;

use super::drawing::{Drawing, check_size};
use crate::input::{Fault, Form, Fraction};

/// The symbols that generators draw. A generated cell is an index into this list.
pub(super) const SYMBOLS: [&str; 6] = [".", "#", "S", "G", "H", "X"];
const FLOOR: u16 = 0;
const WALL: u16 = 1;
const START: u16 = 2;
const GOAL: u16 = 3;
const HOLE: u16 = 4;
const HAZARD: u16 = 5;

/// Cells from one wall of a room to the next.
const ROOM_PITCH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    /// No walls.
    Open,
    /// Walls scattered at random.
    Cluttered,
    /// Corridors one cell wide.
    Maze,
    /// Rooms of 7 x 7 cells, joined by doors.
    Rooms,
    /// Holes (`H`) scattered at random.
    FrozenLake,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Generator {
    /// The kind of map.
    kind: Kind,
    /// The side of a square, or `[rows, columns]`.
    size: Form<i64, [u64; 2]>,
    /// Cluttered and frozen_lake: the share of walls or holes (0.2). Maze: the share of spare walls kept (1).
    /// Rooms: the share of spare doors shut (0).
    density: Option<Fraction>,
    /// The share of floor turned into the tile `X`. Default 0.
    #[serde(default)]
    hazards: Fraction,
    /// Default 0.
    #[serde(default)]
    seed: u64,
}

/// Uses only the raw ChaCha stream, so that a seed gives the same map in every release.
struct Dice(ChaCha8Rng);

impl Dice {
    fn new(seed: u64) -> Self {
        // The filler keeps a map's stream apart from that of a learner with the same seed.
        let mut key = [b'm'; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    fn chance(&mut self, probability: f64) -> bool {
        f64::from(self.0.next_u32()) < probability * 2f64.powi(32)
    }

    fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.0.next_u32()) * count as u64) >> 32) as usize
    }
}

impl Generator {
    pub fn draw(&self) -> Result<Drawing, Fault> {
        let [rows, columns] = match self.size {
            Form::Short(side) => [side.max(0) as u64; 2],
            Form::Long(size) => size,
        };
        check_size(rows, columns).map_err(|fault| fault.under(["size"]))?;
        if rows * columns < 2 {
            return Err(Fault::new("a start and a goal need at least 2 cells").under(["size"]));
        }
        if self.kind == Kind::Open && self.density.is_some_and(|density| density.get() > 0.0) {
            return Err(Fault::new("an open map has no walls; use kind = \"cluttered\"").under(["density"]));
        }
        let (rows, columns) = (rows as usize, columns as usize);
        let mut map = Drawing { rows, columns, cells: vec![FLOOR; rows * columns] };
        let mut dice = Dice::new(self.seed);
        let density = |default| self.density.map_or(default, Fraction::get);
        match self.kind {
            Kind::Open => {}
            Kind::Cluttered => scatter(&mut map, &mut dice, WALL, density(0.2)),
            Kind::FrozenLake => scatter(&mut map, &mut dice, HOLE, density(0.2)),
            Kind::Maze => partition(&mut map, &mut dice, 2, density(1.0)),
            Kind::Rooms => partition(&mut map, &mut dice, ROOM_PITCH, density(0.0)),
        }
        clear_a_path(&mut map);
        if self.hazards.get() > 0.0 {
            scatter(&mut map, &mut dice, HAZARD, self.hazards.get());
        }
        map.cells[0] = START;
        map.cells[rows * columns - 1] = GOAL;
        Ok(map)
    }
}

fn scatter(map: &mut Drawing, dice: &mut Dice, symbol: u16, share: f64) {
    for cell in &mut map.cells {
        *cell = if dice.chance(share) & (*cell == FLOOR) { symbol } else { *cell };
    }
}

fn neighbours(at: usize, rows: usize, columns: usize) -> impl Iterator<Item = usize> {
    let (row, column) = (at / columns, at % columns);
    let steps = [
        (row > 0, at.wrapping_sub(columns)),
        (column > 0, at.wrapping_sub(1)),
        (row + 1 < rows, at + columns),
        (column + 1 < columns, at + 1),
    ];
    steps.into_iter().filter_map(|(inside, next)| inside.then_some(next))
}

/// Walls the map into chambers, opens doors along a random spanning tree, and leaves each other door shut
/// with chance `shut`. Chambers of one cell make a maze.
fn partition(map: &mut Drawing, dice: &mut Dice, pitch: usize, shut: f64) {
    let (rows, columns) = (map.rows, map.columns);
    for (at, cell) in map.cells.iter_mut().enumerate() {
        if (at / columns + 1) % pitch == 0 || (at % columns + 1) % pitch == 0 {
            *cell = WALL;
        }
    }
    let (high, wide) = (rows.div_ceil(pitch), columns.div_ceil(pitch));
    // Each chamber owns the door on its right and the one below it.
    let mut on_tree = vec![[false; 2]; high * wide];
    let mut seen = vec![false; high * wide];
    seen[0] = true;
    let (mut trail, mut fresh) = (vec![0], Vec::new());
    while let Some(&chamber) = trail.last() {
        fresh.clear();
        fresh.extend(neighbours(chamber, high, wide).filter(|&next| !seen[next]));
        if fresh.is_empty() {
            trail.pop();
            continue;
        }
        let next = fresh[dice.below(fresh.len())];
        on_tree[chamber.min(next)][usize::from(chamber.abs_diff(next) == wide)] = true;
        seen[next] = true;
        trail.push(next);
    }
    for (chamber, [right, below]) in on_tree.into_iter().enumerate() {
        let (top, left) = (chamber / wide * pitch, chamber % wide * pitch);
        if left + pitch < columns && (right | !dice.chance(shut)) {
            map.cells[(top + dice.below((pitch - 1).min(rows - top))) * columns + left + pitch - 1] = FLOOR;
        }
        if top + pitch < rows && (below | !dice.chance(shut)) {
            map.cells[(top + pitch - 1) * columns + left + dice.below((pitch - 1).min(columns - left))] =
                FLOOR;
        }
    }
}

/// Removes the fewest obstacles that join the first cell to the last.
fn clear_a_path(map: &mut Drawing) {
    const UNSEEN: u32 = u32::MAX;
    let goal = map.cells.len() - 1;
    (map.cells[0], map.cells[goal]) = (FLOOR, FLOOR);
    let mut came_from = vec![UNSEEN; map.cells.len()];
    came_from[0] = 0;
    let mut frontier = VecDeque::from([0u32]);
    while let Some(at) = frontier.pop_front().filter(|&at| at as usize != goal) {
        for next in neighbours(at as usize, map.rows, map.columns) {
            if came_from[next] == UNSEEN {
                came_from[next] = at;
                match map.cells[next] {
                    FLOOR => frontier.push_front(next as u32),
                    _ => frontier.push_back(next as u32),
                }
            }
        }
    }
    let mut at = goal;
    while at != 0 {
        map.cells[at] = FLOOR;
        at = came_from[at] as usize;
    }
}
