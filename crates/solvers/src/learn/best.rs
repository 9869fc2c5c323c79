//! The best of a state's actions.

use std::hint::select_unpredictable;

use fearless_simd::{Level, f64x4, prelude::*};
use gridworld_core::ActionSet;

use crate::simd::with_four_lanes;

/// One instruction, where `f64::max` needs several to pass over NaN.
#[inline(always)]
pub(super) fn larger(a: f64, b: f64) -> f64 {
    select_unpredictable(a > b, a, b)
}

#[inline(always)]
pub(super) fn max(values: &[f64]) -> f64 {
    match *values {
        // Most worlds have four actions or eight, and a loop would cost more than the comparisons.
        // In pairs, they would be loaded as vectors, which must wait for a value that has just been stored.
        [a, b, c, d] => larger(larger(larger(a, b), c), d),
        [a, b, c, d, e, f, g, h] => [b, c, d, e, f, g, h].into_iter().fold(a, larger),
        _ => values.iter().copied().fold(f64::NEG_INFINITY, larger),
    }
}

/// The actions that share the largest of `values`, which has one for each action. NaN counts as a tie, so there is always one.
#[inline(always)]
pub fn greedy(values: &[f64]) -> ActionSet {
    let best = max(values);
    // Every processor has the baseline, so there is nothing to ask at run time.
    let worse_of = |four| with_four_lanes!(Level::baseline(), simd => f64x4::load_array_ref(simd, four).simd_lt(best).to_bitmask() as u16);
    let worse = match values.as_chunks() {
        ([four], []) => worse_of(four),
        ([low, high], []) => worse_of(low) | worse_of(high) << 4,
        _ => values.iter().rev().fold(0, |bits, &q| bits << 1 | u16::from(q < best)),
    };
    ActionSet(ActionSet::all(values.len()).0 & !worse)
}

/// By set of up to eight actions, the actions in it.
static MEMBERS: [[u8; 8]; 256] = {
    let (mut members, mut set) = ([[0; 8]; 256], 0);
    while set < members.len() {
        let (mut rest, mut nth) = (set, 0);
        while rest != 0 {
            members[set][nth] = rest.trailing_zeros() as u8;
            (rest, nth) = (rest & (rest - 1), nth + 1);
        }
        set += 1;
    }
    members
};

/// A number below 16 that tells `word % 12`, in two instructions: the first bits of the fraction of `word / 12`.
///
/// Rounding the multiplier up adds under 2^-32 to that fraction, which never takes a twelfth to the next sixteenth.
#[inline(always)]
const fn twelfth(word: u32) -> usize {
    ((word as u64).wrapping_mul(u64::MAX / 12 + 1) >> 60) as usize
}

/// [`pick`] by set of up to four actions and [`twelfth`]. Their number divides 12.
static PICKS: [[u8; 16]; 16] = {
    let (mut picks, mut at) = ([[0; 16]; 16], 12);
    while at < 16 * 12 {
        let (set, word) = (at / 12, at % 12);
        picks[set][twelfth(word as u32)] = MEMBERS[set][word % set.count_ones() as usize];
        at += 1;
    }
    picks
};

/// The one of `actions` whose place among them is `word` modulo their number; action 0 if there are none.
///
/// They are among the first `width`. Unlike their own bits, that is the same at every step, so its branch is predicted.
#[inline(always)]
pub(super) fn pick(actions: ActionSet, width: usize, word: u32) -> usize {
    if width <= 4 {
        return usize::from(PICKS[usize::from(actions.0) % 16][twelfth(word)]);
    }
    let ([low, high], nth) = (actions.0.to_le_bytes(), word % actions.0.count_ones().max(1));
    let in_high = (high != 0) & (nth >= low.count_ones());
    let (set, nth, first) =
        select_unpredictable(in_high, (high, nth.wrapping_sub(low.count_ones()), 8), (low, nth, 0));
    first + usize::from(MEMBERS[usize::from(set)][nth as usize % 8])
}

/// Compiles `$body` twice: for a `$row` of four, which most worlds have and which unrolls its loops, and for any.
macro_rules! unrolled {
    ($row:ident => $body:expr) => {
        if $row.len() == 4 { $body } else { $body }
    };
}
pub(super) use unrolled;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::stream::Stream;

    #[test]
    fn a_pick_is_the_action_at_the_remainder() {
        let mut random = Stream::new(1);
        for width in 1..=16 {
            for word in
                (0..2000).map(|at| if at < 24 { u32::MAX - at } else { random.word() }).collect::<Vec<_>>()
            {
                let actions = ActionSet(random.word() as u16 & ActionSet::all(width).0);
                let expected = actions.iter().nth(word as usize % actions.len().max(1)).unwrap_or(0);
                assert_eq!(pick(actions, width, word), expected, "{actions:?} {word}");
            }
        }
    }
}
