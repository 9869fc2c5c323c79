//! The Bellman backup, and the actions that tie for the best.

use gridworld_core::{ActionSet, MAX_ACTIONS, Outcome, Row, Table};
use rayon::prelude::*;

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
    expected_value(table, values, state, table.row(state).outcomes(action))
}

#[inline(always)]
fn expected_value(table: &Table, values: &[f64], state: usize, outcomes: &[Outcome]) -> f64 {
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

/// The values of a state's actions.
pub(super) struct Backup {
    q: [f64; MAX_ACTIONS],
    actions: ActionSet,
    pub best: f64,
    /// The size of the terms that made `best`, which sets its rounding error.
    size: f64,
}

impl Backup {
    #[inline]
    pub fn new(table: &Table, values: &[f64], state: usize) -> Self {
        let actions = table.actions_in(state);
        let mut backup = Self { q: [0.0; MAX_ACTIONS], actions, best: f64::NEG_INFINITY, size: 0.0 };
        if !actions.is_empty() {
            let row = table.row(state);
            for (action, q) in backup.q[..table.actions().len()].iter_mut().enumerate() {
                *q = expected_value(table, values, state, row.outcomes(action));
                backup.best = if *q > backup.best { *q } else { backup.best };
            }
            backup.size = backup.best.abs() + row.outcomes(0)[0].reward.abs().min(values[state].abs());
        }
        backup
    }

    #[inline]
    fn within(&self, slack: f64) -> ActionSet {
        if !self.best.is_finite() {
            // Written this way round so that an undefined value counts as a tie.
            return self
                .actions
                .filter(|action| self.q[action].partial_cmp(&self.best) != Some(std::cmp::Ordering::Less));
        }
        let bits =
            self.q.iter().enumerate().fold(0, |bits, (a, &q)| bits | u16::from(q >= self.best - slack) << a);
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
    collect_each(table.states(), |state| {
        let backup = Backup::new(table, values, state);
        (backup.best_actions(), backup.ties(error))
    })
}

/// The largest finite magnitude among `values`.
pub(super) fn largest(values: &[f64]) -> f64 {
    values.iter().map(|value| value.abs()).filter(|size| size.is_finite()).fold(0.0, f64::max)
}
