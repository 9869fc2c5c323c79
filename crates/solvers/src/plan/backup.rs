//! The Bellman backup: the value of each action in a state.

use gridworld_core::{ActionSet, MAX_ACTIONS, Outcome, Table};

use super::lanes::{Destination, Lanes};
use super::rewards::mean_reward;
use super::rounding::mean;
use crate::csr::Csr;

/// Rows are laid out as vectors if each serves this many states on average, which repays the work.
const STATES_PER_ROW: usize = 8;

/// The value of `node`. That of a chance node is worked out if `values` are only those of the states.
#[inline]
pub(super) fn node_value(table: &Table, values: &[f64], node: usize) -> f64 {
    values.get(node).copied().unwrap_or_else(|| mean(table.landings(node), &|state| values[state]))
}

/// What one outcome is worth: its reward, and the discounted value of what follows. `values` are by state.
#[inline]
pub fn outcome_value(table: &Table, values: &[f64], state: usize, outcome: &Outcome) -> f64 {
    outcome.reward + what_follows(table, &|node| node_value(table, values, node), state, outcome)
}

/// The expected worth of taking `action` in `state`, if what follows is worth `values`, which are by state.
///
/// A wide jump is averaged over its landings on every call, which [`Solution::action_value`](super::Solution::action_value) spares.
#[inline]
pub fn action_value(table: &Table, values: &[f64], state: usize, action: usize) -> f64 {
    action_value_by(table, &|node| node_value(table, values, node), state, action)
}

#[inline]
fn what_follows(table: &Table, value: &impl Fn(usize) -> f64, state: usize, outcome: &Outcome) -> f64 {
    if outcome.ends() { 0.0 } else { table.gamma() * value(outcome.next(state)) }
}

/// The same as [`action_value`], with a `value` for each node.
#[inline]
pub(super) fn action_value_by(
    table: &Table,
    value: &impl Fn(usize) -> f64,
    state: usize,
    action: usize,
) -> f64 {
    let outcomes = table.row(state).outcomes(action);
    // Rewards that cancel are left out, or their rounding would drown a small value.
    let paid = f64::from(mean_reward(outcomes) != 0.0);
    outcomes.iter().map(|o| o.probability * (paid * o.reward + what_follows(table, value, state, o))).sum()
}

/// Computes backups in a table.
pub(super) struct Backups<'t> {
    table: &'t Table,
    /// Where many states share each row, every row as vectors over its actions: the mean rewards, the
    /// weights of staying, and those of each successor.
    dense: Option<Csr<Lanes>>,
}

impl<'t> Backups<'t> {
    pub fn new(table: &'t Table) -> Self {
        let (actions, width) = (table.actions().len(), table.actions().len().div_ceil(4));
        let dense = (table.states() >= STATES_PER_ROW * table.rows().len()).then(|| {
            let mut dense = Csr::with_capacity(table.rows().len(), 0);
            for row in table.rows() {
                let start = dense.items.len();
                dense.push(std::iter::repeat_n(Lanes::default(), width * (2 + row.successors().len())));
                for action in 0..actions {
                    let mut add = |slot: usize, amount: f64| {
                        dense.items[start + slot * width + action / 4].0[action % 4] += amount
                    };
                    add(0, mean_reward(row.outcomes(action)));
                    for outcome in row.outcomes(action) {
                        match Destination::of(row, outcome) {
                            Destination::End => {}
                            Destination::Here => add(1, table.gamma() * outcome.probability),
                            Destination::Successor(at) => add(2 + at, table.gamma() * outcome.probability),
                        }
                    }
                }
            }
            dense
        });
        Self { table, dense }
    }

    /// For backing up only a few states.
    pub fn unprepared(table: &'t Table) -> Self {
        Self { table, dense: None }
    }

    /// `values` are by node.
    #[inline]
    pub fn of(&self, values: &[f64], state: usize) -> Backup {
        let (table, actions) = (self.table, self.table.actions_in(state));
        let mut backup = Backup { q: [0.0; MAX_ACTIONS], actions, best: f64::NEG_INFINITY, size: 0.0 };
        if actions.is_empty() {
            return backup;
        }
        let (row, count) = (table.row(state), table.actions().len());
        if let Some(dense) = &self.dense {
            let (block, width) = (&dense[table.row_id(state)], count.div_ceil(4));
            for (k, q) in backup.q.as_chunks_mut::<4>().0[..width].iter_mut().enumerate() {
                let add = |sum: [f64; 4], slot: usize, value: f64| {
                    std::array::from_fn(|a| sum[a] + block[slot * width + k].0[a] * value)
                };
                let staying = add(block[k].0, 1, values[state]);
                let successors = row.successors().iter().zip(2..);
                *q = successors
                    .fold(staying, |sum, (target, slot)| add(sum, slot, values[target.from(state)]));
            }
        }
        for (action, q) in backup.q[..count].iter_mut().enumerate() {
            // A zero weight on an infinite value makes NaN of the dense form.
            if self.dense.is_none() || q.is_nan() {
                *q = action_value(table, values, state, action);
            }
            backup.best = if *q > backup.best { *q } else { backup.best };
        }
        // A best value near zero may be a reward and an equal and opposite future.
        backup.size = backup.best.abs() + row.outcomes(0)[0].reward.abs().min(values[state].abs());
        backup
    }
}

/// The values of a state's actions.
pub(super) struct Backup {
    pub q: [f64; MAX_ACTIONS],
    pub actions: ActionSet,
    pub best: f64,
    /// The size of the terms that made `best`, which sets its rounding error.
    pub size: f64,
}
