//! The colours of values.

use anstyle::{RgbColor, Style};
use colorous::Color;

use crate::wording::short;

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
        // The lowest half percent may be outliers.
        let rank = values.len() / 200;
        let usual = if rank == 0 { least } else { *values.select_nth_unstable_by(rank, f64::total_cmp).1 };
        let is_cut = usual < high && usual - least > high - usual;
        Self { low: if is_cut { usual } else { least }, high, is_cut }
    }

    /// The low end, for people.
    pub fn low_label(self) -> String {
        short(self.low) + if self.is_cut { " or less" } else { "" }
    }

    /// From 0 to 1.
    pub fn share(self, value: f64) -> f64 {
        if self.high > self.low { ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0) } else { 0.5 }
    }

    pub fn colour(self, value: f64) -> Color {
        colorous::VIRIDIS.eval_continuous(self.share(value))
    }

    pub fn style(self, value: f64) -> Style {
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
    // Rec. 601 luma, in thousandths, against the middle of its range.
    let brightness =
        299 * u32::from(background.r) + 587 * u32::from(background.g) + 114 * u32::from(background.b);
    let level = if brightness > 125_000 { 0 } else { 255 };
    Color { r: level, g: level, b: level }
}
