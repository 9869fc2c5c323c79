//! Prioritized sweeping (Moore and Atkeson, 1993; Peng and Williams, 1993). After each real step:
//!
//! ```text
//! add R, S' to Model(S, A), and queue S, A
//! repeat planning_steps times, while the queue is not empty:
//!     S, A = the pair of highest priority
//!     Q(S, A) += alpha * error(S, A)
//!     queue each pair that the model says leads to S
//!
//! error(S, A) = the model's mean of R + gamma * max_a Q(S', a) - Q(S, A)
//! ```
//!
//! A pair's priority is the size of its error. It is queued only if that is above the threshold.

use gridworld_core::input::Real;
use gridworld_core::{Table, limits};

use super::built_in::{AgentUser, BuiltIn};
use super::control_settings::{control_method, control_settings};
use crate::learn::agent::{Agent, Estimate, Explanation, Transition};
use crate::learn::control::TdControl;
use crate::learn::explore::Exploration;
use crate::learn::failure::Failure;
use crate::learn::memory::{ExpectedModel, ModelKind, PriorityQueue};
use crate::learn::method::LearningMethod;
use crate::learn::stream::Stream;
use crate::learn::training::Training;

/// The most updates in one call of [`Agent::plan`]: about a millisecond of them.
const UPDATES_AT_ONCE: u64 = 1 << 13;

/// The agent of [`PrioritizedSweeping`], with any exploration.
#[derive(Clone, Debug)]
pub struct PrioritizedSweepingAgent<E, const N: usize = 0> {
    control: TdControl<E, N>,
    /// The best Q of each state.
    values: Vec<f64>,
    model: ExpectedModel,
    /// Of places in the model.
    queue: PriorityQueue,
    threshold: f64,
    planning_steps: u64,
    /// The place of the last real step's action.
    taken: usize,
    /// Updates still allowed before the next real step.
    due: u64,
    updates: u64,
}

impl<E, const N: usize> PrioritizedSweepingAgent<E, N> {
    /// An agent for `table` that starts from `control`, with an empty model.
    pub fn new(table: &Table, control: TdControl<E, N>, settings: &PrioritizedSweeping) -> Self {
        let PrioritizedSweeping { planning_steps, threshold: Real(threshold), model, .. } = *settings;
        let values = (0..table.states()).map(|state| control.q.max(state)).collect();
        let (model, queue) =
            (ExpectedModel::new(table, model), PriorityQueue::new(table.states() * table.actions().len()));
        Self { control, values, model, queue, threshold, planning_steps, taken: 0, due: 0, updates: 0 }
    }
}

impl<E: Exploration, const N: usize> Agent for PrioritizedSweepingAgent<E, N> {
    #[inline(always)]
    fn begin_episode(&mut self, _: usize, _: &mut Stream) {
        self.control.begin_episode();
    }

    #[inline(always)]
    fn act(&mut self, state: usize, random: &mut Stream) -> usize {
        self.control.act(state, random)
    }

    #[inline(always)]
    fn observe(&mut self, step: &Transition, _: &mut Stream) {
        // Only real steps count as visits.
        self.control.step_size(step);
        self.control.note(None);
        (self.taken, self.due) = (self.model.add(&self.control.q, step), self.planning_steps);
        self.queue.raise(self.taken, self.priority(self.taken), self.threshold);
    }

    #[inline(always)]
    fn plan(&mut self, _: &mut Stream) -> u64 {
        let (allowed, mut made) = (self.due.min(UPDATES_AT_ONCE), 0);
        while made < allowed
            && let Some(place) = self.queue.pop()
        {
            let (TdControl { q, alpha, last, .. }, (step, next_value)) =
                (&mut self.control, self.model.mean(place, &self.values));
            let (update, state) =
                (step.update(q, alpha.latest(step.distinct_pair(q)), next_value), step.state(q));
            self.values[state] = q.max(state);
            if N == 0 && place == self.taken {
                last.update.get_or_insert(update);
            }
            for place in self.model.predecessors(state).iter().map(|&place| place as usize) {
                self.queue.raise(place, self.priority(place), self.threshold);
            }
            made += 1;
        }
        (self.due, self.updates) = (self.due - made, self.updates + made);
        made
    }

    fn estimate(&self) -> Estimate {
        self.control.q.estimate()
    }

    fn updates(&self) -> Option<u64> {
        Some(self.updates)
    }

    fn explain(&self) -> Explanation {
        self.control.last
    }
}

impl<E, const N: usize> PrioritizedSweepingAgent<E, N> {
    #[inline(always)]
    fn priority(&self, place: usize) -> f64 {
        let (step, next_value) = self.model.mean(place, &self.values);
        (step.reward + step.discount * next_value - self.control.q.by_pair()[step.pair()]).abs()
    }
}

control_settings! {
    /// Prioritized sweeping: learns a model, and updates first the values that it says are most wrong.
    pub struct PrioritizedSweeping {
        /// The most updates after each real step.
        planning_steps: u64 = 5,
        /// An error no larger than this is left as it is.
        threshold: Real = Real(1e-4),
        /// What the model keeps of each action.
        model: ModelKind = ModelKind::Counts,
    }
}

impl BuiltIn for PrioritizedSweeping {
    const PLANS: bool = true;

    fn with_agents<const N: usize, U: AgentUser>(&self, user: U) -> U::Output {
        user.using(None, |table, random| {
            PrioritizedSweepingAgent::new(table, self.control().start::<N>(table, random), self)
        })
    }

    fn check_own(&self) -> Result<(), Failure> {
        Failure::check_range("planning_steps", self.planning_steps as f64, 1.0, Training::LIMIT as f64)?;
        Failure::check_range("threshold", self.threshold.0, 0.0, limits::MAGNITUDE)
    }
}

impl LearningMethod for PrioritizedSweeping {
    const REMARK: Option<&'static str> = Some(
        "All updates come from the queue, with the model's means. A row shows only the first of its own action, if any.",
    );

    control_method!();
}
