//! One run: its policy and values, its figures, and the conventions behind them.

use gridworld_core::ActionSet;

use super::pick::Pick;
use super::picture::{Drawn, joined, wrapped};
use crate::error::Error;
use crate::render::naming::place;
use crate::render::picture::{Picture, check_held};
use crate::run::notes;
use crate::scenario::Output;
use crate::store::record::{Measures, Record, RunStatus, States, Work};
use crate::wording::{counted, one_line, short};

/// How [`Lab::show`](crate::Lab::show) draws.
#[derive(Clone, Copy, Debug)]
pub struct ShowOptions {
    /// Also list the value of every action.
    pub q_values: bool,
    /// Characters per line; at least 20 are used.
    pub width: usize,
    /// Colour it with ANSI escapes, and add the key to the colours.
    pub colour: bool,
}

pub fn show(pick: Pick<'_>, held: usize, options: &ShowOptions) -> Result<String, Error> {
    let (world, width) = (&pick.world.world, options.width.max(20));
    check_held(world, held)?;
    let mut record = pick.compute(&Output { q_values: options.q_values, ..Output::default() })?;
    let States { values, policy, ties, q_values } = record.states.take().expect("values were asked for");
    let [policy, ties] = [policy, ties].map(|sets| sets.into_iter().map(ActionSet).collect::<Vec<_>>());
    let given = pick.given_policy()?;
    let (followed, others, legend) = match &given {
        Some(given) => (&given[..], &[][..], "the policy evaluated"),
        None if pick.solver.training().is_some() => {
            (&ties[..], &[][..], "the likeliest actions; ties break at random")
        }
        None => (&policy[..], &ties[..], "every best action, the policy's first"),
    };
    let mut picture =
        Picture::new(world, pick.world.model().table(), &values, followed, others).holding(held)?;
    picture.q_values = q_values.unwrap_or_default();
    if pick.solver.horizon().is_some() {
        picture = picture.without_route();
    } else if record.status == RunStatus::Limit {
        picture = picture.stopped_early();
    }

    let Drawn { lines, notes, key } = picture.drawn(width, options.colour);
    let heading = [pick.heading()].into_iter().chain(pick.scenario.description.as_deref().map(one_line));
    let legend = format!("{} {legend}. {key}", if world.is_grid() { "Arrows show" } else { "The list has" });
    let paragraphs = [results(&pick, &record), notes, conventions(&pick, &picture), vec![legend]].concat();
    let parts = [
        wrapped(heading, width),
        lines,
        wrapped(paragraphs.into_iter(), width),
        if options.q_values { q_list(&picture, &ties) } else { Vec::new() },
    ];
    Ok(parts.into_iter().filter(|part| !part.is_empty()).map(joined).collect::<Vec<_>>().join("\n"))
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
    lines.extend(record.measures().map(|Measures { total_reward, updates, value_error }| {
        let (earned, updates) = (short(total_reward), counted(updates, "update"));
        format!("Total reward {earned}; after {updates}, the value error is {}.", short(value_error))
    }));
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

fn conventions(pick: &Pick<'_>, picture: &Picture) -> Vec<String> {
    let world = &pick.world.world;
    let settings = [("gamma", ""), ("step_reward", "0"), ("bump_reward", "0"), ("slip", "0"), ("moves", "4")];
    let settings = settings.map(|(key, default)| format!("{key} {}", pick.world_setting(key, default)));
    let cells = picture.scene.key.iter().map(|entry| world.cell(entry.states[0]));
    let ends = |on_leave| cells.clone().any(|cell| cell.terminal && cell.on_leave == on_leave);
    let horizon =
        pick.solver.horizon().map(|steps| format!("All figures are for {} to go.", counted(steps, "step")));
    let on_grids = [
        Some("Cells are [row, col] from the top left. A blocked move enters its own cell again."),
        ends(false).then_some("A terminal that triggers on entry is worth 0."),
        ends(true).then_some("A terminal that triggers on leaving is worth its reward."),
    ];
    let sentences = on_grids.into_iter().flatten().filter(|_| world.is_grid()).chain(horizon.as_deref());
    let (settings, sentences) =
        (&settings[..if world.is_grid() { settings.len() } else { 1 }], Vec::from_iter(sentences));
    let when = if pick.world.stages().count() > 1 { ", as its last change left it" } else { "" };
    let sentences = (!sentences.is_empty()).then(|| sentences.join(" "));
    [format!("World{when}: {}.", settings.join(", "))].into_iter().chain(sentences).collect()
}

fn q_list(picture: &Picture, ties: &[ActionSet]) -> Vec<String> {
    if picture.q_values.is_empty() {
        return vec!["This learner keeps no action values.".to_owned()];
    }
    let world = &picture.world;
    let names: String = world.action_names().iter().map(|name| format!("{:>12} ", one_line(name))).collect();
    let line = |state: usize| {
        let entry = |(action, &q)| {
            format!("{:>12}{}", short(q), if ties[state].contains(action) { '*' } else { ' ' })
        };
        let entries: String = picture.q_values_of(state).iter().enumerate().map(entry).collect();
        format!("{:<12}{entries}", place(world, world.with_held(state, 0).unwrap_or(state)))
    };
    [format!("{:<12}{names}", "Q (* best)")].into_iter().chain(picture.active().map(line)).collect()
}
