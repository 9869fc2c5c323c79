//! Finite horizons, by backward induction. The best action depends on the steps left.

use gridworld_core::{ActionSet, Policy, Table};

use super::accuracy::NEGLIGIBLE;
use super::assessment::Assessment;
use super::backup::Backups;
use super::bound::{Extent, Length, ResidualBound};
use super::model::Model;
use super::parallel::collect_each;
use super::rewards::{largest_reward, mixed_outcomes};
use super::rounding::largest;
use super::solution::{Finite, Solution, Status};
use super::ties::greedy;

/// The values with one more step to go than `next`, under `policy` or else the best actions; and those.
fn step(backups: &Backups<'_>, next: &[f64], policy: Option<&Policy>) -> (Vec<f64>, Vec<ActionSet>) {
    collect_each(next.len(), |state| {
        let backup = backups.of(next, state);
        let actions = policy.map_or_else(|| backup.best_actions(), |policy| policy[state]);
        (
            if actions.is_empty() {
                0.0
            } else {
                policy.map_or(backup.best, |policy| backup.mean(policy.chances(state)))
            },
            actions,
        )
    })
}

/// Takes `totals` one step further from the horizon. For each state they are its expected steps, and then
/// its chance of each ending.
fn step_back(table: &Table, policy: &Policy, totals: &mut Vec<f64>, spare: &mut Vec<f64>) {
    let columns = 1 + table.endings().len();
    std::mem::swap(totals, spare);
    totals.fill(0.0);
    for (state, own) in
        totals.chunks_exact_mut(columns).enumerate().filter(|(state, _)| table.is_active(*state))
    {
        own[0] = 1.0;
        for (chance, outcome) in mixed_outcomes(table.row(state), policy.chances(state)) {
            match outcome.ending {
                Some(ending) => own[1 + usize::from(ending)] += chance,
                None => own
                    .iter_mut()
                    .zip(&spare[outcome.next(state) * columns..])
                    .for_each(|(a, b)| *a += chance * b),
            }
        }
    }
}

/// Looks `horizon` steps ahead, or only `cap` if that is fewer. The policy returned is for the first step.
pub(super) fn solve(model: &Model, policy: Option<&Policy>, horizon: u64, cap: Option<u64>) -> Solution {
    let table = model.table();
    let steps = horizon.min(cap.unwrap_or(horizon));
    let backups = Backups::new(table);
    let columns = 1 + table.endings().len();
    let size = if table.starts().is_empty() { 0 } else { table.states() * columns };
    let (mut totals, mut spare, mut peak) = (vec![0.0; size], vec![0.0; size], 0.0);
    let (mut values, mut next_values) = (vec![0.0; table.states()], vec![0.0; table.states()]);
    let mut share = model.progress().begin_run();
    for done in 0..steps {
        // Small worlds report in batches, since threads share the counters.
        if done % 1024 == 1023 || table.states() >= 1024 {
            model
                .progress()
                .add_updates(table.states() as u64 * if table.states() >= 1024 { 1 } else { 1024 });
            share.reach(done as f64 / steps as f64);
        }
        peak = largest(&values).max(peak);
        let (further, actions) = step(&backups, &values, policy);
        next_values = std::mem::replace(&mut values, further);
        if size > 0 {
            match policy {
                Some(policy) => step_back(table, policy, &mut totals, &mut spare),
                None => step_back(table, &model.nearest_actions(&actions).into(), &mut totals, &mut spare),
            }
        }
    }

    let assessment = table.at_start(&values).map(|policy_value| {
        let best = (policy.is_some() || steps < horizon)
            .then(|| (0..horizon).fold(vec![0.0; table.states()], |next, _| step(&backups, &next, None).0));
        let optimal_value = best.and_then(|best| table.at_start(&best)).unwrap_or(policy_value);
        let agrees = (optimal_value - policy_value).abs() <= NEGLIGIBLE * optimal_value.abs();
        let policy_value = if agrees { optimal_value } else { policy_value };
        let sum = |column: usize| {
            table.starts().iter().map(|&s| totals[s as usize * columns + column]).sum::<f64>()
        };
        let mean = |column| sum(column) / table.starts().len() as f64;
        Assessment {
            policy_value,
            optimal_value,
            expected_steps: mean(0),
            endings: (1..columns).map(mean).collect(),
        }
    });
    let reward = largest_reward(table);
    let weighted_steps = (steps as f64).min(1.0 / (1.0 - table.gamma()));
    let rounding = ResidualBound::new(table, Length::AtMost(weighted_steps), reward)
        .error(0.0, Extent { low: 0.0, high: peak });
    let (best, ties) = greedy(table, &next_values, 0.0);
    Solution {
        status: if steps < horizon { Status::Limit } else { Status::Finished },
        iterations: steps,
        error_bound: rounding + (horizon - steps) as f64 * reward,
        policy: policy.map_or_else(|| model.nearest_actions(&best).into(), Policy::clone),
        ties,
        values,
        chance_values: Vec::new(),
        finite: Some(Box::new(Finite { next_values, assessment })),
    }
}
