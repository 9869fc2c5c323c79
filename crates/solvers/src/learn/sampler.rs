//! Draws the outcome of an action with one random word.
//!
//! The word stands for a point in [0, 1], and selects the last outcome whose predecessors' chances sum to less.
//! A wide jump counts as one outcome for each landing, so a run does not depend on how a jump is stored.

use std::sync::Arc;

use gridworld_core::{Outcome, Row, Table, Target};

use super::effects::{Effect, Effects, Lacks};
use super::stream::{Stream, fraction};
use super::stretches::Stretches;

/// 8 MB of effects. Past that, they would miss the cache as often as the table's own smaller rows do.
const MOST_EFFECTS: usize = 1 << 18;

/// Draws starts and outcomes in one table of an [`Environment`](super::Environment).
pub struct Sampler {
    pub(super) table: Arc<Table>,
    /// By row, whether it [is forced](Row::is_forced). Empty if none is.
    forced: Vec<bool>,
    /// For each outcome, the chance of those that its action lists before it.
    sums: Vec<f64>,
    /// By row and action, where its outcomes start in `sums`.
    first: Vec<usize>,
    pub(super) stretches: Stretches,
    /// The two lists of [`Effects`].
    first_effects: Vec<u32>,
    effects: Vec<Effect>,
}

impl Sampler {
    pub(super) fn new(table: Arc<Table>) -> Self {
        let mut sums = Vec::with_capacity(table.outcomes_by_action().map(<[Outcome]>::len).sum());
        let mut first = Vec::with_capacity(table.rows().len() * table.actions().len() + 1);
        for outcomes in table.outcomes_by_action() {
            first.push(sums.len());
            let mut sum = 0.0;
            for outcome in outcomes {
                sums.push(sum);
                sum = match landings(&table, outcome).len() {
                    0 => sum + outcome.probability,
                    count => add_repeatedly(sum, outcome.probability / count as f64, count as u64),
                };
            }
        }
        first.push(sums.len());
        let forced =
            Some(table.rows().map(Row::is_forced).collect::<Vec<_>>()).filter(|rows| rows.contains(&true));
        let (forced, stretches) = (forced.unwrap_or_default(), Stretches::new(&sums));
        let (first_effects, effects) = Default::default();
        let mut sampler = Self { table, forced, sums, first, stretches, first_effects, effects };
        let (table, per_row) = (&sampler.table, sampler.effects_per_row());
        if table.rows().len() * per_row <= MOST_EFFECTS {
            sampler.effects = sampler.map_effects(|effect| effect.unwrap_or(Effect::UNDECIDED));
            sampler.first_effects =
                (0..table.states()).map(|state| (table.row_id(state) * per_row) as u32).collect();
        }
        sampler
    }

    pub(super) fn effects_per_row(&self) -> usize {
        self.stretches.count() * self.table.actions().len()
    }

    /// What `make` makes of each effect, by row, stretch and action. A row where nobody acts has none.
    pub(super) fn map_effects<T>(&self, mut make: impl FnMut(Option<Effect>) -> T) -> Vec<T> {
        let table = &*self.table;
        let mut made = Vec::with_capacity(table.rows().len() * self.effects_per_row());
        for (id, row) in table.rows().enumerate() {
            let forced = self.forced.get(id) == Some(&true);
            for words in self.stretches.bounds() {
                made.extend((0..table.actions().len()).map(|action| {
                    let [first, last] = words.map(|word| self.select(id, action, word));
                    make(row.outcomes(action).get(first).map(|outcome| {
                        let is_decided = first == last && landings(table, outcome).is_empty();
                        if is_decided {
                            Effect::new(table, outcome, first, forced)
                        } else {
                            Effect::UNDECIDED
                        }
                    }))
                }));
            }
        }
        made
    }

