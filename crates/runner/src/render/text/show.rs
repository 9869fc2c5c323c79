//! One run: its policy and values, its figures, and the conventions behind them.

use gridworld_core::ActionSet;
use solvers::registry::Role;

use super::pick::Pick;
use super::picture::Picture;
use crate::error::Error;
use crate::render::scale::Scale;
use crate::run::notes;
use crate::scenario::Output;
use crate::store::record::{Record, States, Work};
use crate::wording::{counted, one_line, short};

/// How [`Lab::show`](crate::Lab::show) draws.
#[derive(Clone, Copy, Debug)]
pub struct ShowOptions {
    /// Also list the value of every action.
    pub q_values: bool,
    /// Characters per line; at least 20 are used.
    pub width: usize,
    /// The colours will be seen, so add their key.
    pub colour: bool,
}

pub fn show(pick: Pick<'_>, options: &ShowOptions) -> Result<String, Error> {
    let mut record = pick.compute(&Output { q_values: options.q_values, ..Output::default() })?;
    let states = record.states.take().expect("values were asked for");
    let (world, width, role) = (&pick.world.world, options.width.max(20), pick.registration().role());
    let active = (0..states.values.len()).filter(|&state| world.is_active(state));
    let scale = Scale::of(active.map(|state| states.values[state]));
    let (arrows, legend) = match role {
        Role::Evaluator => (&states.policy, "Arrows show the policy evaluated."),
        Role::Learner => (&states.ties, "Arrows show every best action; ties break at random."),
        Role::Optimiser => (&states.ties, "Arrows show every best action, the policy's first."),
    };
    let picture = Picture {
        world,
        actions: world.actions(),
        values: &states.values,
        arrows,
        chosen: &states.policy,
        scale,
    };

    let mut lines = wrapped(
        [pick.heading()].into_iter().chain(pick.scenario.description.as_deref().map(one_line)),
        width,
    );
    lines.push(String::new());
    let (grids, key) = picture.draw(width);
    lines.extend(grids);
    if options.colour {
        let style = |step: u8| scale.style(scale.low + (scale.high - scale.low) * f64::from(step) / 11.0);
        let ramp: String = (0..12).map(style).map(|style| format!("{style} {style:#}")).collect();
        lines.push(format!("{} {ramp} {}", scale.low_label(), short(scale.high)));
    }
    lines.push(String::new());
    let paragraphs =
        results(&pick, &record).into_iter().chain(conventions(&pick)).chain([format!("{legend} {key}")]);
    lines.extend(wrapped(paragraphs, width));
    lines.extend(q_values(&pick, &states));
    Ok(lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect())
}

fn results(pick: &Pick<'_>, record: &Record) -> Vec<String> {
    let mut lines = vec![match record.work {
        Work::Planned { iterations, error_bound } => {
            let iterations = counted(iterations, "iteration");
            format!(
                "Status: {} after {iterations}, with error at most {}.",
                record.status.name(),
                short(error_bound)
            )
        }
        Work::Learned(learned) => format!(
            "Learned from {} ({} truncated) and {}, with mean return {}.",
            counted(learned.episodes(), "episode"),
            learned.truncated,
            counted(learned.steps, "step"),
            short(learned.mean_return())
        ),
    }];
    lines.extend(notes(record, &pick.solver).map(|note| format!("Note: {note}.")));
    let metrics =
        pick.registration().metrics().iter().map(|name| (name, record.metric(name).unwrap_or(f64::NAN)));
    lines.extend(metrics.map(|(name, figure)| format!("{name}: {}.", short(figure))));
    if let Some((start, judged)) = record.start_value.zip(record.truth.as_ref()) {
        let [start, policy, best, regret] =
            [start, judged.policy_value, judged.optimal_value, judged.regret()].map(short);
        let regret = if record.has(Record::CANNOT_RANK) { "too small to tell".to_owned() } else { regret };
        lines.push(format!(
            "At the start: estimate {start}, policy's true value {policy}, optimum {best}, regret {regret}."
        ));
        let endings = pick
            .world
            .world
            .endings()
            .zip(&judged.endings)
            .filter(|(tile, _)| pick.world.world.has_tile(tile));
        let chances: String =
            endings.map(|(tile, &p)| format!(", P(end at {}) = {}", one_line(tile), short(p))).collect();
        lines.push(format!("Expected steps: {}{chances}.", short(judged.expected_steps)));
    }
    lines
}

fn conventions(pick: &Pick<'_>) -> Vec<String> {
    let world = &pick.world.world;
    let settings = [("gamma", ""), ("step_reward", "0"), ("bump_reward", "0"), ("slip", "0"), ("moves", "4")];
    let settings = settings.map(|(key, default)| format!("{key} {}", pick.world_setting(key, default)));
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
    if let Some(steps) = pick.solver.horizon() {
        text += &format!(" All figures are for {} to go.", counted(steps, "step"));
    }
    vec![format!("World: {}.", settings.join(", ")), text]
}

fn q_values(pick: &Pick<'_>, states: &States) -> Vec<String> {
    let Some(q_values) = states.q_values.as_ref().filter(|q_values| !q_values.is_empty()) else {
        return Vec::new();
    };
    let table = pick.world.model().table();
    let names: String = table.action_names().map(|name| format!("{name:>12} ")).collect();
    let line = |(state, row): (usize, &[f64])| {
        let mark = |action| if ActionSet(states.ties[state]).contains(action) { '*' } else { ' ' };
        let entries: String =
            row.iter().enumerate().map(|(action, &q)| format!("{:>12}{}", short(q), mark(action))).collect();
        format!("{:<12}{entries}", pick.cell(state))
    };
    let rows =
        q_values.chunks(table.actions().len()).enumerate().filter(|&(state, _)| table.is_active(state));
    [String::new(), format!("{:<12}{names}", "Q (* best)")].into_iter().chain(rows.map(line)).collect()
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
