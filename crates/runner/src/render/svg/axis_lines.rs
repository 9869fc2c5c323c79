//! `lines-<axis>.svg`: a metric against one axis. A line joins the configurations that differ only along it.

use super::axis_data::{AxisData, slot_ruler};
use super::canvas::text_width;
use super::chart::{self, Chart, MOST_SERIES, PLOT_WIDTH, Point, Series, ruler_around, why_undefined};
use super::drawing::Drawings;
use super::frame::Ruler;
use crate::render::scale::extent;
use crate::scenario::{Axis, Configuration};

/// More changes of policy than this would only hatch the chart.
const MOST_CHANGES: usize = 40;

struct Line {
    first: Configuration,
    /// The value of each other axis.
    fixed: Vec<Option<u64>>,
    /// In the order of `x`, each with its world.
    points: Vec<(Point, u64)>,
}

pub(super) fn draw(data: &AxisData<'_>, along: usize, drawings: &mut Drawings) {
    let (scenario, axis) = (data.scenario, &data.scenario.numbering.axes[along]);
    let applies = |&solver: &usize| axis.is_on_world() || axis.path[0] == scenario.solvers[solver].name();
    let solvers: Vec<usize> = (0..scenario.solvers.len()).filter(applies).collect();
    let Some(&last) = solvers.last().filter(|_| axis.len > 1) else { return };
    // Learners come last, and are what a sweep with both kinds of solver is about.
    let metric = data.metric(last);
    let numbers: Option<Vec<f64>> = (0..axis.len).map(|index| axis.number(index)).collect();
    let (lines, count) = lines(data, along, metric, numbers.as_deref());

    let mut omissions = Vec::new();
    for solver in solvers.into_iter().filter(|&solver| data.metric(solver) != metric) {
        omissions.push(format!(
            "{} is not drawn; --metric {} shows it.",
            scenario.solvers[solver].name(),
            data.metric(solver)
        ));
    }
    omissions
        .extend((lines.len() < count).then(|| format!("Only {} of {count} lines are drawn.", lines.len())));
    let mut changes = policy_changes(data, axis, &lines[0]);
    if changes.len() > MOST_CHANGES {
        omissions
            .push(format!("The optimal policy changes {} times, which is too often to mark.", changes.len()));
        changes.clear();
    }
    let series = lines.iter().map(|line| Series {
        name: scenario.label(&line.first, |other| other.name != axis.name),
        points: line.points.iter().map(|&(point, _)| point).collect(),
        why_undefined: why_undefined(metric),
    });
    let (series, file) = (series.collect::<Vec<_>>(), format!("lines-{}", axis.name));
    let heights =
        series.iter().flat_map(|series| &series.points).flat_map(|point| [point.mean, point.low, point.high]);
    let Some((x, y)) = ruler_along(axis, numbers.as_deref()).zip(ruler_around(metric, heights)) else {
        return drawings.skip(&file, &format!("No mean of {metric} is finite."));
    };
    omissions
        .extend(drawings.caveat().filter(|_| series.iter().any(|series| series.points[0].low.is_finite())));
    let chart = Chart { caption: String::new(), x, y, series, optimum: None, changes, dotted: true };
    drawings.add(
        &file,
        chart::draw(&format!("{}: {metric} by {}", scenario.name, axis.name), vec![chart], omissions),
    );
}

/// An even sample of the lines that show `metric`, and how many there are in all.
fn lines(data: &AxisData<'_>, along: usize, metric: &str, numbers: Option<&[f64]>) -> (Vec<Line>, usize) {
    // Each configuration with its point, its index along the axis, and the other axes' indices.
    let rows = || {
        data.rows().filter(|(at, _)| data.metric(at.solver) == metric).filter_map(|(at, point)| {
            let mut fixed = data.indices(&at);
            fixed.remove(along).map(|index| (at, point, index, fixed))
        })
    };
    let firsts = || rows().filter(|&(_, _, index, _)| index == 0);
    let count = firsts().count();
    let sample = firsts().step_by(count.div_ceil(MOST_SERIES));
    let mut lines: Vec<Line> =
        sample.map(|(first, _, _, fixed)| Line { first, fixed, points: Vec::new() }).collect();
    for (at, point, index, fixed) in rows() {
        if let Some(line) =
            lines.iter_mut().find(|line| line.first.solver == at.solver && line.fixed == fixed)
        {
            let x = numbers.map_or(index as f64, |numbers| numbers[index as usize]);
            line.points.push((Point { x, ..point }, at.world));
        }
    }
    lines.iter_mut().for_each(|line| line.points.sort_by(|(a, _), (b, _)| a.x.total_cmp(&b.x)));
    (lines, count)
}

/// Where the optimal policy changes, if this axis alone changes the world.
fn policy_changes(data: &AxisData<'_>, axis: &Axis, line: &Line) -> Vec<f64> {
    let is_alone = axis.is_on_world() && data.scenario.worlds() == axis.len;
    let neighbours = line.points.iter().zip(&line.points[1..]);
    let changes = neighbours.filter(|((_, a), (_, b))| is_alone && data.policy(*a) != data.policy(*b));
    changes.map(|((a, _), (b, _))| a.x.midpoint(b.x)).collect()
}

fn ruler_along(axis: &Axis, numbers: Option<&[f64]>) -> Option<Ruler> {
    let Some(numbers) = numbers else { return Some(slot_ruler(axis, 1, PLOT_WIDTH, text_width)) };
    let (low, high) = extent(numbers.iter().copied())?;
    // Most values crowd the lowest fifth of a range of two decades or more.
    let crowded = numbers.iter().filter(|&&number| number <= high / 5.0).count();
    if low > 0.0 && high >= 100.0 * low && 2 * crowded > numbers.len() {
        return Some(Ruler::logarithmic(&axis.name, low / 1.3, high * 1.3));
    }
    ruler_around(&axis.name, numbers.iter().copied())
}
