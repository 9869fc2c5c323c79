//! Temporal-difference prediction: the state values of a given policy.
//!
//! ```text
//! V(S) += alpha * (R + gamma * V(S') - V(S))
//! ```
//!
//! That is SARSA with one action in each state, which is to follow the policy. So n steps and traces are SARSA's.

use std::sync::Arc;

use gridworld_core::input::{Fraction, Real};
use gridworld_core::{ActionSet, Fault, Policy, Table, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::built_in::{AgentUser, BuiltIn, built_in_method};
use super::lambda::LambdaAgent;
use super::n_step::{NStepAgent, ReturnSteps};
use super::sarsa::{SarsaAgent, remark};
use crate::learn::agent::{Agent, Choice, Estimate, Explanation, Transition, Update};
use crate::learn::best::pick;
use crate::learn::control::TdControl;
use crate::learn::explore::Exploration;
use crate::learn::failure::Failure;
use crate::learn::initial_q::InitialQ;
use crate::learn::memory::TraceKind;
use crate::learn::method::LearningMethod;
use crate::learn::q_table::QTable;
use crate::learn::rate::Rate;
use crate::learn::schedule::Schedule;
use crate::learn::stream::Stream;
use crate::policy_text::PolicyText;

/// Follows a policy, while an agent with one action learns from the steps.
struct TdAgent<A> {
    policy: Arc<[ActionSet]>,
    actions: usize,
    learner: A,
}

impl<A: Agent> Agent for TdAgent<A> {
    #[inline(always)]
    fn begin_episode(&mut self, state: usize, random: &mut Stream) {
        self.learner.begin_episode(state, random);
    }

    #[inline(always)]
    fn act(&mut self, state: usize, random: &mut Stream) -> usize {
        pick(self.policy[state], self.actions, random.choice_word())
    }

    #[inline(always)]
    fn observe(&mut self, step: &Transition, random: &mut Stream) {
        self.learner.observe(&Transition { action: 0, forced: false, ..*step }, random);
    }

    fn finish(&mut self) {
        self.learner.finish();
    }

    fn estimate(&self) -> Estimate {
        Estimate { policy: self.policy.to_vec().into(), q_values: None, ..self.learner.estimate() }
    }

    fn explain(&self) -> Explanation {
        Explanation { choice: None, ..self.learner.explain() }
    }

    fn late_updates(&mut self) -> Option<Vec<Option<Update>>> {
        self.learner.late_updates()
    }
}

/// The exploration of an agent with one action.
struct NoChoice;

impl Exploration for NoChoice {
    #[inline(always)]
    fn sample(&mut self, _: usize, _: &[f64], _: &mut Stream) -> Choice {
        Choice::default()
    }

    fn mean(&mut self, _: usize, values: &[f64]) -> f64 {
        values[0]
    }
}

/// TD prediction: learns the state values of a given policy by following it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Td {
    /// The policy to follow: "uniform", an action's name, or rows of `^ v < >` shaped like the map.
    pub policy: PolicyText,
    /// The step size.
    #[serde(default)]
    #[schemars(extend("default" = 0.1))]
    pub alpha: Schedule,
    /// The values before any learning.
    #[serde(default)]
    pub initial_value: Real,
    /// The steps in a return, or "episode".
    #[serde(default)]
    #[schemars(extend("default" = 1))]
    pub n: ReturnSteps,
    /// Above 0, how slowly eligibility traces fade. Not with `n`.
    #[serde(default)]
    pub lambda: Fraction,
    /// What a visit does to a trace.
    #[serde(default)]
    pub traces: TraceKind,
    /// What `policy` does in each state, which [`LearningMethod::prepare`] finds. Only "uniform" can do without it.
    #[serde(skip)]
    pub actions: Option<Arc<[ActionSet]>>,
}

impl Td {
    fn control<const N: usize>(&self, table: &Table) -> TdControl<NoChoice, N> {
        let (q, alpha) = (
            QTable::constant(table.states(), 1, self.initial_value.0),
            Rate::new(self.alpha, table.states()),
        );
        TdControl { q, alpha, exploration: NoChoice, last: Explanation::default() }.with_width()
    }

    /// A policy that does not fit is left empty, which the run's result reports.
    fn following<A>(&self, table: &Table, learner: A) -> TdAgent<A> {
        let is_uniform = self.actions.is_none() && self.policy.is_uniform();
        let everywhere = ActionSet::all(if is_uniform { table.actions().len() } else { 0 });
        let policy = self.actions.clone().filter(|actions| actions.len() == table.states());
        let policy = policy.unwrap_or_else(|| vec![everywhere; table.states()].into());
        TdAgent { policy, actions: table.actions().len(), learner }
    }
}

impl BuiltIn for Td {
    fn with_agents<const N: usize, U: AgentUser>(&self, user: U) -> U::Output {
        // Whatever the world's actions, the learner has one.
        if U::IS_TRACED { self.with_learners::<0, U>(user) } else { self.with_learners::<1, U>(user) }
    }
}

impl Td {
    fn with_learners<const N: usize, U: AgentUser>(&self, user: U) -> U::Output {
        match (self.n, self.lambda.get()) {
            (ReturnSteps::ONE, 0.0) => {
                user.using(None, |table, _| self.following(table, SarsaAgent::new(self.control::<N>(table))))
            }
            (ReturnSteps::ONE, lambda) => user.using(None, |table, _| {
                self.following(table, LambdaAgent::sarsa(self.control::<N>(table), lambda, self.traces))
            }),
            (n, _) => user
                .using(None, |table, _| self.following(table, NStepAgent::new(self.control::<N>(table), n))),
        }
    }
}

impl LearningMethod for Td {
    built_in_method!(|_| None);

    fn check(&self) -> Result<(), Failure> {
        let initial_value = InitialQ::Constant(self.initial_value.0).check_as("initial_value");
        self.alpha.check("alpha").and(initial_value).and(self.n.check(self.lambda))
    }

    fn needs_world(&self) -> bool {
        !self.policy.is_uniform()
    }

    fn prepare(&self, worlds: &[&World]) -> Result<Option<Self>, Fault> {
        if !self.needs_world() {
            return Ok(None);
        }
        let mut actions = Vec::new();
        for world in worlds {
            let policy = self.given_policy(world)?.unwrap_or_default();
            actions.resize(policy.len(), ActionSet::EMPTY);
            // A state is a wall (no action), an exit (action 0) or follows the drawing, so the largest set has it.
            actions.iter_mut().zip(policy.iter()).for_each(|(merged, set)| merged.0 = merged.0.max(set.0));
        }
        Ok(Some(Self { actions: Some(actions.into()), ..self.clone() }))
    }

    fn given_policy(&self, world: &World) -> Result<Option<Policy>, Fault> {
        self.policy.read("policy", world).map(Some)
    }

    fn remark(&self) -> Option<&'static str> {
        remark(self.n, self.lambda)
    }
}
