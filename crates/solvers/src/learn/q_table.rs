//! A table of action values.

use std::ops::{Index, IndexMut, Range};

use gridworld_core::Table;

use super::agent::{Estimate, Transition, Update};
use super::best::max;
use super::initial_q::InitialQ;
use super::stream::Stream;
use crate::hint::unusual;

/// A value for each state and action, indexed by `(state, action)`.
///
/// `N` is the number of actions if the compiler is told it, which unrolls every loop over them. Otherwise it is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct QTable<const N: usize = 0> {
    actions: usize,
    values: Vec<f64>,
}

impl QTable {
    /// The values before any learning in `table`.
    pub fn new(table: &Table, initial_q: InitialQ, random: &mut Stream) -> Self {
        let (InitialQ::Constant(low) | InitialQ::Uniform(low, _)) = initial_q;
        let actions = table.actions().len();
        let mut values = vec![low; table.states() * actions];
        if let InitialQ::Uniform(..) = initial_q {
            let rows = values.chunks_exact_mut(actions).enumerate();
            // A change of world may open the other states. Their draws leave the run's own stream as it is.
            let mut aside = random.aside();
            for (state, row) in rows {
                let random = if table.is_active(state) { &mut *random } else { &mut aside };
                row.fill_with(|| initial_q.draw(random));
                if table.row(state).is_forced() {
                    row.fill(row[0]);
                }
            }
        }
        Self { actions, values }
    }

    /// The same `value` for each of so many states and actions.
    pub fn constant(states: usize, actions: usize, value: f64) -> Self {
        Self { actions, values: vec![value; states * actions] }
    }

    /// The same table, for a compiler that is told its number of actions, or 0.
    pub fn with_width<const N: usize>(self) -> QTable<N> {
        assert!(N == 0 || N == self.actions, "the table has {} actions, not {N}", self.actions);
        QTable { actions: self.actions, values: self.values }
    }
}

impl<const N: usize> QTable<N> {
    /// How many states there are.
    pub fn states(&self) -> usize {
        self.values.len() / self.actions
    }

    /// How many actions each state has.
    #[inline(always)]
    pub fn actions(&self) -> usize {
        if N == 0 { self.actions } else { N }
    }

    /// The values of the actions in `state`.
    #[inline(always)]
    pub fn row(&self, state: usize) -> &[f64] {
        match N {
            0 => &self.values[state * self.actions..][..self.actions],
            _ => &self.values.as_chunks::<N>().0[state],
        }
    }

    /// The same, to be changed.
    #[inline(always)]
    pub fn row_mut(&mut self, state: usize) -> &mut [f64] {
        match N {
            0 => &mut self.values[state * self.actions..][..self.actions],
            _ => &mut self.values.as_chunks_mut::<N>().0[state],
        }
    }

    /// The value of the best action in `state`.
    #[inline(always)]
    pub fn max(&self, state: usize) -> f64 {
        max(self.row(state))
    }

    /// A number for each state and action, from 0 and without gaps, for keeping other things beside the values.
    #[inline(always)]
    pub fn pair(&self, state: usize, action: usize) -> usize {
        debug_assert!(action < self.actions);
        state * self.actions() + action
    }

    /// Those of the actions in `state`.
    #[inline(always)]
    pub(super) fn pairs(&self, state: usize) -> Range<usize> {
        state * self.actions()..(state + 1) * self.actions()
    }

    /// The values by [`QTable::pair`].
    #[inline(always)]
    pub(super) fn by_pair(&self) -> &[f64] {
        &self.values
    }

    #[inline(always)]
    pub(super) fn by_pair_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Moves the value of the step's action by `alpha` towards its reward plus the discounted `next_value`.
    ///
    /// A [forced](Transition::forced) step moves that of every action in its state.
    #[inline(always)]
    pub fn update(&mut self, step: &Transition, alpha: f64, next_value: f64) -> Update {
        let value = &mut self[(step.state, step.action)];
        let update = Update { old: *value, alpha, reward: step.reward, discount: step.discount, next_value };
        *value = update.new_value();
        if step.forced {
            unusual();
            self.fill(step.state, update.new_value());
        }
        update
    }

    /// Gives every action in `state` the same value.
    #[inline(always)]
    pub fn fill(&mut self, state: usize, value: f64) {
        self.row_mut(state).fill(value);
    }

    /// The best value of each state, and the policy that picks evenly among the actions that have it.
    pub fn estimate(&self) -> Estimate {
        Estimate::greedy(self.values.clone(), self.actions)
    }
}

impl<const N: usize> Index<(usize, usize)> for QTable<N> {
    type Output = f64;

    #[inline(always)]
    fn index(&self, (state, action): (usize, usize)) -> &f64 {
        &self.values[self.pair(state, action)]
    }
}

impl<const N: usize> IndexMut<(usize, usize)> for QTable<N> {
    #[inline(always)]
    fn index_mut(&mut self, (state, action): (usize, usize)) -> &mut f64 {
        let pair = self.pair(state, action);
        &mut self.values[pair]
    }
}
