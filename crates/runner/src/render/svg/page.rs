//! A page of pictures side by side, with one scale and one key.

use super::board::{ARROW_ROOM, Board, pen};
use super::canvas::{Anchor, Area, BOLD, MARGIN, Svg, TOP, text_width};
use super::frame::Key;
use super::heat::NOT_FINITE;
use super::list;
use super::marks::{chevrons, draw_outline, route_styles};
use super::panel::{self, Layer, arrow_stride, best_style};
use crate::render::feature::Feature;
use crate::render::naming::place;
use crate::render::picture::Picture;
use crate::render::route::Stop;
use crate::render::scale::{Scale, TERRAIN, VALUES, rgb};

/// The most tiles that the key describes.
const MOST_TILES: usize = 14;
/// The room for the rulers to the left of a grid and under it.
const RULERS: (f64, f64) = (64.0, 52.0);
const CAPTION_HEIGHT: f64 = 24.0;

impl Picture {
    /// The values as a heat map with the policy, the route and the tiles; for a table, a list. It is a whole file.
    pub fn svg(&self, title: &str) -> String {
        draw(Svg::new(title, ""), &[(String::new(), self)], Layer::Values, Vec::new())
    }
}

/// The columns of a page of `count` panels like `picture`, the room for each, and the largest side of a cell.
fn layout(picture: &Picture, count: usize, layer: Layer) -> (usize, (f64, f64), f64) {
    let aspect = match &picture.scene.viewport {
        viewport if picture.world.is_grid() => viewport.columns.len() as f64 / viewport.rows.len() as f64,
        _ => 0.5,
    };
    // The page comes near the shape of a slide, with rows that are about equally full.
    let columns = ((1.8 * count as f64 / aspect).sqrt() - 0.25).ceil().clamp(1.0, count as f64) as usize;
    let rows = count.div_ceil(columns);
    let columns = count.div_ceil(rows);
    // A cell holds four numbers in place of one.
    let zoom = if layer == Layer::ActionValues { 1.5 } else { 1.0 };
    let room = ((1280.0 / columns as f64).min(960.0), if rows == 1 { 640.0 } else { 520.0 });
    (columns, (zoom * room.0, zoom * room.1), zoom * 80.0)
}

/// Whether the cells of `count` such panels are large enough to be cut into a part for each action.
pub(super) fn fits_action_values(picture: &Picture, count: usize) -> bool {
    let (_, (width, height), largest) = layout(picture, count, Layer::ActionValues);
    let room = Area { left: 0.0, top: 0.0, width, height };
    !picture.world.is_grid() || Board::new(picture, room, largest).side >= 1.5 * ARROW_ROOM
}

/// Draws each picture under its caption. Terrain gets a panel of its own, from the first.
pub(super) fn draw(
    mut svg: Svg,
    pictures: &[(String, &Picture)],
    layer: Layer,
    mut notes: Vec<String>,
) -> String {
    let (first, all) = (pictures[0].1, || pictures.iter().map(|&(_, picture)| picture));
    let q_values = all().flat_map(|picture| picture.shaded().flat_map(|state| picture.q_values_of(state)));
    let values = match layer {
        Layer::ActionValues => Scale::of(q_values.copied(), VALUES),
        _ => Scale::of(all().flat_map(Picture::shaded_values), VALUES),
    };
    let terrain = (layer == Layer::Values && first.scene.has_terrain)
        .then(|| Scale::of(first.shaded().map(|state| first.step_reward(state)), TERRAIN));
    let mut panels: Vec<_> =
        pictures.iter().map(|(caption, picture)| (&**caption, *picture, layer, values)).collect();
    panels.extend(terrain.map(|scale| ("terrain", first, Layer::Terrain, scale)));

    let (columns, (width, height), largest) = layout(first, panels.len(), layer);
    let has_captions = panels.iter().any(|(caption, ..)| !caption.is_empty());
    let caption_height = if has_captions { CAPTION_HEIGHT } else { 0.0 };
    // Captions are bold, and so wider.
    let widest_caption = panels.iter().map(|(caption, ..)| 1.12 * text_width(caption)).fold(0.0, f64::max);
    let (mut right, mut bottom, mut side) = (0.0, TOP, largest);
    for row in panels.chunks(columns) {
        let (mut left, top) = (0.0, bottom + caption_height);
        for &(caption, picture, layer, scale) in row {
            let room = Area { left: left + RULERS.0, top, width, height };
            svg.text((room.left, top - 13.0), Anchor::Start, caption, BOLD);
            let area = if picture.world.is_grid() {
                let board = Board::new(picture, room, largest);
                panel::draw(&mut svg, &board, layer, scale);
                notes.extend(omissions(&board, layer));
                side = side.min(board.side);
                board.frame.area
            } else {
                let (area, note) = list::draw(&mut svg, picture, room, layer, scale);
                notes.extend(note);
                area
            };
            left = area.right().max(room.left + widest_caption - RULERS.0 / 2.0) + MARGIN;
            (right, bottom) = (f64::max(right, left), bottom.max(area.bottom() + RULERS.1));
        }
    }

    let mut key = Key { left: right + 8.0, top: TOP + caption_height };
    key.colour_bar(&mut svg, if layer == Layer::Values { "value" } else { "action value" }, values);
    if all().flat_map(Picture::shaded_values).any(|value| !value.is_finite()) {
        key.swatch(&mut svg, NOT_FINITE, "not finite");
    }
    terrain.into_iter().for_each(|scale| key.colour_bar(&mut svg, "step reward", scale));
    if layer == Layer::ActionValues && first.world.is_grid() {
        key.line(&mut svg, &best_style(largest), "best action");
    } else if all().any(|picture| picture.route.as_ref().is_some_and(|route| !route.steps.is_empty())) {
        let [solid, dotted] = route_styles(side.min(40.0));
        key.line(&mut svg, &solid, "likeliest route");
        if first.world.holdings() > 1 {
            key.line(&mut svg, &dotted, "while holding other items");
        }
        if all()
            .flat_map(|picture| &picture.route)
            .flat_map(|route| &route.steps)
            .any(|step| step.mostly_stays)
        {
            key.line(&mut svg, &dotted, "where it mostly stays put");
        }
    }
    draw_tile_key(&mut svg, &mut key, all().filter(|picture| picture.world.is_grid()));
    notes.extend(first.holding_note().into_iter().chain(route_note(first).filter(|_| panels.len() == 1)));
    let mut seen = std::collections::HashSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    svg.finish(&notes)
}

