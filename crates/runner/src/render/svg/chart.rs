//! Line charts with interval bands.

use super::canvas::{Anchor, Area, BOLD, INK, MARGIN, Svg, TOP};
use super::frame::{Frame, Key};
use super::ruler::Ruler;
use super::series::{MOST_NAMED, Point, Series, spread};
use crate::wording::counted;

/// Okabe and Ito's colours, which stay apart with any colour vision, and then three darker ones.
const COLOURS: [&str; MOST_NAMED] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#882255", "#332288",
    "#999933",
];
const OPTIMUM: &str = "optimal policy";
pub const PLOT_WIDTH: f64 = 540.0;
const PLOT_HEIGHT: f64 = 300.0;
/// More points than this cannot be told apart.
const MOST_POINTS: usize = 600;
/// A grey line only shows a trend.
const MOST_GREY_POINTS: usize = 50;
/// More dots than this would hide their line.
const MOST_DOTS: usize = 40;
/// More marks than this would only hatch the chart.
const MOST_MARKS: usize = 40;

pub struct Chart {
    pub caption: String,
    pub x: Ruler,
    pub y: Ruler,
    pub series: Vec<Series>,
    /// Completes "where ..." for the points that have no mean.
    pub why_undefined: &'static str,
    /// The ends of each stretch of the line that shows what the optimal policy scores.
    pub optimum: Vec<[(f64, f64); 2]>,
    /// Something that happens along x, and where.
    pub marks: (&'static str, Vec<f64>),
    /// Whether each point is a setting or an iteration of its own, and gets a dot.
    pub dotted: bool,
}

/// Draws charts one above the other, in two columns if there are more than three.
pub fn draw(title: &str, charts: Vec<Chart>, mut notes: Vec<String>) -> String {
    const PITCH: f64 = PLOT_HEIGHT + 80.0;
    let all = || charts.iter().flat_map(|chart| &chart.series);
    let has_bands = all().flat_map(|series| &series.points).any(|point| point.low.is_finite());
    let mut svg = Svg::new(title, if has_bands { "mean over seeds, with its 95% interval" } else { "" });
    notes.extend(charts.iter().flat_map(Chart::omissions));
    if all().any(|series| series.points.len() > MOST_POINTS) {
        notes.push(format!("Only {MOST_POINTS} points of each line are drawn."));
    }
    let left = MARGIN + 30.0 + charts.iter().map(|chart| chart.y.label_width()).fold(0.0, f64::max);
    let names = all().filter_map(|series| series.name.as_deref());
    let width = left + PLOT_WIDTH + MARGIN + Key::width(names.chain([OPTIMUM, charts[0].marks.0]));
    let top = TOP + if charts[0].caption.is_empty() { 0.0 } else { 20.0 };
    let columns = if charts.len() > 3 { 2 } else { 1 };
    for (nth, chart) in charts.into_iter().enumerate() {
        let (left, top) = (left + width * (nth % columns) as f64, top + PITCH * (nth / columns) as f64);
        chart.draw(&mut svg, Area { left, top, width: PLOT_WIDTH, height: PLOT_HEIGHT });
    }
    svg.finish(&notes)
}

impl Chart {
    /// A chart of `series` alone.
    pub fn new(x: Ruler, y: Ruler, series: Vec<Series>, why_undefined: &'static str) -> Self {
        let (caption, optimum, marks) = Default::default();
        Self { caption, x, y, series, why_undefined, optimum, marks, dotted: true }
    }

    fn omissions(&self) -> Vec<String> {
        let mut lines: Vec<String> =
            self.series.iter().filter_map(|series| series.gaps(self.why_undefined)).collect();
        let points =
            self.series.iter().filter(|series| series.name.is_some()).flat_map(|series| &series.points);
        let beyond = points.filter(|point| point.mean.is_finite() && !self.y.holds(point.mean)).count();
        if beyond > 0 {
            let beyond = counted(beyond as u64, "point");
            lines.push(format!("The scale leaves out {beyond}, which would flatten the rest."));
        }
        if self.marks.1.len() > MOST_MARKS {
            lines.push(format!(
                "The {} {} times, which is too often to mark.",
                self.marks.0,
                self.marks.1.len()
            ));
        }
        let caption = if self.caption.is_empty() { String::new() } else { format!("{}: ", self.caption) };
        lines.into_iter().map(|line| format!("{caption}{line}")).collect()
    }

