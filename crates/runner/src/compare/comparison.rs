//! Reads `runs.csv`, and ranks the solvers of each world.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use solvers::registry::Role;

use super::budgets::Budgets;
use super::contender::{Chosen, Contender, Sample};
use crate::condition::Condition;
use crate::error::Error;
use crate::folder::ResultFile;
use crate::report::{CsvReader, Interval, Labels, Results};
use crate::scenario::{Configuration, Scenario, Selection};

/// The figures of which less is better.
const COSTS: [&str; 9] = [
    "regret",
    "value_error",
    "mean_value_error",
    "expected_steps",
    "steps",
    "updates",
    "episodes_truncated",
    "iterations",
    "error_bound",
];

/// Which end of a metric is the good one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Best {
    Lowest,
    Highest,
}

/// What [`Lab::compare`](crate::Lab::compare) compares.
#[derive(Clone, Debug, Default)]
pub struct CompareOptions {
    /// A numeric column of `runs.csv`. The default is `regret`, or `value_error` if the learners only predict.
    pub metric: Option<String>,
    /// The default is the lowest for errors and for counts of work, and else the highest.
    pub best: Option<Best>,
    /// An axis of the solvers, each of whose values is compared as a solver of its own.
    pub by: Option<String>,
    /// Only the runs that meet these are looked at.
    pub conditions: Vec<Condition>,
}

/// For each world, each solver at its best settings, the leader first.
pub struct Comparison<'s> {
    pub(super) scenario: &'s Scenario,
    pub(super) metric: String,
    pub(super) best: Best,
    pub(super) standings: Vec<Standing>,
    pub(super) omits_planners: bool,
    /// Whether the learners of some world, at any of their settings, were given different budgets.
    pub(super) budgets_differ: bool,
}

/// One row of a comparison.
#[derive(Clone)]
pub(super) struct Standing {
    pub configuration: Configuration,
    pub labels: Arc<Labels>,
    pub chosen: Chosen,
    pub runs: u64,
    pub mean: (f64, Interval),
    /// Its mean less the leader's.
    pub difference: (f64, Interval),
}

/// The settings of each solver in one world, or of each solver and value of the axis that it is compared by.
type Entrants = BTreeMap<(usize, Option<String>), Vec<(Configuration, Sample)>>;

pub fn compare<'s>(results: &'s Results, options: &CompareOptions) -> Result<Comparison<'s>, Error> {
    let (scenario, mut runs) = (&results.scenario, results.read(ResultFile::Runs)?);
    let selection = scenario.select(&options.conditions)?;
    let metric = match &options.metric {
        Some(metric) => metric.clone(),
        None => default_metric(scenario, &selection).to_owned(),
    };
    check_metric(scenario, &runs, &metric)?;
    let usual = if COSTS.contains(&&*metric) { Best::Lowest } else { Best::Highest };
    let (best, by) = (options.best.unwrap_or(usual), axes_of_solvers(scenario, options.by.as_deref())?);
    let mut comparison = Comparison {
        scenario,
        metric,
        best,
        standings: Vec::new(),
        omits_planners: false,
        budgets_differ: false,
    };

    let (mut entrants, mut optimum) = (Entrants::new(), f64::NAN);
    let (mut budgets, mut first_budget) = (Budgets::new(scenario), None);
    for at in scenario.numbering.configurations() {
        let (is_picked, mut sample) = (selection.has(&at), Sample::default());
        // A figure that does not apply to a solver is empty, but so is one that its runs failed to give.
        let mut applies = false;
        for _ in at.runs.clone() {
            runs.advance()?;
            let seed = runs.text("seed").parse().ok();
            if is_picked && selection.has_seed(seed) {
                sample.0.push((seed, runs.number(&comparison.metric)));
                applies |= !runs.text(&comparison.metric).is_empty()
                    || runs.text("status") == "diverged"
                    || runs.text("episodes") == "0" && comparison.metric == "mean_return"
                    || comparison.metric == "regret" && !runs.text("start_value").is_empty();
                optimum = runs.number("optimal_value");
            }
        }
        let ends_world = at.runs.end % scenario.numbering.runs_per_world == 0;
        if applies {
            if let Some(budget) = budgets.of(&at)? {
                comparison.budgets_differ |= *first_budget.get_or_insert(budget) != budget;
            }
            let coordinates = scenario.numbering.coordinates(&at).enumerate();
            let value = coordinates
                .filter(|(axis, _)| by.contains(axis))
                .find_map(|(_, (axis, index))| Some(axis.text(index?)));
            entrants.entry((at.solver, value)).or_default().push((at, sample));
        }
        if ends_world {
            first_budget = None;
            comparison.add_world(std::mem::take(&mut entrants), &selection, optimum);
        }
    }
    match comparison.standings.is_empty() {
        true => Err(Error::NoFigures { metric: comparison.metric }),
        false => Ok(comparison),
    }
}

