//! The `show` command.

use std::io::Write;

use anstyle::Style;
use gridworld_core::{Action, ActionSet, World};

use super::grid::{Content, Panel, Scale};
use super::picked::Picked;
use super::{counted, printable, short};
use crate::cli::Show;
use crate::scenario::{Kind, Output};
use crate::store::{Cells, Record, Work};

/// The width assumed when output goes to a pipe or a file.
const PIPE_WIDTH: usize = 120;
/// Above this many rows, boxes would scroll for pages.
const MOST_BOXED_ROWS: usize = 64;
const MOST_COMPACT_ROWS: usize = 256;

pub fn show(options: &Show) -> anyhow::Result<()> {
    let scenario = options.pick.load()?;
    let picked = Picked::new(&scenario, options.pick.run)?;
    let output = Output { q_values: options.q_values, ..Output::default() };
    let mut record = None;
    picked.site.compute(&picked.solver, picked.seed.as_slice(), &output, &mut |_, done| record = Some(done));
    let mut record = record.expect("one run gives one record");
    let cells = record.cells.take().expect("values were asked for");

    let measured = terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0);
    let width = options.width.or(measured).or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
    let width = width.map_or(PIPE_WIDTH, usize::from).max(20);
    let world = &picked.site.world;
    let scale = Scale::of(
        (0..cells.values.len()).filter(|&state| world.is_active(state)).map(|state| cells.values[state]),
    );
    let arrows = if picked.kind() == Kind::PolicyEvaluation { &cells.policy } else { &cells.ties };
    let picture = Picture {
        world,
        actions: world.actions(),
        values: &cells.values,
        arrows,
        chosen: &cells.policy,
        scale,
    };

    let mut lines =
        wrapped([picked.heading()].into_iter().chain(scenario.description.as_deref().map(printable)), width);
    lines.push(String::new());
    let (grids, key) = picture.draw(width);
    lines.extend(grids);
    if anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never {
        let style = |step: u8| scale.style(scale.low + (scale.high - scale.low) * f64::from(step) / 11.0);
        let ramp: String = (0..12).map(style).map(|style| format!("{style} {style:#}")).collect();
        lines.push(format!("{} {ramp} {}", scale.low_label(), short(scale.high)));
    }
    lines.push(String::new());
    let arrows = match picked.kind() {
        Kind::PolicyEvaluation => "Arrows show the policy evaluated.",
        Kind::Learner(_) => "Arrows show every best action; ties break at random.",
        _ => "Arrows show every best action, the policy's first.",
    };
    lines.extend(wrapped(
        results(&picked, &record).into_iter().chain(conventions(&picked)).chain([format!("{arrows} {key}")]),
        width,
    ));

    let mut out = std::io::BufWriter::new(anstream::stdout());
    lines.iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
    list_q_values(&mut out, &picked, &cells)?;
    Ok(out.flush()?)
}

struct Picture<'p> {
    world: &'p World,
    actions: Vec<Action>,
    values: &'p [f64],
    arrows: &'p [ActionSet],
    /// Drawn first.
    chosen: &'p [ActionSet],
    scale: Scale,
}

