//! Finite horizons, by backward induction. The best action depends on the steps left.

use gridworld_core::{ActionSet, Table};

use super::backup::{Backup, action_value, greedy, largest};
use super::bound::{Extent, Length, Yardstick, largest_reward};
use super::synchronous::sweep;
use super::{Assessment, Model, Solution, Status};

/// What only a finite-horizon solution has.
#[derive(Clone, Debug)]
pub struct Finite {
    /// The values with one step fewer to go.
    pub next_values: Vec<f64>,
    pub(super) assessment: Option<Assessment>,
}

/// The values after `steps` sweeps and after one fewer, under `policy` or the best actions.
fn induct(
    table: &Table,
    policy: Option<&[ActionSet]>,
    steps: u64,
    mut observe: impl FnMut(&[f64]),
) -> (Vec<f64>, Vec<f64>) {
    let (mut values, mut next) = (vec![0.0; table.states()], vec![0.0; table.states()]);
    for _ in 0..steps {
        std::mem::swap(&mut values, &mut next);
        sweep(&mut values, |state| match policy {
            _ if !table.is_active(state) => 0.0,
            None => Backup::new(table, &next, state).best,
            Some(policy) => {
                policy[state].iter().map(|a| action_value(table, &next, state, a)).sum::<f64>()
                    / policy[state].len() as f64
            }
        });
        observe(&next);
    }
    (values, next)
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
        for outcome in policy[state].iter().flat_map(|action| table.row(state).outcomes(action)) {
            let chance = outcome.probability / policy[state].len() as f64;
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
    let choose = |next: &[f64]| match policy {
        Some(policy) => policy.to_vec(),
        None => model.nearest_actions(&greedy(table, next, 0.0).0),
    };
    let columns = 1 + table.endings().len();
    let size = if table.starts().is_empty() { 0 } else { table.states() * columns };
    let (mut totals, mut spare, mut peak) = (vec![0.0; size], vec![0.0; size], 0.0);
    let (values, next_values) = induct(table, policy, steps, |next| {
        peak = largest(next).max(peak);
        if size > 0 {
            step_back(table, &choose(next), &mut totals, &mut spare);
        }
    });

    let assessment = table.at_start(&values).map(|policy_value| {
        let best = (policy.is_some() || steps < horizon).then(|| induct(table, None, horizon, |_| ()).0);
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
    Solution {
        status: if steps < horizon { Status::Limit } else { Status::Finished },
        iterations: steps,
        error_bound: rounding + (horizon - steps) as f64 * reward,
        policy: choose(&next_values),
        ties: greedy(table, &next_values, 0.0).1,
        values,
        finite: Some(Box::new(Finite { next_values, assessment })),
    }
}
