//! Exploration by upper confidence bounds. Untried actions come first, and ties break at random.
//!
//! ```text
//! A = argmax_a Q(S, a) + c * sqrt(ln N(S) / N(S, a))
//! ```

use std::sync::OnceLock;

use gridworld_core::{ActionSet, MAX_ACTIONS, Table};

use super::exploration::Exploration;
use crate::float::ROUND;
use crate::learn::agent::Choice;
use crate::learn::best::{greedy, max, pick, unrolled};
use crate::learn::q_table::QTable;
use crate::learn::stream::Stream;

/// Prefers the actions that it has tried least.
#[derive(Clone, Debug)]
pub struct Ucb {
    c: f64,
    /// For each state: N(S), `c * sqrt(ln N(S))`, then each action's `1 / sqrt(N(S, a))`, and each N(S, a).
    counts: QTable,
    actions: usize,
}

/// Where a state's actions begin in its row of counts.
const FIRST_ACTION: usize = 2;

impl Ucb {
    /// `c` weighs what is not known against the values.
    pub fn new(table: &Table, c: f64) -> Self {
        let actions = table.actions().len();
        let mut counts = QTable::constant(table.states(), FIRST_ACTION + 2 * actions, 0.0);
        for state in 0..table.states() {
            counts.row_mut(state)[1..FIRST_ACTION + actions].fill(f64::INFINITY);
        }
        Self { c, counts, actions }
    }

    /// The actions with the highest bound.
    #[inline(always)]
    fn highest(&self, state: usize, values: &[f64]) -> ActionSet {
        unrolled!(values => {
            let (bounds, counts) = (&mut [0.0; MAX_ACTIONS][..values.len()], &self.counts.row(state)[..FIRST_ACTION + values.len()]);
            for action in 0..values.len() {
                bounds[action] = values[action] + counts[1] * counts[FIRST_ACTION + action];
            }
            greedy(bounds)
        })
    }
}

impl Exploration for Ucb {
    #[inline(always)]
    fn sample(&mut self, state: usize, values: &[f64], random: &mut Stream) -> Choice {
        let action = pick(self.highest(state, values), values.len(), random.choice_word());
        let explored = values[action] < max(values);
        Choice { action, epsilon: f64::from(u8::from(explored)), explored }
    }

    #[inline(never)]
    fn mean(&mut self, state: usize, values: &[f64]) -> f64 {
        let highest = self.highest(state, values);
        highest.iter().map(|action| values[action]).sum::<f64>() / highest.len() as f64
    }

    #[inline(always)]
    fn count(&mut self, state: usize, action: usize) {
        let (counts, own) = (self.counts.row_mut(state), FIRST_ACTION + action);
        let (visits, tries) = (counts[0] + 1.0, counts[own + self.actions] + 1.0);
        let root_of_log = listed(visits).map_or_else(|| root_of_log(visits), |roots| roots[0]);
        counts[own] = listed(tries).map_or_else(|| 1.0 / tries.sqrt(), |roots| roots[1]);
        // It stays above 0, so that an untried action's bound stays infinite.
        (counts[0], counts[1], counts[own + self.actions]) = (visits, self.c * root_of_log + 1e-290, tries);
    }
}

#[cold]
fn root_of_log(n: f64) -> f64 {
    libm::log(n).sqrt()
}

/// `[sqrt(ln n), 1 / sqrt(n)]` for a whole `n` up to a million. They take as long as the rest of a step, so all
/// runs share a list.
#[inline(always)]
fn listed(n: f64) -> Option<[f64; 2]> {
    // Pages of 16 KB are filled as they are needed.
    const PAGE: usize = 1 << 10;
    static PAGES: [OnceLock<Box<[[f64; 2]; PAGE]>>; 1 << 10] = [const { OnceLock::new() }; _];
    // This is quicker than a cast, which checks its range.
    let whole = ((n + ROUND).to_bits() - ROUND.to_bits()) as usize;
    let (page, at) = (whole / PAGE, whole % PAGE);
    let roots = |n: f64| [root_of_log(n), 1.0 / n.sqrt()];
    let fill = move || Box::new(std::array::from_fn(|at| roots((page * PAGE + at) as f64)));
    Some(PAGES.get(page)?.get_or_init(fill)[at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_page_has_its_own_roots() {
        for n in [1.0, 1023.0, 1024.0, 70_001.0, 1_048_575.0] {
            assert_eq!(listed(n), Some([libm::log(n).sqrt(), 1.0 / n.sqrt()]));
        }
        assert_eq!(listed(1_048_576.0), None);
    }
}