impl Picture<'_> {
    /// The most detailed drawing that fits, and how to read it.
    fn draw(&self, width: usize) -> (Vec<String>, String) {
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
            cell if cell.terminal => format!("[{}]", printable(cell.tile)),
            cell if cell.start => "S".to_owned(),
            cell if cell.tile == "." => String::new(),
            cell => printable(cell.tile).chars().take(3).collect(),
        }
    }

    fn policy(&self, state: usize) -> Content {
        let others = self.arrows[state].filter(|action| !self.chosen[state].contains(action));
        let arrows: String =
            self.chosen[state].iter().chain(others.iter()).filter_map(|a| self.actions[a].arrow()).collect();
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
        let text = match (world.cell(state), self.arrows[state]) {
            (cell, _) if cell.start => "S".to_owned(),
            (cell, ActionSet::EMPTY) => printable(cell.tile),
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

fn results(picked: &Picked<'_>, record: &Record) -> Vec<String> {
    let mut lines = vec![match record.work {
        Work::Planned { iterations, error_bound } => {
            let iterations = counted(iterations, "iteration");
            format!(
                "Status: {} after {iterations}, with error at most {}.",
                record.status.name(),
                short(error_bound)
            )
        }
        Work::Learned(totals) => format!(
            "Learned from {} ({} truncated) and {}, with mean return {}.",
            counted(totals.episodes(), "episode"),
            totals.truncated,
            counted(totals.steps, "step"),
            short(totals.mean_return())
        ),
    }];
    lines.extend(crate::report::note(record, &picked.solver).map(|note| format!("Note: {note}.")));
    if let Some((start, judged)) = record.start_value.zip(record.assessment.as_ref()) {
        let [start, policy, best, regret] =
            [start, judged.policy_value, judged.optimal_value, judged.regret()].map(short);
        lines.push(format!(
            "At the start: estimate {start}, policy's true value {policy}, optimum {best}, regret {regret}."
        ));
        let endings = picked
            .site
            .world
            .endings()
            .zip(&judged.endings)
            .filter(|(tile, _)| picked.site.world.has_tile(tile));
        let chances: String =
            endings.map(|(tile, &p)| format!(", P(end at {}) = {}", printable(tile), short(p))).collect();
        lines.push(format!("Expected steps: {}{chances}.", short(judged.expected_steps)));
    }
    lines
}

fn conventions(picked: &Picked<'_>) -> Vec<String> {
    let world = &picked.site.world;
    let settings = [("gamma", ""), ("step_reward", "0"), ("bump_reward", "0"), ("slip", "0"), ("moves", "4")];
    let settings = settings.map(|(key, default)| format!("{key} {}", picked.world_setting(key, default)));
    let terminals =
        (0..world.rows() * world.columns()).map(|state| world.cell(state)).filter(|cell| cell.terminal);
    let mut text =
        "Cells are [row, col] from the top left. A blocked move enters its own cell again.".to_owned();
    if terminals.clone().any(|cell| !cell.on_leave) {
        text += " A terminal that triggers on entry is worth 0.";
    }
    if terminals.clone().any(|cell| cell.on_leave) {
        text += " A terminal that triggers on leaving is worth its reward.";
    }
    if let Some(steps) = picked.solver.horizon() {
        text += &format!(" All figures are for {} to go.", counted(steps, "step"));
    }
    vec![format!("World: {}.", settings.join(", ")), text]
}

fn list_q_values(out: &mut impl Write, picked: &Picked<'_>, cells: &Cells) -> std::io::Result<()> {
    let Some(q_values) = &cells.q_values else { return Ok(()) };
    let (world, actions) = (&picked.site.world, picked.site.world.actions());
    let names: String =
        actions.iter().map(|action| format!("{:>12} ", action.name().unwrap_or_default())).collect();
    writeln!(out, "\n{:<12}{}", "Q (* best)", names.trim_end())?;
    for (state, row) in
        q_values.chunks(actions.len()).enumerate().filter(|(state, _)| world.is_active(*state))
    {
        let entry = |(action, &q)| {
            format!("{:>12}{}", short(q), if cells.ties[state].contains(action) { '*' } else { ' ' })
        };
        writeln!(
            out,
            "{:<12}{}",
            picked.cell(state),
            row.iter().enumerate().map(entry).collect::<String>().trim_end()
        )?;
    }
    Ok(())
}

/// Breaks each paragraph at spaces.
fn wrapped(paragraphs: impl Iterator<Item = String>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for paragraph in paragraphs {
        for (nth, word) in paragraph.split(' ').enumerate() {
            match lines
                .last_mut()
                .filter(|line| nth > 0 && line.chars().count() + word.chars().count() < width)
            {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(word.to_owned()),
            }
        }
    }
    lines
}