/// Learners that only predict all follow the policy that they were given, so their regret says nothing.
fn default_metric(scenario: &Scenario, selection: &Selection<'_>) -> &'static str {
    let mut learners =
        selection.configurations().filter(|at| scenario.solver_of(at).role() == Role::Learner).peekable();
    let only_predict =
        learners.peek().is_some() && learners.all(|at| scenario.survey.predictors.contains(&at.solver));
    if only_predict { "value_error" } else { "regret" }
}

fn check_metric(scenario: &Scenario, runs: &CsvReader, metric: &str) -> Result<(), Error> {
    let metrics = runs.metrics(scenario);
    match metrics.iter().any(|known| known == metric) {
        true => Ok(()),
        false => Err(Error::NoSuchMetric { metric: metric.to_owned(), metrics }),
    }
}

/// The axes that `column` names, which must not vary the world.
fn axes_of_solvers(scenario: &Scenario, column: Option<&str>) -> Result<Vec<usize>, Error> {
    let (Some(column), axes) = (column, &scenario.numbering.axes) else { return Ok(Vec::new()) };
    let mut named = scenario.axes_named(column);
    if !named.is_empty() && named.iter().all(|&at| axes[at].is_on_world()) {
        return Err(Error::AxisOfWorlds { column: column.to_owned() });
    }
    named.retain(|&at| !axes[at].is_on_world());
    if !named.is_empty() {
        return Ok(named);
    }
    let columns = axes.iter().filter(|axis| !axis.is_on_world()).map(|axis| axis.name.clone()).collect();
    Err(Error::NoSuchColumn { column: column.to_owned(), columns })
}

impl Comparison<'_> {
    fn add_world(&mut self, entrants: Entrants, selection: &Selection<'_>, optimum: f64) {
        let (scenario, sign) = (self.scenario, if self.best == Best::Lowest { 1.0 } else { -1.0 });
        let mut contenders: Vec<Contender> =
            entrants.into_values().filter_map(|settings| Contender::best_of(settings, sign)).collect();
        // A planner would always lead, and hide how the learners differ from each other.
        let learns = |one: &Contender| scenario.solver_of(&one.configuration).role() == Role::Learner;
        if contenders.iter().filter(|one| learns(one)).count() > 1 {
            let count = contenders.len();
            contenders.retain(|one| learns(one) || selection.names_solver(one.configuration.solver));
            self.omits_planners |= contenders.len() < count;
        }
        contenders.sort_by(|a, b| {
            a.sample.badness(sign).partial_cmp(&b.sample.badness(sign)).unwrap_or(Ordering::Equal)
        });
        for (place, Contender { configuration, sample, chosen }) in contenders.iter().enumerate() {
            let (moments, leader) = (sample.moments(), &contenders[0].sample);
            let interval = match &*self.metric {
                "regret" => Interval::of_regret(&moments, optimum),
                "value_error" | "mean_value_error" => Interval::of_mean(&moments).above_zero(),
                _ => Interval::of_mean(&moments),
            };
            let difference = match place {
                0 => (0.0, Interval { low: 0.0, high: 0.0 }),
                _ => (moments.mean() - leader.moments().mean(), sample.interval_against(leader)),
            };
            self.standings.push(Standing {
                configuration: configuration.clone(),
                labels: Arc::new(Labels::of(scenario, configuration)),
                chosen: *chosen,
                runs: moments.count(),
                mean: (moments.mean(), interval),
                difference,
            });
        }
    }
}
