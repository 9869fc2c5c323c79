//! SARSA, where A' is the action that will be taken next. It is chosen before the update.
//!
//! ```text
//! Q(S, A) += alpha * (R + gamma * Q(S', A') - Q(S, A))
//! ```

use super::builtin::{epsilon_greedy_method, epsilon_greedy_settings};
use crate::learn::agent::{Agent, Choice, End, Estimate, Explanation, Transition};
use crate::learn::control::TdControl;
use crate::learn::explore::{EpsilonGreedy, Exploration};
use crate::learn::fast::Rule;
use crate::learn::method::LearningMethod;
use crate::learn::stream::Stream;

/// The agent of [`Sarsa`], with any exploration.
#[derive(Clone, Debug)]
pub struct SarsaAgent<E> {
    control: TdControl<E>,
    /// A'.
    next: Choice,
}

impl<E> SarsaAgent<E> {
    /// An agent that starts from `control`.
    pub fn new(control: TdControl<E>) -> Self {
        Self { control, next: Choice::default() }
    }
}

impl<E: Exploration> Agent for SarsaAgent<E> {
    fn begin_episode(&mut self, state: usize, random: &mut Stream) {
        self.control.begin_episode();
        self.next = self.control.exploration.choose(state, self.control.q.row(state), random);
    }

    #[inline]
    fn act(&mut self, _: usize, _: &mut Stream) -> usize {
        self.control.last.choice.insert(self.next).action
    }

    #[inline]
    fn observe(&mut self, step: &Transition, random: &mut Stream) {
        let TdControl { q, exploration, .. } = &mut self.control;
        self.next = exploration.sample(step.next, q.row(step.next), random);
        // After the last step of an episode, A' is never taken.
        if step.end == End::No {
            exploration.count(step.next, self.next.action);
        }
        let next_value = q[(step.next, self.next.action)];
        self.control.learn(step, next_value);
    }

    fn estimate(&self) -> Estimate {
        self.control.q.estimate()
    }

    fn explain(&self) -> Explanation {
        self.control.last
    }
}

epsilon_greedy_settings! {
    /// SARSA: learns by acting, and takes the next state to be worth the action that it will take there.
    #[derive(Default)]
    pub struct Sarsa {}
}

impl LearningMethod for Sarsa {
    type Agent = SarsaAgent<EpsilonGreedy>;

    epsilon_greedy_method!(agent: |_, _, control| SarsaAgent::new(control), rule: Some(Rule::Sarsa));
}
