//! Learning curves: one chart for each world, one line for each configuration.

use std::collections::{BTreeMap, HashMap};

use solvers::learn::{Budget, Training};
use solvers::plan::Model;
use solvers::reference::OptimalEpisode;
use solvers::registry::Role;

use super::chart::{self, Chart};
use super::drawing::Drawings;
use super::measure::Measure;
use super::ruler::Ruler;
use super::series::{
    MOST_NAMED, Point, Prominence, Series, declutter, prominences, spread, unnamed, why_undefined,
};
use crate::error::Error;
use crate::folder::ResultFile;
use crate::render::scale::extent;
use crate::report::Results;
use crate::scenario::{Axis, Configuration, Cursor, Selection};

const MOST_WORLDS: usize = 6;
/// The optimum is worked out anew after each change of a world, if they are no more than this.
const MOST_OPTIMA: usize = 8;

/// The curves of one world that share a unit of budget.
struct CurveSet {
    by_steps: bool,
    /// What `curves.svg` shows.
    telling: Measure,
    /// When the world changes.
    changes: Vec<Budget>,
    /// What the optimal policy scores, before each change and after the last.
    optima: Vec<Option<OptimalEpisode>>,
    curves: Vec<Curve>,
}

struct Curve {
    at: Configuration,
    prominence: Prominence,
    /// For each of [`Measure::ALL`].
    points: Vec<Vec<Point>>,
    /// The episodes at each point under a budget of steps, and the steps under one of episodes.
    other_unit: Vec<f64>,
}

pub(super) fn draw(
    results: &Results,
    selection: &Selection<'_>,
    drawings: &mut Drawings,
) -> Result<(), Error> {
    let (scenario, mut notes) = (&results.scenario, Vec::new());
    let sets = read(results, selection, &mut notes)?;
    notes.extend(drawings.caveat());
    let mut plot = |file: &str, measure: &dyn Fn(&CurveSet) -> Option<Measure>| {
        let (mut charts, mut notes, mut gaps) = (Vec::new(), notes.clone(), Vec::new());
        for (set, measure) in sets.iter().filter_map(|set| Some((set, measure(set)?))) {
            match set.chart(results, measure) {
                Ok(chart) => charts.push(chart),
                Err(why) => gaps.extend(why),
            }
        }
        if !charts.is_empty() {
            notes.extend(gaps);
            drawings.add(file, chart::draw(&format!("{}: learning curves", scenario.name), charts, notes));
        } else if !gaps.is_empty() {
            drawings.skip(file, &gaps.join(" "));
        }
    };
    let by_steps = |set: &CurveSet| matches!(set.telling, Measure::TotalReward | Measure::Episodes);
    plot("curves", &|set| Some(set.telling));
    plot("curves-return", &|set| by_steps(set).then_some(Measure::Return));
    plot("curves-length", &|_| Some(Measure::Length));
    plot("curves-rate", &|set| (set.telling == Measure::TotalReward).then_some(Measure::RewardRate));
    plot("curves-policy-value", &|_| scenario.output.curve_policy_value.then_some(Measure::PolicyValue));
    plot("curves-value-error", &|_| scenario.output.curve_value_error.then_some(Measure::ValueError));
    Ok(())
}

impl CurveSet {
    /// One with no curves yet, for the world of `learners`.
    fn new(results: &Results, learners: &[Configuration], training: &Training) -> Result<Self, Error> {
        let (output, mut cursor) = (&results.scenario.output, Cursor::new(&results.scenario));
        let (stages, by_steps) =
            (cursor.stages(learners[0].world)?, matches!(training.budget, Budget::Steps(_)));
        let models: Vec<Model> = stages.worlds().map(|world| Model::new(world.table())).collect();
        let predict = learners.iter().all(|at| results.scenario.survey.predictors.contains(&at.solver));
        // Before format 3, the curves had no total reward.
        let has_totals = by_steps && results.manifest.format >= 3;
        let telling = match predict && output.curve_value_error {
            true => Measure::ValueError,
            false => Measure::telling(models.iter().map(|model| &**model.table()), has_totals),
        };
        let max_steps = training.max_steps_in(models[0].table());
        let solved = models.iter().filter(|_| !predict && models.len() <= MOST_OPTIMA);
        let optima = solved.map(|model| OptimalEpisode::of(model, max_steps)).collect();
        let changes = stages.earlier.iter().map(|&(_, after)| after).collect();
        Ok(Self { by_steps, telling, changes, optima, curves: Vec::new() })
    }

