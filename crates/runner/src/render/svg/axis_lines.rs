//! `lines-<axis>.svg`: a metric against one axis. A line joins the configurations that differ only along it.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::axis_data::AxisData;
use super::canvas::text_width;
use super::chart::{self, Chart, PLOT_WIDTH};
use super::drawing::Drawings;
use super::ruler::Ruler;
use super::series::{Point, Prominence, Series, ceiling, declutter, prominences, unnamed, why_undefined};
use crate::render::scale::extent;
use crate::scenario::{Axis, Configuration};
use crate::wording::{brief, one_line};

/// What runs along the bottom of a plot: one axis, or those of several solvers that set the same key.
struct Along<'d> {
    name: &'d str,
    /// With their places among the scenario's.
    axes: Vec<(usize, &'d Axis)>,
    /// The names of those, and of any that change in step with them.
    moving: Vec<&'d str>,
    /// For each of `axes`, the x of each of its values.
    places: Vec<Vec<f64>>,
    /// The name of each slot, unless all the values are numbers.
    labels: Option<Vec<String>>,
}

struct Line<'d> {
    first: &'d Configuration,
    /// In the order of `x`, each with its world.
    points: Vec<(Point, u64)>,
}

pub(super) fn draw(data: &AxisData<'_>, drawings: &mut Drawings) {
    let axes = &data.scenario.numbering.axes;
    let mut by_key = BTreeMap::<&str, Vec<_>>::new();
    for (at, axis) in axes.iter().enumerate().filter(|(_, axis)| !names_lines(axis)) {
        draw_along(data, &Along::new(&axis.name, vec![(at, axis)], axes), drawings);
        if let Some((_, key)) = axis.name.split_once('.').filter(|_| !axis.is_on_world()) {
            by_key.entry(key).or_default().push((at, axis));
        }
    }
    for (key, alike) in by_key.into_iter().filter(|(_, alike)| alike.len() > 1) {
        draw_along(data, &Along::new(key, alike, axes), drawings);
    }
}

/// Whether an axis mostly repeats its values, as it can in step with another. Each value then has a line along that other.
fn names_lines(axis: &Axis) -> bool {
    let mut seen = HashSet::new();
    !(0..axis.len).any(|index| seen.insert(axis.text(index)) && 2 * seen.len() as u64 > axis.len)
}

impl<'d> Along<'d> {
    fn new(name: &'d str, axes: Vec<(usize, &'d Axis)>, all: &'d [Axis]) -> Self {
        let in_step = all.iter().filter(|axis| axes.iter().any(|(_, own)| own.factor == axis.factor));
        let moving = in_step.filter(|axis| !names_lines(axis)).map(|axis| &*axis.name).collect();
        let numbers = axes.iter().map(|(_, axis)| (0..axis.len).map(|index| axis.number(index)).collect());
        if let Some(places) = numbers.collect() {
            return Self { name, axes, moving, places, labels: None };
        }
        let (mut labels, mut slots) = (Vec::new(), HashMap::new());
        let mut slot = |text: String| {
            *slots.entry(text).or_insert_with_key(|text| {
                labels.push(brief(text));
                (labels.len() - 1) as f64
            })
        };
        let places = axes
            .iter()
            .map(|(_, axis)| (0..axis.len).map(|index| slot(axis.text(index))).collect())
            .collect();
        Self { name, axes, moving, places, labels: Some(labels) }
    }

    /// Whether `axis` changes along a line.
    fn moves(&self, axis: &Axis) -> bool {
        self.moving.contains(&&*axis.name)
    }

    /// `shown` has each x that a line has a point at.
    fn ruler(&self, mut shown: Vec<f64>) -> Option<Ruler> {
        // So few values each get a tick, where round ticks might miss them all.
        const FEW: usize = 10;
        if let Some(labels) = &self.labels {
            return Some(Ruler::labelled(self.name, labels, PLOT_WIDTH, text_width));
        }
        shown.sort_by(f64::total_cmp);
        shown.dedup();
        let log = self.axes.iter().any(|(_, axis)| axis.is_log()) || grow_by_ratios(&shown);
        let ruler = Ruler::around(self.name, shown.iter().copied(), log)?;
        Some(if shown.len() <= FEW { ruler.ticked_at(&shown, PLOT_WIDTH) } else { ruler })
    }
}

/// Whether ascending `numbers` span a factor of 8 or more, and lie much more evenly on a logarithmic ruler.
fn grow_by_ratios(numbers: &[f64]) -> bool {
    let &[low, _, .., high] = numbers else { return false };
    let widest_gap = |warp: fn(f64) -> f64| {
        let gaps = numbers.windows(2).map(|pair| warp(pair[1]) - warp(pair[0]));
        gaps.fold(0.0, f64::max) / (warp(high) - warp(low))
    };
    low > 0.0 && high >= 8.0 * low && 1.25 * widest_gap(libm::log) < widest_gap(|number| number)
}

