//! On-policy Monte Carlo control. When an episode is over, for each of its steps from the last to the first:
//!
//! ```text
//! G = R + gamma * G
//! Q(S, A) += alpha * (G - Q(S, A))        with first_visit, only if no earlier step took A in S
//! ```
//!
//! G starts at 0 after an ending. After a truncation it starts at the mean Q of the last state, under the policy.

use super::built_in::{AgentUser, BuiltIn};
use super::control_settings::{control_method, control_settings};
use crate::learn::agent::{Agent, End, Estimate, Explanation, Transition, Update};
use crate::learn::control::TdControl;
use crate::learn::explore::Exploration;
use crate::learn::memory::{LateUpdates, MOST_WAITING, StoredStep};
use crate::learn::method::LearningMethod;
use crate::learn::stream::Stream;

/// The agent of [`MonteCarlo`], with any exploration.
#[derive(Clone, Debug)]
pub struct MonteCarloAgent<E, const N: usize = 0> {
    control: TdControl<E, N>,
    first_visit: bool,
    episode: Vec<StoredStep>,
    /// By state and action, how many steps of `episode` took it.
    taken: Vec<u32>,
    updates: u64,
    late: LateUpdates<N>,
}

impl<E, const N: usize> MonteCarloAgent<E, N> {
    /// An agent that starts from `control`.
    pub fn new(control: TdControl<E, N>, first_visit: bool) -> Self {
        let taken = vec![0; control.q.states() * control.q.actions()];
        Self { control, first_visit, episode: Vec::new(), taken, updates: 0, late: LateUpdates::default() }
    }
}

impl<E: Exploration, const N: usize> Agent for MonteCarloAgent<E, N> {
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
        self.taken[self.control.q.pair(step.state, step.distinct_action())] += 1;
        self.episode.push(StoredStep::new(&self.control.q, step));
        if step.end != End::No || self.episode.len() == MOST_WAITING {
            self.finish();
        }
    }

    fn finish(&mut self) {
        let Self { control, episode, taken, late, .. } = self;
        let Some(last) = episode.last().map(|last| last.next as usize) else { return };
        let (mut later_return, steps) = (control.exploration.mean(last, control.q.row(last)), episode.len());
        let TdControl { q, alpha, .. } = control;
        for step in episode.drain(..).rev() {
            let pair = step.distinct_pair(q);
            taken[pair] -= 1;
            let counts = taken[pair] == 0 || !self.first_visit;
            let update = counts.then(|| step.update(q, alpha.visit(pair), later_return));
            self.updates += u64::from(counts);
            late.push(update);
            later_return = step.reward + step.discount * later_return;
        }
        late.0.iter_mut().for_each(|updates| updates.rchunks_mut(steps).take(1).for_each(<[_]>::reverse));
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

    fn late_updates(&mut self) -> Option<Vec<Option<Update>>> {
        Some(self.late.take())
    }
}

control_settings! {
    /// Monte Carlo control: learns from the whole return that followed each action.
    pub struct MonteCarlo {
        /// Learn only from the first time in an episode that an action is taken in a state.
        first_visit: bool = true,
    }
}

impl BuiltIn for MonteCarlo {
    fn with_agents<const N: usize, U: AgentUser>(&self, user: U) -> U::Output {
        user.using(None, |table, random| {
            MonteCarloAgent::new(self.control().start::<N>(table, random), self.first_visit)
        })
    }
}

impl LearningMethod for MonteCarlo {
    const REMARK: Option<&'static str> = Some(
        "The updates are made when the episode is over, from the last row up. The next value is the return that followed.",
    );

    control_method!();
}
