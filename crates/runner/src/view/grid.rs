//! Draws a grid of cells as lines of text, boxed or compact.

use anstyle::{RgbColor, Style};
use colorous::Color;
use gridworld_core::World;
use unicode_width::UnicodeWidthStr;

/// The least and the greatest of the finite `numbers`.
pub fn extent(numbers: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    numbers
        .filter(|number| number.is_finite())
        .map(|number| (number, number))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// Maps values to viridis, which reads the same with any colour vision.
#[derive(Clone, Copy)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    /// Some values lie below `low`.
    pub is_cut: bool,
}

impl Scale {
    /// Spans the finite values, except a few far below the rest: one sealed, costly cell would otherwise
    /// leave a whole map in one colour.
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
        let (least, high) = extent(values.iter().copied()).unwrap_or((0.0, 0.0));
        let rank = values.len() / 200;
        let usual = if rank == 0 { least } else { *values.select_nth_unstable_by(rank, f64::total_cmp).1 };
        let is_cut = usual < high && usual - least > high - usual;
        Self { low: if is_cut { usual } else { least }, high, is_cut }
    }

    /// The low end, for people.
    pub fn low_label(self) -> String {
        super::short(self.low) + if self.is_cut { " or less" } else { "" }
    }

    /// From 0 to 1.
    pub fn share(self, value: f64) -> f64 {
        if self.high > self.low { ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0) } else { 0.5 }
    }

    pub fn colour(self, value: f64) -> Color {
        colorous::VIRIDIS.eval_continuous(self.share(value))
    }

    pub(super) fn style(self, value: f64) -> Style {
        let rgb = |Color { r, g, b }| Some(RgbColor(r, g, b).into());
        let colour = self.colour(value);
        if value.is_finite() {
            Style::new().bg_color(rgb(colour)).fg_color(rgb(ink_on(colour)))
        } else {
            Style::new()
        }
    }
}

/// Black or white, whichever reads better on `background`.
pub fn ink_on(background: Color) -> Color {
    let brightness =
        299 * u32::from(background.r) + 587 * u32::from(background.g) + 114 * u32::from(background.b);
    let level = if brightness > 125_000 { 0 } else { 255 };
    Color { r: level, g: level, b: level }
}

/// What one cell shows. `None` is a wall.
pub(super) type Content = Option<(String, Style)>;

/// Lines of equal width.
pub(super) struct Panel {
    pub width: usize,
    pub lines: Vec<String>,
}

impl Panel {
    fn titled(title: &str, width: usize, lines: Vec<String>) -> Self {
        let padding = " ".repeat(title.width().saturating_sub(width));
        let (width, lines) = (width.max(title.width()), lines.into_iter().map(|line| line + &padding));
        Self { lines: [format!("{title:width$}")].into_iter().chain(lines).collect(), width }
    }

    /// A box around every cell, with barriers as heavy lines.
    pub fn boxed(title: &str, world: &World, content: impl Fn(usize) -> Content) -> Self {
        let (rows, columns) = (world.rows(), world.columns());
        let cells: Vec<Content> = (0..rows * columns).map(content).collect();
        let inner = cells.iter().flatten().map(|(text, _)| text.width()).max().unwrap_or(1) + 2;
        let rule = |row: usize, [left, middle, right]: [&str; 3]| {
            let barred = |state: usize| 0 < row && row < rows && world.has_barrier(state - columns, state);
            let edges = (0..columns)
                .map(|column| if barred(row * columns + column) { "━" } else { "─" }.repeat(inner));
            format!("{left}{}{right}", edges.collect::<Vec<_>>().join(middle))
        };
        let mut lines = Vec::new();
        for row in 0..rows {
            lines.push(rule(row, if row == 0 { ["┌", "┬", "┐"] } else { ["├", "┼", "┤"] }));
            let mut line = String::new();
            for (state, cell) in (row * columns..).zip(&cells[row * columns..][..columns]) {
                line +=
                    if state % columns > 0 && world.has_barrier(state - 1, state) { "┃" } else { "│" };
                line += &match cell {
                    Some((text, style)) => {
                        format!("{style}{}{text} {style:#}", " ".repeat(inner - 1 - text.width()))
                    }
                    None => "█".repeat(inner),
                };
            }
            lines.push(line + "│");
        }
        lines.push(rule(rows, ["└", "┴", "┘"]));
        Self::titled(title, columns * (inner + 1) + 1, lines)
    }

    /// One character for each square of `step` cells a side. `content` gets the square's states.
    pub fn compact(title: &str, world: &World, step: usize, content: impl Fn(&[usize]) -> Content) -> Self {
        let (rows, columns) = (world.rows(), world.columns());
        let square = |top: usize, left: usize| {
            let row =
                |row: usize| (left..(left + step).min(columns)).map(move |column| row * columns + column);
            match content(&(top..(top + step).min(rows)).flat_map(row).collect::<Vec<_>>()) {
                Some((text, style)) => {
                    format!("{style}{}{style:#}", if text.width() == 1 { &text } else { "*" })
                }
                None => "█".to_owned(),
            }
        };
        let lines = (0..rows)
            .step_by(step)
            .map(|top| (0..columns).step_by(step).map(|left| square(top, left)).collect());
        Self::titled(title, columns.div_ceil(step), lines.collect())
    }

    /// Side by side if both fit in `width`, and otherwise one above the other.
    pub fn arrange(self, other: Self, width: usize) -> Vec<String> {
        if self.width + 2 + other.width <= width {
            return self
                .lines
                .iter()
                .zip(&other.lines)
                .map(|(left, right)| format!("{left}  {right}"))
                .collect();
        }
        [self.lines, vec![String::new()], other.lines].concat()
    }
}
