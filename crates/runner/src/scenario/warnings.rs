//! What a scenario may say, but probably says by mistake.

use std::collections::BTreeSet;

use gridworld_core::input::Node;
use gridworld_core::{Document, Fault};

use super::change::{CHANGE, changes};
use super::learners::{LEARNERS, shared_keys};
use super::whole::Scenario;
use crate::error::Error;

pub(super) fn tile_names(document: &Document) -> impl Iterator<Item = &str> {
    document.root.get("tiles").map_or(&[][..], Node::entries).iter().map(|(name, _)| &**name)
}

pub(super) fn warnings(
    scenario: &Scenario,
    written_tiles: &BTreeSet<String>,
    is_in_order: bool,
) -> Result<Vec<gridworld_core::Error>, Error> {
    const MOST_TILES_NAMED: usize = 5;
    let unplaced = scenario.survey.unplaced.iter().flatten();
    // A tile that an axis, a change or `--set` misspells would be created, and the sweep would vary nothing.
    if let Some(name) = unplaced.clone().find(|&name| !written_tiles.contains(name)) {
        let changes = changes(&scenario.document.root).unwrap_or_default();
        let fault = Fault::new("no such tile is on the grid").under(["tiles", name]);
        let fault = match changes.iter().position(|change| change.find(&["tiles", name]).is_some()) {
            Some(nth) => fault.under([nth]).under([CHANGE]),
            None => fault,
        };
        return Err(scenario.explain(&fault).into());
    }
    let is_unplaced = |name| {
        Fault::new("this tile is on no cell; draw it in the map, or place it with `at`")
            .on_key()
            .under(["tiles", name])
    };
    let mut faults: Vec<Fault> =
        unplaced.clone().take(MOST_TILES_NAMED).map(|name| is_unplaced(name.as_str())).collect();
    if let others @ 1.. = unplaced.skip(MOST_TILES_NAMED).count() {
        faults.push(Fault::new(format!("{others} more are on no cell")).on_key().under(["tiles"]));
    }
    if scenario.survey.start_drawn_and_placed {
        let is_placed = |name: &&str| scenario.document.root.find(&["tiles", name, "at"]).is_some();
        let is_start =
            |name: &&str| *name == "S" || scenario.document.root.find(&["tiles", name, "start"]).is_some();
        let tile = tile_names(&scenario.document).filter(is_placed).find(is_start).unwrap_or("S");
        let advice = "a start is both drawn in the map and placed here, so episodes start at either; to move the \
                      start, erase the drawn one";
        faults.push(Fault::new(advice).under(["tiles", tile, "at"]));
    }
    let is_inherited =
        |key| scenario.numbering.solvers.iter().any(|solver| solver.inherited.iter().any(|own| own == key));
    for key in shared_keys(&scenario.document.root).filter(|&key| !is_inherited(key)) {
        let advice = "no learner here uses this; [learners] gives a key only to those that take it and set none of their own";
        faults.push(Fault::new(advice).on_key().under([LEARNERS, key]));
    }
    if scenario.output.history && !scenario.survey.has_history {
        let advice = "no planner here has iterations to list; give one method = \"synchronous\" or \"in_place\", a \
                      horizon, or an initial_policy";
        faults.push(Fault::new(advice).under(["output", "history"]));
    }
    if !is_in_order {
        let advice = "this manifest may list its axes in another order than its sweep had, which renumbers the \
                      runs; keep it beside its summary.csv";
        faults.push(Fault::new(advice));
    }
    Ok(faults.iter().map(|fault| scenario.explain(fault)).collect())
}
