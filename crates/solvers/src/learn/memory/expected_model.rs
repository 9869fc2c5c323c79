//! A learned model that gives the mean result of an action, and the actions that lead to a state.

use gridworld_core::Table;

use super::sample_model::ModelKind;
use super::stored::StoredStep;
use crate::learn::agent::{End, Transition};
use crate::learn::q_table::QTable;

/// A state that has followed an action.
#[derive(Clone, Copy, Debug)]
struct Successor {
    state: u32,
    count: f64,
    /// Its share of the action's results.
    chance: f64,
}

/// What has followed an action.
#[derive(Clone, Debug, Default)]
struct Results {
    count: f64,
    successors: Vec<Successor>,
}

/// Stands for the next state of an action that has had several, or has only sometimes gone on.
const VARIES: u32 = u32::MAX;

/// Each action that has been tried has a place, in that order.
#[derive(Clone, Debug)]
pub(in crate::learn) struct ExpectedModel {
    kind: ModelKind,
    /// With the mean reward, and the discount of the results that go on.
    means: Vec<StoredStep>,
    results: Vec<Results>,
    /// By state and action, one more than its place; 0 until it is tried.
    places: Vec<u32>,
    /// By state, the places of the actions that lead there.
    predecessors: Vec<Vec<u32>>,
}

impl ExpectedModel {
    pub fn new(table: &Table, kind: ModelKind) -> Self {
        let (states, actions) = (table.states(), table.actions().len());
        let (places, predecessors) = (vec![0; states * actions], vec![Vec::new(); states]);
        Self { kind, means: Vec::new(), results: Vec::new(), places, predecessors }
    }

    /// Adds a real step, and gives the place of its action.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, q: &QTable<N>, step: &Transition) -> usize {
        if step.forced {
            self.add_forced(q, step)
        } else {
            self.add_stored(StoredStep::new(q, step), step.end)
        }
    }

    #[cold]
    fn add_forced<const N: usize>(&mut self, q: &QTable<N>, step: &Transition) -> usize {
        let names = Transition::names_when_forced(&self.places[q.pairs(step.state)]);
        let named = |action| StoredStep::new(q, &Transition { action, ..*step });
        names.iter().fold(0, |_, action| self.add_stored(named(action), step.end))
    }

    #[inline(always)]
    fn add_stored(&mut self, step: StoredStep, end: End) -> usize {
        let place = &mut self.places[step.pair()];
        if *place == 0 {
            self.means.push(step);
            self.results.push(Results::default());
            *place = self.means.len() as u32;
        }
        let (place, next) = (*place - 1, (end != End::Terminal).then_some(step.next));
        let (mean, Results { count, successors }) =
            (&mut self.means[place as usize], &mut self.results[place as usize]);
        if self.kind == ModelKind::Last {
            (*count, mean.reward) = (0.0, step.reward);
            if let Some(old) = successors.pop_if(|old| Some(old.state) != next) {
                self.predecessors[old.state as usize].retain(|&other| other != place);
            }
            successors.iter_mut().for_each(|same| same.count = 0.0);
        }

        *count += 1.0;
        mean.reward += (step.reward - mean.reward) / *count;
        if let Some(state) = next {
            mean.discount = step.discount;
            match successors.iter_mut().find(|known| known.state == state) {
                Some(known) => known.count += 1.0,
                None => {
                    successors.push(Successor { state, count: 1.0, chance: 0.0 });
                    self.predecessors[state as usize].push(place);
                }
            }
        }
        successors.iter_mut().for_each(|next| next.chance = next.count / *count);
        let next = successors.first().filter(|only| only.chance == 1.0).map_or(VARIES, |only| only.state);
        *mean = step.with_result(mean.reward, mean.discount, next);
        place as usize
    }

    /// The mean step of the action in `place`, whose `next` means nothing, and the mean of `values` over its next
    /// states. An ending counts as 0.
    #[inline(always)]
    pub fn mean(&self, place: usize, values: &[f64]) -> (StoredStep, f64) {
        let mean = self.means[place];
        let next_value = values.get(mean.next as usize).copied().unwrap_or_else(|| {
            self.results[place]
                .successors
                .iter()
                .fold(0.0, |sum, next| sum + next.chance * values[next.state as usize])
        });
        (mean, next_value)
    }

    /// The places of the actions that lead to `state`.
    #[inline(always)]
    pub fn predecessors(&self, state: usize) -> &[u32] {
        &self.predecessors[state]
    }
}
