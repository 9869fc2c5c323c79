//! How moves work all over the grid.

use super::spec::{Slip, WorldSpec};
use crate::input::{Fault, Random};

/// The settings of `[world]` other than its map, with defaults filled in.
#[derive(Clone, Debug)]
pub(super) struct Rules {
    pub gamma: f64,
    pub step_reward: Random,
    pub bump_reward: f64,
    pub slip: Slip,
    pub moves: usize,
    pub stay: bool,
    pub diagonal_cost: f64,
    pub cut_corners: bool,
}

impl Rules {
    /// Takes the rules out of `spec`.
    pub fn take(spec: &mut WorldSpec) -> Result<Self, Fault> {
        let moves = spec.moves.unwrap_or(4);
        if moves != 4 && moves != 8 {
            return Err(Fault::new(format!("must be 4 or 8, found {moves}")).under(["moves"]));
        }
        Ok(Self {
            gamma: spec.gamma.get(),
            step_reward: spec.step_reward.take().unwrap_or_else(|| Random::certain(0.0)),
            bump_reward: spec.bump_reward.0,
            slip: spec.slip.unwrap_or(Slip::NONE),
            moves: moves as usize,
            stay: spec.stay,
            diagonal_cost: spec.diagonal_cost.map_or(1.0, |cost| cost.0),
            cut_corners: spec.cut_corners,
        })
    }
}
