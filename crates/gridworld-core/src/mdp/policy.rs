//! What an agent does in each state.

use std::ops::Deref;

use super::action::{ActionSet, MAX_ACTIONS};

/// A chance for each action in each state.
///
/// It dereferences to the actions that each state may take. Without weights, those are equally likely.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    support: Vec<ActionSet>,
    /// By state, then action, summing to 1 over each state's support. Empty if every choice is uniform.
    chances: Vec<f64>,
}

impl Policy {
    /// The policy that picks in proportion to `weights`, which are by state and then action.
    ///
    /// A state whose weights are all 0 has no action. `None` if a weight is negative or not finite, or if
    /// the weights are not whole rows of `actions`.
    pub fn weighted(actions: usize, mut weights: Vec<f64>) -> Option<Self> {
        let is_shaped = (1..=MAX_ACTIONS).contains(&actions) && weights.len().is_multiple_of(actions);
        if !is_shaped || !weights.iter().all(|weight| (0.0..f64::INFINITY).contains(weight)) {
            return None;
        }
        let normalise = |row: &mut [f64]| {
            // Dividing by the largest first keeps the sum finite.
            let largest = row.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            let total = row.iter().map(|weight| weight / largest).sum::<f64>().max(f64::MIN_POSITIVE);
            row.iter_mut().for_each(|weight| *weight = *weight / largest / total);
            ActionSet::all(actions).filter(|action| row[action] > 0.0)
        };
        let support = weights.chunks_exact_mut(actions).map(normalise).collect();
        Some(Self { support, chances: weights })
    }

    /// Every chance, by state and then action, unless each state picks uniformly.
    pub fn weights(&self) -> Option<&[f64]> {
        Some(&self.chances[..]).filter(|chances| !chances.is_empty())
    }

    /// The actions that `state` may take, each with its chance.
    #[inline]
    pub fn chances(&self, state: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let (actions, width) = (self.support[state], self.chances.len() / self.support.len());
        let (row, equal) = (&self.chances[state * width..][..width], 1.0 / actions.len() as f64);
        actions.iter().map(move |action| (action, row.get(action).copied().unwrap_or(equal)))
    }
}

/// The policy that picks uniformly from each state's set.
impl From<Vec<ActionSet>> for Policy {
    fn from(support: Vec<ActionSet>) -> Self {
        Self { support, chances: Vec::new() }
    }
}

impl FromIterator<ActionSet> for Policy {
    fn from_iter<I: IntoIterator<Item = ActionSet>>(sets: I) -> Self {
        Vec::from_iter(sets).into()
    }
}

impl From<Policy> for Vec<ActionSet> {
    fn from(policy: Policy) -> Self {
        policy.support
    }
}

impl Deref for Policy {
    type Target = [ActionSet];

    #[inline]
    fn deref(&self) -> &[ActionSet] {
        &self.support
    }
}
