//! `map-<solver>.svg`: a solver's metric over its two longest axes, with any others at their first value.

use std::cmp::Reverse;
use std::collections::HashSet;

use colorous::Color;

use super::axis_data::{AxisData, slot_ruler};
use super::canvas::{Area, Svg, text_width};
use super::chart::PLOT_WIDTH;
use super::drawing::Drawings;
use super::frame::{COLOUR_BAR_WIDTH, Frame, draw_colour_bar};
use crate::render::scale::Scale;

/// A longer axis is sampled.
const MOST_SLOTS: usize = 128;
const MAP_HEIGHT: f64 = 340.0;
const UNDEFINED: Color = Color { r: 178, g: 178, b: 178 };

#[derive(Clone, Copy)]
struct Slot {
    mean: f64,
    /// See [`AxisData::policy`].
    policy: Option<u64>,
}

pub(super) fn draw(data: &AxisData<'_>, solver: usize, drawings: &mut Drawings) {
    let (scenario, numbering) = (data.scenario, &data.scenario.numbering);
    let first = numbering.configuration(numbering.first_run(solver));
    let applies = data.indices(&first);
    let mut varied: Vec<usize> =
        (0..applies.len()).filter(|&at| applies[at].is_some() && numbering.axes[at].len > 1).collect();
    varied.sort_by_key(|&at| Reverse(numbering.axes[at].len));
    let [across, up, ref fixed @ ..] = varied[..] else { return };
    let axes = [across, up].map(|at| &numbering.axes[at]);
    let strides = axes.map(|axis| (axis.len as usize).div_ceil(MOST_SLOTS));
    let [columns, rows] = [0, 1].map(|side| (axes[side].len as usize).div_ceil(strides[side]));

    // From the top row down.
    let mut slots = vec![Slot { mean: f64::NAN, policy: None }; columns * rows];
    for (at, point) in data.rows().filter(|(at, _)| at.solver == solver) {
        let indices = data.indices(&at);
        let [x, y] = [across, up].map(|axis| indices[axis].unwrap_or(0) as usize);
        if fixed.iter().all(|&axis| indices[axis] == Some(0)) && x % strides[0] == 0 && y % strides[1] == 0 {
            slots[(rows - 1 - y / strides[1]) * columns + x / strides[0]] =
                Slot { mean: point.mean, policy: data.policy(at.world) };
        }
    }
    let (metric, file) = (data.metric(solver), format!("map-{}", scenario.solvers[solver].name()));
    if slots.iter().all(|slot| !slot.mean.is_finite()) {
        return drawings.skip(&file, &format!("No mean of {metric} is finite."));
    }

    let x = slot_ruler(axes[0], strides[0], PLOT_WIDTH, text_width);
    let y = slot_ruler(axes[1], strides[1], MAP_HEIGHT, |_| 14.0);
    let frame = Frame {
        area: Area { left: 44.0 + y.label_width(), top: 64.0, width: PLOT_WIDTH, height: MAP_HEIGHT },
        x,
        y,
    };
    let borders = borders(&frame, &slots, columns);
    let mut subtitle = scenario.label(&first, |axis| axes.iter().all(|shown| shown.name != axis.name));
    if !borders.is_empty() {
        let policies: HashSet<_> = slots.iter().map(|slot| slot.policy).collect();
        subtitle += &format!("; white lines part the regions of {} optimal policies", policies.len());
    }
    let title = format!("{}: {metric}", scenario.name);
    let mut svg =
        Svg::new(frame.area.right() + COLOUR_BAR_WIDTH, frame.area.bottom() + 52.0, &title, &subtitle);
    let scale = Scale::of(slots.iter().map(|slot| slot.mean));
    let colour = |slot: &Slot| if slot.mean.is_finite() { scale.colour(slot.mean) } else { UNDEFINED };
    svg.mosaic(frame.area, columns, &slots.iter().map(colour).collect::<Vec<_>>());
    svg.path(&borders, r##"stroke="#222" stroke-width="3" stroke-linecap="square""##);
    svg.path(&borders, r##"stroke="#fff" stroke-width="1.5" stroke-linecap="square""##);
    frame.draw_rulers(&mut svg);
    let key = slots.iter().any(|slot| !slot.mean.is_finite()).then_some((UNDEFINED, "no finite mean"));
    draw_colour_bar(&mut svg, frame.area, metric, scale, key.as_slice());

    let sampled = axes.iter().zip(strides).filter(|&(_, stride)| stride > 1);
    let sampled =
        sampled.map(|(axis, stride)| format!("Only one value in {stride} of {} is drawn.", axis.name));
    let held =
        fixed.iter().map(|&axis| format!("Only the first value of {} is drawn.", numbering.axes[axis].name));
    drawings.add(&file, svg.finish(&sampled.chain(held).collect::<Vec<_>>()));
}

/// The edges between slots whose optimal policies differ.
fn borders(frame: &Frame, slots: &[Slot], columns: usize) -> Vec<[(f64, f64); 2]> {
    let (rows, mut borders) = (slots.len() / columns, Vec::new());
    for (at, slot) in slots.iter().enumerate() {
        let corner = |right: f64, up: f64| {
            frame.point((at % columns) as f64 + right, (rows - 1 - at / columns) as f64 + up)
        };
        let differs = |other: usize| slots.get(other).is_some_and(|other| other.policy != slot.policy);
        borders.extend(
            ((at + 1) % columns > 0 && differs(at + 1)).then(|| [corner(0.5, 0.5), corner(0.5, -0.5)]),
        );
        borders.extend(differs(at + columns).then(|| [corner(-0.5, -0.5), corner(0.5, -0.5)]));
    }
    borders
}
