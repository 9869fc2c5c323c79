//! The Bellman backup, and the actions that tie for the best.

use gridworld_core::{ActionSet, MAX_ACTIONS, Outcome, Row, Table};
use rayon::prelude::*;

use crate::lists::Lists;

/// The largest relative error of one floating-point operation.
pub(super) const ROUNDING: f64 = f64::EPSILON / 2.0;
/// Fewer states than this are not worth a second thread.
pub(super) const PER_THREAD: usize = 8192;

/// What one outcome is worth: its reward, and the discounted value of what follows.
#[inline]
pub fn outcome_value(table: &Table, values: &[f64], state: usize, outcome: &Outcome) -> f64 {
    outcome.reward + if outcome.ends() { 0.0 } else { table.gamma() * values[outcome.next(state)] }
}

/// The expected worth of taking `action` in `state`, if what follows is worth `values`.
#[inline]
pub fn action_value(table: &Table, values: &[f64], state: usize, action: usize) -> f64 {
    let outcomes = table.row(state).outcomes(action);
    outcomes.iter().map(|outcome| outcome.probability * outcome_value(table, values, state, outcome)).sum()
}

/// The expected reward of an action. A mean that is only rounding, of rewards that cancel, is zero.
pub(super) fn mean_reward<'o>(outcomes: impl IntoIterator<Item = &'o Outcome>) -> f64 {
    let terms = outcomes.into_iter().map(|outcome| outcome.probability * outcome.reward);
    let (mean, size) = terms.fold((0.0, 0.0), |(mean, size), term| (mean + term, size + term.abs()));
    if mean.abs() <= 4.0 * ROUNDING * size { 0.0 } else { mean }
}

/// The expected reward of picking uniformly among `actions`.
pub(super) fn policy_reward(row: Row<'_>, actions: ActionSet) -> f64 {
    mean_reward(actions.iter().flat_map(|action| row.outcomes(action))) / actions.len() as f64
}

/// The chance that an action ends the episode.
pub(super) fn ending_chance(outcomes: &[Outcome]) -> f64 {
    outcomes.iter().filter(|outcome| outcome.ends()).map(|outcome| outcome.probability).sum()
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
                for (action, outcome) in
                    (0..table.actions().len()).flat_map(|a| row.outcomes(a).iter().map(move |o| (a, o)))
                {
                    let slot =
                        row.successors().binary_search(&outcome.target).map_or(1, |successor| 2 + successor);
                    lanes[action] += outcome.probability * outcome.reward;
                    lanes[4 * width * slot + action] +=
                        if outcome.ends() { 0.0 } else { table.gamma() * outcome.probability };
                }
            }
            dense
        });
        Self { table, dense }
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
    q: [f64; MAX_ACTIONS.next_multiple_of(4)],
    actions: ActionSet,
    pub best: f64,
    /// The size of the terms that made `best`, which sets its rounding error.
    size: f64,
}

impl Backup {
    /// The mean value of some actions.
    #[inline]
    pub fn mean(&self, actions: ActionSet) -> f64 {
        actions.iter().map(|action| self.q[action]).sum::<f64>() / actions.len() as f64
    }

    #[inline]
    fn within(&self, slack: f64) -> ActionSet {
        if !self.best.is_finite() {
            // Written this way round so that an undefined value counts as a tie.
            return self
                .actions
                .filter(|action| self.q[action].partial_cmp(&self.best) != Some(std::cmp::Ordering::Less));
        }
        let lanes = if self.actions.0 < 1 << 4 { &self.q[..4] } else { &self.q[..] };
        let bits =
            lanes.iter().enumerate().fold(0, |bits, (a, &q)| bits | u16::from(q >= self.best - slack) << a);
        ActionSet(bits & self.actions.0)
    }

    /// The actions that only rounding separates from the best.
    #[inline]
    pub fn best_actions(&self) -> ActionSet {
        self.within(16.0 * ROUNDING * self.size)
    }

    /// The actions that may be best, when each value may be off by `error`.
    ///
    /// An error that is large beside the values does not make ties of actions that clearly differ.
    #[inline]
    pub fn ties(&self, error: f64) -> ActionSet {
        self.within((2.0 * error).clamp(16.0 * ROUNDING * self.size, 1e-7 * self.size))
    }
}

/// Collects `of` each index below `count`, on several threads if there are enough.
pub(super) fn collect_each<T: Send, C: FromIterator<T> + FromParallelIterator<T>>(
    count: usize,
    of: impl Fn(usize) -> T + Sync + Send,
) -> C {
    if count < PER_THREAD {
        (0..count).map(of).collect()
    } else {
        (0..count).into_par_iter().with_min_len(PER_THREAD).map(of).collect()
    }
}

/// For each state, its best actions and its ties.
pub(super) fn greedy(table: &Table, values: &[f64], error: f64) -> (Vec<ActionSet>, Vec<ActionSet>) {
    let backups = Backups::new(table);
    collect_each(table.states(), |state| {
        let backup = backups.of(values, state);
        (backup.best_actions(), backup.ties(error))
    })
}

/// The largest finite magnitude among `values`.
pub(super) fn largest(values: &[f64]) -> f64 {
    // Four running maxima let the loop use vectors.
    let larger = |most: f64, value: f64| {
        if most < value.abs() && value.abs() < f64::INFINITY { value.abs() } else { most }
    };
    let (fours, rest) = values.as_chunks::<4>();
    let most =
        fours.iter().fold([0.0; 4], |most, four| std::array::from_fn(|lane| larger(most[lane], four[lane])));
    most.iter().chain(rest).copied().fold(0.0, larger)
}
