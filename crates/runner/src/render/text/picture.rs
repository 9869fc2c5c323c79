//! A run's policy and values as two grids of text.

use anstyle::Style;
use gridworld_core::{Action, ActionSet, World};

use super::grid::{Content, Panel};
use crate::render::scale::Scale;
use crate::wording::{one_line, short};

/// Above this many rows, boxes would scroll for pages.
const MOST_BOXED_ROWS: usize = 64;
const MOST_COMPACT_ROWS: usize = 256;

pub(super) struct Picture<'p> {
    pub world: &'p World,
    pub actions: Vec<Action>,
    pub values: &'p [f64],
    pub arrows: &'p [u16],
    /// Drawn first.
    pub chosen: &'p [u16],
    pub scale: Scale,
}

impl Picture<'_> {
    /// The most detailed drawing that fits, and how to read it.
    pub fn draw(&self, width: usize) -> (Vec<String>, String) {
        let world = self.world;
        if world.rows() <= MOST_BOXED_ROWS && world.columns() * 4 < width {
            let policy = Panel::boxed("policy", world, |state| self.policy(state));
            let values = Panel::boxed("values", world, |state| self.value(state));
            if policy.width.max(values.width) <= width {
                return (
                    policy.arrange(values, width),
                    "S is a start, and a tile in brackets ends the episode.".into(),
                );
            }
        }
        let step = world.columns().div_ceil(width).max(world.rows().div_ceil(MOST_COMPACT_ROWS));
        let policy = Panel::compact("policy", world, step, |states| self.compact_policy(states));
        let values = Panel::compact("values", world, step, |states| self.compact_value(states));
        let (low, high) = (self.scale.low_label(), short(self.scale.high));
        let squares =
            if step > 1 { format!(" Each character covers {step} x {step} cells.") } else { String::new() };
        let key = format!("To fit, + marks a tie, and digits run from 0 for {low} to 9 for {high}.{squares}");
        (policy.arrange(values, width), key)
    }

    /// The name of a tile worth marking.
    fn mark(&self, state: usize) -> String {
        match self.world.cell(state) {
            cell if cell.terminal => format!("[{}]", one_line(cell.tile)),
            cell if cell.start => "S".to_owned(),
            cell if cell.tile == "." => String::new(),
            cell => one_line(cell.tile).chars().take(3).collect(),
        }
    }

    fn policy(&self, state: usize) -> Content {
        let (chosen, others) =
            (ActionSet(self.chosen[state]), ActionSet(self.arrows[state] & !self.chosen[state]));
        let arrows: String =
            chosen.iter().chain(others.iter()).filter_map(|a| self.actions[a].arrow()).collect();
        let (cell, text) = (self.world.cell(state), format!("{} {arrows}", self.mark(state)));
        let style = if cell.start || cell.terminal { Style::new().bold() } else { Style::new() };
        (!cell.wall).then(|| (text.trim().to_owned(), style))
    }

    fn value(&self, state: usize) -> Content {
        let (cell, value) = (self.world.cell(state), self.values[state]);
        let text = if value.abs() < 1e9 { format!("{value:.2}") } else { short(value) };
        let style = if self.world.is_active(state) { self.scale.style(value) } else { Style::new() };
        (!cell.wall).then(|| (if cell.exists { text } else { self.mark(state) }, style))
    }

    /// The cells of a square that are no walls, unless most are.
    fn open(&self, states: &[usize]) -> Option<Vec<usize>> {
        let open: Vec<usize> = states.iter().copied().filter(|&state| !self.world.cell(state).wall).collect();
        (2 * open.len() >= states.len()).then_some(open)
    }

    fn compact_policy(&self, states: &[usize]) -> Content {
        let world = self.world;
        let is_marked = |&&state: &&usize| {
            world.cell(state).start || world.cell(state).terminal && world.cell(state).tile == "G"
        };
        let open = self.open(states);
        let central = open.as_ref().map(|open| &open[open.len() / 2]);
        let state = *states.iter().find(is_marked).or(central)?;
        let text = match (world.cell(state), ActionSet(self.arrows[state])) {
            (cell, _) if cell.start => "S".to_owned(),
            (cell, ActionSet::EMPTY) => one_line(cell.tile),
            (_, arrows) if arrows.len() > 1 => "+".to_owned(),
            (_, arrows) => arrows.iter().filter_map(|action| self.actions[action].arrow()).collect(),
        };
        Some((text, if is_marked(&&state) { Style::new().invert() } else { Style::new() }))
    }

    fn compact_value(&self, states: &[usize]) -> Content {
        let open = self.open(states)?.into_iter().filter(|&state| self.world.is_active(state));
        let finite: Vec<f64> =
            open.map(|state| self.values[state]).filter(|value| value.is_finite()).collect();
        let mean = finite.iter().sum::<f64>() / finite.len() as f64;
        let text = if mean.is_nan() {
            "·".to_owned()
        } else {
            ((self.scale.share(mean) * 10.0) as u8).min(9).to_string()
        };
        Some((text, self.scale.style(mean)))
    }
}
