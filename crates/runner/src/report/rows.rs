//! The rows that finished runs add to each result file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use gridworld_core::{ActionSet, World};
use solvers::learn::Budget;
use solvers::plan::Status;

use super::line::Line;
use super::summary::{self, Sample, Summary};
use super::{File, Notes};
use crate::scenario::{Place, Scenario, Solver};
use crate::store::{Cells, Record, Work};
use crate::sweep::Site;

/// A world with more cells than this has its values formatted piece by piece as they are written.
const FORMAT_AT_ONCE: usize = 1 << 16;

/// What runs that differ only in their seed have in common.
pub struct Configuration<'c> {
    pub scenario: &'c Scenario,
    pub place: &'c Place,
    pub solver: &'c Solver,
    pub site: &'c Arc<Site>,
}

/// Work that must wait for the rows before it.
pub(super) enum Deferred {
    /// One run's values.
    Values { run: u64, site: Arc<Site>, cells: Cells },
    /// Some runs of a configuration whose other runs are in other tasks.
    Samples { summary: Box<Summary>, samples: Vec<Sample> },
}

/// The rows of one task.
#[derive(Default)]
pub struct Rows {
    /// By [`File`].
    pub(super) text: [Vec<u8>; File::ALL.len()],
    /// Each with how much of `text` goes before it.
    pub(super) deferred: Vec<([usize; File::ALL.len()], Deferred)>,
    pub(super) notes: Notes,
    deferred_size: usize,
    /// The scenario, solver and axis fields of the configuration at hand.
    prefix: Vec<u8>,
}

pub(super) fn header(file: File, scenario: &Scenario) -> Vec<u8> {
    let words = |words: &str| words.split_whitespace().map(String::from).collect::<Vec<_>>();
    let axes: Vec<String> = scenario.axes.iter().map(|axis| axis.name.clone()).collect();
    let probed = scenario.output.curve_policy_value;
    let columns = match file {
        File::Runs => vec![
            words("run scenario solver"),
            axes,
            words(
                "seed status iterations error_bound episodes steps mean_return start_value policy_value optimal_value",
            ),
            words("regret episodes_ended episodes_truncated saw_reward expected_steps"),
            scenario.survey.endings.iter().map(|tile| format!("p_end_{tile}")).collect(),
            words("note"),
        ],
        File::Values => {
            let actions = scenario.survey.actions().filter(|_| scenario.output.q_values);
            vec![
                words("run state row col value action best_actions"),
                actions.map(|a| format!("q_{}", a.name().unwrap_or_default())).collect(),
            ]
        }
        File::Curves => {
            let probed = words(if probed { "policy_value" } else { "" });
            vec![words("run solver"), axes, words("seed episode steps mean_return mean_length"), probed]
        }
        File::Summary => vec![words("scenario solver"), axes, summary::columns()],
        File::CurveSummary => vec![words("scenario solver"), axes, summary::curve_columns(probed)],
        File::Timings => vec![words("run build_seconds solve_seconds evaluate_seconds")],
    };
    let mut bytes = Vec::new();
    columns.iter().flatten().fold(&mut Line(&mut bytes), |line, column| line.text(column)).end();
    bytes
}

/// What is unusual about a run, if anything.
pub fn note(record: &Record, solver: &Solver) -> Option<&'static str> {
    let cap = match solver {
        Solver::ValueIteration(settings) => settings.cap(),
        _ => None,
    };
    match (record.status, &record.work) {
        (Status::Unbounded, _) => Some("a loop pays for ever"),
        (Status::Limit, Work::Planned { iterations, .. }) if cap.is_some_and(|cap| *iterations >= cap) => {
            Some("stopped by max_iterations")
        }
        _ if record.assessment.as_ref().is_some_and(|judged| judged.policy_value.is_nan()) => {
            Some("the policy can loop on rewards that have no total")
        }
        (Status::Limit, _) => Some("floating point cannot prove the tolerance; see error_bound"),
        (_, Work::Learned(totals)) if !totals.saw_reward => Some("never saw a reward"),
        _ => None,
    }
}

impl Rows {
    /// Roughly the bytes held.
    pub fn size(&self) -> usize {
        self.text.iter().map(Vec::capacity).sum::<usize>() + self.deferred_size + 1024
    }

