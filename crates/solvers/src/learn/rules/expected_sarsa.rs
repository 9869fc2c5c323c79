//! Expected SARSA: the next state is worth the mean over the epsilon-greedy choice there.

use fearless_simd::Simd;

use super::{Agent, Gear, Rule, Settings, Transition, Update};

pub(in crate::learn) struct ExpectedSarsa;

impl Rule for ExpectedSarsa {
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
        let (epsilon, next) =
            (agent.epsilon.upcoming(gear.epsilon, step.next.state::<WIDTH>()), &agent.cells[step.next]);
        let mean = next.values()[..agent.actions()].iter().sum::<f64>() / agent.actions() as f64;
        agent.learn(gear, step, (1.0 - epsilon) * next.best + epsilon * mean)
    }
}
