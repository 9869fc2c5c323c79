//! Turns a world's rules into its transition table.

use rustc_hash::FxHashMap;

use super::World;
use super::movement::{Landing, Place};
use super::spec::Trigger;
use super::tiles::Tile;
use crate::input::Random;
use crate::{Action, Outcome, Table, Target};

/// One way a move can end, described without saying where on the grid it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Arrival(u64);

impl Arrival {
    fn new(offset: i32, tile: u16, bumped: bool) -> Self {
        Self(u64::from(offset as u32) | u64::from(tile) << 32 | u64::from(bumped) << 48)
    }

    fn target(self) -> Target {
        Target::relative(self.0 as i32)
    }

    fn tile(self) -> usize {
        usize::from((self.0 >> 32) as u16)
    }

    fn bumped(self) -> bool {
        self.0 >> 48 == 1
    }
}

impl World {
    /// Builds the transition table, in time and memory linear in the cells.
    pub fn table(&self) -> Table {
        let endings = self.endings().map(str::to_owned).collect();
        let mut table = Table::new(self.rules.gamma.0, self.actions(), self.starts.clone(), endings);
        // In a small grid few cells are alike, and looking for them costs more than it saves.
        let share_rows = self.grid.cells.len() > 32;
        let mut known: FxHashMap<Box<[Arrival]>, u32> = FxHashMap::default();
        let mut arrivals = Vec::with_capacity(16);
        let mut row_ids = Vec::with_capacity(self.grid.cells.len());
        for place in
            (0..self.rows() as i32).flat_map(|row| (0..self.columns() as i32).map(move |col| (row, col)))
        {
            let tile = self.tile(self.state_of(place));
            if !tile.can_stand() {
                row_ids.push(if tile.exists() { Table::ENDED } else { Table::ABSENT });
                continue;
            }
            self.survey(place, &mut arrivals);
            row_ids.push(known.get(&arrivals[..]).copied().unwrap_or_else(|| {
                let id =
                    table.push_row(|action, outcomes| self.add_outcomes(tile, &arrivals, action, outcomes));
                if share_rows {
                    known.insert(arrivals[..].into(), id);
                }
                id
            }));
        }
        table.row_ids = row_ids;
        table
    }

    /// Lists all that a cell's row depends on: the cell itself, then where each move ends, `stay` last,
    /// under each strength of wind.
    fn survey(&self, from: Place, arrivals: &mut Vec<Arrival>) {
        let state = self.state_of(from);
        let arrival = |(place, bumped): Landing| {
            let next = self.state_of(place);
            Arrival::new(next as i32 - state as i32, self.grid.cells[next], bumped)
        };
        let (tile, here) = (self.tile(state), arrival((from, false)));
        arrivals.clear();
        arrivals.push(here);
        let moves = &Action::ALL[..self.rules.moves];
        match &tile.wind {
            _ if !tile.moves_from_here() => {}
            None => {
                arrivals.extend(moves.iter().map(|action| arrival(self.step(from, action.offset()))));
                arrivals.push(here);
            }
            Some(wind) => {
                for &action in moves.iter().chain(&[Action::Stay]) {
                    let blown = |(cells, _)| arrival(self.step_in_wind(from, action, wind.towards, cells));
                    arrivals.extend(wind.cells.choices().map(blown));
                }
            }
        }
    }

    fn add_outcomes(&self, tile: &Tile, arrivals: &[Arrival], action: Action, outcomes: &mut Vec<Outcome>) {
        let leaving = tile.reward.as_ref().filter(|_| tile.on == Trigger::Leave);
        let base = Outcome {
            probability: 1.0,
            reward: 0.0,
            target: Target::HERE,
            ending: None,
            taken: Action::Stay,
        };
        if !tile.moves_from_here() {
            return self.pay(base, [leaving, None], |paid| self.land(paid, Some(tile), outcomes));
        }
        let gusts = tile.wind.as_ref().map_or(1, |wind| wind.cells.choices().len());
        for (taken, chance) in tile.slip.unwrap_or(self.rules.slip).branches(action, self.rules.moves) {
            let first = 1 + (taken as usize).min(self.rules.moves) * gusts;
            let mut gust_chances = tile.wind.iter().flat_map(|wind| wind.cells.choices());
            for arrival in &arrivals[first..first + gusts] {
                let entered = Some(&self.tiles[arrival.tile()]).filter(|tile| tile.on == Trigger::Enter);
                let moved = Outcome {
                    probability: chance * gust_chances.next().map_or(1.0, |(_, chance)| chance),
                    reward: if arrival.bumped() { self.rules.bump_reward.0 } else { 0.0 },
                    target: arrival.target(),
                    taken,
                    ..base
                };
                let entering = entered.and_then(|tile| tile.reward.as_ref());
                self.pay(moved, [leaving, entering], |paid| self.land(paid, entered, outcomes));
            }
        }
    }

    /// Splits `outcome` by the rewards it may draw: those of the tiles it triggers, or else the step's.
    fn pay(&self, outcome: Outcome, triggered: [Option<&Random>; 2], mut emit: impl FnMut(Outcome)) {
        let mut emit = |reward: f64, chance: f64| {
            emit(Outcome {
                reward: outcome.reward + reward,
                probability: outcome.probability * chance,
                ..outcome
            })
        };
        match triggered {
            [None, None] => {
                let scale = if outcome.taken.is_diagonal() { self.rules.diagonal_cost.0 } else { 1.0 };
                self.rules.step_reward.choices().for_each(|(reward, chance)| emit(reward * scale, chance));
            }
            [Some(only), None] | [None, Some(only)] => {
                only.choices().for_each(|(reward, chance)| emit(reward, chance))
            }
            [Some(first), Some(second)] => {
                for (reward, chance) in first.choices() {
                    second.choices().for_each(|(more, also)| emit(reward + more, chance * also));
                }
            }
        }
    }

    /// Applies the ending or jump of the tile that `outcome` triggers.
    fn land(&self, outcome: Outcome, triggered: Option<&Tile>, outcomes: &mut Vec<Outcome>) {
        // A product of tiny chances can round to zero, and every listed outcome must be possible.
        let mut push = |outcome: Outcome| outcomes.extend((outcome.probability > 0.0).then_some(outcome));
        match triggered.and_then(|tile| tile.jump) {
            None => push(Outcome { ending: triggered.and_then(|tile| tile.ending), ..outcome }),
            Some(target) => {
                let cells = &self.tiles[target].cells;
                let probability = outcome.probability / cells.len() as f64;
                cells
                    .iter()
                    .for_each(|&cell| push(Outcome { probability, target: Target::fixed(cell), ..outcome }));
            }
        }
    }
}
