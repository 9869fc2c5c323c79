//! What is drawn over the colours of a grid: tiles, barriers, jumps and the route.

use colorous::Color;
use gridworld_core::Action;

use super::board::{ARROW_ROOM, Board, Lettering, NUMBER_ROOM, Stroke, Strokes, arrowhead, heading, pen};
use super::canvas::{Anchor, Area, Svg, hex};
use super::heat::Heat;
use super::series::spread;
use crate::render::feature::{Feature, mark};
use crate::render::scale::{ink_on, mix, rgb};
use crate::wording::short;

pub const ROUTE: Color = rgb(0xff9500);
const WHITE: Color = rgb(0xffffff);
/// Where cells are too small for names, starts get a badge each if they are no more than this.
const MOST_BADGES: usize = 20;
/// More arcs than this would cover the grid.
const MOST_JUMPS: usize = 8;
/// A route is drawn through at most this many of its corners, which keeps the file small.
const MOST_CORNERS: usize = 5000;

/// Names, rewards, winds and outlines, or where cells are too small for those a badge on each rare tile. A cell
/// that can be stood on has its name in a corner, if it `has_free_corners`.
pub fn draw_tiles(svg: &mut Svg, board: &Board<'_>, heat: &Heat<'_>, has_free_corners: bool) {
    let (world, side, mut strokes) = (&board.picture.world, board.side, Strokes::default());
    if side < ARROW_ROOM {
        return draw_badges(svg, board);
    }
    for state in board.picture.scene.viewport.states() {
        let (cell, ink) = (world.cell(state), ink_on(heat.colour(state)));
        let (feature, name) = (board.picture.scene.feature(state), mark(&cell));
        let reward =
            cell.reward.map(|reward| format!("{}{}", if reward > 0.0 { "+" } else { "" }, short(reward)));
        let reward = reward.filter(|_| side >= NUMBER_ROOM || name.is_empty()).unwrap_or_default();
        let large = Lettering { ink, size: (0.6 * side).min(19.0), room: side - 6.0, bold: true };
        let small = Lettering { size: (0.22 * side).clamp(8.0, 13.0), room: 0.45 * side, ..large };
        match feature {
            Feature::Wall => {}
            _ if cell.terminal || !cell.exists => {
                let estimate = exit_estimate(board, state, heat).filter(|_| side >= NUMBER_ROOM);
                let (first, second) = match (name.is_empty(), estimate) {
                    (true, estimate) => {
                        (reward, estimate.map(|value| format!("V = {value}")).unwrap_or_default())
                    }
                    (false, Some(value)) => (format!("{name} {reward}"), format!("V = {value}")),
                    (false, None) => (name, reward),
                };
                let lift = if second.is_empty() { 0.0 } else { -0.14 };
                large.write(svg, board.within(state, 0.0, lift), Anchor::Middle, &first);
                let second_line = Lettering { size: (0.27 * side).min(15.0), bold: false, ..large };
                second_line.write(svg, board.within(state, 0.0, 0.22), Anchor::Middle, &second);
            }
            _ => {
                draw_outline(svg, Area::square(board.centre(state), side), feature);
                if !has_free_corners {
                    continue;
                }
                let corner = |right: f64| board.within(state, right, -0.43 + small.size / 2.0 / side);
                if cell.start || !matches!(feature, Feature::Wind | Feature::Terrain) {
                    small.write(svg, corner(-0.42), Anchor::Start, &name);
                }
                small.write(svg, corner(0.42), Anchor::End, &reward);
                if let Some(wind) = cell.wind {
                    let at = board.within(state, 0.35, if reward.is_empty() { -0.3 } else { 0.0 });
                    strokes.add(ink, 1.2, chevrons(at, wind, 0.12 * side));
                }
            }
        }
    }
    strokes.draw(svg);
}