    /// Where a change comes along x. Unless it waits for an episode and x counts those, that is another place in
    /// each run, and this is about their mean.
    fn place_of(&self, change: Budget) -> f64 {
        let reached = |curve: &Curve| {
            let (xs, other) = (&curve.points[0], &curve.other_unit);
            match (change, self.by_steps) {
                (Budget::Episodes(count), false) => Some(count as f64),
                // It waits for the episode under way, which half the runs end in this window.
                (Budget::Steps(count), true) => {
                    let due = xs.partition_point(|point| point.x < count as f64);
                    let before = due.checked_sub(1).map_or(0.0, |last| other[last]);
                    let window = other.iter().position(|&episodes| episodes >= before + 0.5)?;
                    Some(if window == due { count as f64 } else { xs[window - 1].x.midpoint(xs[window].x) })
                }
                (Budget::Episodes(count) | Budget::Steps(count), _) => {
                    Some(xs[other.iter().position(|&reached| reached >= count as f64)?].x)
                }
            }
        };
        let places: Vec<f64> = self.curves.iter().filter_map(reached).collect();
        if places.is_empty() { f64::INFINITY } else { places.iter().sum::<f64>() / places.len() as f64 }
    }

    /// The error says why there is nothing to draw.
    fn chart(&self, results: &Results, measure: Measure) -> Result<Chart, Vec<String>> {
        let (scenario, why_undefined) = (&results.scenario, why_undefined(measure.column()));
        let line = |curve: &Curve| Series {
            name: (curve.prominence == Prominence::Named)
                .then(|| scenario.label(&curve.at, |axis| !axis.is_on_world())),
            points: curve.points[measure as usize].clone(),
        };
        let mut series: Vec<Series> = self.curves.iter().map(line).collect();
        declutter(&mut series);
        let caption = scenario.axis_labels(&self.curves[0].at, Axis::is_on_world);
        let end = extent(series.iter().flat_map(|series| &series.points).map(|point| point.x))
            .unwrap_or_default()
            .1;
        let is_exact =
            !self.by_steps && self.changes.iter().all(|change| matches!(change, Budget::Episodes(_)));
        let name = if is_exact { "world changes" } else { "world changes, on average" };
        let changes: Vec<f64> =
            self.changes.iter().map(|&change| self.place_of(change)).take_while(|&x| x < end).collect();
        let bounds = [&[0.0], &changes[..], &[end]].concat();
        let stretches = bounds.windows(2).zip(&self.optima).filter_map(|(ends, best)| {
            let height = Some(measure.optimum(best.as_ref()?)).filter(|height| height.is_finite())?;
            Some([(ends[0], height), (ends[1], height)])
        });
        let optimum: Vec<_> = stretches.collect();
        let Some(y) = measure.ruler(&series, optimum.iter().map(|ends| ends[0].1)) else {
            let gaps = series.iter().filter_map(|series| series.gaps(why_undefined));
            return Err(gaps.map(|gap| format!("{caption} {gap}").trim().to_owned()).collect());
        };
        let x = Ruler::linear(if self.by_steps { "steps" } else { "episodes" }, 0.0, end).counting();
        Ok(Chart { caption, x, y, series, why_undefined, optimum, marks: (name, changes), dotted: false })
    }
}

