//! One backup as a small product of vectors, with a lane for each action.
//!
//! States with the same row share a block of weights. The chance of staying put is solved for in advance,
//! which leaves the fixed point where it was and never shrinks a residual.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::{f64x4, prelude::*};
use gridworld_core::{ActionSet, Outcome, Policy, Row, Table, Target};
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::momentum::Overshoot;
use crate::plan::order::Order;
use crate::plan::parallel::collect_each;
use crate::plan::rewards::{mixed_outcomes, net};

/// Stands for minus infinity, which would turn a zero weight into NaN.
pub(super) const LOST: f64 = -1e300;

/// Values by position. They are atomic only so that passes on several threads can share them.
pub(super) type Values = [AtomicU64];

#[inline(always)]
pub(super) fn load(value: &AtomicU64) -> f64 {
    f64::from_bits(value.load(Relaxed))
}

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Lanes([f64; 4]);

/// The greatest and the least change that some backups made, or zero.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    pub rise: f64,
    pub fall: f64,
}

impl Change {
    #[inline(always)]
    pub fn size(self) -> f64 {
        if self.rise > -self.fall { self.rise } else { -self.fall }
    }
}

/// The weights of every position's backup.
pub(in crate::plan) struct Blocks {
    /// Vectors per successor: enough for all actions.
    pub(super) width: usize,
    /// Where each position's block starts: its rewards, then its weights for each successor.
    starts: Vec<u32>,
    data: Vec<Lanes>,
}

impl Blocks {
    /// Blocks whose backup takes the best action. States that `is_lost` stay at [`LOST`].
    pub fn optimal(
        table: &Table,
        order: &Order,
        layout: &Layout,
        is_lost: impl Fn(usize) -> bool + Sync,
    ) -> Self {
        let actions = table.actions().len();
        let mut blocks = Self { width: actions.div_ceil(4), starts: Vec::new(), data: Vec::new() };
        blocks
            .data
            .reserve(table.rows().map(|row| blocks.width * (1 + 4 * layout.quads(row))).sum::<usize>() + 16);
        let by_row: Vec<u32> = (table.rows())
            .map(|row| {
                let lanes = (0..actions).map(|action| std::iter::once((action, 1.0)));
                blocks.push(row, layout.quads(row), lanes, table.gamma(), &|outcome| outcome.reward)
            })
            .collect();
        let lost = blocks.push_constant(table, layout, LOST);
        let start =
            |&state: &u32| if is_lost(state as usize) { lost } else { by_row[table.row_id(state as usize)] };
        blocks.starts = collect_each(order.states.len(), |position| start(&order.states[position]));
        blocks
    }

    /// Blocks whose backup follows `policy` and is `paid` as given. States with no `support` stay at 0.
    pub fn following(
        (table, order, layout): (&Table, &Order, &Layout),
        (policy, support): (&Policy, &[ActionSet]),
        discount: f64,
        paid: &dyn Fn(&Outcome) -> f64,
    ) -> Self {
        let mut blocks = Self { width: 1, starts: Vec::new(), data: Vec::new() };
        let idle = blocks.push_constant(table, layout, 0.0);
        let mut known = FxHashMap::default();
        let start = |&state: &u32| {
            let (row, actions) = (table.row(state as usize), support[state as usize]);
            if actions.is_empty() {
                return idle;
            }
            let lanes = std::iter::once(policy.chances(state as usize));
            let push = || blocks.push(row, layout.quads(row), lanes, discount, paid);
            // Weights seldom repeat, so only uniform choices share blocks.
            match policy.weights() {
                None => *known.entry((table.row_id(state as usize) as u32, actions)).or_insert_with(push),
                Some(_) => push(),
            }
        };
        let starts = order.states.iter().map(start).collect();
        Self { starts, ..blocks }
    }

    fn push_blank(&mut self, quads: usize, reward: f64) -> usize {
        let start = self.data.len();
        self.data.resize(start + self.width, Lanes([reward; 4]));
        self.data.resize(start + self.width * (1 + 4 * quads), Lanes([0.0; 4]));
        start
    }

    fn push_constant(&mut self, table: &Table, layout: &Layout, value: f64) -> u32 {
        self.push_blank(table.rows().map(|row| layout.quads(row)).max().unwrap_or(1), value) as u32
    }

