//! A row of the table as weights on its successors, with a lane for each action, so that a backup is a product
//! of vectors.

use gridworld_core::{Outcome, Row, Table, Target};

use super::rewards::mean_reward;
use crate::csr::Csr;

/// Rows are laid out as vectors if each serves this many states on average, which repays the work.
const STATES_PER_ROW: usize = 8;

/// Four numbers that are handled as one vector.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Lanes(pub [f64; 4]);

/// Where an outcome leads, in the terms of its row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Destination {
    End,
    Here,
    /// A place in [`Row::successors`].
    Successor(usize),
}

impl Destination {
    #[inline]
    pub fn of(row: Row<'_>, outcome: &Outcome) -> Self {
        match outcome.target {
            _ if outcome.ends() => Self::End,
            Target::HERE => Self::Here,
            target => Self::Successor(row.successors().partition_point(|&other| other < target)),
        }
    }
}

/// Every row as it stands, for a single look at each state. Sweeps have a form of their own, by position and with
/// staying put solved for.
pub(super) struct RowVectors<'t> {
    table: &'t Table,
    /// Each row's successors, padded with [`Target::HERE`] to fours, so that the loop over them is predictable.
    successors: Csr<[Target; 4]>,
    /// For each four actions of a row: their mean rewards, their discounted chances of staying, and those of
    /// each successor.
    weights: Csr<Lanes>,
}

impl<'t> RowVectors<'t> {
    /// `None` if too few states share each row.
    pub fn new(table: &'t Table) -> Option<Self> {
        if table.states() < STATES_PER_ROW * table.rows().len() {
            return None;
        }
        let (mut successors, mut weights) = (Csr::default(), Csr::default());
        for row in table.rows() {
            let padded =
                |four: &[Target]| std::array::from_fn(|at| four.get(at).copied().unwrap_or(Target::HERE));
            successors.push(row.successors().chunks(4).map(padded));
            let (start, length) = (weights.items.len(), 2 + row.successors().len().next_multiple_of(4));
            weights.push(std::iter::repeat_n(Lanes::default(), length * table.actions().len().div_ceil(4)));
            for action in 0..table.actions().len() {
                let own = &mut weights.items[start + action / 4 * length..];
                own[0].0[action % 4] = mean_reward(row.outcomes(action));
                for outcome in row.outcomes(action) {
                    let slot = match Destination::of(row, outcome) {
                        Destination::End => continue,
                        Destination::Here => 1,
                        Destination::Successor(at) => 2 + at,
                    };
                    own[slot].0[action % 4] += table.gamma() * outcome.probability;
                }
            }
        }
        Some(Self { table, successors, weights })
    }

    /// For each action, `paid` times its mean reward, plus the discounted mean `value` of the nodes it goes on to.
    /// `N` is a multiple of 4 with room for them all.
    #[inline(always)]
    pub fn sums<const N: usize>(&self, state: usize, paid: f64, value: impl Fn(usize) -> f64) -> [f64; N] {
        let row = self.table.row_id(state);
        let (successors, mut weights, mut sums) = (&self.successors[row], &self.weights[row], [0.0; N]);
        for sum in sums.as_chunks_mut::<4>().0 {
            let Some(([rewards, staying], rest)) = weights.split_first_chunk() else { break };
            let add = |sum: [f64; 4], lanes: &Lanes, value: f64| {
                std::array::from_fn(|a| sum[a] + lanes.0[a] * value)
            };
            *sum = add(rewards.0.map(|reward| paid * reward), staying, value(state));
            for (targets, four) in successors.iter().zip(rest.as_chunks::<4>().0) {
                *sum = (0..4).fold(*sum, |sum, at| add(sum, &four[at], value(targets[at].from(state))));
            }
            weights = &rest[4 * successors.len()..];
        }
        sums
    }
}
