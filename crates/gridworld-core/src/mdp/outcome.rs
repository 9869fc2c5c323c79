//! What can follow an action.

use super::action::Action;

/// Where an outcome leads: an offset from the current state, or one fixed node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    relative: u32,
    offset: u32,
}

impl Target {
    /// The current state itself.
    pub const HERE: Target = Target::relative(0);

    pub(crate) const fn relative(offset: i32) -> Self {
        Self { relative: u32::MAX, offset: offset as u32 }
    }

    /// Always leads to `node`.
    pub fn fixed(node: u32) -> Self {
        Self { relative: 0, offset: node }
    }

    /// The state or chance node that this leads to from `state`.
    #[inline]
    pub fn from(self, state: usize) -> usize {
        (state as u32 & self.relative).wrapping_add(self.offset) as usize
    }

    /// The offset from the current state, unless the target is fixed.
    pub fn offset(self) -> Option<i32> {
        (self.relative != 0).then_some(self.offset as i32)
    }
}

/// One thing that can happen after an action. Each value of a random reward is an outcome of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// Above zero. An action's outcomes sum to 1 up to rounding.
    pub probability: f64,
    /// The reward paid.
    pub reward: f64,
    /// Where the agent lands.
    pub target: Target,
    /// If the episode ends, how: an index into [`Table::endings`](crate::Table::endings).
    pub ending: Option<u16>,
    /// The action really taken, after any slip.
    pub taken: Action,
}

impl Outcome {
    /// The state or chance node that this leads to from `state`.
    #[inline]
    pub fn next(&self, state: usize) -> usize {
        self.target.from(state)
    }

    /// Whether the episode ends.
    #[inline]
    pub fn ends(&self) -> bool {
        self.ending.is_some()
    }

    /// This outcome shared equally among `landings`.
    pub(crate) fn spread_over(self, landings: &[u32]) -> impl Iterator<Item = Outcome> + Clone {
        let probability = self.probability / landings.len() as f64;
        landings.iter().map(move |&state| Outcome { probability, target: Target::fixed(state), ..self })
    }
}

/// What to divide chances by so that they sum to 1, if their `sum` is within 1e-9 of it.
pub(crate) fn normaliser(sum: f64) -> Option<f64> {
    // Dividing by a sum that is off only by rounding would spoil round figures such as 0.7.
    let miss = (sum - 1.0).abs();
    (miss <= 1e-9).then_some(if miss <= 2.0 * f64::EPSILON { 1.0 } else { sum })
}
