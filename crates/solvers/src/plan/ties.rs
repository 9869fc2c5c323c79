//! Which actions count as equally good.

use gridworld_core::{ActionSet, Table};

use super::backup::{Backup, Backups};
use super::parallel::collect_each;
use super::rounding::{ROUNDING, by_node};

/// Two sums of a few terms each that differ by this share of their size may be equal but for rounding.
pub(super) const ROUNDED: f64 = 16.0 * ROUNDING;
/// Actions that differ by this share of their value are never tied, however loose the bound.
const CLEARLY_DIFFERENT: f64 = 1e-7;

/// The actions of `state` that tie for the best, when each of `values` may be off by `error`.
///
/// They are those within twice the error of the best, but never those that differ by more than 1e-7 of their
/// value. This is the rule behind [`Solution::ties`](super::Solution::ties).
pub fn tied_actions(table: &Table, values: &[f64], state: usize, error: f64) -> ActionSet {
    Backups::unprepared(table).of(values, state).ties(error)
}

impl Backup {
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
        self.within(ROUNDED * self.size)
    }

    /// The actions that may be best, when each value may be off by `error`.
    #[inline]
    fn ties(&self, error: f64) -> ActionSet {
        self.within((2.0 * error).min(CLEARLY_DIFFERENT * self.size).max(ROUNDED * self.size))
    }
}

/// For each state, its best actions and its ties. `values` are by state or by node.
pub(super) fn greedy(table: &Table, values: &[f64], error: f64) -> (Vec<ActionSet>, Vec<ActionSet>) {
    let backups = Backups::new(table);
    let extended = (values.len() < table.nodes()).then(|| by_node(table, values.to_vec()));
    let values = extended.as_deref().unwrap_or(values);
    collect_each(table.states(), |state| {
        let backup = backups.of(values, state);
        (backup.best_actions(), backup.ties(error))
    })
}
