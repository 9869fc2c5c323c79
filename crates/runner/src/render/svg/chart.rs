//! Line charts with interval bands.

use super::canvas::{Anchor, Area, INK, Svg, text_width};
use super::frame::{Frame, Ruler};
use crate::render::scale::extent;
use crate::report::CsvReader;
use crate::wording::counted;

/// Okabe and Ito's colours, which stay apart with any colour vision.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#666666"];
pub const MOST_SERIES: usize = COLOURS.len();
pub const PLOT_WIDTH: f64 = 520.0;
const PLOT_HEIGHT: f64 = 280.0;
/// More points than this cannot be told apart.
const MOST_POINTS: usize = 600;

/// A mean with its interval. What is missing is NaN.
#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Point {
    /// The statistics of `metric` in the current row of a summary.
    pub fn read(summary: &CsvReader, x: f64, metric: &str) -> Self {
        let [mean, low, high] =
            ["mean", "ci_low", "ci_high"].map(|part| summary.number(&format!("{metric}_{part}")));
        Self { x, mean, low, high }
    }

    /// The same place with nothing to draw.
    pub fn undefined(self) -> Self {
        Self { mean: f64::NAN, low: f64::NAN, high: f64::NAN, ..self }
    }
}

/// Why a mean of this metric can be missing.
pub fn why_undefined(metric: &str) -> &'static str {
    match metric {
        "mean_return" | "mean_length" => "some run finished no episode",
        _ => "some run has no such figure",
    }
}

pub struct Series {
    pub name: String,
    pub points: Vec<Point>,
    /// Completes "where ..." for the points that have no mean.
    pub why_undefined: &'static str,
}

pub struct Chart {
    pub caption: String,
    pub x: Ruler,
    pub y: Ruler,
    pub series: Vec<Series>,
    /// The height of the optimum.
    pub optimum: Option<f64>,
    /// Where along x the optimal policy changes.
    pub changes: Vec<f64>,
    /// Whether each point is a setting of its own, and gets a dot.
    pub dotted: bool,
}

/// A ruler with a margin around the finite `numbers`, if there are any.
pub fn ruler_around(title: &str, numbers: impl Iterator<Item = f64>) -> Option<Ruler> {
    let (low, high) = extent(numbers)?;
    Some(Ruler::linear(title, low - 0.05 * (high - low), high + 0.05 * (high - low)))
}

/// Draws charts one above the other, in two columns if there are more than three.
pub fn draw(title: &str, charts: Vec<Chart>, mut omissions: Vec<String>) -> String {
    let all = || charts.iter().flat_map(|chart| &chart.series);
    let has_bands = all().flat_map(|series| &series.points).any(|point| point.low.is_finite());
    let subtitle = if has_bands { "mean over seeds, with its 95% interval" } else { "" };
    omissions.extend(charts.iter().flat_map(Chart::omissions));
    if let Some(stride) = all().map(Series::stride).max().filter(|&stride| stride > 1) {
        omissions.push(format!("Only one point in {stride} is drawn."));
    }
    const PITCH: f64 = PLOT_HEIGHT + 76.0;
    let left = 40.0 + charts.iter().map(|chart| chart.y.label_width()).fold(0.0, f64::max);
    let names = charts.iter().flat_map(|chart| chart.series.iter().map(|series| text_width(&series.name)));
    let width = left + PLOT_WIDTH + 64.0 + names.fold(text_width("optimal policy changes"), f64::max);
    let columns = if charts.len() > 3 { 2 } else { 1 };
    let mut svg = Svg::new(
        width * columns as f64,
        56.0 + PITCH * charts.len().div_ceil(columns) as f64,
        title,
        subtitle,
    );
    for (nth, chart) in charts.into_iter().enumerate() {
        let (left, top) = (left + width * (nth % columns) as f64, 78.0 + PITCH * (nth / columns) as f64);
        chart.draw(&mut svg, Area { left, top, width: PLOT_WIDTH, height: PLOT_HEIGHT });
    }
    svg.finish(&omissions)
}

impl Series {
    fn stride(&self) -> usize {
        self.points.len().div_ceil(MOST_POINTS).max(1)
    }