    /// Adds a block in which each lane picks actions with the given chances.
    fn push(
        &mut self,
        row: Row<'_>,
        quads: usize,
        lanes: impl Iterator<Item = impl Iterator<Item = (usize, f64)> + Clone>,
        discount: f64,
        paid: &dyn Fn(&Outcome) -> f64,
    ) -> u32 {
        let start = self.push_blank(quads, f64::NEG_INFINITY);
        for (lane, chances) in lanes.enumerate() {
            let outcomes = mixed_outcomes(row, chances);
            let leaves =
                outcomes.clone().filter(|(_, outcome)| outcome.ends() || outcome.target != Target::HERE);
            let leaving = leaves.clone().map(|(chance, _)| chance).sum::<f64>();
            let divisor = (1.0 - discount) + discount * leaving;
            if divisor == 0.0 {
                // Staying for ever, undiscounted, is no candidate.
                continue;
            }
            let column = &mut self.data[start + lane / 4..];
            column[0].0[lane % 4] = net(outcomes.map(|(chance, outcome)| chance * paid(outcome))) / divisor;
            let scale = discount / divisor;
            for (chance, outcome) in leaves.filter(|(_, outcome)| !outcome.ends()) {
                let slot = row.successors().binary_search(&outcome.target).expect("a successor of this row");
                column[self.width * (1 + slot)].0[lane % 4] += scale * chance;
            }
        }
        start as u32
    }

    /// Backs up `positions` in turn, and returns the largest change. With an `overshoot`, it replaces the
    /// values, going a little further than each backup asks.
    #[inline(always)]
    pub(super) fn back_up<S: Simd, const WIDTH: usize, const QUADS: usize>(
        &self,
        simd: S,
        layout: &Layout,
        values: &Values,
        positions: Range<usize>,
        overshoot: Option<Overshoot>,
    ) -> Change {
        let vector = |lanes: &Lanes| f64x4::load_array_ref(simd, &lanes.0);
        let bounds = layout.links.bounds[positions.start..=positions.end].windows(2);
        let mut links = &layout.links.items[layout.links.bounds[positions.start] as usize..];
        let (data, mut change) = (&self.data[..], Change::default());
        for ((value, &start), bound) in
            values[positions.clone()].iter().zip(&self.starts[positions]).zip(bounds)
        {
            let quads;
            (quads, links) = links.split_at(if QUADS > 0 { QUADS } else { (bound[1] - bound[0]) as usize });
            let (rewards, weights) =
                data[start as usize..start as usize + WIDTH * (1 + 4 * quads.len())].split_at(WIDTH);
            let mut sums: [f64x4<S>; WIDTH] = std::array::from_fn(|k| vector(&rewards[k]));
            for (quad, weights) in quads.iter().zip(weights.chunks_exact(4 * WIDTH)) {
                let next = |slot: usize| f64x4::splat(simd, load(&values[quad[slot] as usize]));
                let next = [next(0), next(1), next(2), next(3)];
                for (k, sum) in sums.iter_mut().enumerate() {
                    let term = |slot: usize| vector(&weights[slot * WIDTH + k]) * next[slot];
                    *sum += (term(0) + term(1)) + (term(2) + term(3));
                }
            }
            let best = sums[1..].iter().fold(sums[0], |best, &sum| best.max(sum)).reduce_max();
            let moved = best - load(value);
            change.rise = if moved > change.rise { moved } else { change.rise };
            change.fall = if moved < change.fall { moved } else { change.fall };
            if let Some(overshoot) = overshoot {
                value.store((best + overshoot.beyond(moved)).to_bits(), Relaxed);
            }
        }
        change
    }
}

/// Runs `$body` with the vector level as `$simd`, and the shape of a block as the constants `$width` and
/// `$quads`. The last is 0 where it is not known in advance.
macro_rules! with_kernel {
    ($blocks:expr, $layout:expr, $simd:ident, $width:ident, $quads:ident => $body:expr) => {{
        macro_rules! shaped {
                                                            ($vectors:literal, $fours:literal) => {{
                                                                const $width: usize = $vectors;
                                                                const $quads: usize = $fours;
                                                                $crate::simd::with_four_lanes!($simd => $body)
                                                            }};
                                                        }
        match ($blocks.width, $layout.even_quads) {
            (1, 1) => shaped!(1, 1),
            (2, 2) => shaped!(2, 2),
            (1, _) => shaped!(1, 0),
            (2, _) => shaped!(2, 0),
            _ => shaped!(3, 0),
        }
    }};
}
pub(super) use with_kernel;
