//! What surrounds a plot: rulers, their ticks, and the colour bar.

use colorous::Color;

use super::canvas::{Anchor, Area, INK, Svg, hex, text_width};
use crate::render::scale::Scale;
use crate::wording::short;

/// Maps numbers to a share of a plot's side.
pub struct Ruler {
    pub title: String,
    low: f64,
    high: f64,
    log: bool,
    ticks: Vec<(f64, String)>,
}

impl Ruler {
    /// Spans `low` to `high`, with about six round ticks.
    pub fn linear(title: &str, low: f64, high: f64) -> Self {
        let least = 1e-4 * low.abs().max(high.abs());
        let (low, high) = match high - low {
            span if span > least => (low, high),
            _ if least == 0.0 => (-1.0, 1.0),
            _ => (low - 100.0 * least, high + 100.0 * least),
        };
        let unit = libm::pow(10.0, libm::log10((high - low) / 7.0).floor());
        let step = [1.0, 2.0, 5.0]
            .map(|m| m * unit)
            .into_iter()
            .find(|step| (high - low) / step <= 7.0)
            .unwrap_or(10.0 * unit);
        let ticks =
            ((low / step).ceil() as i64..=(high / step + 1e-9).floor() as i64).map(|n| n as f64 * step);
        Self {
            title: title.to_owned(),
            low,
            high,
            log: false,
            ticks: ticks.map(|tick| (tick, short(tick))).collect(),
        }
    }

    pub fn logarithmic(title: &str, low: f64, high: f64) -> Self {
        let (first, last) = (libm::log10(low).ceil() as i32, libm::log10(high).floor() as i32);
        let ticks = (first..=last)
            .step_by(1 + (last - first) as usize / 8)
            .map(|power| libm::pow(10.0, power.into()));
        Self {
            title: title.to_owned(),
            low,
            high,
            log: true,
            ticks: ticks.map(|tick| (tick, short(tick))).collect(),
        }
    }

    /// Slots 0 to `count - 1`, labelled as densely as `room` pixels and `label_size` allow.
    pub fn slots(
        title: &str,
        count: usize,
        room: f64,
        label_size: fn(&str) -> f64,
        label: impl Fn(usize) -> String,
    ) -> Self {
        let widest =
            (0..count).step_by(count.div_ceil(50)).map(|slot| label_size(&label(slot))).fold(0.0, f64::max);
        let needed = (count as f64 * (widest + 10.0) / room).ceil() as usize;
        let round = (0..9)
            .flat_map(|power| [1, 2, 5].map(|m| m * 10usize.pow(power)))
            .find(|&stride| stride >= needed);
        let ticks =
            (0..count).step_by(round.unwrap_or(count)).map(|slot| (slot as f64, label(slot))).collect();
        Self { title: title.to_owned(), low: -0.5, high: count as f64 - 0.5, log: false, ticks }
    }

    /// Runs the other way, as rows do.
    pub fn reversed(self) -> Self {
        Self { low: self.high, high: self.low, ..self }
    }

    pub fn holds(&self, number: f64) -> bool {
        (0.0..=1.0).contains(&self.share(number))
    }

    fn share(&self, number: f64) -> f64 {
        let warp = |number: f64| if self.log { libm::log(number) } else { number };
        // Far-off points are clipped anyway, and must not overflow a renderer's coordinates.
        ((warp(number) - warp(self.low)) / (warp(self.high) - warp(self.low))).clamp(-100.0, 100.0)
    }

    /// The room that its tick labels need beside a plot.
    pub fn label_width(&self) -> f64 {
        self.ticks.iter().map(|(_, label)| text_width(label)).fold(0.0, f64::max)
    }
}

pub struct Frame {
    pub area: Area,
    pub x: Ruler,
    pub y: Ruler,
}

impl Frame {
    pub fn point(&self, x: f64, y: f64) -> (f64, f64) {
        (
            self.area.left + self.x.share(x) * self.area.width,
            self.area.bottom() - self.y.share(y) * self.area.height,
        )
    }

    pub fn draw_grid(&self, svg: &mut Svg) {
        let heights = self.y.ticks.iter().map(|(tick, _)| self.point(self.x.low, *tick).1);
        svg.path(heights.map(|y| [(self.area.left, y), (self.area.right(), y)]), r##"stroke="#e6e6e6""##);
    }

    pub fn draw_rulers(&self, svg: &mut Svg) {
        let (area, mut marks) = (self.area, Vec::new());
        for (tick, label) in &self.x.ticks {
            let x = self.point(*tick, self.y.low).0;
            marks.push([(x, area.bottom()), (x, area.bottom() + 4.0)]);
            svg.text((x, area.bottom() + 14.0), Anchor::Middle, label, "");
        }
        for (tick, label) in &self.y.ticks {
            let y = self.point(self.x.low, *tick).1;
            marks.push([(area.left - 4.0, y), (area.left, y)]);
            svg.text((area.left - 7.0, y), Anchor::End, label, "");
        }
        svg.path(marks, &format!("stroke=\"{INK}\""));
        svg.rectangle(area, &format!("fill=\"none\" stroke=\"{INK}\""));
        svg.text((area.left + area.width / 2.0, area.bottom() + 34.0), Anchor::Middle, &self.x.title, "");
        svg.upright_text(
            (area.left - self.y.label_width() - 20.0, area.top + area.height / 2.0),
            &self.y.title,
        );
    }
}

/// The room that a colour bar and its key need beside a plot.
pub const COLOUR_BAR_WIDTH: f64 = 150.0;
/// The height that they need.
pub const COLOUR_BAR_HEIGHT: f64 = 300.0;

/// Draws the scale to the right of `beside`, and under it a key to the colours that are not on it.
pub fn draw_colour_bar(svg: &mut Svg, beside: Area, title: &str, scale: Scale, key: &[(Color, &str)]) {
    const BANDS: u8 = 48;
    let area = Area { left: beside.right() + 20.0, top: beside.top + 20.0, width: 14.0, height: 180.0 };
    let ruler = Ruler::linear(title, scale.low, scale.high);
    let level = |band: u8| ruler.high - (f64::from(band) + 0.5) / f64::from(BANDS) * (ruler.high - ruler.low);
    svg.text((area.left, beside.top + 5.0), Anchor::Start, title, "");
    svg.mosaic(area, 1, &(0..BANDS).map(|band| scale.colour(level(band))).collect::<Vec<_>>());
    for (tick, label) in &ruler.ticks {
        svg.text(
            (area.right() + 6.0, area.bottom() - ruler.share(*tick) * area.height),
            Anchor::Start,
            label,
            "",
        );
    }
    let lowest = scale.is_cut.then_some((scale.colour(scale.low), "or lower still"));
    for (nth, &(colour, name)) in lowest.iter().chain(key).enumerate() {
        let swatch = Area { top: area.bottom() + 18.0 + 20.0 * nth as f64, height: 14.0, ..area };
        svg.rectangle(swatch, &format!("fill=\"{}\" stroke=\"#999\"", hex(colour)));
        svg.text((swatch.right() + 6.0, swatch.top + 7.0), Anchor::Start, name, "");
    }
}
