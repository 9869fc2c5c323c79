//! From a run's number to its world, its solver and its value on each axis.

use std::ops::Range;

use super::axis::Axis;

/// The runs that differ only in their seed.
#[derive(Clone, Debug, PartialEq)]
pub struct Configuration {
    /// Which of the scenario's worlds.
    pub world: u64,
    /// Which of its solvers.
    pub solver: usize,
    /// Which of that solver's settings.
    pub setting: u64,
    pub runs: Range<u64>,
}

/// One solver's runs within a world.
pub(super) struct SolverRuns {
    /// Its axes, the slowest first. An axis on `seeds` comes last.
    pub axes: Vec<usize>,
    /// How many combinations they have.
    pub settings: u64,
    /// Running totals of the runs under each value of the `seeds` axis, from 0.
    pub seed_totals: Vec<u64>,
    pub first_run: u64,
}

#[derive(Default)]
pub struct Numbering {
    /// In the order written.
    pub axes: Vec<Axis>,
    pub worlds: u64,
    pub runs_per_world: u64,
    pub(super) world_axes: Vec<usize>,
    pub(super) solvers: Vec<SolverRuns>,
}

impl Numbering {
    /// The worlds of `axes`, with no solver yet.
    pub(super) fn new(axes: Vec<Axis>) -> Self {
        let world_axes = (0..axes.len()).filter(|&at| axes[at].is_on_world()).collect();
        let numbering = Self { axes, world_axes, ..Self::default() };
        Self { worlds: numbering.combinations(&numbering.world_axes), ..numbering }
    }

    fn combinations(&self, axes: &[usize]) -> u64 {
        axes.iter().map(|&axis| self.axes[axis].len).fold(1, u64::saturating_mul)
    }

    /// The axis on the seeds of the solver `name`, if there is one.
    pub(super) fn seeds_axis(&self, name: &str) -> Option<&Axis> {
        self.axes.iter().find(|axis| axis.path == [name, "seeds"])
    }

    /// Numbers a solver's runs after the others'.
    pub(super) fn add_solver(&mut self, name: &str, seed_totals: Vec<u64>) {
        let mut axes: Vec<usize> = (0..self.axes.len()).filter(|&at| self.axes[at].path[0] == name).collect();
        axes.sort_by_key(|&at| self.axes[at].path == [name, "seeds"]);
        let (settings, cycle) = (self.combinations(&axes), seed_totals.len() - 1);
        let runs = (settings / cycle as u64).saturating_mul(seed_totals[cycle]);
        self.solvers.push(SolverRuns { axes, settings, seed_totals, first_run: self.runs_per_world });
        self.runs_per_world = self.runs_per_world.saturating_add(runs);
    }

    pub fn runs(&self) -> u64 {
        self.worlds.saturating_mul(self.runs_per_world)
    }

    /// The first run of a solver.
    pub fn first_run(&self, solver: usize) -> u64 {
        self.solvers[solver].first_run
    }

    /// The configuration that `run` belongs to.
    pub fn configuration(&self, run: u64) -> Configuration {
        let (world, within) = (run / self.runs_per_world, run % self.runs_per_world);
        let solver = self.solvers.partition_point(|solver| solver.first_run <= within) - 1;
        let (totals, within) = (&self.solvers[solver].seed_totals, within - self.first_run(solver));
        // The `seeds` axis varies fastest, so the counts of runs repeat in a cycle.
        let (cycle, cycle_runs) = (totals.len() - 1, totals[totals.len() - 1]);
        let at = totals.partition_point(|&total| total <= within % cycle_runs) - 1;
        let first = run - (within % cycle_runs - totals[at]);
        let setting = within / cycle_runs * cycle as u64 + at as u64;
        Configuration { world, solver, setting, runs: first..first + totals[at + 1] - totals[at] }
    }

    /// Every configuration, in the order of the rows of `summary.csv`.
    pub fn configurations(&self) -> impl Iterator<Item = Configuration> {
        let next =
            |last: &Configuration| (last.runs.end < self.runs()).then(|| self.configuration(last.runs.end));
        std::iter::successors(Some(self.configuration(0)), next)
    }

    /// Splits `index` into a value of each of `axes`; the last one varies fastest.
    pub(super) fn digits<'s>(
        &'s self,
        axes: &'s [usize],
        mut index: u64,
    ) -> impl Iterator<Item = (usize, u64)> + 's {
        axes.iter().rev().map(move |&axis| {
            let digit = index % self.axes[axis].len;
            index /= self.axes[axis].len;
            (axis, digit)
        })
    }

    /// Each axis, with the index of its value in `at` if it applies to that solver.
    pub fn coordinates<'s>(&'s self, at: &'s Configuration) -> impl Iterator<Item = (&'s Axis, Option<u64>)> {
        self.axes.iter().enumerate().map(move |(wanted, axis)| {
            let own = self.digits(&self.solvers[at.solver].axes, at.setting);
            let mut digits = self.digits(&self.world_axes, at.world).chain(own);
            (axis, digits.find(|&(axis, _)| axis == wanted).map(|(_, digit)| digit))
        })
    }
}
