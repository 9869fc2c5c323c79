//! One-step actor-critic. The actor's policy pi is the softmax of its preferences H, and the critic learns V.
//!
//! ```text
//! delta = R + gamma * V(S') - V(S)
//! V(S) += alpha * delta
//! for all a:  H(S, a) += policy_alpha * delta * ([a = A] - pi(a | S))
//! ```

use gridworld_core::Policy;
use gridworld_core::input::Real;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::built_in::{AgentUser, BuiltIn, built_in_method};
use crate::learn::agent::{Agent, Estimate, Explanation, Transition, Update};
use crate::learn::best::unrolled;
use crate::learn::explore::Weights;
use crate::learn::failure::Failure;
use crate::learn::initial_q::InitialQ;
use crate::learn::method::LearningMethod;
use crate::learn::q_table::QTable;
use crate::learn::rate::Rate;
use crate::learn::schedule::{Schedule, Unbounded};
use crate::learn::stream::Stream;

/// The agent of [`ActorCritic`]. `N` is as in a `TdControl`.
struct ActorCriticAgent<const N: usize> {
    values: Vec<f64>,
    preferences: QTable<N>,
    alpha: Rate,
    policy_alpha: Rate,
    /// The policy in the state where it last acted.
    pi: Weights,
    last: Explanation,
}

impl<const N: usize> Agent for ActorCriticAgent<N> {
    #[inline(always)]
    fn begin_episode(&mut self, _: usize, _: &mut Stream) {
        self.alpha.begin_episode();
        self.policy_alpha.begin_episode();
    }

    #[inline(always)]
    fn act(&mut self, state: usize, random: &mut Stream) -> usize {
        let preferences = self.preferences.row(state);
        self.pi.set(preferences, 1.0);
        let choice = self.pi.choose(preferences, random);
        if N == 0 {
            self.last.choice = Some(choice);
        }
        choice.action
    }

    #[inline(always)]
    fn observe(&mut self, step: &Transition, _: &mut Stream) {
        let Transition { state, action, reward, discount, .. } = *step;
        let (old, next_value) = (self.values[state], self.values[step.next]);
        let update = Update { old, alpha: self.alpha.visit(state), reward, discount, next_value };
        self.values[state] = update.new_value();
        if N == 0 {
            self.last.update = Some(update);
        }
        if !step.forced {
            let (change, preferences) =
                (self.policy_alpha.visit(state) * update.error(), self.preferences.row_mut(state));
            unrolled!(preferences => {
                for (other, (preference, chance)) in preferences.iter_mut().zip(self.pi.chances()).enumerate() {
                    *preference += change * (f64::from(u8::from(other == action)) - chance);
                }
            });
        }
    }

    fn estimate(&self) -> Estimate {
        let (actions, mut pi, mut chances) = (self.preferences.actions(), Weights::new(), Vec::new());
        for state in 0..self.values.len() {
            pi.set(self.preferences.row(state), 1.0);
            chances.extend(pi.chances().take(actions));
        }
        let policy = Policy::weighted(actions, chances).unwrap_or_default();
        Estimate { values: self.values.clone(), policy, q_values: None, metrics: Vec::new() }
    }

    fn explain(&self) -> Explanation {
        self.last
    }
}

/// Actor-critic: learns a policy directly, judging each action by the error that it leaves in a state's value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ActorCritic {
    /// The step size of the state values.
    #[schemars(extend("default" = 0.1))]
    pub alpha: Schedule,
    /// The step size of the preferences. It may be above 1.
    #[schemars(extend("default" = 0.1))]
    pub policy_alpha: Unbounded,
    /// The state values before any learning.
    pub initial_value: Real,
}

impl BuiltIn for ActorCritic {
    fn with_agents<const N: usize, U: AgentUser>(&self, user: U) -> U::Output {
        user.using(None, |table, _| ActorCriticAgent::<N> {
            values: vec![self.initial_value.0; table.states()],
            preferences: QTable::constant(table.states(), table.actions().len(), 0.0).with_width(),
            alpha: Rate::new(self.alpha, table.states()),
            policy_alpha: Rate::new(self.policy_alpha.0, table.states()),
            pi: Weights::new(),
            last: Explanation::default(),
        })
    }
}

impl LearningMethod for ActorCritic {
    const REMARK: Option<&'static str> = Some(
        "The update is the critic's, of the state's value. Its error also moves the actor's preferences.",
    );

    built_in_method!(|_| None);

    fn check(&self) -> Result<(), Failure> {
        let initial_value = InitialQ::Constant(self.initial_value.0).check_as("initial_value");
        self.alpha.check("alpha").and(self.policy_alpha.check("policy_alpha")).and(initial_value)
    }
}
