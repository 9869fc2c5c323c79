//! n-step SARSA. The action taken at time t is updated at time t + n, or when its episode is over.
//!
//! ```text
//! G = R(t+1) + gamma R(t+2) + ... + gamma^(n-1) R(t+n) + gamma^n Q(S(t+n), A(t+n))
//! Q(S(t), A(t)) += alpha * (G - Q(S(t), A(t)))
//! ```

use gridworld_core::input::Fraction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hint::unusual;
use crate::learn::agent::{Agent, Choice, End, Estimate, Explanation, Transition, Update};
use crate::learn::control::TdControl;
use crate::learn::explore::Exploration;
use crate::learn::failure::Failure;
use crate::learn::memory::{LateUpdates, MOST_WAITING, Span, StoredStep};
use crate::learn::stream::Stream;

pub(super) const N_STEP_REMARK: &str = "An update is made n steps after its row, or when the episode is over. Its \
    reward is the discounted sum over those steps, and its gamma is raised to their number.";

/// The agent of n-step SARSA, with any exploration.
///
/// The steps that wait are in a ring of n places. Each time round, every step is summed with those after it, so a
/// return is one such sum followed by that of the newer steps, and takes the same time whatever n is.
#[derive(Clone, Debug)]
pub struct NStepAgent<E, const N: usize = 0> {
    control: TdControl<E, N>,
    n: usize,
    /// The action chosen in the latest state, and its pair.
    next: Choice,
    next_pair: usize,
    ring: Vec<StoredStep>,
    /// How many steps have been put in on this round, and their sum.
    newer: usize,
    newer_span: Span,
    /// Whether this episode has been round the ring, so that the rest of it holds older steps.
    has_older: bool,
    late: LateUpdates<N>,
}

#[inline(always)]
fn span(step: &StoredStep) -> Span {
    Span { sum: step.reward, discount: step.discount }
}

impl<E: Exploration, const N: usize> NStepAgent<E, N> {
    /// An agent that starts from `control`.
    pub fn new(control: TdControl<E, N>, n: ReturnSteps) -> Self {
        let n =
            if let ReturnSteps::Count(n) = n { n.min(MOST_WAITING as u64) as usize } else { MOST_WAITING };
        let (next, next_pair, ring, newer, has_older, late) = Default::default();
        Self { control, n, next, next_pair, ring, newer, newer_span: Span::EMPTY, has_older, late }
    }

    /// Sums each of the newer steps with those after it, and starts a new round.
    #[inline(always)]
    fn close_round(&mut self) {
        let mut later = Span::EMPTY;
        for step in self.ring[..self.newer].iter_mut().rev() {
            later = span(step).then(later);
            (step.reward, step.discount) = (later.sum, later.discount);
        }
        (self.newer, self.newer_span) = (0, Span::EMPTY);
    }

    /// Updates the step in this `place` from an earlier round.
    #[inline(always)]
    fn update(&mut self, place: usize) {
        let (TdControl { q, alpha, .. }, oldest) = (&mut self.control, self.ring[place]);
        let Span { sum, discount } = span(&oldest).then(self.newer_span);
        let (alpha, next_value) = (alpha.visit(oldest.distinct_pair(q)), q.by_pair()[self.next_pair]);
        let update = oldest.with_result(sum, discount, 0).update(q, alpha, next_value);
        // What lies beyond an ending counted for nothing, and is shown as 0.
        self.late.push(Some(Update { next_value: if discount == 0.0 { 0.0 } else { next_value }, ..update }));
    }
}

impl<E: Exploration, const N: usize> Agent for NStepAgent<E, N> {
    #[inline(always)]
    fn begin_episode(&mut self, state: usize, random: &mut Stream) {
        self.next = self.control.choose_first(state, random);
    }

    #[inline(always)]
    fn act(&mut self, _: usize, _: &mut Stream) -> usize {
        self.control.take(self.next)
    }

    #[inline(always)]
    fn observe(&mut self, step: &Transition, random: &mut Stream) {
        self.next = self.control.choose_next(step, random);
        self.next_pair = self.control.q.pair(step.next, self.next.action);
        if self.newer == self.ring.len() {
            unusual();
            self.ring.push(StoredStep::default());
        }
        let stored = StoredStep::new(&self.control.q, step);
        self.ring[self.newer] = stored;
        (self.newer, self.newer_span) = (self.newer + 1, self.newer_span.then(span(&stored)));
        if self.newer == self.n {
            self.close_round();
            self.has_older = true;
        }
        if self.has_older {
            self.update(self.newer);
        }
        if step.end != End::No {
            self.finish();
        }
    }

    #[inline(always)]
    fn finish(&mut self) {
        let newer = self.newer;
        if std::mem::take(&mut self.has_older) {
            for place in newer + 1..self.n {
                self.update(place);
            }
        }
        self.close_round();
        for place in 0..newer {
            self.update(place);
        }
    }

    fn estimate(&self) -> Estimate {
        self.control.q.estimate()
    }

    fn explain(&self) -> Explanation {
        self.control.last
    }

    fn late_updates(&mut self) -> Option<Vec<Option<Update>>> {
        Some(self.late.take())
    }
}

/// The steps in a return: a count, or "episode".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "CountOrWord")]
pub enum ReturnSteps {
    /// This many, or as many as the episode has left.
    Count(u64),
    /// All that the episode has left.
    Episode,
}

impl ReturnSteps {
    /// The default.
    pub const ONE: Self = Self::Count(1);

    /// Requires at least one step, and no more if `lambda` asks for traces.
    pub(super) fn check(self, lambda: Fraction) -> Result<(), Failure> {
        match self {
            Self::ONE => Ok(()),
            _ if lambda.get() > 0.0 => Err(Failure::Rivals { setting: "lambda", other: "n" }),
            Self::Count(n) => Failure::check_range("n", n as f64, 1.0, MOST_WAITING as f64),
            Self::Episode => Ok(()),
        }
    }
}

impl Default for ReturnSteps {
    fn default() -> Self {
        Self::ONE
    }
}

const EXPECTED: &str = "expected a whole number of steps from 1, or \"episode\"";

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a number of steps, or \"episode\"; a list of values to try belongs under [sweep]"
)]
enum CountOrWord {
    Count(f64),
    Word(String),
}

impl TryFrom<CountOrWord> for ReturnSteps {
    type Error = String;

    fn try_from(written: CountOrWord) -> Result<Self, String> {
        match written {
            CountOrWord::Count(n) if n >= 1.0 && n.fract() == 0.0 => Ok(Self::Count(n as u64)),
            CountOrWord::Word(word) if word == "episode" => Ok(Self::Episode),
            CountOrWord::Count(n) => Err(format!("{EXPECTED}, found {n}")),
            CountOrWord::Word(word) => Err(format!("{EXPECTED}, found `{word}`")),
        }
    }
}
