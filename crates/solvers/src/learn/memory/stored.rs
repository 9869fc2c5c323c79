//! Steps that are kept for later updates.

use gridworld_core::{MAX_ACTIONS, limits};

use crate::hint::unusual;
use crate::learn::agent::{Transition, Update};
use crate::learn::q_table::QTable;

/// The most steps that wait for their returns: 384 MB of them. A longer return is cut, and bootstraps.
pub(in crate::learn) const MOST_WAITING: usize = 1 << 24;

/// Marks the pair of a forced step. That puts it past every table, so the bounds check is also the test for it.
const FORCED: u32 = 1 << 31;
const _: () = assert!(limits::CELLS * MAX_ACTIONS <= FORCED as usize);

/// A [`Transition`] in 24 bytes. Only its discount tells whether it ended an episode.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learn) struct StoredStep {
    pub reward: f64,
    pub discount: f64,
    /// Its [`QTable::pair`], with the mark if it is [`FORCED`].
    marked_pair: u32,
    pub next: u32,
}

impl StoredStep {
    #[inline(always)]
    pub fn new<const N: usize>(q: &QTable<N>, step: &Transition) -> Self {
        let marked_pair = q.pair(step.state, step.action) as u32 | if step.forced { FORCED } else { 0 };
        Self { reward: step.reward, discount: step.discount, marked_pair, next: step.next as u32 }
    }

    #[inline(always)]
    pub fn pair(&self) -> usize {
        (self.marked_pair & !FORCED) as usize
    }

    #[inline(always)]
    pub fn state<const N: usize>(&self, q: &QTable<N>) -> usize {
        (self.pair() as u32 / q.actions() as u32) as usize
    }

    /// The pair of its state and its [`Transition::distinct_action`].
    #[inline(always)]
    pub fn distinct_pair<const N: usize>(&self, q: &QTable<N>) -> usize {
        if self.marked_pair < FORCED {
            return self.marked_pair as usize;
        }
        unusual();
        q.pair(self.state(q), 0)
    }

    /// The same action with another result.
    #[inline(always)]
    pub fn with_result(self, reward: f64, discount: f64, next: u32) -> Self {
        Self { reward, discount, next, ..self }
    }

    /// As [`QTable::update`].
    #[inline(always)]
    pub fn update<const N: usize>(&self, q: &mut QTable<N>, alpha: f64, next_value: f64) -> Update {
        let from = |old| Update { old, alpha, reward: self.reward, discount: self.discount, next_value };
        if let Some(value) = q.by_pair_mut().get_mut(self.marked_pair as usize) {
            let update = from(*value);
            *value = update.new_value();
            return update;
        }
        unusual();
        let update = from(q.by_pair()[self.pair()]);
        q.fill(self.state(q), update.new_value());
        update
    }
}

/// What [`Agent::late_updates`](crate::learn::Agent::late_updates) gives. Nothing is kept until it is first asked,
/// nor for an `N` above 0, which is as in a [`TdControl`](crate::learn::TdControl).
#[derive(Clone, Debug, Default)]
pub(in crate::learn) struct LateUpdates<const N: usize>(pub Option<Vec<Option<Update>>>);

impl<const N: usize> LateUpdates<N> {
    #[inline(always)]
    pub fn push(&mut self, update: Option<Update>) {
        if let (0, Some(updates)) = (N, &mut self.0) {
            updates.push(update);
        }
    }

    pub fn take(&mut self) -> Vec<Option<Update>> {
        self.0.replace(Vec::new()).unwrap_or_default()
    }
}