    /// Why some of its points are not drawn, if any are not.
    pub fn gaps(&self) -> Option<String> {
        let count = |test: fn(f64) -> bool| self.points.iter().filter(|point| test(point.mean)).count();
        let causes =
            [(count(f64::is_infinite), "the mean is infinite"), (count(f64::is_nan), self.why_undefined)];
        let parts = causes.into_iter().filter(|&(count, _)| count > 0);
        let parts: Vec<String> = parts
            .map(|(count, why)| format!("{count} of {} points, where {why}", self.points.len()))
            .collect();
        (!parts.is_empty()).then(|| format!("{} lacks {}.", self.name, parts.join(", and ")))
    }
}

impl Chart {
    fn omissions(&self) -> Vec<String> {
        let points = self.series.iter().flat_map(|series| &series.points);
        let beyond = points.filter(|point| point.mean.is_finite() && !self.y.holds(point.mean)).count();
        let beyond = (beyond > 0).then(|| {
            format!(
                "The scale leaves out {}, which would flatten the rest.",
                counted(beyond as u64, "early point")
            )
        });
        let caption = if self.caption.is_empty() { String::new() } else { format!("{}: ", self.caption) };
        self.series
            .iter()
            .filter_map(Series::gaps)
            .chain(beyond)
            .map(|line| format!("{caption}{line}"))
            .collect()
    }

    fn draw(self, svg: &mut Svg, area: Area) {
        let frame = Frame { area, x: self.x, y: self.y };
        let line_style = |colour: &str| {
            format!(r#"fill="none" stroke="{colour}" stroke-width="2" stroke-linejoin="round""#)
        };
        let mut legend = Vec::new();
        svg.text((area.left, area.top - 12.0), Anchor::Start, &self.caption, r#"font-weight="bold""#);
        frame.draw_grid(svg);
        svg.clipped(area, |svg| {
            for (series, colour) in self.series.iter().zip(COLOURS) {
                let points: Vec<Point> = series.points.iter().copied().step_by(series.stride()).collect();
                let bands =
                    points.split(|point| !(point.low.is_finite() && point.high.is_finite())).map(|stretch| {
                        let back = stretch.iter().rev().map(|point| frame.point(point.x, point.high));
                        stretch
                            .iter()
                            .map(|point| frame.point(point.x, point.low))
                            .chain(back)
                            .collect::<Vec<_>>()
                    });
                svg.path(bands, &format!(r#"fill="{colour}" stroke="{colour}" opacity="0.22""#));
                let means = |stretch: &[Point]| {
                    stretch.iter().map(|point| frame.point(point.x, point.mean)).collect::<Vec<_>>()
                };
                let lines: Vec<_> = points.split(|point| !point.mean.is_finite()).map(means).collect();
                svg.path(&lines, &line_style(colour));
                // A point with no neighbour would otherwise not show.
                let dots = lines
                    .iter()
                    .filter(|line| line.len() == 1 || self.dotted && points.len() <= 40)
                    .flatten();
                svg.path(
                    dots.map(|&(x, y)| [(x, y), (x + 0.1, y)]),
                    &format!(r#"stroke="{colour}" stroke-width="7" stroke-linecap="round""#),
                );
                legend.push((series.name.clone(), line_style(colour)));
            }
            if let Some(optimum) = self.optimum {
                let (y, style) = (
                    frame.point(1.0, optimum).1,
                    format!(r#"stroke="{INK}" stroke-width="1.5" stroke-dasharray="6 4""#),
                );
                svg.path([[(area.left, y), (area.right(), y)]], &style);
                legend.push(("optimal policy".to_owned(), style));
            }
            if !self.changes.is_empty() {
                let (places, style) = (
                    self.changes.iter().map(|&x| frame.point(x, 0.0).0),
                    r##"stroke="#777" stroke-dasharray="2 3""##,
                );
                svg.path(places.map(|x| [(x, area.top), (x, area.bottom())]), style);
                legend.push(("optimal policy changes".to_owned(), style.to_owned()));
            }
        });
        frame.draw_rulers(svg);
        for (nth, (name, style)) in legend.iter().enumerate() {
            let (x, y) = (area.right() + 16.0, area.top + 8.0 + 19.0 * nth as f64);
            svg.path([[(x, y), (x + 24.0, y)]], style);
            svg.text((x + 30.0, y), Anchor::Start, name, "");
        }
    }
}
