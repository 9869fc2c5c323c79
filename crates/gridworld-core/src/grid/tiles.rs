//! The kinds of cell, with defaults filled in and each checked on its own.

use std::sync::Arc;

use super::spec::{Coordinates, Slip, TileSpec, Trigger, Wind};
use crate::input::{Fault, Node, Random, TILE_KEYS, Value, home_of, suggestion};
use crate::limits;

#[derive(Clone, Debug)]
pub(super) struct Tile {
    pub name: Arc<str>,
    /// Whether `[tiles]` has it, as opposed to its being only built in.
    pub is_written: bool,
    pub wall: bool,
    pub start: bool,
    pub reward: Option<Random>,
    /// Which of the world's endings this is, if it is terminal.
    pub ending: Option<u16>,
    /// The tile that it jumps to.
    pub jump: Option<usize>,
    pub on: Trigger,
    pub slip: Option<Slip>,
    pub wind: Option<Wind>,
    /// How many cells it is on.
    pub count: usize,
    /// Those cells, kept only if the tile is a start or some tile jumps to it.
    pub cells: Vec<u32>,
}

impl Tile {
    /// Whether its cells are states.
    #[inline]
    pub fn exists(&self) -> bool {
        !self.wall && (self.jump.is_none() || self.on == Trigger::Leave)
    }

    /// Whether the agent acts on its cells.
    #[inline]
    pub fn can_stand(&self) -> bool {
        self.exists() && (self.ending.is_none() || self.on == Trigger::Leave)
    }

    /// Whether an action here makes a move, which a terminal or a jump would replace.
    pub fn moves_from_here(&self) -> bool {
        !self.wall && self.jump.is_none() && self.ending.is_none()
    }

    /// Whether it only marks cells, so that it can share them with another tile.
    pub fn is_marker(&self) -> bool {
        self.moves_from_here() && self.reward.is_none() && self.slip.is_none() && self.wind.is_none()
    }
}

/// The tiles of a world, sorted by name, and where `at` places each.
pub(super) struct Tiles {
    pub list: Vec<Tile>,
    pub placements: Vec<Vec<Coordinates>>,
}

pub(super) fn index_of(tiles: &[Tile], name: &str) -> Option<usize> {
    tiles.binary_search_by(|tile| (*tile.name).cmp(name)).ok()
}

/// Reads `[tiles]` and adds the built-in ones.
pub(super) fn read(table: Option<&Node>, generated: bool) -> Result<Tiles, Fault> {
    if table.is_some_and(|table| !matches!(table.value, Value::Table(_))) {
        return Err(Fault::new("expected a table of tiles"));
    }
    let entries = table.map_or(&[][..], Node::entries);
    if entries.len() > limits::TILES {
        return Err(Fault::new(format!("{} tiles is over the limit of {}", entries.len(), limits::TILES)));
    }
    // Each name with its keys, and whether it was written.
    let mut specs = Vec::with_capacity(entries.len() + 5);
    for (name, node) in entries {
        let spec = node.read::<TileSpec>().map_err(|fault| stray_setting(name, node).unwrap_or(fault));
        specs.push((name.clone(), spec.map_err(|fault| fault.under([name]))?, true));
    }
    let built_in: &[&str] = if generated { &[".", "#", "S", "G", "H"] } else { &[".", "#", "S"] };
    for &name in built_in {
        let at = specs.iter().position(|(written, ..)| &**written == name).unwrap_or_else(|| {
            specs.push((name.into(), TileSpec::default(), false));
            specs.len() - 1
        });
        let spec = &mut specs[at].1;
        if name == "G" && spec.terminal.is_none() && spec.wall.is_none() {
            spec.reward.get_or_insert_with(|| Random::certain(1.0));
        }
        match name {
            "#" => spec.wall = spec.wall.or(Some(true)),
            "S" => spec.start = spec.start.or(Some(true)),
            "G" | "H" => {
                spec.terminal = spec.terminal.or(Some(spec.jump.is_none() && spec.wall != Some(true)))
            }
            _ => {}
        }
    }
    specs.sort_by(|a, b| a.0.cmp(&b.0));

    let names: Vec<&str> = specs.iter().map(|(name, ..)| &**name).collect();
    let jumps = specs.iter().map(|(name, spec, _)| check(spec, &names).map_err(|fault| fault.under([name])));
    let jumps = jumps.collect::<Result<Vec<_>, _>>()?;
    if specs.iter().filter(|(_, spec, _)| spec.terminal == Some(true)).count() > limits::ENDINGS {
        return Err(Fault::new(format!("the terminal tiles are over the limit of {}", limits::ENDINGS)));
    }
    let mut endings = 0..;
    let (list, placements) = std::iter::zip(specs, jumps)
        .map(|((name, spec, is_written), jump)| {
            let TileSpec { reward, terminal, on, slip, wind, start, wall, at, .. } = spec;
            let (wall, start) = (wall == Some(true), start == Some(true));
            let ending = if terminal == Some(true) { endings.next() } else { None };
            let (count, cells) = (0, Vec::new());
            (Tile { name, is_written, wall, start, reward, ending, jump, on, slip, wind, count, cells }, at)
        })
        .unzip();
    Ok(Tiles { list, placements })
}

/// Explains an entry that is no tile, but a setting that was written below the `[tiles]` header.
fn stray_setting(name: &str, node: &Node) -> Option<Fault> {
    let is_tile = node.entries().iter().any(|(key, _)| TILE_KEYS.contains(&&**key));
    let home = home_of(name).filter(|_| !is_tile)?;
    Some(Fault::new(format!("this is below the [tiles] header, so it is read as a tile; {home}")).on_key())
}

/// Checks that a tile's keys agree, and finds the tile it jumps to among the sorted `names`.
fn check(spec: &TileSpec, names: &[&str]) -> Result<Option<usize>, Fault> {
    let terminal = spec.terminal == Some(true);
    if spec.wall == Some(true) && (terminal || spec.reward.is_some() || spec.jump.is_some()) {
        let advice = "a wall is never entered, so it cannot pay, end or jump; see world.bump_reward";
        return Err(Fault::new(advice).under(["wall"]));
    }
    if terminal && spec.jump.is_some() {
        return Err(Fault::new("a tile cannot both end the episode and jump").under(["jump"]));
    }
    let mut gusts = spec.wind.iter().flat_map(|wind| wind.cells.choices());
    if let Some((cells, _)) = gusts.find(|(cells, _)| cells.fract() != 0.0) {
        return Err(
            Fault::new(format!("expected a whole number of cells, found {cells}")).under(["wind", "cells"])
        );
    }
    let Some(target) = spec.jump.as_deref() else { return Ok(None) };
    let unknown = |_| Fault::new(format!("no tile is named `{target}`; {}", suggestion(target, names)));
    names.binary_search(&target).map(Some).map_err(|at| unknown(at).under(["jump"]))
}
