//! The Bellman backup: the value of each action in a state.

use gridworld_core::{ActionSet, MAX_ACTIONS, Outcome, Table};

use super::rewards::mean_reward;
use crate::lists::Lists;

/// What one outcome is worth: its reward, and the discounted value of what follows.
#[inline]
pub fn outcome_value(table: &Table, values: &[f64], state: usize, outcome: &Outcome) -> f64 {
    outcome.reward + if outcome.ends() { 0.0 } else { table.gamma() * values[outcome.next(state)] }
}

/// The expected worth of taking `action` in `state`, if what follows is worth `values`.
#[inline]
pub fn action_value(table: &Table, values: &[f64], state: usize, action: usize) -> f64 {
    let outcomes = table.row(state).outcomes(action);
    // Rewards that cancel are left out, or their rounding would drown a small value.
    let cancel = mean_reward(outcomes) == 0.0;
    let worth = |outcome: &Outcome| {
        outcome_value(
            table,
            values,
            state,
            &Outcome { reward: if cancel { 0.0 } else { outcome.reward }, ..*outcome },
        )
    };
    outcomes.iter().map(|outcome| outcome.probability * worth(outcome)).sum()
}

/// Computes backups in a table.
pub(super) struct Backups<'t> {
    table: &'t Table,
    /// Where many states share each row, every row as vectors over its actions: the mean rewards, the
    /// weights of staying, and those of each successor.
    dense: Option<Lists<[f64; 4]>>,
}

impl<'t> Backups<'t> {
    pub fn new(table: &'t Table) -> Self {
        let width = table.actions().len().div_ceil(4);
        let dense = (table.states() >= 8 * table.rows().len()).then(|| {
            let mut dense = Lists::with_capacity(table.rows().len(), 0);
            for row in table.rows() {
                let start = dense.items.len();
                dense.push(std::iter::repeat_n([0.0; 4], width * (2 + row.successors().len())));
                let lanes = dense.items[start..].as_flattened_mut();
                (0..table.actions().len()).for_each(|a| lanes[a] = mean_reward(row.outcomes(a)));
                for (action, outcome) in
                    (0..table.actions().len()).flat_map(|a| row.outcomes(a).iter().map(move |o| (a, o)))
                {
                    let slot =
                        row.successors().binary_search(&outcome.target).map_or(1, |successor| 2 + successor);
                    lanes[4 * width * slot + action] +=
                        if outcome.ends() { 0.0 } else { table.gamma() * outcome.probability };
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
                    std::array::from_fn(|a| sum[a] + block[slot * width + k][a] * value)
                };
                let staying = add(block[k], 1, values[state]);
                *q = row
                    .successors()
                    .iter()
                    .zip(2..)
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

impl Backup {
    /// The mean value of actions that are picked with the given chances.
    #[inline]
    pub fn mean(&self, chances: impl Iterator<Item = (usize, f64)>) -> f64 {
        chances.map(|(action, chance)| chance * self.q[action]).sum()
    }
}
