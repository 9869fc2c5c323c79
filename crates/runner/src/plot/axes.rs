//! A result against the axes of a sweep: lines for one axis, and a heat map for two.

use std::collections::HashSet;

use colorous::Color;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Results;
use super::chart::{self, Chart, MOST_SERIES, PLOT_WIDTH, Point, Series, ruler_around};
use super::frame::{COLOUR_BAR_WIDTH, Frame, Ruler, draw_colour_bar};
use super::svg::{Area, Svg, text_width};
use crate::report::Sheet;
use crate::scenario::{Axis, Kind, Place};
use crate::view::{Scale, brief, extent};

/// A longer axis is sampled.
const MOST_SLOTS: usize = 128;
/// More changes of policy than this would only hatch a line chart.
const MOST_CHANGES: usize = 40;
const UNDEFINED: Color = Color { r: 178, g: 178, b: 178 };

struct Outcomes<'r> {
    results: &'r Results,
    /// For each configuration, its place and its regret or other result.
    rows: Vec<(Place, Point)>,
    metric: Option<&'r str>,
    /// For each world, a hash of its optimal actions. Empty if no planner found them.
    policies: Vec<u64>,
}

pub(super) fn draw(results: &Results, metric: Option<&str>) -> anyhow::Result<Vec<(String, String)>> {
    let scenario = &results.scenario;
    let mut outcomes = Outcomes { results, rows: Vec::new(), metric, policies: policies(results)? };
    let mut sheet = Sheet::open(&results.folder.join("summary.csv"))?;
    for place in scenario.configurations() {
        if sheet.advance()? {
            let point = Point::read(&sheet, 0.0, outcomes.metric(scenario.kind(&place)));
            outcomes.rows.push((place, point));
        }
    }
    let mut files = Vec::new();
    for (at, axis) in scenario.axes.iter().enumerate().filter(|(_, axis)| axis.len > 1) {
        let name: String = axis
            .name
            .chars()
            .map(|c| if c.is_alphanumeric() || "._".contains(c) { c } else { '-' })
            .take(100)
            .collect();
        files.extend(outcomes.lines(at).map(|svg| (format!("lines-{name}.svg"), svg)));
    }
    for (block, kind) in scenario.blocks.iter().map(|block| block.kind).enumerate() {
        files.extend(outcomes.map(block)?.map(|svg| (format!("map-{}.svg", kind.name()), svg)));
    }
    Ok(files)
}

fn policies(results: &Results) -> anyhow::Result<Vec<u64>> {
    let scenario = &results.scenario;
    let planner = scenario.first_run_of(|kind| matches!(kind, Kind::ValueIteration | Kind::PolicyIteration));
    let Some(planner) = planner.filter(|_| scenario.output.values && scenario.worlds > 1) else {
        return Ok(Vec::new());
    };
    let mut sheet = Sheet::open(&results.folder.join("values.csv"))?;
    let (run_at, ties_at) = (sheet.column("run")?, sheet.column("best_actions")?);
    let mut policies = vec![0; scenario.worlds as usize];
    while sheet.advance()? {
        let run = sheet.count(run_at)?;
        if let Some(hash) = policies.get_mut((run / scenario.runs_per_world) as usize)
            && run % scenario.runs_per_world == planner
        {
            *hash = xxh3_64_with_seed(sheet.field(ties_at).as_bytes(), *hash);
        }
    }
    Ok(policies)
}

fn slot_ruler(axis: &Axis, stride: usize, room: f64, label_size: fn(&str) -> f64) -> Ruler {
    // A few long labels are cut short, so that none is left out.
    let crowded = |text: &str| axis.len <= 8 && label_size(text) + 10.0 > room / axis.len as f64;
    let label = |slot: usize| {
        let whole = brief(&axis.text((slot * stride) as u64));
        let mut text = if crowded(&whole) { whole.replace([' ', '{', '}'], "") } else { whole };
        while crowded(&text) {
            text = text.chars().take(text.chars().count() - 2).chain(['…']).collect();
        }
        text
    };
    Ruler::slots(&axis.name, (axis.len as usize).div_ceil(stride), room, label_size, label)
}

