//! Epsilon-greedy exploration.

use std::hint::select_unpredictable;

use gridworld_core::{ActionSet, Table};

use super::exploration::Exploration;
use crate::learn::agent::Choice;
use crate::learn::best::{greedy, max, pick, unrolled};
use crate::learn::rate::Rate;
use crate::learn::schedule::Schedule;
use crate::learn::stream::{Stream, fraction, threshold};

/// With chance epsilon any action, and otherwise one of the best. Either way, each is equally likely.
#[derive(Clone, Debug)]
pub struct EpsilonGreedy {
    epsilon: Rate,
    /// How many words explore in this episode, unless epsilon goes by visits.
    exploring_words: u64,
}

impl EpsilonGreedy {
    /// An `epsilon` that goes by visits counts those to each state of `table`.
    pub fn new(table: &Table, epsilon: Schedule) -> Self {
        Self { epsilon: Rate::new(epsilon, table.states()), exploring_words: threshold(epsilon.first()) }
    }
}

impl Exploration for EpsilonGreedy {
    #[inline(always)]
    fn sample(&mut self, state: usize, values: &[f64], random: &mut Stream) -> Choice {
        // One word serves twice: its size says whether to explore, and its remainder which action to take.
        let word = random.choice_word();
        let (epsilon, explored) = match self.epsilon.shared() {
            Some(epsilon) => (epsilon, u64::from(word) < self.exploring_words),
            None => {
                let epsilon = self.epsilon.upcoming(state);
                (epsilon, explores(epsilon, word))
            }
        };
        let action = unrolled!(values => pick(select_unpredictable(explored, ActionSet::all(values.len()), greedy(values)), values.len(), word));
        Choice { action, epsilon, explored }
    }

    #[inline(always)]
    fn mean(&mut self, state: usize, values: &[f64]) -> f64 {
        epsilon_greedy_mean(self.epsilon.upcoming(state), max(values), values)
    }

    #[inline(always)]
    fn count(&mut self, state: usize, _: usize) {
        self.epsilon.visit(state);
    }

    #[inline(always)]
    fn begin_episode(&mut self) {
        self.epsilon.begin_episode();
        self.exploring_words = threshold(self.epsilon.current());
    }
}

#[inline(always)]
pub(in crate::learn) fn explores(epsilon: f64, word: u32) -> bool {
    fraction(word) <= epsilon
}

/// `best` is the largest of `values`.
#[inline(always)]
pub(in crate::learn) fn epsilon_greedy_mean(epsilon: f64, best: f64, values: &[f64]) -> f64 {
    (1.0 - epsilon) * best + epsilon * (values.iter().sum::<f64>() / values.len() as f64)
}
