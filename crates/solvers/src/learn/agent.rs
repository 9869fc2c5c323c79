//! What every learner is made of: values, a step size, and epsilon-greedy exploration.

use fearless_simd::Simd;

use super::environment::Environment;
use super::lookup::{Cells, Moves, Spot};
use super::q_table::{Cell, picks_row};
use super::random::{Dice, Explorer};
use super::rate::{Counting, Rate};
use super::{InitialQ, Settings};

/// One update: `new = old + alpha * (reward + discount * next_value - old)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Update {
    pub old: f64,
    pub alpha: f64,
    pub reward: f64,
    /// Gamma, or 0 if the step ended the episode.
    pub discount: f64,
    /// What the rule takes the next state to be worth.
    pub next_value: f64,
}

impl Update {
    /// The value after the update. This is the only place where one is computed.
    #[inline(always)]
    pub fn new_value(&self) -> f64 {
        self.old + self.alpha * (self.reward + self.discount * self.next_value - self.old)
    }
}

/// The vector instructions in use, and which checks a step needs.
///
/// The driver passes constants where it can, and inlining then drops the checks that are off.
#[derive(Clone, Copy)]
pub(super) struct Gear<S> {
    pub simd: S,
    pub alpha: Counting,
    pub epsilon: Counting,
    /// Some move needs the world's word to decide its outcome.
    pub undecided_moves: bool,
}

/// One step of experience.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Transition {
    pub from: Spot,
    pub action: usize,
    pub reward: f64,
    pub discount: f64,
    pub next: Spot,
}

/// An action, and how it came to be chosen.
#[derive(Clone, Copy, Default)]
pub(super) struct Choice {
    pub action: usize,
    pub epsilon: f64,
    pub explored: bool,
}

pub(super) struct Agent<const WIDTH: usize> {
    pub cells: Cells<WIDTH>,
    actions: usize,
    pub alpha: Rate,
    pub epsilon: Rate,
    pub dice: Dice,
}

impl<const WIDTH: usize> Agent<WIDTH> {
    pub fn new(environment: &Environment, settings: &Settings, seed: u64) -> Self {
        let table = &environment.table;
        let (mut dice, actions) = (Dice::new(seed), table.actions().len());
        let flat = Cell::new(std::iter::repeat_n(settings.initial_q.low(), actions));
        let cells = Cells::new(environment, |state| match settings.initial_q {
            InitialQ::Uniform(low, high) if table.is_active(state) => {
                Cell::new((0..actions).map(|_| low + (high - low) * dice.unit()))
            }
            _ => flat,
        });
        let alpha = Rate::new(settings.alpha, cells.words());
        let epsilon = Rate::new(settings.epsilon, table.states());
        Self { cells, actions, alpha, epsilon, dice }
    }

    #[inline(always)]
    pub fn actions(&self) -> usize {
        if WIDTH == 1 { 4 } else { self.actions }
    }

    /// Moves the schedules on, now that `episodes` episodes are over. Returns whether either will move again.
    pub fn follow_schedules(&mut self, settings: &Settings, episodes: u64) -> bool {
        if episodes > 0 {
            self.alpha.current = settings.alpha.next(self.alpha.current, episodes);
            self.epsilon.current = settings.epsilon.next(self.epsilon.current, episodes);
        }
        settings.alpha.is_moving(self.alpha.current) || settings.epsilon.is_moving(self.epsilon.current)
    }

    pub fn explorer(&self) -> Explorer<WIDTH> {
        Explorer::new(self.actions(), self.epsilon.current)
    }

    /// The epsilon-greedy choice for a random `word`, which [`Agent::explorer`] has read as `pick`.
    #[inline(always)]
    pub fn choose(
        &mut self,
        counting: Counting,
        moves: Moves<'_>,
        spot: Spot,
        word: u32,
        pick: u32,
    ) -> Choice {
        let epsilon = self.epsilon.upcoming(counting, spot.state::<WIDTH>());
        let pick = if counting == Counting::No {
            pick
        } else {
            Explorer::<WIDTH>::revise_once(self.actions(), epsilon, pick, word)
        };
        let action = moves.pick(&self.cells[spot], pick);
        Choice { action, epsilon, explored: pick >= picks_row(WIDTH, 1) }
    }

    /// Counts a real visit, and moves the value of the transition's action towards its target.
    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, gear: Gear<S>, step: &Transition, next_value: f64) -> Update {
        self.update(gear, step, next_value, 1)
    }

    /// The same without counting a visit.
    #[inline(always)]
    pub fn rehearse<S: Simd>(&mut self, gear: Gear<S>, step: &Transition, next_value: f64) -> Update {
        self.update(gear, step, next_value, 0)
    }

    #[inline(always)]
    fn update<S: Simd>(&mut self, gear: Gear<S>, step: &Transition, next_value: f64, visits: i64) -> Update {
        let Transition { from, action, reward, discount, .. } = *step;
        let alpha = self.alpha.after(gear.alpha, from.word() + action, visits);
        let cell = &mut self.cells[from];
        let update = Update { old: cell.value(action), alpha, reward, discount, next_value };
        cell.set(gear.simd, action, update.new_value());
        update
    }
}