/// The run's value of an exit, if that is not what the exit pays.
fn exit_estimate(board: &Board<'_>, state: usize, heat: &Heat<'_>) -> Option<String> {
    let (cell, value) = (board.picture.world.cell(state), board.picture.values[state]);
    let [estimate, reward] = [value, cell.reward?].map(|number| heat.scale.digits(number));
    (cell.on_leave && value.is_finite() && estimate != reward).then_some(estimate)
}

/// The edge of a cell that can be stood on, if its feature has one.
pub fn draw_outline(svg: &mut Svg, cell: Area, feature: Feature) {
    if feature < Feature::Terrain && feature != Feature::Wind {
        let width = (cell.height / 20.0).clamp(1.5, 3.0);
        let style = format!(r#"fill="none" stroke="{}" stroke-width="{width:.1}""#, hex(feature.colour()));
        svg.rectangle(cell.inset(width / 2.0 + 0.5), &style);
    }
}

/// One for each cell that the wind pushes, up to three.
pub fn chevrons((x, y): (f64, f64), (towards, cells): (Action, f64), size: f64) -> Vec<Stroke> {
    let ((dx, dy), count) = (heading(towards), cells.abs().round().clamp(1.0, 3.0));
    let way = if cells < 0.0 { (-dx, -dy) } else { (dx, dy) };
    let along = |nth: u8| (f64::from(nth) - count / 2.0 + 1.1) * 0.65 * size;
    (0..count as u8)
        .map(|nth| arrowhead((x + along(nth) * way.0, y + along(nth) * way.1), way, size))
        .collect()
}

fn draw_badges(svg: &mut Svg, board: &Board<'_>) {
    let (world, held) = (&board.picture.world, board.picture.held);
    let rare = board.picture.scene.key.iter().filter(|entry| entry.is_landmark());
    let starts = world.starts().iter().filter(|_| held == 0 && world.starts().len() <= MOST_BADGES);
    let tiles = rare.flat_map(|entry| entry.states.iter().map(|&state| (state, entry.feature.colour())));
    for (state, colour) in tiles.chain(starts.map(|&state| (state as usize, WHITE))) {
        let (centre, initial) =
            (board.centre(state), mark(&world.cell(state)).chars().take(1).collect::<String>());
        svg.rectangle(
            Area::square(centre, 18.0),
            &format!(r##"rx="9" fill="{}" stroke="#222""##, hex(colour)),
        );
        let lettering = Lettering { ink: ink_on(colour), size: 12.0, room: 14.0, bold: true };
        lettering.write(svg, centre, Anchor::Middle, &initial);
    }
}

pub fn draw_barriers(svg: &mut Svg, board: &Board<'_>) {
    let (world, viewport) = (&board.picture.world, &board.picture.scene.viewport);
    let mut barriers = Vec::new();
    for row in viewport.rows.clone() {
        for column in viewport.columns.clone() {
            let state = viewport.state(row, column);
            let edge = |right, down| [board.within(state, right, down), board.within(state, 0.5, 0.5)];
            let below =
                row + 1 < viewport.rows.end && world.has_barrier(state, viewport.state(row + 1, column));
            let beside = column + 1 < viewport.columns.end && world.has_barrier(state, state + 1);
            barriers
                .extend(below.then(|| edge(-0.5, 0.5)).into_iter().chain(beside.then(|| edge(0.5, -0.5))));
        }
    }
    svg.path(barriers, &pen(Feature::Wall.colour(), (board.side / 8.0).clamp(1.0, 6.0)));
}

/// An arc from each cell that jumps to each of its landings, if those are few.
pub fn draw_jumps(svg: &mut Svg, board: &Board<'_>) {
    let world = &board.picture.world;
    let jumps = board.picture.scene.key.iter().filter(|entry| entry.feature == Feature::Jump);
    let landings = |state: usize| world.cell(state).landings;
    if jumps.clone().map(|entry| entry.count * landings(entry.states[0]).len()).sum::<usize>() > MOST_JUMPS {
        return;
    }
    let mut arcs = Vec::new();
    for &from in jumps.flat_map(|entry| &entry.states) {
        for &to in landings(from) {
            let ((x, y), (to_x, to_y)) = (board.centre(from), board.centre(to as usize));
            let length = (to_x - x).hypot(to_y - y).max(1.0);
            let (dx, dy) = ((to_x - x) / length, (to_y - y) / length);
            // It bows out to the edge of the cells between, clear of their arrows and numbers.
            let point = |nth: u8| {
                let share = f64::from(nth) / 16.0;
                let aside = board.side.max(ARROW_ROOM) * (0.3 + 0.9 * share * (1.0 - share));
                (x + share * length * dx + aside * dy, y + share * length * dy - aside * dx)
            };
            let (before, tip) = (point(15), point(16));
            let last = (tip.0 - before.0).hypot(tip.1 - before.1).max(0.1);
            arcs.push((0..=16).map(point).collect());
            arcs.push(arrowhead(tip, ((tip.0 - before.0) / last, (tip.1 - before.1) / last), 9.0));
        }
    }
    svg.path(&arcs, &pen(WHITE, 4.5));
    svg.path(&arcs, &pen(mix(Feature::Jump.colour(), rgb(0), 0.15), 2.2));
}

/// How the route is drawn where it holds the items in view, and where it holds others, jumps or mostly stays put.
pub fn route_styles(side: f64) -> [String; 2] {
    let width = (0.16 * side).clamp(3.5, 10.0);
    // Where it is wider than a cell, the walls that it runs along must show through.
    let opacity = if width > side { 0.7 } else { 0.9 };
    let dots = format!(r#"{} stroke-dasharray="0.1 {:.1}""#, pen(ROUTE, 0.6 * width + 1.0), width + 2.5);
    [pen(ROUTE, width) + &format!(r#" opacity="{opacity}""#), dots]
}

/// `lift` is how far above the centres of the cells it runs, in cells.
pub fn draw_route(svg: &mut Svg, board: &Board<'_>, lift: f64) {
    let (world, Some(route)) = (&board.picture.world, &board.picture.route) else { return };
    let offset = |step: &[usize]| {
        let [from, to] = [step[0], step[1]].map(|state| world.coordinates(state));
        (to.0 as isize - from.0 as isize, to.1 as isize - from.1 as isize)
    };
    let is_dotted = |step: &[usize]| {
        let jumps = offset(step).0.abs().max(offset(step).1.abs()) > 1 && world.cell(step[0]).wind.is_none();
        jumps || world.held(step[0]) != board.picture.held
    };
    let steps = route.states.windows(2).zip(&route.steps).filter(|(ends, _)| ends[0] != ends[1]);
    let steps: Vec<_> = steps.map(|(ends, step)| (ends, step.mostly_stays || is_dotted(ends))).collect();
    for stretch in steps.chunk_by(|a, b| a.1 == b.1) {
        let legs = stretch.chunk_by(|a, b| offset(a.0) == offset(b.0)).map(|leg| leg[leg.len() - 1].0[1]);
        let corners: Vec<usize> = [stretch[0].0[0]].into_iter().chain(legs).collect();
        let kept = spread(corners.len(), 2 + MOST_CORNERS * stretch.len() / steps.len());
        let mut line: Stroke = kept.map(|at| board.within(corners[at], 0.0, -lift)).collect();
        // It stops at the edge of an ending, so that the name there stays clear.
        if let [.., before, last] = &mut line[..]
            && world.cell(corners[corners.len() - 1]).terminal
        {
            let share =
                0.46 * board.side / (last.0 - before.0).abs().max((last.1 - before.1).abs()).max(board.side);
            *last = (last.0 + share * (before.0 - last.0), last.1 + share * (before.1 - last.1));
        }
        svg.path([line], &route_styles(board.side)[usize::from(stretch[0].1)]);
    }
}
