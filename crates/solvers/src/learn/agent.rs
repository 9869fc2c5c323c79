//! What every learner is made of: values, a step size, and epsilon-greedy exploration.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::environment::Environment;
use super::q_table::{Cell, modulus};
use super::random::{Dice, threshold};
use super::{InitialQ, Schedule, Settings};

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

/// One step of experience.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Transition {
    pub state: usize,
    pub action: usize,
    pub reward: f64,
    pub discount: f64,
    pub next: usize,
}

/// An action, and how it came to be chosen.
#[derive(Clone, Copy, Default)]
pub(super) struct Choice {
    pub action: usize,
    pub epsilon: f64,
    pub explored: bool,
}

/// Alpha or epsilon, as it stands.
pub(super) struct Rate {
    /// The value in this episode, unless it goes by visits.
    pub current: f64,
    /// Empty unless it goes by visits.
    visits: Vec<u64>,
    power: f64,
    /// 1 / n^power for the n seen so far, since a power takes longer than a whole step.
    powers: Vec<f64>,
}

impl Rate {
    const REMEMBERED: usize = 1 << 20;

    pub fn new(schedule: Schedule, counters: usize) -> Self {
        let (visits, power) = match schedule {
            Schedule::Visits(power) => (vec![0; counters], power),
            _ => (Vec::new(), 0.0),
        };
        Self { current: schedule.first(), visits, power, powers: Vec::new() }
    }

    #[inline(always)]
    pub fn counts_visits(&self) -> bool {
        !self.visits.is_empty()
    }

    #[inline(always)]
    pub fn count_visit(&mut self, counter: usize) {
        if let Some(visits) = self.visits.get_mut(counter) {
            *visits += 1;
        }
    }

    /// The value after `more` further visits to `counter`.
    #[inline(always)]
    pub fn get(&mut self, counter: usize, more: u64) -> f64 {
        let Some(visits) = self.visits.get(counter).map(|visits| visits + more) else { return self.current };
        self.powers.get(visits as usize).copied().unwrap_or_else(|| self.work_out(visits))
    }

    #[cold]
    fn work_out(&mut self, visits: u64) -> f64 {
        let power = self.power;
        let rate = |n: usize| 1.0 / if power == 1.0 { n as f64 } else { libm::pow(n as f64, power) };
        if (visits as usize) < Self::REMEMBERED {
            self.powers.extend((self.powers.len()..visits as usize + 64).map(rate));
        }
        rate(visits as usize)
    }
}

pub(super) struct Agent<const WIDTH: usize> {
    pub cells: Vec<Cell<WIDTH>>,
    actions: usize,
    pub alpha: Rate,
    pub epsilon: Rate,
    explore_below: u64,
    pub dice: Dice,
}

impl<const WIDTH: usize> Agent<WIDTH> {
    pub fn new(environment: &Environment, settings: &Settings, seed: u64) -> Self {
        let table = &environment.table;
        let (mut dice, actions) = (Dice::new(seed), table.actions().len());
        let flat = Cell::new(0, std::iter::repeat_n(settings.initial_q.low(), actions));
        let cell = |state| {
            let mut cell = match settings.initial_q {
                InitialQ::Uniform(low, high) if table.is_active(state) => {
                    Cell::new(0, (0..actions).map(|_| low + (high - low) * dice.unit()))
                }
                _ => flat,
            };
            cell.first_move = environment.first_move(state);
            cell
        };
        let cells = (0..table.states()).map(cell).collect();
        let alpha = Rate::new(settings.alpha, table.states() * 4 * WIDTH);
        let epsilon = Rate::new(settings.epsilon, table.states());
        Self { cells, actions, alpha, explore_below: threshold(epsilon.current), epsilon, dice }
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
            self.explore_below = threshold(self.epsilon.current);
        }
        settings.alpha.is_moving(self.alpha.current) || settings.epsilon.is_moving(self.epsilon.current)
    }

    /// The epsilon-greedy choice for a random `word`, of which `pick` is the remainder.
    #[inline(always)]
    pub fn choose(&mut self, picks: &[u8], state: usize, word: u32, pick: u32) -> Choice {
        let epsilon = self.epsilon.get(state, 1);
        let explore_below =
            if self.epsilon.counts_visits() { threshold(epsilon) } else { self.explore_below };
        let explored = u64::from(word) < explore_below;
        let all = ((1 << self.actions()) - 1) * modulus(WIDTH);
        let candidates = select_unpredictable(explored, all, self.cells[state].ties);
        Choice { action: usize::from(picks[(candidates + pick) as usize]), epsilon, explored }
    }

    /// Counts a real visit, and moves the value of the transition's action towards its target.
    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, simd: S, step: &Transition, next_value: f64) -> Update {
        self.alpha.count_visit(step.state * 4 * WIDTH + step.action);
        self.rehearse(simd, step, next_value)
    }

    /// The same without counting a visit.
    #[inline(always)]
    pub fn rehearse<S: Simd>(&mut self, simd: S, step: &Transition, next_value: f64) -> Update {
        let Transition { state, action, reward, discount, .. } = *step;
        let alpha = self.alpha.get(state * 4 * WIDTH + action, 0);
        let cell = &mut self.cells[state];
        let update = Update { old: cell.value(action), alpha, reward, discount, next_value };
        cell.set(simd, action, update.new_value());
        update
    }
}
