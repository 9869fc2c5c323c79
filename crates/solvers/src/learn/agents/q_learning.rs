//! Q-learning (Watkins, 1989).
//!
//! ```text
//! Q(S, A) += alpha * (R + gamma * max_a Q(S', a) - Q(S, A))
//! ```

use super::builtin::{epsilon_greedy_method, epsilon_greedy_settings};
use crate::learn::agent::{Agent, Estimate, Explanation, Transition};
use crate::learn::control::TdControl;
use crate::learn::explore::{EpsilonGreedy, Exploration};
use crate::learn::fast::Rule;
use crate::learn::method::LearningMethod;
use crate::learn::stream::Stream;

/// The agent of [`QLearning`], with any exploration.
#[derive(Clone, Debug)]
pub struct QLearningAgent<E>(pub TdControl<E>);

impl<E: Exploration> Agent for QLearningAgent<E> {
    fn begin_episode(&mut self, _: usize, _: &mut Stream) {
        self.0.begin_episode();
    }

    #[inline]
    fn act(&mut self, state: usize, random: &mut Stream) -> usize {
        self.0.act(state, random)
    }

    #[inline]
    fn observe(&mut self, step: &Transition, _: &mut Stream) {
        let best = self.0.q.max(step.next);
        self.0.learn(step, best);
    }

    fn estimate(&self) -> Estimate {
        self.0.q.estimate()
    }

    fn explain(&self) -> Explanation {
        self.0.last
    }
}

epsilon_greedy_settings! {
    /// Q-learning: learns by acting, and takes the next state to be worth its best action.
    #[derive(Default)]
    pub struct QLearning {}
}

impl LearningMethod for QLearning {
    type Agent = QLearningAgent<EpsilonGreedy>;

    epsilon_greedy_method!(agent: |_, _, control| QLearningAgent(control), rule: Some(Rule::QLearning));
}
