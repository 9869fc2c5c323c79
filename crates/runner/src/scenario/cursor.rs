//! From a run's number to its world and settings.

use std::ops::Range;

use gridworld_core::input::Node;
use gridworld_core::{Error, Fault, World};

use super::{Axis, Kind, Scenario, Solver};

/// Where a run sits in its sweep.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub world: u64,
    pub block: usize,
    /// Which of the block's settings.
    pub configuration: u64,
    /// The runs that differ from this one only in their seed.
    pub siblings: Range<u64>,
}

impl Scenario {
    pub fn place(&self, run: u64) -> Place {
        let (world, within) = (run / self.runs_per_world, run % self.runs_per_world);
        let block = self.blocks.partition_point(|block| block.first_run <= within) - 1;
        let (totals, within) = (&self.blocks[block].seed_totals, within - self.blocks[block].first_run);
        let (cycle, cycle_runs) = (totals.len() - 1, totals[totals.len() - 1]);
        let at = totals.partition_point(|&total| total <= within % cycle_runs) - 1;
        let first = run - (within % cycle_runs - totals[at]);
        let configuration = within / cycle_runs * cycle as u64 + at as u64;
        Place { world, block, configuration, siblings: first..first + totals[at + 1] - totals[at] }
    }

    /// Refuses a run number that is past the last.
    pub fn check_run(&self, run: u64) -> Result<(), Error> {
        match self.runs() {
            runs if run < runs => Ok(()),
            runs => Err(Error::new(format!(
                "there is no run {run}; those of {} go from 0 to {}",
                self.name,
                runs - 1
            ))),
        }
    }

    /// The place of each configuration's first run, in order.
    pub fn configurations(&self) -> impl Iterator<Item = Place> {
        let next = |place: &Place| (place.siblings.end < self.runs()).then(|| self.place(place.siblings.end));
        std::iter::successors(Some(self.place(0)), next)
    }

    pub fn kind(&self, place: &Place) -> Kind {
        self.blocks[place.block].kind
    }

    /// The first run of the first solver that passes `test`.
    pub fn first_run_of(&self, test: impl Fn(Kind) -> bool) -> Option<u64> {
        self.blocks.iter().find(|block| test(block.kind)).map(|block| block.first_run)
    }

    /// Splits `index` into a value of each of `axes`; the last one varies fastest.
    fn digits<'s>(&'s self, axes: &'s [usize], mut index: u64) -> impl Iterator<Item = (usize, u64)> + 's {
        axes.iter().rev().map(move |&axis| {
            let digit = index % self.axes[axis].len;
            index /= self.axes[axis].len;
            (axis, digit)
        })
    }

    /// Each axis, with the index of its value at `place` if it applies to that solver.
    pub fn coordinates<'s>(&'s self, place: &'s Place) -> impl Iterator<Item = (&'s Axis, Option<u64>)> {
        self.axes.iter().enumerate().map(move |(wanted, axis)| {
            let own = self.digits(&self.blocks[place.block].axes, place.configuration);
            let mut digits = self.digits(&self.world_axes, place.world).chain(own);
            (axis, digits.find(|&(axis, _)| axis == wanted).map(|(_, digit)| digit))
        })
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { scenario: self, root: self.document.root.clone() }
    }
}

/// A working copy of a scenario's document.
pub struct Cursor<'s> {
    scenario: &'s Scenario,
    root: Node,
}

impl Cursor<'_> {
    fn select(&mut self, axes: &[usize], index: u64) {
        for (axis, digit) in self.scenario.digits(axes, index) {
            let axis = &self.scenario.axes[axis];
            self.root.set(&axis.path, axis.value(digit));
        }
    }

    pub fn explain(&self, fault: &Fault) -> Error {
        self.scenario.document.explain(&self.root, fault)
    }

    pub fn world(&mut self, index: u64) -> Result<World, Error> {
        self.select(&self.scenario.world_axes, index);
        World::from_node(&self.root, &|file| self.scenario.read_map(file))
            .map_err(|fault| self.explain(&fault))
    }

    pub fn solver(&mut self, block: usize, configuration: u64) -> Result<Solver, Error> {
        let block = &self.scenario.blocks[block];
        self.select(&block.axes, configuration);
        block.kind.read(&self.root, &self.scenario.output).map_err(|fault| self.explain(&fault))
    }

    /// The value now at `path`, as TOML.
    pub fn setting(&self, path: &[&str]) -> Option<toml::Value> {
        self.root.find(path).map(Node::to_toml)
    }
}
