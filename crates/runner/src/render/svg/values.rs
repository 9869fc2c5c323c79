//! `values.svg` and `q-values.svg`: the values and policies of some runs, read back from `values.csv`.

use std::collections::BTreeMap;

use gridworld_core::{ActionSet, Table, World};

use super::canvas::Svg;
use super::drawing::Drawings;
use super::page;
use super::panel::Layer;
use crate::error::Error;
use crate::folder::ResultFile;
use crate::render::picture::Picture;
use crate::report::Results;
use crate::scenario::{Cursor, Scenario, Selection};
use crate::store::record::RunStatus;

/// The most runs that are drawn side by side.
pub(super) const MOST_PANELS: usize = 12;

/// The rows of one run, by state.
struct Rows {
    world: World,
    /// The names of the actions, less the apostrophes that keep a spreadsheet from running them.
    names: Vec<String>,
    values: Vec<f64>,
    chosen: Vec<ActionSet>,
    ties: Vec<ActionSet>,
    q_values: Vec<f64>,
}

/// The runs of a selection that find room: all of them, or else the first of each configuration.
pub(super) fn runs_of(selection: &Selection<'_>, scenario: &Scenario) -> (Vec<u64>, Option<String>) {
    let mut runs: Vec<u64> = selection.runs().take(MOST_PANELS + 1).collect();
    if runs.len() <= MOST_PANELS {
        return (runs, None);
    }
    let mut last = None;
    let is_first = |&run: &u64| {
        let configuration = Some(scenario.numbering.configuration(run).runs);
        std::mem::replace(&mut last, configuration.clone()) != configuration
    };
    runs = selection.runs().filter(is_first).take(MOST_PANELS).collect();
    let all = selection.runs().count();
    let note = format!(
        "Only {} of the {all} runs picked are drawn: one seed of each configuration, up to {MOST_PANELS}.",
        runs.len()
    );
    (runs, Some(note))
}

pub(super) fn draw(
    results: &Results,
    (runs, note): (Vec<u64>, Option<String>),
    held: usize,
    drawings: &mut Drawings,
) -> Result<(), Error> {
    let (scenario, mut notes) = (&results.scenario, Vec::from_iter(note));
    let mut pictures = BTreeMap::new();
    let (mut cursor, mut worlds) = (Cursor::new(scenario), BTreeMap::new());
    for &run in &runs {
        worlds.insert(run, cursor.world(scenario.configuration_of(run)?.world)?);
    }
    // The routes need the tables, which take about as long to build as the rows do to read.
    let (rows, tables) =
        rayon::join(|| read(results, &worlds), || Vec::from_iter(worlds.values().map(World::shared_table)));
    let stopped = stopped_early(results, &runs)?;
    for ((run, rows), table) in rows?.into_iter().zip(tables) {
        let picture = picture(scenario, run, rows, &table, &mut notes)?.holding(held)?;
        pictures.insert(run, if stopped.contains(&run) { picture.stopped_early() } else { picture });
    }
    let is_small = |value: f64| value != 0.0 && value.abs() < 1e-4;
    if results.manifest.format == 1 && pictures.values().flat_map(Picture::shaded_values).any(is_small) {
        notes.push(
            "This earlier gridlab could get values under 1e-4, and their arrows, wrong; sweep again.".into(),
        );
    }
    let (subtitle, captions) = captions(scenario, &runs)?;
    let mut panels: Vec<(String, &Picture)> =
        captions.into_iter().zip(runs.iter().map(|run| &pictures[run])).collect();
    let page = |title: &str| Svg::new(&format!("{}: {title}", scenario.name), &subtitle);
    drawings.add("values", page::draw(page("values and policy"), &panels, Layer::Values, notes.clone()));

    let without = panels.extract_if(.., |(_, picture)| picture.q_values.iter().all(|q| q.is_nan()));
    notes.extend(without.map(|(caption, _)| format!("{caption} keeps no action values.")));
    if panels.iter().any(|(_, picture)| !page::fits_action_values(picture, panels.len())) {
        drawings.skip("q-values", "The cells are too small to be cut into a part for each action.");
    } else if !panels.is_empty() {
        drawings.add("q-values", page::draw(page("action values"), &panels, Layer::ActionValues, notes));
    }
    Ok(())
}

/// Those of `runs` that a limit on iterations stopped.
fn stopped_early(results: &Results, runs: &[u64]) -> Result<Vec<u64>, Error> {
    let (mut reader, mut stopped) = (results.read(ResultFile::Runs)?, Vec::new());
    for run in 0..=runs.iter().copied().max().unwrap_or(0) {
        reader.advance()?;
        if runs.contains(&run) && reader.text("status") == RunStatus::Limit.name() {
            stopped.push(run);
        }
    }
    Ok(stopped)
}