fn omissions(board: &Board<'_>, layer: Layer) -> impl Iterator<Item = String> {
    let (picture, step, stride) = (board.picture, board.step(), arrow_stride(board.side));
    let has_idle =
        picture.has_idle_ties && picture.active().any(|state| picture.arrows[state] != picture.policy[state]);
    let notes = [
        (step > 1).then(|| format!("Each pixel is the mean of {step} x {step} cells.")),
        (stride > 1).then(|| {
            format!("Arrows are drawn for one cell in {stride} x {stride}, and only rare tiles are named.")
        }),
        has_idle
            .then(|| "A faint arrow ties with the policy's, but at gamma 1 it may get nowhere.".to_owned()),
    ];
    notes.into_iter().flatten().filter(move |_| layer == Layer::Values)
}

fn route_note(picture: &Picture) -> Option<String> {
    let route = picture.route.as_ref()?;
    let last = place(&picture.world, route.last());
    match route.stop {
        Stop::Ends => None,
        Stop::Repeats => Some(format!("The likeliest route comes back to {last}, and is drawn no further.")),
        Stop::Undecided => Some(format!("The route stops at {last}, where the policy prefers no action.")),
        Stop::Scatters => {
            Some(format!("The route stops at {last}, and jumps from there to any of many cells."))
        }
    }
}

fn draw_tile_key<'p>(svg: &mut Svg, key: &mut Key, pictures: impl Iterator<Item = &'p Picture>) {
    let mut tiles: Vec<_> =
        pictures.flat_map(|picture| picture.scene.key.iter().map(move |entry| (entry, picture))).collect();
    tiles.sort_by(|(a, _), (b, _)| (a.feature, &a.text).cmp(&(b.feature, &b.text)));
    tiles.dedup_by(|(a, _), (b, _)| (a.feature, &a.text) == (b.feature, &b.text));
    // The terrain's own scale is its key.
    tiles.retain(|(entry, _)| entry.feature != Feature::Terrain);
    for (entry, picture) in tiles.iter().take(MOST_TILES) {
        match picture.world.cell(entry.states[0]) {
            cell if cell.terminal || !cell.exists => key.swatch(svg, entry.feature.colour(), &entry.text),
            cell => key.entry(svg, &entry.text, |svg, area| {
                draw_outline(svg, area, entry.feature);
                let winds = cell.wind.into_iter().flat_map(|wind| chevrons(area.centre(), wind, 7.0));
                svg.path(winds, &pen(rgb(0), 1.2));
            }),
        }
    }
    if tiles.len() > MOST_TILES {
        key.entry(svg, &format!("and {} more tiles", tiles.len() - MOST_TILES), |_, _| {});
    }
}
