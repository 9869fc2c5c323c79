//! Dyna-Q (Sutton, 1990): Q-learning, and after each real step more of the same from a learned model.
//!
//! ```text
//! Q(S, A) += alpha * (R + gamma * max_a Q(S', a) - Q(S, A))
//! add R, S' to Model(S, A)
//! repeat planning_steps times:
//!     S, A = any pair tried before;  R, S' = a draw from Model(S, A)
//!     Q(S, A) += alpha * (R + gamma * max_a Q(S', a) - Q(S, A))
//! ```
//!
//! Dyna-Q+ replays with `R + bonus * sqrt(steps since A was taken in S)`. Its model also has the untried actions
//! of each visited state, as staying there for no reward.

use gridworld_core::input::Real;
use gridworld_core::{Table, limits};

use super::built_in::{AgentUser, BuiltIn};
use super::control_settings::{control_method, control_settings};
use crate::learn::agent::{Agent, Estimate, Explanation, Transition};
use crate::learn::control::TdControl;
use crate::learn::explore::Exploration;
use crate::learn::failure::Failure;
use crate::learn::memory::{ModelKind, SampleModel};
use crate::learn::method::LearningMethod;
use crate::learn::q_table::QTable;
use crate::learn::stream::Stream;
use crate::learn::training::Training;

/// The most replays in one call of [`Agent::plan`]: about a millisecond of them.
const REPLAYS_AT_ONCE: u64 = 1 << 16;

/// The agent of [`DynaQ`], with any exploration.
#[derive(Clone, Debug)]
pub struct DynaQAgent<E, const N: usize = 0> {
    control: TdControl<E, N>,
    model: SampleModel,
    bonus: f64,
    planning_steps: u64,
    /// Replays still to make before the next real step.
    due: u64,
}

impl<E, const N: usize> DynaQAgent<E, N> {
    /// An agent for `table` that starts from `control`, with an empty model.
    pub fn new(table: &Table, control: TdControl<E, N>, settings: &DynaQ) -> Self {
        let DynaQ { planning_steps, model, bonus: Real(bonus), .. } = *settings;
        Self { control, model: SampleModel::new(table, model), bonus, planning_steps, due: 0 }
    }
}

impl<E: Exploration, const N: usize> Agent for DynaQAgent<E, N> {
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
        let best = self.control.q.max(step.next);
        self.control.learn(step, best);
        let place = self.model.add(&self.control.q, step);
        if self.bonus > 0.0 {
            self.model.add_for_bonus(&self.control.q, place, step);
        }
        self.due = self.planning_steps;
    }

    #[inline(always)]
    fn plan(&mut self, random: &mut Stream) -> u64 {
        let replays = self.due.min(REPLAYS_AT_ONCE);
        if replays == 0 {
            return 0;
        }
        let Self { model, bonus, control: TdControl { q, alpha, .. }, .. } = self;
        // A replay is not a visit, so alpha stays as it is.
        match alpha.shared() {
            Some(alpha) => replay(model, q, |_| alpha, *bonus, random, replays),
            None => replay(model, q, |pair| alpha.latest(pair), *bonus, random, replays),
        }
        self.due -= replays;
        replays
    }

    fn estimate(&self) -> Estimate {
        self.control.q.estimate()
    }

    fn explain(&self) -> Explanation {
        self.control.last
    }
}

/// In a function of its own, the loop has the registers to itself.
#[inline(never)]
fn replay<const N: usize>(
    model: &SampleModel,
    q: &mut QTable<N>,
    mut alpha: impl FnMut(usize) -> f64,
    bonus: f64,
    random: &mut Stream,
    replays: u64,
) {
    model.draw(
        replays,
        random,
        #[inline(always)]
        |mut step, place| {
            if bonus > 0.0 {
                step.reward += bonus * model.steps_since_taken(place).sqrt();
            }
            step.update(q, alpha(step.distinct_pair(q)), q.max(step.next as usize));
        },
    );
}

control_settings! {
    /// Dyna-Q: Q-learning that also replays steps from a model of what it has seen.
    pub struct DynaQ {
        /// Updates replayed from the model after each real step.
        planning_steps: u64 = 10,
        /// What the model keeps of each action.
        model: ModelKind = ModelKind::Counts,
        /// Above 0 it is Dyna-Q+, whose replays also pay this times the root of the steps since their action was taken.
        bonus: Real = Real(0.0),
    }
}

impl BuiltIn for DynaQ {
    const PLANS: bool = true;

    fn with_agents<const N: usize, U: AgentUser>(&self, user: U) -> U::Output {
        user.using(None, |table, random| {
            DynaQAgent::new(table, self.control().start::<N>(table, random), self)
        })
    }

    fn check_own(&self) -> Result<(), Failure> {
        Failure::check_range("planning_steps", self.planning_steps as f64, 0.0, Training::LIMIT as f64)?;
        Failure::check_range("bonus", self.bonus.0, 0.0, limits::MAGNITUDE)
    }
}

impl LearningMethod for DynaQ {
    const REMARK: Option<&'static str> = Some("Planning updates follow each step, and are not shown.");

    control_method!();
}
