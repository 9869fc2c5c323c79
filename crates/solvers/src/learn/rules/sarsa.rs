//! SARSA: the next state is worth the action that will be taken there.

use fearless_simd::Simd;

use super::{Agent, Gear, Rule, Settings, Transition, Update};

pub(in crate::learn) struct Sarsa;

impl Rule for Sarsa {
    const CHOOSES_FIRST: bool = true;

    fn new<const WIDTH: usize>(_: &Agent<WIDTH>, _: &Settings) -> Self {
        Self
    }

    #[inline(always)]
    fn learn<S: Simd, const WIDTH: usize>(
        &mut self,
        gear: Gear<S>,
        agent: &mut Agent<WIDTH>,
        step: &Transition,
        next_action: usize,
    ) -> Update {
        agent.learn(gear, step, agent.cells[step.next].value(next_action))
    }
}
