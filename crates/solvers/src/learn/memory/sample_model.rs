//! A learned model that steps can be drawn from.

use gridworld_core::Table;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::stored::StoredStep;
use crate::learn::agent::{End, Transition};
use crate::learn::q_table::QTable;
use crate::learn::stream::Stream;

/// What a model keeps of each action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    /// Every result, in proportion. It is right where moves slip.
    #[default]
    Counts,
    /// The last result. It follows a change of world at once.
    Last,
}

/// Each action that it knows has a place, in the order that they were added.
#[derive(Clone, Debug)]
pub(in crate::learn) struct SampleModel {
    /// The last result of each.
    last: Vec<StoredStep>,
    /// Whether each has had several results. That decides whether a replay draws a second number, so the next
    /// replay waits for it. Kept apart from the rest, it stays in the nearest cache.
    varies: Vec<bool>,
    any_varies: bool,
    /// When each was last taken, in steps from 1; 0 if never.
    taken_at: Vec<f64>,
    steps: f64,
    counts: Option<Counts>,
    /// By state and action, one more than its place; 0 if it has none.
    places: Vec<u32>,
    gamma: f64,
    first_start: usize,
}

impl SampleModel {
    pub fn new(table: &Table, kind: ModelKind) -> Self {
        let (last, varies, taken_at) = Default::default();
        Self {
            last,
            varies,
            any_varies: false,
            taken_at,
            steps: 0.0,
            counts: (kind == ModelKind::Counts).then(Counts::default),
            places: vec![0; table.states() * table.actions().len()],
            gamma: table.gamma(),
            first_start: table.starts().first().map_or(0, |&state| state as usize),
        }
    }

    /// Adds a real step, and gives the place of its action.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, q: &QTable<N>, step: &Transition) -> usize {
        // Endings that pay the same are one result, wherever they happen.
        let next = if step.end == End::Terminal { self.first_start } else { step.next };
        let step = Transition { next, ..*step };
        if step.forced { self.add_forced(q, step) } else { self.add_stored(StoredStep::new(q, &step)) }
    }

    #[cold]
    fn add_forced<const N: usize>(&mut self, q: &QTable<N>, step: Transition) -> usize {
        let names = Transition::names_when_forced(&self.places[q.pairs(step.state)]);
        names.iter().fold(0, |_, action| self.add_stored(StoredStep::new(q, &Transition { action, ..step })))
    }

    #[inline(always)]
    fn add_stored(&mut self, step: StoredStep) -> usize {
        let place = self.place(step);
        let previous = std::mem::replace(&mut self.last[place], step);
        if let Some(counts) = &mut self.counts {
            self.varies[place] = counts.add(place, &previous, &step);
            self.any_varies |= self.varies[place];
        }
        place
    }

    /// What Dyna-Q+ adds for a `step` that went into `place`: its time, and each action that has not been tried in
    /// its state, as staying there for no reward.
    #[inline(always)]
    pub fn add_for_bonus<const N: usize>(&mut self, q: &QTable<N>, place: usize, step: &Transition) {
        self.steps += 1.0;
        self.taken_at[place] = self.steps;
        if !step.forced && self.places[q.pairs(step.state)].contains(&0) {
            for action in 0..q.actions() {
                let stay =
                    Transition { action, reward: 0.0, next: step.state, discount: self.gamma, ..*step };
                self.place(StoredStep::new(q, &stay));
            }
        }
    }

    /// The place of the step's action, which is added if it is new.
    #[inline(always)]
    fn place(&mut self, step: StoredStep) -> usize {
        match self.places[step.pair()] {
            0 => self.new_place(step),
            place => place as usize - 1,
        }
    }

    #[cold]
    fn new_place(&mut self, step: StoredStep) -> usize {
        self.last.push(step);
        self.varies.push(false);
        self.taken_at.push(0.0);
        self.places[step.pair()] = self.last.len() as u32;
        self.last.len() - 1
    }

    /// Gives `learn` so many steps, with their places. Each is of any action that it knows, all equally likely.
    #[inline(always)]
    pub fn draw(&self, count: u64, random: &mut Stream, mut learn: impl FnMut(StoredStep, usize)) {
        let (last, random) = (&self.last[..], &mut random.reader());
        // Where nothing varies, a shorter loop gives the same steps.
        let Some(counts) = self.counts.as_ref().filter(|_| self.any_varies) else {
            for _ in 0..count {
                let place = random.below(last.len() as u64) as usize;
                learn(last[place], place);
            }
            return;
        };
        for _ in 0..count {
            let place = random.below(last.len() as u64) as usize;
            learn(
                if self.varies[place] { counts.draw(place, last[place], random) } else { last[place] },
                place,
            );
        }
    }

    /// The real steps since the action in `place` was taken.
    #[inline(always)]
    pub fn steps_since_taken(&self, place: usize) -> f64 {
        self.steps - self.taken_at[place]
    }
}
