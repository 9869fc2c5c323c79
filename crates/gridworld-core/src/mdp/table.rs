//! The sparse transition table.
//!
//! Successors are stored as offsets from the state, so all states with the same surroundings share one
//! [`Row`], and a state costs four bytes.

use crate::{Action, ActionSet};

/// Where an outcome leads: an offset from the current state, or one fixed state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    relative: u32,
    offset: u32,
}

impl Target {
    /// The current state itself.
    pub const HERE: Target = Target::relative(0);

    pub(crate) const fn relative(offset: i32) -> Self {
        Self { relative: u32::MAX, offset: offset as u32 }
    }

    /// Always leads to `state`.
    pub fn fixed(state: u32) -> Self {
        Self { relative: 0, offset: state }
    }

    /// The state this leads to from `state`.
    #[inline]
    pub fn from(self, state: usize) -> usize {
        (state as u32 & self.relative).wrapping_add(self.offset) as usize
    }

    /// The offset from the current state, unless the target is fixed.
    pub fn offset(self) -> Option<i32> {
        (self.relative != 0).then_some(self.offset as i32)
    }
}

/// One thing that can happen after an action. Each value of a random reward is an outcome of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// Above zero. An action's outcomes sum to 1 up to rounding.
    pub probability: f64,
    /// The reward paid.
    pub reward: f64,
    /// Where the agent lands.
    pub target: Target,
    /// If the episode ends, how: an index into [`Table::endings`].
    pub ending: Option<u16>,
    /// The move really made, after any slip.
    pub taken: Action,
}

impl Outcome {
    /// The state this leads to from `state`.
    #[inline]
    pub fn next(&self, state: usize) -> usize {
        self.target.from(state)
    }

    /// Whether the episode ends.
    #[inline]
    pub fn ends(&self) -> bool {
        self.ending.is_some()
    }
}

/// The outcomes of every action in a state.
#[derive(Clone, Copy, Debug)]
pub struct Row<'t> {
    table: &'t Table,
    id: usize,
}

impl<'t> Row<'t> {
    /// The outcomes of one action.
    #[inline]
    pub fn outcomes(self, action: usize) -> &'t [Outcome] {
        let at = self.id * self.table.actions.len() + action;
        &self.table.outcomes[self.table.first_outcome[at]..self.table.first_outcome[at + 1]]
    }

    /// The outcomes of all actions together.
    #[inline]
    pub fn all_outcomes(self) -> &'t [Outcome] {
        let (actions, first) = (self.table.actions.len(), &self.table.first_outcome);
        &self.table.outcomes[first[self.id * actions]..first[(self.id + 1) * actions]]
    }

    /// Where the episode can go on, other than [`Target::HERE`]: each target once, sorted.
    #[inline]
    pub fn successors(self) -> &'t [Target] {
        &self.table.successors[self.table.first_successor[self.id]..self.table.first_successor[self.id + 1]]
    }

    /// Whether the actions differ in what they do.
    #[inline]
    pub fn has_choice(self) -> bool {
        self.table.has_choice[self.id]
    }
}

/// A finite Markov decision process.
#[derive(Clone, Debug)]
pub struct Table {
    gamma: f64,
    actions: Vec<Action>,
    starts: Vec<u32>,
    endings: Vec<String>,
    pub(crate) row_ids: Vec<u32>,
    outcomes: Vec<Outcome>,
    first_outcome: Vec<usize>,
    successors: Vec<Target>,
    first_successor: Vec<usize>,
    has_choice: Vec<bool>,
}

impl Table {
    /// The row of states that are never occupied.
    pub(crate) const ABSENT: u32 = 0;
    /// The row of states where the episode has ended.
    pub(crate) const ENDED: u32 = 1;

