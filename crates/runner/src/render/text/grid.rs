//! Draws a grid of cells as lines of text, boxed or compact.

use anstyle::Style;
use gridworld_core::World;
use unicode_width::UnicodeWidthStr;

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
