//! Finite horizons, by backward induction. The best action depends on the steps left.

use gridworld_core::{ActionSet, Table};

use super::backup::{Backups, collect_each, greedy, largest};
use super::bound::{Extent, Length, Yardstick, largest_reward};
use super::{Assessment, Model, Solution, Status};

/// What only a finite-horizon solution has.
#[derive(Clone, Debug)]
pub struct Finite {
    /// The values with one step fewer to go.
    pub next_values: Vec<f64>,
    pub(super) assessment: Option<Assessment>,
}

/// The values with one more step to go than `next`, under `policy` or else the best actions; and those.
fn step(backups: &Backups<'_>, next: &[f64], policy: Option<&[ActionSet]>) -> (Vec<f64>, Vec<ActionSet>) {
    collect_each(next.len(), |state| {
        let backup = backups.of(next, state);
        let actions = policy.map_or_else(|| backup.best_actions(), |policy| policy[state]);
        (if actions.is_empty() { 0.0 } else { policy.map_or(backup.best, |_| backup.mean(actions)) }, actions)
    })
}

/// Takes `totals` one step further from the horizon. For each state they are its expected steps, and then
/// its chance of each ending.
fn step_back(table: &Table, policy: &[ActionSet], totals: &mut Vec<f64>, spare: &mut Vec<f64>) {
    let columns = 1 + table.endings().len();
    std::mem::swap(totals, spare);
    totals.fill(0.0);
    for (state, own) in
        totals.chunks_exact_mut(columns).enumerate().filter(|(state, _)| table.is_active(*state))
    {
        own[0] = 1.0;
        let share = 1.0 / policy[state].len() as f64;
        for outcome in policy[state].iter().flat_map(|action| table.row(state).outcomes(action)) {
            let chance = share * outcome.probability;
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
pub(super) fn solve(model: &Model, policy: Option<&[ActionSet]>, horizon: u64, cap: Option<u64>) -> Solution {
    let table = model.table();
    let steps = horizon.min(cap.unwrap_or(horizon));
    let backups = Backups::new(table);
    let columns = 1 + table.endings().len();
    let size = if table.starts().is_empty() { 0 } else { table.states() * columns };
    let (mut totals, mut spare, mut peak) = (vec![0.0; size], vec![0.0; size], 0.0);
    let (mut values, mut next_values) = (vec![0.0; table.states()], vec![0.0; table.states()]);
    for _ in 0..steps {
        peak = largest(&values).max(peak);
        let (further, actions) = step(&backups, &values, policy);
        next_values = std::mem::replace(&mut values, further);
        if size > 0 {
            let chosen = if policy.is_some() { actions } else { model.nearest_actions(&actions) };
            step_back(table, &chosen, &mut totals, &mut spare);
        }
    }

    let assessment = table.at_start(&values).map(|policy_value| {
        let best = (policy.is_some() || steps < horizon)
            .then(|| (0..horizon).fold(vec![0.0; table.states()], |next, _| step(&backups, &next, None).0));
        let optimal_value = best.and_then(|best| table.at_start(&best)).unwrap_or(policy_value);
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
    let rounding = Yardstick::new(table, Length::AtMost(weighted_steps), reward)
        .error(0.0, Extent { low: 0.0, high: peak });
    let (best, ties) = greedy(table, &next_values, 0.0);
    Solution {
        status: if steps < horizon { Status::Limit } else { Status::Finished },
        iterations: steps,
        error_bound: rounding + (horizon - steps) as f64 * reward,
        policy: policy.map_or_else(|| model.nearest_actions(&best), <[_]>::to_vec),
        ties,
        values,
        finite: Some(Box::new(Finite { next_values, assessment })),
    }
}