    pub(crate) fn new(gamma: f64, actions: Vec<Action>, starts: Vec<u32>, endings: Vec<String>) -> Self {
        // Room for a textbook world, which sweeps build by the thousand.
        fn reserved<T: Clone>(capacity: usize, value: T, count: usize) -> Vec<T> {
            let mut items = Vec::with_capacity(capacity);
            items.resize(count, value);
            items
        }
        Self {
            gamma,
            starts,
            endings,
            row_ids: Vec::new(),
            outcomes: Vec::with_capacity(256),
            first_outcome: reserved(128, 0, 2 * actions.len() + 1),
            successors: Vec::with_capacity(96),
            first_successor: reserved(32, 0, 3),
            has_choice: reserved(32, false, 2),
            actions,
        }
    }

    /// Adds a row and returns its id. `fill` appends the outcomes of one action.
    pub(crate) fn push_row(&mut self, mut fill: impl FnMut(Action, &mut Vec<Outcome>)) -> u32 {
        let (id, first_outcome, first_successor) =
            (self.rows().len(), self.outcomes.len(), self.successors.len());
        for &action in &self.actions {
            fill(action, &mut self.outcomes);
            self.first_outcome.push(self.outcomes.len());
        }
        let onward = self.outcomes[first_outcome..].iter().filter(|o| !o.ends() && o.target != Target::HERE);
        self.successors.extend(onward.map(|outcome| outcome.target));
        self.successors[first_successor..].sort_unstable();
        let mut kept = first_successor;
        for at in first_successor..self.successors.len() {
            if at == first_successor || self.successors[at] != self.successors[kept - 1] {
                self.successors[kept] = self.successors[at];
                kept += 1;
            }
        }
        self.successors.truncate(kept);
        self.first_successor.push(kept);

        let row = Row { table: self, id };
        let effects =
            |action| row.outcomes(action).iter().map(|o| (o.probability, o.reward, o.target, o.ending));
        let has_choice = (1..self.actions.len()).any(|action| !effects(action).eq(effects(0)));
        self.has_choice.push(has_choice);
        id as u32
    }

    /// The same transitions with gamma 1.
    pub fn undiscounted(&self) -> Self {
        Self { gamma: 1.0, ..self.clone() }
    }

    /// The discount.
    #[inline]
    pub fn gamma(&self) -> f64 {
        self.gamma
    }

    /// How many state numbers there are, unused ones included.
    #[inline]
    pub fn states(&self) -> usize {
        self.row_ids.len()
    }

    /// The actions, which every active state offers.
    #[inline]
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// The actions open in `state`: all of them if it is active, or none.
    #[inline]
    pub fn actions_in(&self, state: usize) -> ActionSet {
        ActionSet::all(if self.is_active(state) { self.actions.len() } else { 0 })
    }

    /// The states where an episode starts, each equally likely.
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    /// The names of the ways an episode can end.
    pub fn endings(&self) -> &[String] {
        &self.endings
    }

    /// Whether the agent acts in `state`.
    #[inline]
    pub fn is_active(&self, state: usize) -> bool {
        self.row_ids[state] > Self::ENDED
    }

    /// Whether `state` can be occupied: it is active, or the episode has ended there.
    #[inline]
    pub fn exists(&self, state: usize) -> bool {
        self.row_ids[state] != Self::ABSENT
    }

    /// The outcomes in `state`; none unless it is active.
    #[inline]
    pub fn row(&self, state: usize) -> Row<'_> {
        Row { table: self, id: self.row_id(state) }
    }

    /// The position of the row of `state` in [`Table::rows`], for work that is done once per row.
    #[inline]
    pub fn row_id(&self, state: usize) -> usize {
        self.row_ids[state] as usize
    }

    /// The distinct rows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.has_choice.len()).map(|id| Row { table: self, id })
    }

    /// The outcomes of each action in turn, row after row.
    pub fn outcomes_by_action(&self) -> impl Iterator<Item = &[Outcome]> + Clone {
        self.first_outcome.windows(2).map(|bounds| &self.outcomes[bounds[0]..bounds[1]])
    }

    /// The mean of `values` over the start states, if there are any.
    pub fn at_start(&self, values: &[f64]) -> Option<f64> {
        let total = self.starts.iter().map(|&state| values[state as usize]).reduce(|a, b| a + b)?;
        Some(total / self.starts.len() as f64)
    }
}