/// What all the runs share, and what sets each apart.
fn captions(scenario: &Scenario, runs: &[u64]) -> Result<(String, Vec<String>), Error> {
    let (mut cursor, mut labels) = (Cursor::new(scenario), Vec::new());
    for &run in runs {
        let at = scenario.configuration_of(run)?;
        let axes = scenario.numbering.coordinates(&at).filter_map(|(axis, index)| Some(axis.label(index?)));
        let seed = cursor.solver(&at)?.seed(run - at.runs.start).map(|seed| format!("seed={seed}"));
        labels.push(Vec::from_iter(
            [scenario.solver_of(&at).name().to_owned()].into_iter().chain(axes).chain(seed),
        ));
    }
    let parts = |label: &[String], shared: bool| {
        let parts = label.iter().filter(|part| labels.iter().all(|other| other.contains(part)) == shared);
        parts.map(String::as_str).collect::<Vec<_>>().join(" ")
    };
    let numbers = runs.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    let subtitle =
        format!("run{} {numbers}: {}", if runs.len() > 1 { "s" } else { "" }, parts(&labels[0], true));
    Ok((
        subtitle.trim_end_matches([':', ' ']).to_owned(),
        labels.iter().map(|label| parts(label, false)).collect(),
    ))
}

fn picture(
    scenario: &Scenario,
    run: u64,
    rows: Rows,
    table: &Table,
    notes: &mut Vec<String>,
) -> Result<Picture, Error> {
    let Rows { world, values, chosen, ties, q_values, .. } = rows;
    let at = scenario.configuration_of(run)?;
    let solver = Cursor::new(scenario).solver(&at)?;
    let given = solver.given_policy(&world).map_err(|fault| scenario.explain(&fault))?;
    let new = |policy: &[ActionSet], ties: &[ActionSet]| Picture::new(&world, table, &values, policy, ties);
    let mut picture = match given {
        // Four arrows in every cell would say nothing, where the greedy ones show what one improvement does.
        Some(given) if given == table.uniform_policy() && solver.training().is_none() => {
            notes.push(
                "Where the uniform policy is evaluated, arrows show the best actions under its values."
                    .into(),
            );
            new(&ties, &[]).without_route()
        }
        Some(given) => new(&given, &[]),
        None if solver.training().is_some() => new(&ties, &[]),
        None => new(&chosen, &ties),
    };
    picture.q_values = q_values;
    Ok(if solver.horizon().is_some() { picture.without_route() } else { picture })
}

fn read(results: &Results, worlds: &BTreeMap<u64, World>) -> Result<BTreeMap<u64, Rows>, Error> {
    let (scenario, mut reader) = (&results.scenario, results.read(ResultFile::Values)?);
    let mut all = BTreeMap::new();
    for (&run, world) in worlds {
        let names: Vec<String> =
            world.action_names().iter().map(|name| name.trim_start_matches('\'').to_owned()).collect();
        let (values, sets) = (vec![f64::NAN; world.states()], vec![ActionSet::EMPTY; world.states()]);
        let q_values = vec![f64::NAN; if scenario.output.q_values { values.len() * names.len() } else { 0 }];
        all.insert(
            run,
            Rows { world: world.clone(), names, values, chosen: sets.clone(), ties: sets, q_values },
        );
    }
    let [run_at, state_at, value_at, action_at, ties_at] =
        ["run", "state", "value", "action", "best_actions"].map(|name| reader.column(name));
    let (run_at, state_at, value_at, action_at, ties_at) =
        (run_at?, state_at?, value_at?, action_at?, ties_at?);
    let mut has_row = reader.advance()?;
    for (&run, rows) in &mut all {
        let q_columns = rows.world.action_names().into_iter().filter(|_| !rows.q_values.is_empty());
        let q_columns =
            q_columns.map(|name| reader.column(&format!("q_{name}"))).collect::<Result<Vec<_>, _>>()?;
        while has_row && reader.count(run_at)? <= run {
            let (state, number) =
                (reader.count(state_at)? as usize, |at| reader.field(at).parse().unwrap_or(f64::NAN));
            if reader.count(run_at)? == run && state < rows.values.len() {
                rows.values[state] = number(value_at);
                [rows.chosen[state], rows.ties[state]] =
                    [action_at, ties_at].map(|at| rows.actions(reader.field(at)));
                let q_values = rows.q_values.iter_mut().skip(state * q_columns.len());
                q_values.zip(&q_columns).for_each(|(q, &at)| *q = number(at));
            }
            has_row = reader.advance()?;
        }
    }
    Ok(all)
}

impl Rows {
    /// Reads a list such as `up|right`. The names are in order, and a table's may hold a bar of their own.
    fn actions(&self, mut list: &str) -> ActionSet {
        ActionSet::all(self.names.len()).filter(|action| {
            let (name, text) = (&*self.names[action], list.trim_start_matches('\''));
            // Most names differ at once, which is much quicker to see for each of a million rows.
            let rest = Some(text)
                .filter(|text| text.bytes().next() == name.bytes().next())
                .and_then(|text| text.strip_prefix(name));
            let rest =
                rest.and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('|') });
            rest.map(|rest| list = rest).is_some()
        })
    }
}
