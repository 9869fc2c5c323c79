//! Counts every distinct result of each action, and draws them in proportion.

use std::hint::select_unpredictable;

use rustc_hash::FxHashMap;

use super::stored::StoredStep;
use crate::learn::stream::Reader;

/// Slip gives an action at most this many results. Lists are padded to it, because a search of varying length
/// is mispredicted, and that costs more than the rest of a replay.
const SHORT: usize = 4;

/// One thing that has followed an action.
#[derive(Clone, Copy, Debug)]
struct Seen {
    reward: f64,
    discount: f64,
    next: u32,
    /// The nth entry, from 1, counts the results of the last b entries, where b is the lowest set bit of n.
    /// That is a Fenwick tree: counting and drawing are logarithmic, even for a jump with a million landings.
    count: u64,
}

type Key = (u32, u64, u64);

impl Seen {
    #[inline]
    fn of(step: &StoredStep) -> Self {
        Self { reward: step.reward, discount: step.discount, next: step.next, count: 0 }
    }

    #[inline]
    fn key(&self) -> Key {
        (self.next, self.reward.to_bits(), self.discount.to_bits())
    }
}

/// The results of one action.
#[derive(Clone, Debug, Default)]
struct Results {
    distinct: u32,
    /// In the order first seen, and padded to a power of two. Empty until there are two.
    seen: Box<[Seen]>,
}

/// The results of actions, each known by its place in a model.
#[derive(Clone, Debug, Default)]
pub(super) struct Counts {
    results: Vec<Results>,
    /// How often each has been taken, for as long as it has had one result.
    repeats: Vec<u64>,
    /// Where each result past the first [`SHORT`] is in its list, by place and key.
    later: FxHashMap<(u32, Key), u32>,
}

impl Counts {
    /// Counts a `step`, whose action gave the `previous` result last time. Returns whether its results vary.
    #[inline(always)]
    pub fn add(&mut self, place: usize, previous: &StoredStep, step: &StoredStep) -> bool {
        if place >= self.results.len() {
            self.results.resize_with(place + 1, Results::default);
            self.repeats.resize(place + 1, 0);
        }
        let (results, result) = (&mut self.results[place], Seen::of(step));
        if results.seen.is_empty() {
            if self.repeats[place] == 0 || Seen::of(previous).key() == result.key() {
                self.repeats[place] += 1;
                return false;
            }
            results.push(Seen::of(previous));
            results.count(0, self.repeats[place]);
        }
        let found = results.seen.iter().take(SHORT).position(|seen| seen.key() == result.key());
        let at = found.unwrap_or_else(|| {
            if results.distinct < SHORT as u32 {
                return results.push(result);
            }
            *self.later.entry((place as u32, result.key())).or_insert_with(|| results.push(result) as u32)
                as usize
        });
        results.count(at, 1);
        true
    }

    /// `step` with one of the results of its action, which vary. Each is as likely as it has been.
    #[inline(always)]
    pub fn draw(&self, place: usize, step: StoredStep, random: &mut Reader<'_>) -> StoredStep {
        let seen = &self.results[place].seen;
        // A known length unrolls the search.
        let Seen { reward, discount, next, .. } =
            if seen.len() == SHORT { select(&seen[..SHORT], random) } else { select(seen, random) };
        step.with_result(reward, discount, next)
    }
}

impl Results {
    /// Lists a result that has no count yet, and gives its place.
    #[cold]
    fn push(&mut self, result: Seen) -> usize {
        let at = self.distinct as usize;
        if at == self.seen.len() {
            let (total, len) = (self.seen.last().map_or(0, |last| last.count), (2 * at).max(SHORT));
            let padding =
                (at + 1..=len).map(|n| Seen { count: if n.is_power_of_two() { total } else { 0 }, ..result });
            self.seen = self.seen.iter().copied().chain(padding).collect();
        }
        self.seen[at] = Seen { count: self.seen[at].count, ..result };
        self.distinct += 1;
        at
    }

    #[inline(always)]
    fn count(&mut self, at: usize, times: u64) {
        let mut n = at + 1;
        while let Some(seen) = self.seen.get_mut(n - 1) {
            seen.count += times;
            n += n & n.wrapping_neg();
        }
    }
}

/// One of `seen`, whose last entry counts them all.
#[inline(always)]
fn select(seen: &[Seen], random: &mut Reader<'_>) -> Seen {
    let (mut at, mut draw) = (0, random.below(seen[seen.len() - 1].count));
    for half in (0..seen.len().ilog2()).rev().map(|level| 1 << level) {
        let count = seen[at + half - 1].count;
        (at, draw) = select_unpredictable(count <= draw, (at + half, draw.wrapping_sub(count)), (at, draw));
    }
    seen[at]
}
