//! `values.svg`: one run's values as a heat map, with its policy.

use colorous::Color;
use gridworld_core::{Action, World};

use super::canvas::{Anchor, Area, Svg, hex, text_width};
use super::drawing::Drawings;
use super::frame::{COLOUR_BAR_HEIGHT, COLOUR_BAR_WIDTH, Frame, Ruler, draw_colour_bar};
use crate::error::Error;
use crate::folder::ResultFile;
use crate::render::scale::{Scale, ink_on};
use crate::report::Results;
use crate::scenario::Cursor;
use crate::wording::short;

const LONGEST_SIDE: f64 = 560.0;
/// A larger grid is averaged down to this many pixels a side.
const MOST_PIXELS: usize = 384;
/// The least room for an arrow, and for a number under it.
const ARROW_ROOM: f64 = 16.0;
const NUMBER_ROOM: f64 = 42.0;

const WALL: Color = Color { r: 178, g: 178, b: 178 };
const BLANK: Color = Color { r: 255, g: 255, b: 255 };
const INFINITE: Color = Color { r: 213, g: 94, b: 0 };

struct ValueGrid {
    world: World,
    values: Vec<f64>,
    actions: Vec<Option<Action>>,
    scale: Scale,
}

pub(super) fn draw(results: &Results, run: u64, drawings: &mut Drawings) -> Result<(), Error> {
    let (scenario, configuration) = (&results.scenario, results.scenario.configuration_of(run)?);
    let grid = ValueGrid::read(results, Cursor::new(scenario).world(configuration.world)?, run)?;
    let (rows, columns) = (grid.world.rows(), grid.world.columns());
    let side = (LONGEST_SIDE / rows.max(columns) as f64).min(72.0);
    // A corridor keeps some thickness.
    let (width, height) = ((side * columns as f64).max(24.0), (side * rows as f64).max(24.0));
    let x = Ruler::slots("column", columns, width, text_width, |column| column.to_string());
    let y = Ruler::slots("row", rows, height, |_| 14.0, |row| row.to_string()).reversed();
    let frame = Frame { area: Area { left: 44.0 + y.label_width(), top: 64.0, width, height }, x, y };

    let subtitle = format!("run {run}: {}", scenario.label(&configuration, |_| true));
    let page = (frame.area.right() + COLOUR_BAR_WIDTH, 64.0 + (height + 50.0).max(COLOUR_BAR_HEIGHT));
    let mut svg = Svg::new(page.0, page.1, &format!("{}: values and policy", scenario.name), &subtitle);
    let step = rows.max(columns).div_ceil(MOST_PIXELS);
    let squares =
        (0..rows).step_by(step).flat_map(|top| (0..columns).step_by(step).map(move |left| (top, left)));
    let colours: Vec<Color> = squares.map(|(top, left)| grid.colour(top, left, step)).collect();
    svg.mosaic(frame.area, columns.div_ceil(step), &colours);
    grid.draw_arrows(&mut svg, &frame, side);
    grid.draw_marks(&mut svg, &frame, side);
    frame.draw_rulers(&mut svg);

    let key = [(WALL, "wall"), (BLANK, "end or jump"), (INFINITE, "infinite")];
    let key: Vec<_> = key
        .into_iter()
        .filter(|(special, _)| colours.iter().any(|c| c.as_tuple() == special.as_tuple()))
        .collect();
    draw_colour_bar(&mut svg, frame.area, "value", grid.scale, &key);
    let stride = arrow_stride(side);
    let has_small_values = grid.values.iter().any(|&value| value != 0.0 && value.abs() < 1e-4);
    let omissions = [
        (results.manifest.format == 1 && has_small_values).then(|| {
            "This earlier gridlab could get values under 1e-4, and their arrows, wrong; sweep again."
                .to_owned()
        }),
        (step > 1).then(|| format!("Each pixel is the mean of {step} x {step} cells.")),
        (stride > 1).then(|| format!("Arrows are drawn for one cell in {stride} x {stride}.")),
        (side < ARROW_ROOM)
            .then(|| "Barriers are not drawn, nor any tile but a few starts and endings.".to_owned()),
    ];
    drawings.add("values", svg.finish(&omissions.into_iter().flatten().collect::<Vec<_>>()));
    Ok(())
}

/// Where cells are too small for an arrow each, one in this many along each side gets one.
fn arrow_stride(side: f64) -> usize {
    (ARROW_ROOM / side).ceil() as usize
}

impl ValueGrid {
    fn read(results: &Results, world: World, run: u64) -> Result<Self, Error> {
        let cells = world.rows() * world.columns();
        let (mut values, mut actions) = (vec![f64::NAN; cells], vec![None; cells]);
        let mut reader = results.read(ResultFile::Values)?;
        let [run_at, state_at, value_at, action_at] =
            ["run", "state", "value", "action"].map(|name| reader.column(name));
        let (run_at, state_at, value_at, action_at) = (run_at?, state_at?, value_at?, action_at?);
        while reader.advance()? && reader.count(run_at)? <= run {
            let state = reader.count(state_at)? as usize;
            if reader.count(run_at)? == run && state < cells && world.is_active(state) {
                values[state] = reader.field(value_at).parse().unwrap_or(f64::NAN);
                actions[state] = Action::from_name(reader.field(action_at));
            }
        }
        Ok(Self { scale: Scale::of(values.iter().copied()), world, values, actions })
    }

