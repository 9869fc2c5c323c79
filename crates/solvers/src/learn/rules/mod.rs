//! The update rules. Each says only what the next state is worth, and what else it remembers.

pub(super) mod double_q_learning;
pub(super) mod dyna_q;
pub(super) mod expected_sarsa;
pub(super) mod q_learning;
pub(super) mod sarsa;

use fearless_simd::Simd;

use super::Settings;
use super::agent::{Agent, Gear, Transition, Update};

pub(super) trait Rule {
    /// Whether the next action is chosen before the update, which then learns of it.
    const CHOOSES_FIRST: bool = false;

    fn new<const WIDTH: usize>(agent: &Agent<WIDTH>, settings: &Settings) -> Self;

    /// Learns from one real step. `next_action` is meaningful only if [`Rule::CHOOSES_FIRST`].
    fn learn<S: Simd, const WIDTH: usize>(
        &mut self,
        gear: Gear<S>,
        agent: &mut Agent<WIDTH>,
        step: &Transition,
        next_action: usize,
    ) -> Update;
}