/// The curves that find room, with notes on the others.
fn read(
    results: &Results,
    selection: &Selection<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<CurveSet>, Error> {
    let (scenario, mut cursor) = (&results.scenario, Cursor::new(&results.scenario));
    let learners = || selection.configurations().filter(|at| scenario.solver_of(at).role() == Role::Learner);
    let mut worlds: Vec<u64> = learners().map(|at| at.world).collect();
    worlds.dedup();
    let shown: Vec<u64> = spread(worlds.len(), MOST_WORLDS).map(|at| worlds[at]).collect();
    if shown.len() < worlds.len() {
        notes.push(format!("Only {} of {} worlds are drawn; --where picks.", shown.len(), worlds.len()));
    }
    let mut groups = BTreeMap::<_, (Training, Vec<Configuration>)>::new();
    for at in learners().filter(|at| shown.contains(&at.world)) {
        let Some(&training) = cursor.solver(&at)?.training() else { continue };
        let key = (at.world, matches!(training.budget, Budget::Steps(_)));
        groups.entry(key).or_insert((training, Vec::new())).1.push(at);
    }
    let sets = groups.values().map(|(training, members)| CurveSet::new(results, members, training));
    let mut sets = sets.collect::<Result<Vec<_>, _>>()?;

    // Only the curves that will be drawn are kept, so a crowded chart takes a first reading to rank them.
    let crowded = groups.values().zip(&sets).filter(|((_, members), _)| members.len() > MOST_NAMED);
    let ranked =
        crowded.flat_map(|((_, members), set)| members.iter().map(|at| (at.runs.start, vec![set.telling])));
    let mut costs = HashMap::new();
    each_curve(results, ranked.collect(), |at, measures, points, _| {
        costs.insert(at.runs.start, measures[0].cost(&points[0]));
    })?;
    let mut drawn = BTreeMap::new();
    for (set, (_, mut members)) in groups.into_values().enumerate() {
        let cost = |at: &Configuration| costs.get(&at.runs.start).copied().unwrap_or(0.0);
        members.sort_by(|a, b| a.solver.cmp(&b.solver).then(cost(a).total_cmp(&cost(b))));
        let prominences = prominences(&members.iter().map(|at| at.solver).collect::<Vec<_>>());
        notes.extend(unnamed(&prominences, ", from each solver's best to its worst"));
        let members =
            members.iter().zip(prominences).enumerate().filter(|(_, (_, p))| *p != Prominence::Absent);
        drawn.extend(members.map(|(rank, (at, prominence))| (at.runs.start, (set, rank, prominence))));
    }
    each_curve(
        results,
        drawn.keys().map(|&run| (run, Measure::ALL.into())).collect(),
        |at, _, points, other_unit| {
            let (set, _, prominence) = drawn[&at.runs.start];
            sets[set].curves.push(Curve { at, prominence, points, other_unit });
        },
    )?;
    sets.iter_mut().for_each(|set| set.curves.sort_by_key(|curve| drawn[&curve.at.runs.start].1));
    notes.dedup();
    Ok(sets)
}

/// Reads some measures of the `wanted` configurations, each named by its first run. See [`Curve`] for the rest.
fn each_curve(
    results: &Results,
    mut wanted: BTreeMap<u64, Vec<Measure>>,
    mut visit: impl FnMut(Configuration, &[Measure], Vec<Vec<Point>>, Vec<f64>),
) -> Result<(), Error> {
    let (mut summary, mut cursor) = (results.read(ResultFile::CurveSummary)?, Cursor::new(&results.scenario));
    let mut configurations = results.scenario.numbering.configurations();
    while let Some(at) = configurations.next().filter(|_| !wanted.is_empty()) {
        let Some(&Training { budget, curve_points, .. }) = cursor.solver(&at)?.training() else { continue };
        let (count, [column, other]) = match budget {
            Budget::Episodes(episodes) => (episodes, ["episode", "steps"]),
            Budget::Steps(steps) => (steps, ["steps", "episode"]),
        };
        let measures = wanted.remove(&at.runs.start).unwrap_or_default();
        let (mut points, mut other_unit) = (vec![Vec::new(); measures.len()], Vec::new());
        for _ in 0..count.min(curve_points) {
            summary.advance()?;
            other_unit.extend(measures.first().map(|_| summary.number(other)));
            for (points, measure) in points.iter_mut().zip(&measures) {
                points.push(measure.read(&summary, summary.number(column), at.runs.end - at.runs.start));
            }
        }
        points.iter_mut().zip(&measures).for_each(|(points, measure)| measure.finish(points));
        if !measures.is_empty() {
            visit(at, &measures, points, other_unit);
        }
    }
    Ok(())
}