/// A chart for each metric, since planners and learners have different ones unless one is asked for.
fn draw_along(data: &AxisData<'_>, along: &Along<'_>, drawings: &mut Drawings) {
    let mut by_metric = BTreeMap::<&str, Vec<Line<'_>>>::new();
    for line in lines(data, along) {
        by_metric.entry(&data.metrics[line.first.solver]).or_default().push(line);
    }
    if by_metric.values().flatten().all(|line| line.points.len() < 2) {
        return;
    }
    let (mut charts, mut metrics, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    for (metric, lines) in by_metric {
        match chart(data, along, metric, &lines, &mut notes) {
            Some(chart) => {
                charts.push(chart);
                metrics.push(metric);
            }
            None => notes.push(format!("No mean of {metric} is finite.")),
        }
    }
    let file = format!("lines-{}", along.name);
    if charts.is_empty() {
        return drawings.skip(&file, &notes.join(" "));
    }
    let partners = along.moving.iter().filter(|&&name| along.axes.iter().all(|(_, own)| own.name != name));
    notes.extend(
        partners.map(|name| format!("{} changes in step with {}.", one_line(name), one_line(along.name))),
    );
    let title = format!("{}: {} by {}", data.scenario.name, metrics.join(" and "), along.name);
    drawings.add(&file, chart::draw(&title, charts, notes));
}

/// In the order of their solvers.
fn lines<'d>(data: &'d AxisData<'_>, along: &Along<'_>) -> Vec<Line<'d>> {
    let (mut lines, mut firsts) = (BTreeMap::new(), HashMap::new());
    for (at, point) in &data.rows {
        let mut indices = data.indices(at);
        let mut axes = along.axes.iter().zip(&along.places);
        let Some(x) = axes.find_map(|(&(axis, _), places)| Some(places[indices[axis]? as usize])) else {
            continue;
        };
        for (index, axis) in indices.iter_mut().zip(&data.scenario.numbering.axes) {
            *index = index.filter(|_| !along.moves(axis));
            // An axis that names lines has its first index stand for each value.
            if let Some(index) =
                index.as_mut().filter(|_| along.axes.iter().any(|(_, own)| own.factor == axis.factor))
            {
                *index = *firsts.entry((&axis.name, axis.text(*index))).or_insert(*index);
            }
        }
        let line = lines.entry((at.solver, indices)).or_insert(Line { first: at, points: Vec::new() });
        line.points.push((Point { x, ..*point }, at.world));
    }
    lines.values_mut().for_each(|line| line.points.sort_by(|(a, _), (b, _)| a.x.total_cmp(&b.x)));
    lines.into_values().collect()
}

fn chart(
    data: &AxisData<'_>,
    along: &Along<'_>,
    metric: &str,
    lines: &[Line<'_>],
    notes: &mut Vec<String>,
) -> Option<Chart> {
    let prominences = prominences(&lines.iter().map(|line| line.first.solver).collect::<Vec<_>>());
    notes.extend(unnamed(&prominences, ""));
    let drawn = lines.iter().zip(prominences).filter(|&(_, prominence)| prominence != Prominence::Absent);
    let mut series: Vec<Series> = drawn
        .map(|(line, prominence)| Series {
            name: (prominence == Prominence::Named)
                .then(|| data.scenario.label(line.first, |axis| !along.moves(axis))),
            points: line.points.iter().map(|&(point, _)| point).collect(),
        })
        .collect();
    declutter(&mut series);
    let points = || series.iter().flat_map(|series| &series.points);
    let ceiling = ceiling(metric, &series);
    let shown = || points().filter(|point| point.mean <= ceiling);
    // Over three decades, a linear ruler would show all but the largest means as 0.
    let means = extent(shown().map(|point| point.mean));
    let log = means.is_some_and(|(low, high)| low > 0.0 && high >= 1e3 * low);
    let y = Ruler::around(
        metric,
        shown().flat_map(Point::heights).filter(|&y| y <= ceiling && (!log || y > 0.0)),
        log,
    )?;
    let x = along.ruler(points().map(|point| point.x).collect())?;

    // A mark holds for the whole chart only if all its lines pass through the same worlds.
    let worlds = |line: &Line<'_>| line.points.iter().map(|&(_, world)| world).collect::<Vec<_>>();
    let neighbours =
        lines[0].points.windows(2).filter(|pair| data.policy(pair[0].1) != data.policy(pair[1].1));
    let mut changes: Vec<f64> = neighbours.map(|pair| x.midpoint(pair[0].0.x, pair[1].0.x)).collect();
    if lines.iter().any(|line| worlds(line) != worlds(&lines[0])) {
        changes.clear();
    }
    Some(Chart {
        marks: ("optimal policy changes", changes),
        ..Chart::new(x, y, series, why_undefined(metric))
    })
}