    /// The colour of a square of cells: that of its mean value, unless it has none.
    fn colour(&self, top: usize, left: usize, step: usize) -> Color {
        let (rows, columns) = (self.world.rows(), self.world.columns());
        let row = |row: usize| row * columns + left..row * columns + (left + step).min(columns);
        let states = (top..(top + step).min(rows)).flat_map(row);
        let finite = states.clone().map(|state| self.values[state]).filter(|value| value.is_finite());
        match finite.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1)) {
            (sum, count @ 1..) => self.scale.colour(sum / f64::from(count)),
            _ if states.clone().any(|state| self.values[state].is_infinite()) => INFINITE,
            _ if self.world.cell(top * columns + left).wall => WALL,
            _ => BLANK,
        }
    }

    fn ink(&self, state: usize) -> String {
        let (row, column) = self.world.coordinates(state);
        hex(ink_on(self.colour(row, column, 1)))
    }

    fn centre(&self, frame: &Frame, state: usize) -> (f64, f64) {
        let (row, column) = self.world.coordinates(state);
        frame.point(column as f64, row as f64)
    }

    fn draw_arrows(&self, svg: &mut Svg, frame: &Frame, side: f64) {
        let (stride, columns) = (arrow_stride(side), self.world.columns());
        let sample = |count: usize| (stride.min(count) / 2..count).step_by(stride);
        let (reach, lift) =
            if side >= NUMBER_ROOM { (0.17 * side, 0.08 * side) } else { (0.3 * side * stride as f64, 0.0) };
        let mut strokes = std::collections::BTreeMap::<String, Vec<Vec<(f64, f64)>>>::new();
        for state in sample(self.world.rows())
            .flat_map(|row| sample(columns).map(move |column| row * columns + column))
        {
            let (Some(action), (x, y)) = (self.actions[state], self.centre(frame, state)) else { continue };
            let (down, right) = action.offset().unwrap_or_default();
            let length = reach / f64::from(down * down + right * right).max(1.0).sqrt();
            let (dx, dy) = if action == Action::Stay {
                (0.4 * reach, 0.0)
            } else {
                (f64::from(right) * length, f64::from(down) * length)
            };
            let at =
                |along: f64, across: f64| (x + along * dx - across * dy, y - lift + along * dy + across * dx);
            strokes.entry(self.ink(state)).or_default().extend(match action {
                Action::Stay => {
                    vec![vec![at(1.0, 0.0), at(0.0, 1.0), at(-1.0, 0.0), at(0.0, -1.0), at(1.0, 0.0)]]
                }
                _ => vec![
                    vec![at(-1.0, 0.0), at(1.0, 0.0)],
                    vec![at(0.35, -0.55), at(1.0, 0.0), at(0.35, 0.55)],
                ],
            });
        }
        for (ink, strokes) in strokes {
            svg.path(
                strokes,
                &format!(r#"fill="none" stroke="{ink}" stroke-width="{:.1}""#, (reach / 6.0).clamp(1.0, 1.8)),
            );
        }
    }

    /// Numbers, tile names and barriers where they fit; otherwise only the starts and the rarer terminals.
    fn draw_marks(&self, svg: &mut Svg, frame: &Frame, side: f64) {
        const MOST_BADGES: usize = 12;
        let world = &self.world;
        let mut badges = std::collections::BTreeMap::<&str, Vec<usize>>::new();
        let mut barriers = Vec::new();
        for state in (0..self.values.len()).filter(|&state| !world.cell(state).wall) {
            let (cell, (x, y), half) = (world.cell(state), self.centre(frame, state), side / 2.0);
            let name = if cell.start { "S" } else { cell.tile };
            if side < ARROW_ROOM {
                if cell.start || cell.terminal {
                    badges.entry(name).or_default().push(state);
                }
                continue;
            }
            let fill = format!("fill=\"{}\"", self.ink(state));
            let name: String = name.chars().take(3).filter(|_| name != ".").collect();
            if self.actions[state].is_none() && !name.is_empty() {
                svg.text(
                    (x, y - 0.04 * side),
                    Anchor::Middle,
                    &name,
                    &format!(r#"{fill} font-weight="bold" font-size="{:.0}""#, (0.6 * side).min(16.0)),
                );
            } else if !name.is_empty() {
                svg.text(
                    (x - half + 2.0, y - half + 7.0),
                    Anchor::Start,
                    &name,
                    &format!(r#"{fill} font-weight="bold" font-size="11""#),
                );
            }
            if side >= NUMBER_ROOM && !self.values[state].is_nan() {
                let value = self.values[state];
                let text = if value.abs() < 1e3 {
                    format!("{value:.2}")
                } else {
                    short(format!("{value:.2e}").parse().unwrap_or(value))
                };
                svg.text((x, y + 0.3 * side), Anchor::Middle, &text, &format!(r#"{fill} font-size="11""#));
            }
            barriers.extend(
                world
                    .has_barrier(state, state + world.columns())
                    .then_some([(x - half, y + half), (x + half, y + half)]),
            );
            let is_barred = (state + 1) % world.columns() > 0 && world.has_barrier(state, state + 1);
            barriers.extend(is_barred.then_some([(x + half, y - half), (x + half, y + half)]));
        }
        svg.path(barriers, &format!(r#"stroke="{}" stroke-width="5""#, hex(WALL)));
        for (name, states) in badges.into_iter().filter(|(_, states)| states.len() <= MOST_BADGES) {
            for (x, y) in states.into_iter().map(|state| self.centre(frame, state)) {
                svg.rectangle(
                    Area { left: x - 7.0, top: y - 7.0, width: 14.0, height: 14.0 },
                    r##"rx="7" fill="#fff" stroke="#222""##,
                );
                svg.text(
                    (x, y),
                    Anchor::Middle,
                    &name.chars().take(1).collect::<String>(),
                    r#"font-size="10" font-weight="bold""#,
                );
            }
        }
    }
}
