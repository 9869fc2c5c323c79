//! Finite horizons, by backward induction. The best action depends on the steps left.

use std::ops::Range;

use gridworld_core::{Outcome, Policy, Row, Table, Target};

use super::accuracy::NEGLIGIBLE;
use super::assessment::Assessment;
use super::bound::{Extent, Length, ResidualBound};
use super::model::Model;
use super::rewards::{largest_reward, mean_reward};
use super::solution::{Finite, Solution, Status};
use super::stencil::{PerAction, Pick, Preferences, Stencil, Totals};
use super::ties::greedy;

/// Steps between reports of progress, in a world of fewer states than this.
const BETWEEN_REPORTS: u64 = 1024;

/// Looks `horizon` steps ahead, or only `cap` if that is fewer. The policy returned is for the first step.
pub(super) fn solve(model: &Model, policy: Option<&Policy>, horizon: u64, cap: Option<u64>) -> Solution {
    let table = model.table();
    let steps = horizon.min(cap.unwrap_or(horizon));
    let has_start = !table.starts().is_empty();
    let rewards = PerAction::of_outcomes(table, mean_reward);
    let chances = policy.map(|policy| PerAction::of_policy(table, policy));
    let counted = if has_start { counted(table) } else { Vec::new() };

    let from_zero = |gains, discount| Totals::new(table, gains, discount, |_| 0.0);
    let mut values = from_zero(&rewards, table.gamma());
    let mut counts: Vec<_> =
        counted.iter().map(|gains| gains.as_ref().map(|gains| from_zero(gains, 1.0))).collect();
    // Unless the values are themselves the optimum over the whole horizon, it is found beside them.
    let mut optimum =
        (has_start && (policy.is_some() || steps < horizon)).then(|| from_zero(&rewards, table.gamma()));
    let preferences = (has_start && policy.is_none()).then(|| Preferences::new(model));

    // The counts and the optimum are wanted only at the starts, so only in the states that those can reach.
    let reach = Reach::new(table);

    let largest_value = Stencil::new(table, model.progress(), |_| false).run(|stencil| {
        let (mut chosen, mut largest_value) = (stencil.blank_sets(), 0.0f64);
        let rounds = if optimum.is_some() { horizon } else { steps };
        let mut share = model.progress().begin_run();
        for done in 0..rounds {
            if let Some(optimum) = &mut optimum {
                stencil.sweep_among(reach.after(horizon - 1 - done), optimum, Pick::Best);
            }
            if done < steps {
                let reached = reach.after(steps - 1 - done);
                let by_policy = || chances.as_ref().map(Pick::Mean);
                let best = if preferences.is_some() { Pick::BestWithTies(&mut chosen) } else { Pick::Best };
                largest_value =
                    largest_value.max(stencil.sweep(&mut values, by_policy().unwrap_or(best)).size);
                preferences
                    .iter()
                    .for_each(|preferences| preferences.break_ties(reached.clone(), &mut chosen));
                for count in counts.iter_mut().flatten() {
                    stencil.sweep_among(reached.clone(), count, by_policy().unwrap_or(Pick::Chosen(&chosen)));
                }
            }
            // Small worlds report seldom, since threads share the counter.
            if table.states() >= BETWEEN_REPORTS as usize || (done + 1) % BETWEEN_REPORTS == 0 {
                share.reach((done + 1) as f64 / rounds as f64);
            }
        }
        largest_value
    });

    let at_start = |totals: &Option<Totals<'_>>| table.at_start(totals.as_ref()?.latest());
    let assessment = table.at_start(values.latest()).map(|policy_value| {
        let optimal_value = at_start(&optimum).unwrap_or(policy_value);
        let agrees = (optimal_value - policy_value).abs() <= NEGLIGIBLE * optimal_value.abs();
        let mut counts = counts.iter().map(|count| at_start(count).unwrap_or(0.0));
        Assessment {
            policy_value: if agrees { optimal_value } else { policy_value },
            optimal_value,
            expected_steps: counts.next().unwrap_or(0.0),
            endings: counts.collect(),
        }
    });
    drop((counts, optimum));

    let reward = largest_reward(table);
    let weighted_steps = (steps as f64).min(1.0 / (1.0 - table.gamma()));
    let bound = ResidualBound::new(table, Length::AtMost(weighted_steps), reward);
    let rounding = policy
        .map_or(bound, |policy| bound.mixing(policy))
        .error(0.0, Extent { low: 0.0, high: largest_value });
    let (best, ties) = greedy(table, values.previous(), 0.0);
    Solution {
        status: if steps < horizon { Status::Limit } else { Status::Finished },
        iterations: steps,
        error_bound: rounding + (horizon - steps) as f64 * reward,
        policy: policy.map_or_else(|| model.nearest_actions(&best).into(), Policy::clone),
        ties,
        values: values.latest()[..table.states()].to_vec(),
        chance_values: Vec::new(),
        finite: Some(Box::new(Finite { next_values: values.previous().to_vec(), assessment })),
    }
}

/// Bounds the states that an episode can be in after some steps.
struct Reach {
    starts: Range<usize>,
    /// The most that one step can lower and raise the number of the state.
    down: usize,
    up: usize,
    states: usize,
}

impl Reach {
    fn new(table: &Table) -> Self {
        let states = table.states();
        // A jump may go anywhere.
        let distance = |sign: i32, target: &Target| {
            target.offset().map_or(states, |offset| (sign * offset).max(0) as usize)
        };
        let furthest =
            |sign| table.rows().flat_map(Row::successors).map(|target| distance(sign, target)).max();
        let ends = table.starts().first().zip(table.starts().last());
        let starts = ends.map_or(0..0, |(&first, &last)| first as usize..last as usize + 1);
        Self { starts, down: furthest(-1).unwrap_or(0), up: furthest(1).unwrap_or(0), states }
    }

    fn after(&self, steps: u64) -> Range<usize> {
        let distance = |step: usize| (step as u64).saturating_mul(steps).min(self.states as u64) as usize;
        self.starts.start.saturating_sub(distance(self.down))
            ..self.states.min(self.starts.end + distance(self.up))
    }
}

/// What a step adds to each count of an [`Assessment`]: to the steps, and then to the chance of each ending.
/// An ending that no outcome has needs no sweeps, and gets `None`.
fn counted(table: &Table) -> Vec<Option<PerAction>> {
    let mut occurs = vec![false; table.endings().len()];
    let endings = table.rows().flat_map(Row::all_outcomes).filter_map(|outcome| outcome.ending);
    endings.for_each(|ending| occurs[usize::from(ending)] = true);
    let chance_of = |ending: u16, outcomes: &[Outcome]| {
        let ending_so = outcomes.iter().filter(|outcome| outcome.ending == Some(ending));
        ending_so.fold(0.0, |chance, outcome| chance + outcome.probability)
    };
    let endings = (0..).zip(occurs).map(|(ending, occurs)| {
        occurs.then(|| PerAction::of_outcomes(table, |outcomes| chance_of(ending, outcomes)))
    });
    std::iter::once(Some(PerAction::of_outcomes(table, |_| 1.0))).chain(endings).collect()
}