    fn draw(self, svg: &mut Svg, area: Area) {
        let (frame, mut key) = (Frame { area, x: self.x, y: self.y }, Vec::new());
        let named = || self.series.iter().filter_map(|series| Some((series.name.as_deref()?, series)));
        svg.text((area.left, area.top - 13.0), Anchor::Start, &self.caption, BOLD);
        frame.draw_grid(svg);
        svg.clipped(area, |svg| {
            let grey = self.series.iter().filter(|series| series.name.is_none());
            let grey = grey.flat_map(|series| means(&frame, &thinned(series, MOST_GREY_POINTS)));
            svg.path(grey, r##"fill="none" stroke="#ccc""##);
            // Many bands overlap, and must be fainter.
            let opacity = if named().count() > 4 { 0.12 } else { 0.22 };
            for ((_, series), colour) in named().zip(COLOURS.iter().cycle()) {
                let style = format!(r#"fill="{colour}" stroke="{colour}" opacity="{opacity}""#);
                svg.path(bands(&frame, &thinned(series, MOST_POINTS)), &style);
            }
            for (nth, (name, series)) in named().enumerate() {
                let (colour, dashes) = (COLOURS[nth % MOST_NAMED], if nth < MOST_NAMED { "none" } else { "7 3" });
                let style = format!(
                    r#"fill="none" stroke="{colour}" stroke-width="2" stroke-linejoin="round" stroke-dasharray="{dashes}""#
                );
                let lines = means(&frame, &thinned(series, MOST_POINTS));
                svg.path(&lines, &style);
                // A point with no neighbour would otherwise not show.
                let dotted = self.dotted && series.points.len() <= MOST_DOTS;
                let dots = lines.iter().filter(|line| line.len() == 1 || dotted).flatten();
                svg.path(
                    dots.map(|&(x, y)| [(x, y), (x + 0.1, y)]),
                    &format!(r#"stroke="{colour}" stroke-width="7" stroke-linecap="round""#),
                );
                key.push((name, style));
            }
            if !self.optimum.is_empty() {
                let style = format!(r#"fill="none" stroke="{INK}" stroke-width="1.5" stroke-dasharray="6 4""#);
                svg.path(self.optimum.iter().map(|ends| ends.map(|(x, y)| frame.point(x, y))), &style);
                key.push((OPTIMUM, style));
            }
            if (1..=MOST_MARKS).contains(&self.marks.1.len()) {
                let style = r##"fill="none" stroke="#666" stroke-width="1.2" stroke-dasharray="2 3""##;
                let places = self.marks.1.iter().map(|&x| frame.point(x, frame.y.low).0);
                svg.path(places.map(|x| [(x, area.top), (x, area.bottom())]), style);
                key.push((self.marks.0, style.to_owned()));
            }
        });
        frame.draw_rulers(svg);
        let mut column = Key { left: area.right() + MARGIN, top: area.top };
        key.iter().for_each(|(name, style)| column.line(svg, style, name));
    }
}

fn thinned(series: &Series, most: usize) -> Vec<Point> {
    spread(series.points.len(), most).map(|at| series.points[at]).collect()
}

/// A stroke through each stretch of finite means.
fn means(frame: &Frame, points: &[Point]) -> Vec<Vec<(f64, f64)>> {
    let stroke = |stretch: &[Point]| stretch.iter().map(|point| frame.point(point.x, point.mean)).collect();
    points.split(|point| !point.mean.is_finite()).map(stroke).collect()
}

/// An outline around each stretch of finite intervals. One that has blown up would only tint the whole chart.
fn bands(frame: &Frame, points: &[Point]) -> Vec<Vec<(f64, f64)>> {
    let outline = |stretch: &[Point]| {
        let back = stretch.iter().rev().map(|point| frame.point(point.x, point.high));
        stretch.iter().map(|point| frame.point(point.x, point.low)).chain(back).collect()
    };
    let is_finite = |point: &Point| point.low.is_finite() && point.high.is_finite();
    let is_blown_up =
        |point: &Point| point.low < frame.y.low && point.mean > frame.y.low && !frame.y.holds(point.mean);
    points.split(|point| !is_finite(point) || is_blown_up(point)).map(outline).collect()
}
