//! A picture as text: its grids or its list, and the sentences that go with them.

use unicode_width::UnicodeWidthStr;

use super::cells::{Cells, ON_ROUTE};
use super::grid::styled;
use crate::render::feature::Feature;
use crate::render::naming::place;
use crate::render::picture::Picture;
use crate::render::route::{Step, Stop};
use crate::render::scale::{Scale, VALUES, style_on};
use crate::wording::{counted, one_line, short};

/// The most states of a table that are listed.
const MOST_LISTED: usize = 1000;
/// The most tiles that the key describes.
const MOST_TILES: usize = 12;
/// The most stretches of one action that are written of a route.
const MOST_STRETCHES: usize = 16;

/// A picture in parts, so that `show` can put a run's figures between them.
pub(super) struct Drawn {
    pub lines: Vec<String>,
    /// Paragraphs on the route, the tiles and the items.
    pub notes: Vec<String>,
    /// How to read the lines.
    pub key: String,
}

impl Picture {
    /// The policy and the values as grids of at most `width` characters, or for a table as a list. With
    /// `colour` it has ANSI escapes.
    pub fn text(&self, width: usize, colour: bool) -> String {
        let width = width.max(20);
        let Drawn { lines, notes, key } = self.drawn(width, colour);
        joined([lines, vec![String::new()], wrapped(notes.into_iter().chain([key]), width)].concat())
    }

    pub(super) fn drawn(&self, width: usize, colour: bool) -> Drawn {
        let scale = Scale::of(self.shaded_values(), VALUES);
        let (mut lines, key) =
            if self.world.is_grid() { Cells::new(self, scale).draw(width, colour) } else { self.list() };
        if colour && self.world.is_grid() {
            let shade = |step: u8| styled(" ", style_on(scale.colour_at(f64::from(step) / 11.0)), true);
            let ramp: String = (0..12).map(shade).collect();
            lines.push(format!("{} {ramp} {}", scale.low_label(), short(scale.high)));
        }
        let notes = [self.holding_note(), self.route_note(), self.tiles_note(), self.margins_note()];
        Drawn { lines, notes: notes.into_iter().flatten().collect(), key }
    }

    fn list(&self) -> (Vec<String>, String) {
        let ((states, omission), names) = (self.listed(MOST_LISTED), self.world.action_names());
        let line = |[dot, state, value, start, actions]: [&str; 5]| {
            format!("{dot:1} {state:>7} {start:1} {value:>12}  {actions}")
        };
        let rows = states.into_iter().map(|state| {
            let cell = self.world.cell(state);
            let actions: Vec<String> =
                self.best_actions(state).map(|action| one_line(names[action])).collect();
            line([
                if self.is_on_route(state) { ON_ROUTE } else { "" },
                &state.to_string(),
                &short(self.values[state]),
                if cell.start { "S" } else { "" },
                &if cell.terminal { "[ended]".to_owned() } else { actions.join(", ") },
            ])
        });
        let lines = [line(["", "state", "value", "", "policy"])].into_iter().chain(rows).collect();
        (lines, format!("S is a start. {}", omission.unwrap_or_default()))
    }

    fn route_note(&self) -> Option<String> {
        let (world, route, names) = (&self.world, self.route.as_ref()?, self.world.action_names());
        let mut parts = Vec::new();
        let steps: Vec<(Step, &[usize])> = route.steps.iter().copied().zip(route.states.windows(2)).collect();
        let takes = |ends: &[usize]| world.held(ends[0]) != world.held(ends[1]);
        let has_choice = |ends: &[usize]| !self.arrows[ends[0]].is_empty();
        for stretch in steps.chunk_by(|a, b| a.0 == b.0 && !takes(a.1) && has_choice(a.1) == has_choice(b.1))
        {
            let (Step { action, mostly_stays }, ends) = stretch[stretch.len() - 1];
            let mut part = if has_choice(ends) { one_line(names[action]) } else { "any action".to_owned() };
            if stretch.len() > 1 {
                part += &format!(" x{}", stretch.len());
            }
            if mostly_stays {
                part += " (mostly stays put)";
            }
            if let Some(item) = world.with_held(ends[1], 0).filter(|_| takes(ends)) {
                part += &format!(" (takes {})", one_line(world.cell(item).tile));
            }
            parts.push(part);
        }
        if parts.len() > MOST_STRETCHES {
            parts.splice(MOST_STRETCHES - 1..parts.len() - 1, ["…".to_owned()]);
        }
        let (first, last) = (place(world, route.states[0]), place(world, route.last()));
        let stop = match route.stop {
            Stop::Ends => format!("It ends at {last}"),
            Stop::Repeats => format!("It comes back to {last}"),
            Stop::Undecided => format!("The policy prefers no action at {last}"),
            Stop::Scatters => format!("From {last} it jumps to any of many cells"),
        };
        let steps = counted(steps.len() as u64, "step");
        Some(match parts.is_empty() {
            true => format!("There is no likeliest route. {stop}."),
            false => {
                format!("Likeliest route ({ON_ROUTE}): {steps} from {first}: {}. {stop}.", parts.join(", "))
            }
        })
    }

    fn tiles_note(&self) -> Option<String> {
        let key = self.scene.key.iter();
        let mut tiles: Vec<String> =
            key.filter(|entry| entry.feature != Feature::Wall).map(|entry| entry.text.clone()).collect();
        if tiles.len() > MOST_TILES {
            tiles.splice(MOST_TILES.., [format!("and {} more", tiles.len() - MOST_TILES)]);
        }
        (self.world.is_grid() && !tiles.is_empty()).then(|| format!("Tiles: {}.", tiles.join("; ")))
    }

    fn margins_note(&self) -> Option<String> {
        let (world, rows, columns) = (&self.world, &self.scene.viewport.rows, &self.scene.viewport.columns);
        (world.is_grid() && rows.len() * columns.len() < world.rows() * world.columns()).then(|| {
            let [first, last] = [[rows.start, columns.start], [rows.end - 1, columns.end - 1]];
            format!("Solid margins are left out: the grid is drawn from {first:?} to {last:?}.")
        })
    }
}

/// Breaks each paragraph at spaces.
pub(super) fn wrapped(paragraphs: impl Iterator<Item = String>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for paragraph in paragraphs {
        for (nth, word) in paragraph.split(' ').enumerate() {
            match lines.last_mut().filter(|line| nth > 0 && line.width() + word.width() < width) {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(word.to_owned()),
            }
        }
    }
    lines
}

pub(super) fn joined(lines: Vec<String>) -> String {
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