impl Outcomes<'_> {
    fn metric(&self, kind: Kind) -> &str {
        self.metric.unwrap_or(if matches!(kind, Kind::Learner(_)) { "regret" } else { "start_value" })
    }

    fn indices(&self, place: &Place) -> Vec<Option<u64>> {
        self.results.scenario.coordinates(place).map(|(_, index)| index).collect()
    }

    fn policy_differs(&self, a: u64, b: u64) -> bool {
        self.policies.get(a as usize) != self.policies.get(b as usize)
    }

    fn lines(&self, along: usize) -> Option<String> {
        let (scenario, axis) = (&self.results.scenario, &self.results.scenario.axes[along]);
        let numbers: Option<Vec<f64>> = (0..axis.len).map(|index| axis.number(index)).collect();
        let rows =
            self.rows.iter().filter_map(|(place, point)| Some((place, *point, self.indices(place)[along]?)));
        let metric = self.metric(scenario.kind(rows.clone().max_by_key(|(place, ..)| place.block)?.0));

        // A line joins the configurations that differ only along this axis.
        let mut lines: Vec<(_, &Place, Vec<(Point, u64)>)> = Vec::new();
        let firsts = rows
            .clone()
            .filter(|(place, _, index)| *index == 0 && self.metric(scenario.kind(place)) == metric);
        let key = |place: &Place| {
            (place.block, [&self.indices(place)[..along], &self.indices(place)[along + 1..]].concat())
        };
        let count = firsts.clone().count();
        lines.extend(
            firsts.step_by(count.div_ceil(MOST_SERIES)).map(|(place, ..)| (key(place), place, Vec::new())),
        );
        for (place, point, index) in rows {
            let (key, x) =
                (key(place), numbers.as_ref().map_or(index as f64, |numbers| numbers[index as usize]));
            lines
                .iter_mut()
                .filter(|line| line.0 == key)
                .for_each(|line| line.2.push((Point { x, ..point }, place.world)));
        }
        lines.iter_mut().for_each(|line| line.2.sort_by(|a, b| a.0.x.total_cmp(&b.0.x)));

        let is_alone = axis.is_on_world() && scenario.worlds == axis.len;
        let changes =
            lines[0].2.windows(2).filter(|pair| is_alone && self.policy_differs(pair[0].1, pair[1].1));
        let changes = Some(changes.map(|pair| pair[0].0.x.midpoint(pair[1].0.x)).collect::<Vec<_>>());
        let series = lines.iter().map(|(_, place, points)| Series {
            name: self.results.label(place, |other| other.name != axis.name),
            points: points.iter().map(|(point, _)| *point).collect(),
        });
        let series: Vec<Series> = series.collect();
        let y = ruler_around(
            metric,
            series.iter().flat_map(|s| &s.points).flat_map(|p| [p.mean, p.low, p.high]),
        )?;
        let x = match numbers.as_ref().and_then(|numbers| Some((extent(numbers.iter().copied())?, numbers))) {
            None => slot_ruler(axis, 1, PLOT_WIDTH, text_width),
            // Most values crowd the low end of a wide range.
            Some(((low, high), numbers))
                if low > 0.0
                    && high >= 100.0 * low
                    && 2 * numbers.iter().filter(|&&n| n <= high / 5.0).count() > numbers.len() =>
            {
                Ruler::logarithmic(&axis.name, low / 1.3, high * 1.3)
            }
            Some((_, numbers)) => ruler_around(&axis.name, numbers.iter().copied())?,
        };
        let has_bands = series.iter().flat_map(|series| &series.points).any(|point| !point.low.is_nan());
        let notes = [
            has_bands.then(|| "mean over seeds, with its 95% interval".to_owned()),
            (lines.len() < count).then(|| format!("{} of {count} lines are drawn", lines.len())),
        ];
        let changes = changes.filter(|changes| changes.len() <= MOST_CHANGES).unwrap_or_default();
        let chart = Chart { caption: String::new(), x, y, series, optimum: None, changes, dotted: true };
        let title = format!("{}: {metric} by {}", self.results.name, axis.name);
        Some(chart::draw(&title, &notes.into_iter().flatten().collect::<Vec<_>>().join("; "), vec![chart]))
    }

    /// A solver's result over its two longest axes, with the others at their first value.
    fn map(&self, block: usize) -> anyhow::Result<Option<String>> {
        let (scenario, rows) =
            (&self.results.scenario, self.rows.iter().filter(|(place, _)| place.block == block));
        let Some((first, _)) = rows.clone().next() else { return Ok(None) };
        let applies = self.indices(first);
        let mut varied: Vec<usize> =
            (0..applies.len()).filter(|&at| applies[at].is_some() && scenario.axes[at].len > 1).collect();
        varied.sort_by_key(|&at| std::cmp::Reverse(scenario.axes[at].len));
        let [across, up, ref fixed @ ..] = varied[..] else { return Ok(None) };
        let axes = [across, up].map(|at| &scenario.axes[at]);
        let strides = axes.map(|axis| (axis.len as usize).div_ceil(MOST_SLOTS));
        let [columns, height] = [0, 1].map(|side| (axes[side].len as usize).div_ceil(strides[side]));

        // From the top row down.
        let mut cells = vec![(f64::NAN, 0); columns * height];
        for (place, point) in rows {
            let indices = self.indices(place);
            let [x, y] = [across, up].map(|at| indices[at].unwrap_or(0) as usize);
            if fixed.iter().all(|&at| indices[at] == Some(0)) && x % strides[0] == 0 && y % strides[1] == 0 {
                cells[(height - 1 - y / strides[1]) * columns + x / strides[0]] = (point.mean, place.world);
            }
        }
        if cells.iter().all(|(mean, _)| !mean.is_finite()) {
            return Ok(None);
        }

        let (x, y) = (
            slot_ruler(axes[0], strides[0], PLOT_WIDTH, text_width),
            slot_ruler(axes[1], strides[1], 340.0, |_| 14.0),
        );
        let frame = Frame {
            area: Area { left: 44.0 + y.label_width(), top: 64.0, width: PLOT_WIDTH, height: 340.0 },
            x,
            y,
        };
        let mut borders = Vec::new();
        for (at, &(_, world)) in cells.iter().enumerate() {
            let corner = |right: f64, up: f64| {
                frame.point((at % columns) as f64 + right, (height - 1 - at / columns) as f64 + up)
            };
            let differs =
                |other: usize| cells.get(other).is_some_and(|&(_, other)| self.policy_differs(world, other));
            borders.extend(
                ((at + 1) % columns > 0 && differs(at + 1)).then(|| [corner(0.5, 0.5), corner(0.5, -0.5)]),
            );
            borders.extend(differs(at + columns).then(|| [corner(-0.5, -0.5), corner(0.5, -0.5)]));
        }
        let metric = self.metric(scenario.kind(first));
        let mut subtitle = self.results.label(first, |axis| axes.iter().all(|shown| shown.name != axis.name));
        if !borders.is_empty() {
            let policies: HashSet<_> =
                cells.iter().map(|&(_, world)| self.policies[world as usize]).collect();
            subtitle += &format!("; white lines part the regions of {} optimal policies", policies.len());
        }
        let title = format!("{}: {metric}", self.results.name);
        let mut svg =
            Svg::new(frame.area.right() + COLOUR_BAR_WIDTH, frame.area.bottom() + 52.0, &title, &subtitle);
        let scale = Scale::of(cells.iter().map(|&(mean, _)| mean));
        let colours: Vec<Color> = cells
            .iter()
            .map(|&(mean, _)| if mean.is_finite() { scale.colour(mean) } else { UNDEFINED })
            .collect();
        svg.mosaic(frame.area, columns, &colours)?;
        svg.path(&borders, r##"stroke="#222" stroke-width="3" stroke-linecap="square""##);
        svg.path(&borders, r##"stroke="#fff" stroke-width="1.5" stroke-linecap="square""##);
        frame.draw_rulers(&mut svg);
        let key = cells.iter().any(|(mean, _)| !mean.is_finite()).then_some((UNDEFINED, "not finite"));
        draw_colour_bar(&mut svg, frame.area, metric, scale, key.as_slice())?;
        Ok(Some(svg.finish()))
    }
}
