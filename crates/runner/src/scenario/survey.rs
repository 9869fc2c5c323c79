//! Visits every world and every solver setting of a sweep before anything runs.

use std::collections::BTreeSet;

use gridworld_core::input::Node;
use gridworld_core::{Action, Error, Fault, World};
use rayon::prelude::*;
use solvers::learn::Budget;

use super::{Cursor, Kind, Scenario, Solver, evaluated_policy};

/// What the worlds and settings of a sweep have between them.
#[derive(Default)]
pub struct Survey {
    /// The fewest and the most states in a world.
    pub states: Option<(usize, usize)>,
    /// The terminal tiles that are on some grid.
    pub endings: BTreeSet<String>,
    /// The actions of some world, a bit for each of [`Action::MOVES`].
    actions: u16,
    /// The largest budget of any learner, in episodes and in steps.
    pub budgets: (u64, u64),
    /// Which tiles are on some grid, among those that only an override or an axis defines.
    found_tiles: BTreeSet<String>,
}

impl Survey {
    pub(super) fn of(scenario: &Scenario, written_tiles: Option<&Node>) -> Result<Self, Error> {
        let tiles = scenario.document.root.get("tiles").map_or(&[][..], Node::entries).iter();
        let written: BTreeSet<&str> =
            written_tiles.map_or(&[][..], Node::entries).iter().map(|(name, _)| &**name).collect();
        let added_tiles: Vec<&str> =
            tiles.map(|(name, _)| &**name).filter(|name| !written.contains(name)).collect();

        let mut survey = visit(scenario, scenario.worlds, |cursor, index, survey| {
            let world = cursor.world(index)?;
            survey.add_world(&world, &added_tiles);
            check_solvers_fit(scenario, cursor, &world)
        })?;
        for (at, block) in scenario.blocks.iter().enumerate() {
            survey = survey.merged(visit(scenario, block.configurations, |cursor, index, survey| {
                if let Solver::Learner(learner, _) = cursor.solver(at, index)? {
                    match learner.settings.budget {
                        Budget::Episodes(episodes) => survey.budgets.0 = survey.budgets.0.max(episodes),
                        Budget::Steps(steps) => survey.budgets.1 = survey.budgets.1.max(steps),
                    }
                }
                Ok(())
            })?);
        }
        // A misspelt tile would otherwise be created, and the sweep would vary nothing.
        match added_tiles.iter().find(|&&name| !survey.found_tiles.contains(name)) {
            Some(name) => {
                Err(scenario.explain(&Fault::new("no such tile is on the grid").under(["tiles", name])))
            }
            None => Ok(survey),
        }
    }

    pub fn actions(&self) -> impl Iterator<Item = Action> {
        Action::MOVES
            .into_iter()
            .zip(0..)
            .filter(|(_, at)| self.actions >> at & 1 == 1)
            .map(|(action, _)| action)
    }

    pub fn most_states(&self) -> usize {
        self.states.map_or(0, |(_, most)| most)
    }

    fn add_states(&mut self, (fewest, most): (usize, usize)) {
        self.states = Some(self.states.map_or((fewest, most), |old| (old.0.min(fewest), old.1.max(most))));
    }

    fn add_world(&mut self, world: &World, added_tiles: &[&str]) {
        let states = world.state_count();
        self.add_states((states, states));
        let actions = world.actions();
        (0..9).for_each(|at| self.actions |= u16::from(actions.contains(&Action::MOVES[at])) << at);
        let note = |names: &mut BTreeSet<String>, name: &str| {
            if !names.contains(name) && world.has_tile(name) {
                names.insert(name.to_owned());
            }
        };
        world.endings().for_each(|name| note(&mut self.endings, name));
        added_tiles.iter().for_each(|name| note(&mut self.found_tiles, name));
    }

    fn merged(mut self, other: Self) -> Self {
        other.states.inspect(|&states| self.add_states(states));
        self.endings.extend(other.endings);
        self.found_tiles.extend(other.found_tiles);
        self.actions |= other.actions;
        self.budgets = (self.budgets.0.max(other.budgets.0), self.budgets.1.max(other.budgets.1));
        self
    }
}

/// Calls `check` on each index below `count`, in parallel. The error returned is that of the lowest index.
fn visit(
    scenario: &Scenario,
    count: u64,
    check: impl Fn(&mut Cursor<'_>, u64, &mut Survey) -> Result<(), Error> + Sync,
) -> Result<Survey, Error> {
    let share = count.div_ceil(64).min(1024);
    let visit_share = |first: u64| {
        let (mut cursor, mut survey) = (scenario.cursor(), Survey::default());
        (first..(first + share).min(count))
            .try_for_each(|index| check(&mut cursor, index, &mut survey))
            .map(|()| survey)
    };
    let mut survey = Survey::default();
    for round in (0..count).step_by(64 * share as usize) {
        let firsts: Vec<u64> = (round..count).step_by(share as usize).take(64).collect();
        for part in firsts.into_par_iter().map(visit_share).collect::<Vec<_>>() {
            survey = survey.merged(part?);
        }
    }
    Ok(survey)
}

fn check_solvers_fit(scenario: &Scenario, cursor: &mut Cursor<'_>, world: &World) -> Result<(), Error> {
    for (at, block) in scenario.blocks.iter().enumerate() {
        match block.kind {
            Kind::Learner(algorithm) if world.starts().is_empty() => {
                let advice = "learning needs a start: draw `S`, or place it with S = { at = [[row, col]] }";
                return Err(cursor.explain(&Fault::new(advice).under([algorithm.name()])));
            }
            Kind::PolicyEvaluation => {
                for configuration in 0..block.configurations {
                    if let Solver::PolicyEvaluation(_, Some(rows)) = cursor.solver(at, configuration)? {
                        evaluated_policy(world, Some(&rows)).map_err(|fault| cursor.explain(&fault))?;
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}
