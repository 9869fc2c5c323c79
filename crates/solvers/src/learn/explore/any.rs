//! An exploration that is chosen at run time.

use super::epsilon_greedy::EpsilonGreedy;
use super::exploration::Exploration;
use super::softmax::Softmax;
use super::ucb::Ucb;
use crate::hint::unusual;
use crate::learn::agent::Choice;
use crate::learn::stream::Stream;

/// A branch that always goes one way costs less than compiling every agent three times.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(in crate::learn) enum AnyExploration {
    EpsilonGreedy(EpsilonGreedy),
    Softmax(Softmax),
    Ucb(Ucb),
}

macro_rules! forward {
    ($any:ident.$function:ident($($argument:ident),*) $(, $then:expr)?) => {
        match $any {
            Self::EpsilonGreedy(inner) => $($then)?(inner.$function($($argument),*)),
            Self::Softmax(inner) => {
                unusual();
                $($then)?(inner.$function($($argument),*))
            }
            Self::Ucb(inner) => {
                unusual();
                $($then)?(inner.$function($($argument),*))
            }
        }
    };
}

/// Taken apart in each arm, a choice stays in registers.
macro_rules! forward_choice {
    ($($call:tt)*) => {{
        let (action, epsilon, explored) = forward!($($call)*, |choice: Choice| (choice.action, choice.epsilon, choice.explored));
        Choice { action, epsilon, explored }
    }};
}

impl Exploration for AnyExploration {
    #[inline(always)]
    fn sample(&mut self, state: usize, values: &[f64], random: &mut Stream) -> Choice {
        forward_choice!(self.sample(state, values, random))
    }

    #[inline(always)]
    fn choose(&mut self, state: usize, values: &[f64], random: &mut Stream) -> Choice {
        forward_choice!(self.choose(state, values, random))
    }

    #[inline(always)]
    fn mean(&mut self, state: usize, values: &[f64]) -> f64 {
        forward!(self.mean(state, values))
    }

    #[inline(always)]
    fn count(&mut self, state: usize, action: usize) {
        forward!(self.count(state, action));
    }

    #[inline(always)]
    fn begin_episode(&mut self) {
        forward!(self.begin_episode());
    }
}
