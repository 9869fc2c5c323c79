//! Action values, with each state's best value and ties kept up to date.

use std::sync::OnceLock;

use fearless_simd::{f64x4, prelude::*};
use gridworld_core::ActionSet;

/// What the driver needs of one state. `WIDTH` vectors hold its actions; spare lanes are minus infinity.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Cell<const WIDTH: usize> {
    q: [[f64; 4]; WIDTH],
    pub best: f64,
    /// Where the tied actions' row of [`picks`] starts.
    pub ties: u32,
    /// Where the state's moves start in the environment.
    pub first_move: u32,
}

/// A number that every count of tied actions divides.
pub(super) const fn modulus(width: usize) -> u32 {
    [12, 840, 2520][width - 1]
}

/// For each set of actions, [`modulus`] picks that name each of its actions equally often.
pub(super) fn picks(width: usize) -> &'static [u8] {
    static PICKS: [OnceLock<Vec<u8>>; 3] = [const { OnceLock::new() }; 3];
    PICKS[width - 1].get_or_init(|| {
        // The empty set, which only undefined values could make, picks the first action.
        let sets =
            (0..1 << (4 * width).min(gridworld_core::MAX_ACTIONS)).map(|bits: u16| ActionSet(bits.max(1)));
        sets.flat_map(|set| set.iter().cycle().take(modulus(width) as usize).map(|action| action as u8))
            .collect()
    })
}

impl<const WIDTH: usize> Cell<WIDTH> {
    pub fn new(first_move: u32, values: impl Iterator<Item = f64>) -> Self {
        let mut q = [[f64::NEG_INFINITY; 4]; WIDTH];
        q.as_flattened_mut().iter_mut().zip(values).for_each(|(q, value)| *q = value);
        let best = q.as_flattened().iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let ties = ActionSet::all(4 * WIDTH).filter(|action| q.as_flattened()[action] == best);
        Self { q, best, ties: u32::from(ties.0) * modulus(WIDTH), first_move }
    }

    #[inline(always)]
    pub fn values(&self) -> &[f64] {
        self.q.as_flattened()
    }

    #[inline(always)]
    pub fn value(&self, action: usize) -> f64 {
        self.values()[action % (4 * WIDTH)]
    }

    pub fn best_actions(&self) -> ActionSet {
        ActionSet((self.ties / modulus(WIDTH)) as u16)
    }

    /// Blends the value in and stores whole vectors: a vector load would stall behind a scalar store.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, action: usize, value: f64) {
        const ONE_HOT: [[f64; 4]; 16] = {
            let mut rows = [[0.0; 4]; 16];
            let mut lane = 0;
            while lane < 4 {
                rows[lane][lane] = 1.0;
                lane += 1;
            }
            rows
        };
        let mut q = [f64x4::splat(simd, value); WIDTH];
        for (k, q) in q.iter_mut().enumerate() {
            let chosen = f64x4::load_array_ref(simd, &ONE_HOT[action.wrapping_sub(4 * k) % 16]).simd_gt(0.0);
            *q = chosen.select(*q, f64x4::load_array_ref(simd, &self.q[k]));
            q.store_array(&mut self.q[k]);
        }
        let mut best = q[0];
        for q in &q[1..] {
            best = best.max(*q);
        }
        best = best.max(best.slide_within_blocks::<1>(best));
        best = best.max(best.rotate_elements_left::<2>());
        let mut ties = 0;
        for (k, q) in q.iter().enumerate() {
            ties |= (q.simd_eq(best).to_bitmask() as u32) << (4 * k);
        }
        (self.best, self.ties) = (best[0], ties * modulus(WIDTH));
    }
}