    fn line(&mut self, file: File) -> Line<'_> {
        Line(&mut self.text[file as usize])
    }

    fn defer(&mut self, size: usize, work: Deferred) {
        self.deferred_size += size;
        self.deferred.push((self.text.each_ref().map(Vec::len), work));
    }

    /// Adds consecutive runs of one configuration.
    pub fn add(
        &mut self,
        shared: &Configuration<'_>,
        records: impl Iterator<Item = (u64, Record)>,
    ) -> anyhow::Result<()> {
        let Configuration { scenario, place, solver, site } = *shared;
        let mut prefix = std::mem::take(&mut self.prefix);
        prefix.clear();
        let mut line = Line(&mut prefix);
        let solver_at = line.text(&scenario.name).0.len();
        line.word(scenario.kind(place).name());
        for (axis, index) in scenario.coordinates(place) {
            match index {
                Some(index) if axis.number(index).is_some() => line.word(&axis.text(index)),
                Some(index) => line.text(&axis.text(index)),
                None => line.word(""),
            };
        }

        let mut samples = Vec::new();
        for (run, mut record) in records {
            let seed = solver.seed(run - place.siblings.start);
            self.add_run(shared, &prefix, run, seed, &record);
            for point in &record.curve {
                let mut line = self.line(File::Curves);
                line.count(run)
                    .fields(&prefix[solver_at..])
                    .count(seed)
                    .count(point.episodes)
                    .count(point.steps);
                line.number(point.mean_return).number(point.mean_length);
                point.probed.inspect(|&value| _ = line.number(value));
                line.end();
            }
            let seconds = record.seconds;
            self.line(File::Timings)
                .count(run)
                .number(seconds.build)
                .number(seconds.solve)
                .number(seconds.evaluate)
                .end();
            match record.cells.take().filter(|_| scenario.output.values) {
                Some(cells) if cells.values.len() > FORMAT_AT_ONCE => {
                    self.defer(cells.values.len() * 32, Deferred::Values { run, site: site.clone(), cells });
                }
                Some(cells) => value_rows(
                    self.line(File::Values),
                    scenario,
                    &site.world,
                    run,
                    &cells,
                    0..cells.values.len(),
                ),
                None => {}
            }
            samples.push(Sample::of(record));
        }

        let by_steps = matches!(solver, Solver::Learner(learner, _) if matches!(learner.settings.budget, Budget::Steps(_)));
        let runs = place.siblings.end - place.siblings.start;
        let mut summary = Summary::new(&prefix, runs, by_steps, scenario.output.curve_policy_value);
        if samples.len() as u64 == runs {
            samples.iter().try_for_each(|sample| summary.add(sample))?;
            summary.write(&mut self.text)?;
        } else {
            self.defer(
                samples.iter().map(Sample::size).sum(),
                Deferred::Samples { summary: Box::new(summary), samples },
            );
        }
        self.prefix = prefix;
        Ok(())
    }

    fn add_run(
        &mut self,
        shared: &Configuration<'_>,
        prefix: &[u8],
        run: u64,
        seed: Option<u64>,
        record: &Record,
    ) {
        let note = note(record, shared.solver);
        note.inspect(|&note| *BTreeMap::entry(&mut self.notes, note).or_default() += 1);
        let (planned, learned) = match record.work {
            Work::Planned { iterations, error_bound } => (Some((iterations, error_bound)), None),
            Work::Learned(totals) => (None, Some(totals)),
        };
        let judged = record.assessment.as_ref();
        let mut line = self.line(File::Runs);
        line.count(run).fields(prefix).count(seed).word(record.status.name());
        line.count(planned.map(|planned| planned.0)).number(planned.map(|planned| planned.1));
        line.count(learned.map(|t| t.episodes()))
            .count(learned.map(|t| t.steps))
            .number(learned.map(|t| t.mean_return()));
        line.number(record.start_value)
            .number(judged.map(|a| a.policy_value))
            .number(judged.map(|a| a.optimal_value));
        line.number(judged.map(|a| a.regret()))
            .count(learned.map(|t| t.ended))
            .count(learned.map(|t| t.truncated));
        line.word(learned.map_or("", |totals| if totals.saw_reward { "true" } else { "false" }));
        line.number(judged.map(|a| a.expected_steps));
        for tile in &shared.scenario.survey.endings {
            let ending = shared.site.world.endings().position(|name| name == tile);
            line.number(judged.map(|a| ending.map_or(0.0, |ending| a.endings[ending])));
        }
        line.word(note.unwrap_or("")).end();
    }
}

/// The rows of `values.csv` for some of a run's states.
pub(super) fn value_rows(
    mut line: Line<'_>,
    scenario: &Scenario,
    world: &World,
    run: u64,
    cells: &Cells,
    states: Range<usize>,
) {
    let (actions, columns) = (world.actions(), world.columns());
    let q_values = cells.q_values.as_ref().filter(|_| scenario.output.q_values);
    let (mut row, mut column) = (states.start / columns, states.start % columns);
    for state in states {
        if world.exists(state) {
            line.count(run)
                .count(state as u64)
                .count(row as u64)
                .count(column as u64)
                .number(cells.values[state]);
            let chosen =
                Some(cells.policy[state]).filter(|policy| policy.len() == 1).unwrap_or(ActionSet::EMPTY);
            for set in [chosen, cells.ties[state]] {
                for (nth, action) in set.iter().enumerate() {
                    line.fields(if nth == 0 { b"" } else { b"|" })
                        .fields(actions[action].name().unwrap_or_default().as_bytes());
                }
                line.word("");
            }
            if let Some(q_values) = q_values {
                for wanted in scenario.survey.actions() {
                    let action = actions
                        .iter()
                        .position(|&action| action == wanted)
                        .filter(|_| world.is_active(state));
                    line.number(action.map(|action| q_values[state * actions.len() + action]));
                }
            }
            line.end();
        }
        (row, column) = if column + 1 == columns { (row + 1, 0) } else { (row, column + 1) };
    }
}
