//! Learning curves: one chart for each world, one line for each configuration.

use solvers::plan::{Model, PolicyEvaluation, ValueIteration};

use super::Results;
use super::chart::{self, Chart, MOST_SERIES, Point, Series, ruler_around};
use super::frame::Ruler;
use crate::report::Sheet;
use crate::scenario::{Axis, Kind, Place, Solver};
use crate::view::extent;

const MOST_CHARTS: usize = 6;

/// Each file, the column it draws, and the title of its ruler.
const PLOTS: [(&str, &str, &str); 3] = [
    ("curves.svg", "mean_return", "reward per episode, undiscounted"),
    ("curves-length.svg", "mean_length", "steps per episode"),
    ("curves-policy-value.svg", "policy_value", "true value of the greedy policy"),
];

/// The curves of one world that share a unit of budget.
struct Panel {
    place: Place,
    unit: String,
    /// For each configuration, its name and its points for each of [`PLOTS`].
    curves: Vec<(String, [Vec<Point>; 3])>,
}

pub(super) fn draw(results: &Results) -> anyhow::Result<Vec<(String, String)>> {
    let (panels, whole) = read(results)?;
    let optima =
        panels.iter().map(|panel| optima(results, &panel.place)).collect::<anyhow::Result<Vec<_>>>()?;
    let mut subtitle = "mean over seeds, with its 95% interval".to_owned();
    if !whole {
        subtitle += &format!("; only the first {MOST_CHARTS} worlds and {MOST_SERIES} settings are drawn");
    }
    let mut files = Vec::new();
    for (plot, (file, _, title)) in PLOTS.into_iter().enumerate() {
        let chart = |(panel, optima): (&Panel, &[f64; 3])| {
            let series = panel
                .curves
                .iter()
                .map(|(name, points)| Series { name: name.clone(), points: points[plot].clone() });
            let (series, optimum) =
                (series.collect::<Vec<_>>(), Some(optima[plot]).filter(|optimum| optimum.is_finite()));
            let (_, end) =
                extent(series.iter().flat_map(|series| series.points.iter().map(|point| point.x)))?;
            let (x, y) = (Ruler::linear(&panel.unit, 0.0, end), height(title, &series, optimum)?);
            let caption = results.settings("", &panel.place, Axis::is_on_world);
            Some(Chart { caption, x, y, series, optimum, changes: Vec::new(), dotted: false })
        };
        let charts: Vec<Chart> = panels.iter().zip(&optima).filter_map(chart).collect();
        if !charts.is_empty() {
            files.push((
                file.to_owned(),
                chart::draw(&format!("{}: learning curves", results.name), &subtitle, charts),
            ));
        }
    }
    Ok(files)
}

/// The first few episodes are often so bad that they would flatten the rest. Then they run off the chart.
fn height(title: &str, series: &[Series], optimum: Option<f64>) -> Option<Ruler> {
    let span = |skipped: fn(usize) -> usize| {
        let points = series.iter().flat_map(|series| &series.points[skipped(series.points.len())..]);
        let (low, high) = extent(points.flat_map(|point| [point.mean, point.low, point.high]))?;
        extent([low, high].into_iter().chain(optimum))
    };
    let (all, late) = (span(|_| 0)?, span(|count| count / 10).filter(|late| late.0 < late.1));
    let room =
        late.map(|(low, high)| (all.0.max(low - 0.5 * (high - low)), all.1.min(high + 0.5 * (high - low))));
    let (low, high) = room.filter(|(low, high)| all.1 - all.0 > 2.0 * (high - low)).unwrap_or(all);
    ruler_around(title, [low, high].into_iter())
}

/// Also says whether every curve found room.
fn read(results: &Results) -> anyhow::Result<(Vec<Panel>, bool)> {
    let (scenario, mut sheet) = (&results.scenario, Sheet::open(&results.folder.join("curve_summary.csv"))?);
    let (mut panels, mut whole, mut has_row) = (Vec::<Panel>::new(), true, sheet.advance()?);
    for place in scenario.configurations().filter(|place| matches!(scenario.kind(place), Kind::Learner(_))) {
        let identity = |sheet: &Sheet| sheet.leading_fields(2 + scenario.axes.len());
        if !has_row {
            break;
        }
        let (own, unit, mut points) =
            (identity(&sheet), sheet.text("budget").to_owned(), <[Vec<Point>; 3]>::default());
        while has_row && identity(&sheet) == own {
            let x = sheet.number(if unit == "steps" { "steps" } else { "episode" });
            points
                .iter_mut()
                .zip(PLOTS)
                .for_each(|(points, (_, metric, _))| points.push(Point::read(&sheet, x, metric)));
            has_row = sheet.advance()?;
        }
        let name = results.label(&place, |axis| !axis.is_on_world());
        let room = panels.len() < MOST_CHARTS;
        match panels.iter_mut().find(|panel| panel.place.world == place.world && panel.unit == unit) {
            Some(panel) if panel.curves.len() < MOST_SERIES => panel.curves.push((name, points)),
            Some(_) => whole = false,
            None if room => panels.push(Panel { place, unit, curves: vec![(name, points)] }),
            None => return Ok((panels, false)),
        }
    }
    Ok((panels, whole))
}

/// What the optimal policy would score on each of [`PLOTS`], with the episodes of the learner at `place`.
fn optima(results: &Results, place: &Place) -> anyhow::Result<[f64; 3]> {
    const MOST_BACKUPS: u64 = 100_000_000;
    let mut cursor = results.scenario.cursor();
    let model = Model::new(cursor.world(place.world)?.table());
    let planner = ValueIteration::default();
    let (table, solution) = (model.table(), planner.solve(&model));
    let (Solver::Learner(learner, _), Some(best)) =
        (cursor.solver(place.block, place.configuration)?, model.assess_solution(&solution).ok())
    else {
        return Ok([f64::NAN; 3]);
    };
    let max_steps = solvers::learn::Training {
        max_steps: learner.settings.max_steps,
        ..solvers::learn::Training::new(learner.settings.budget)
    }
    .max_steps_in(table);
    let is_cut_short = 20.0 * best.expected_steps > max_steps as f64;
    let horizon = max_steps
        .try_into()
        .ok()
        .filter(|_| is_cut_short && max_steps.saturating_mul(table.states() as u64) <= MOST_BACKUPS);
    if is_cut_short && horizon.is_none() {
        return Ok([f64::NAN, f64::NAN, best.optimal_value]);
    }
    let undiscounted = Model::new(table.undiscounted());
    let followed =
        PolicyEvaluation { horizon, ..Default::default() }.solve(&undiscounted, solution.policy)?;
    let steps = followed
        .has_horizon()
        .then(|| undiscounted.assess_solution(&followed).ok())
        .flatten()
        .map_or(best.expected_steps, |within| within.expected_steps);
    Ok([table.at_start(&followed.values).unwrap_or(f64::NAN), steps, best.optimal_value])
}