    #[inline(always)]
    pub(super) fn effects(&self) -> Effects<'_> {
        Effects { actions: self.table.actions().len(), first: &self.first_effects, all: &self.effects }
    }

    /// The table.
    #[inline]
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// One of the table's starts, each equally likely. It must have one.
    #[inline]
    pub fn start(&self, random: &mut Stream) -> usize {
        let starts = self.table.starts();
        starts[random.below(starts.len() as u64) as usize] as usize
    }

    /// Whether any state is forced.
    pub(super) fn has_forced(&self) -> bool {
        !self.forced.is_empty()
    }

    /// Whether an exit or a jump replaces the move in `state`.
    #[inline(always)]
    pub(super) fn is_forced(&self, state: usize) -> bool {
        self.has_forced() && self.forced[self.table.row_id(state)]
    }

    #[inline]
    fn sums(&self, row: usize, action: usize) -> &[f64] {
        let at = row * self.table.actions().len() + action;
        &self.sums[self.first[at]..self.first[at + 1]]
    }

    /// Which outcome of `action` in row number `row` a random `word` selects.
    #[inline]
    fn select(&self, row: usize, action: usize, word: u32) -> usize {
        self.sums(row, action).partition_point(|&sum| sum < fraction(word)).saturating_sub(1)
    }

    /// The outcome that a random `word` selects in an active `state`. It leads to a state, and its
    /// reward is whole. `action` must be one of the table's.
    #[inline(always)]
    pub fn outcome(&self, state: usize, action: usize, word: u32) -> Outcome {
        // The first outcome is usually the likeliest. A branch lets the processor go on with it unconfirmed.
        let outcome = match self.table.row(state).outcomes(action)[0] {
            first if fraction(word) <= first.probability && first.next(state) < self.table.states() => first,
            _ => self.search(state, action, word),
        };
        self.table.priced(state, &outcome)
    }

    /// The effect of that outcome. `offset` is the number of the word's stretch, times the number of actions.
    #[inline(always)]
    pub(super) fn effect(&self, state: usize, action: usize, word: u32, offset: u32) -> Effect {
        match self.effects().get(state, offset, action) {
            Some(&effect @ Effect { lacks: Lacks::Nothing, .. }) => effect,
            Some(effect @ Effect { lacks: Lacks::Terrain, .. }) => {
                Effect { reward: self.reward_on_terrain(state, action, effect), ..*effect }
            }
            _ => self.searched_effect(state, action, word),
        }
    }

    /// The whole reward of an `effect` that lacks its terrain.
    #[inline(always)]
    pub(super) fn reward_on_terrain(&self, state: usize, action: usize, effect: &Effect) -> f64 {
        self.table.reward(state, &self.table.row(state).outcomes(action)[effect.outcome as usize])
    }

    #[inline(never)]
    pub(super) fn searched_effect(&self, state: usize, action: usize, word: u32) -> Effect {
        Effect::new(&self.table, &self.outcome(state, action, word), 0, self.is_forced(state))
    }

    #[inline(always)]
    fn search(&self, state: usize, action: usize, word: u32) -> Outcome {
        let row = self.table.row_id(state);
        let selected = self.select(row, action, word);
        let outcome = self.table.row(state).outcomes(action)[selected];
        if outcome.next(state) < self.table.states() {
            return outcome;
        }
        let (landing, probability) = land(
            &self.table,
            outcome.next(state),
            outcome.probability,
            self.sums(row, action)[selected],
            word,
        );
        Outcome { probability, target: Target::fixed(landing), ..outcome }
    }
}

/// Where `outcome` may land if it is a wide jump, and otherwise nothing.
fn landings<'t>(table: &'t Table, outcome: &Outcome) -> &'t [u32] {
    if outcome.target.offset().is_none() { table.landings(outcome.next(0)) } else { &[] }
}

/// The landing that `word` selects, and its chance, in a jump through `node` whose share of the words is
/// `chance` and starts at `before`.
#[cold]
fn land(table: &Table, node: usize, chance: f64, before: f64, word: u32) -> (u32, f64) {
    let (landings, point) = (table.landings(node), fraction(word));
    let (probability, last) = (chance / landings.len() as f64, landings.len() as u64 - 1);
    // Division is right but for the rounding of the running sum, which the two loops make up for.
    let mut at = (((point - before) / probability) as u64).min(last);
    let mut sum = add_repeatedly(before, probability, at);
    while at > 0 && sum >= point {
        at -= 1;
        sum = add_repeatedly(before, probability, at);
    }
    while at < last && sum + probability < point {
        (at, sum) = (at + 1, sum + probability);
    }
    (landings[at as usize], probability)
}

/// What `count` rounded additions of `term` make of `sum`, in time logarithmic in `count`. Neither is negative.
///
/// Between two powers of two, floats are evenly spaced, so each addition moves the sum by the same number of
/// them. Only the first may differ: a tie rounds to an even float, and every later tie then starts from one.
fn add_repeatedly(mut sum: f64, term: f64, mut count: u64) -> f64 {
    const MANTISSA: u64 = (1 << 52) - 1;
    while count > 0 {
        // The last float below the next power of two.
        let top = sum.to_bits() | MANTISSA;
        (sum, count) = (sum + term, count - 1);
        if let (bits, next) = (sum.to_bits(), (sum + term).to_bits())
            && next <= top
        {
            let additions = (top - bits).checked_div(next - bits).map_or(count, |room| room.min(count));
            (sum, count) = (f64::from_bits(bits + additions * (next - bits)), count - additions);
        }
    }
    sum
}

#[cfg(test)]
mod tests {
    use gridworld_core::World;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn repeated_addition_is_exact(sum in prop_oneof![Just(0.0), 0.0..1.0], digits in 1..1u64 << 40, scale in 40..100, count in 0..3000u64) {
            let term = digits as f64 * 0.5f64.powi(scale);
            prop_assert_eq!(add_repeatedly(sum, term, count), (0..count).fold(sum, |sum, _| sum + term));
        }
    }

    #[test]
    fn a_wide_jump_lands_as_if_it_were_spelled_out() {
        let text = format!(
            "world = {{ map = 'XSX{}', gamma = 0.9, slip = 0.3 }}\ntiles.X.jump = '.'",
            ".".repeat(997)
        );
        let sampler = Sampler::new(World::from_toml(&text).unwrap().table().into());
        let table = &sampler.table;
        assert_eq!(table.chance_nodes().len(), 1);
        for action in 0..4 {
            let spelled: Vec<Outcome> = table.spelled_out(table.row(1).outcomes(action)).collect();
            let mut sum = 0.0;
            for pair in spelled.windows(2) {
                sum += pair[0].probability;
                let threshold = (sum * 2f64.powi(32)).round() as u32;
                assert_eq!([threshold - 1, threshold].map(|word| sampler.outcome(1, action, word)), pair);
            }
            assert_eq!(sampler.outcome(1, action, 0), spelled[0]);
            assert_eq!(sampler.outcome(1, action, u32::MAX), spelled[spelled.len() - 1]);
        }
    }
}
