//! Line charts with interval bands.

use super::frame::{Frame, Ruler};
use super::svg::{Anchor, Area, INK, Svg, text_width};
use crate::view::extent;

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

pub struct Series {
    pub name: String,
    pub points: Vec<Point>,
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
pub fn draw(title: &str, subtitle: &str, charts: Vec<Chart>) -> String {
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
    svg.finish()
}

impl Chart {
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
                let points: Vec<Point> = series
                    .points
                    .iter()
                    .copied()
                    .step_by(series.points.len().div_ceil(MOST_POINTS))
                    .collect();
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
                let is_infinite = series.points.iter().any(|point| point.mean.is_infinite());
                legend.push((series.name.clone(), line_style(colour)));
                legend.extend(
                    is_infinite.then(|| ("(infinite in the gaps)".to_owned(), r#"stroke="none""#.to_owned())),
                );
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
