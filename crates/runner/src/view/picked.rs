//! One run of a scenario, chosen on the command line.

use gridworld_core::Error;

use super::{brief, printable};
use crate::cli::Pick;
use crate::scenario::{Cursor, Kind, Place, Scenario, Solver};
use crate::sweep::Site;

pub(super) struct Picked<'s> {
    scenario: &'s Scenario,
    cursor: Cursor<'s>,
    place: Place,
    run: u64,
    pub site: Site,
    pub solver: Solver,
    pub seed: Option<u64>,
}

impl Pick {
    pub(super) fn load(&self) -> Result<Scenario, Error> {
        Scenario::load(&self.file, &self.overrides.set)
    }
}

impl<'s> Picked<'s> {
    pub fn new(scenario: &'s Scenario, run: Option<u64>) -> Result<Self, Error> {
        let run = run.unwrap_or(0);
        scenario.check_run(run)?;
        let (place, mut cursor) = (scenario.place(run), scenario.cursor());
        let (site, solver) =
            (Site::new(cursor.world(place.world)?), cursor.solver(place.block, place.configuration)?);
        Ok(Self { seed: solver.seed(run - place.siblings.start), scenario, cursor, place, run, site, solver })
    }

    pub fn kind(&self) -> Kind {
        self.scenario.kind(&self.place)
    }

    /// Says which run this is.
    pub fn heading(&self) -> String {
        let Self { scenario, run, .. } = self;
        let mut parts = vec![self.kind().name().to_owned()];
        for (axis, index) in scenario.coordinates(&self.place) {
            parts.extend(
                index.map(|index| format!("{} = {}", printable(&axis.name), brief(&axis.text(index)))),
            );
        }
        parts.extend(self.seed.map(|seed| format!("seed {seed}")));
        let others = if scenario.runs() > 1 {
            format!(" (of 0 to {}; pick with --run)", scenario.runs() - 1)
        } else {
            String::new()
        };
        format!("{}, run {run}{others}: {}", printable(&scenario.name), parts.join(", "))
    }

    /// A setting of `[world]` as it was written, or its `default`.
    pub fn world_setting(&self, key: &str, default: &str) -> String {
        match self.cursor.setting(&["world", key]) {
            Some(toml::Value::String(text)) => printable(&text),
            value => value.map_or_else(|| default.to_owned(), |value| value.to_string()),
        }
    }

    /// A state as `[row, col]`.
    pub fn cell(&self, state: usize) -> String {
        format!("[{}, {}]", state / self.site.world.columns(), state % self.site.world.columns())
    }
}
