//! Q-learning: the next state is worth its best action.

use fearless_simd::Simd;

use super::{Agent, Gear, Rule, Settings, Transition, Update};

pub(in crate::learn) struct QLearning;

impl Rule for QLearning {
    fn new<const WIDTH: usize>(_: &Agent<WIDTH>, _: &Settings) -> Self {
        Self
    }

    #[inline(always)]
    fn learn<S: Simd, const WIDTH: usize>(
        &mut self,
        gear: Gear<S>,
        agent: &mut Agent<WIDTH>,
        step: &Transition,
        _: usize,
    ) -> Update {
        agent.learn(gear, step, agent.cells[step.next].best)
    }
}
