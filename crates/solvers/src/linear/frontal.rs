//! Multifrontal elimination of one strongly connected system.
//!
//! It follows Grassmann, Taksar and Heyman: a pivot is the sum of the chances of leaving, never one minus
//! the chance of staying. No probability is ever subtracted, so the result keeps its digits however rarely
//! an episode ends.

use fearless_simd::dispatch;

use super::Link;
use super::dissection::{Dissection, Front, LEAF, dissect};
use crate::lists::Lists;
use crate::simd;

/// The structure of an elimination, which any weights on the same links can reuse.
pub(super) struct Elimination {
    order: Vec<u32>,
    fronts: Vec<Front>,
    /// For each front, the later ranks that its nodes touch, ascending.
    borders: Lists<u32>,
    /// Each link as the ranks of its tail and head, filed under the lower of the two.
    entries: Lists<(u32, u32, f64)>,
}

impl Elimination {
    pub fn new(links: &Lists<Link>) -> Self {
        let count = links.len();
        let edges = || (0..count).flat_map(|from| links[from].iter().map(move |link| (from, *link)));
        let Dissection { order, fronts } = if count <= LEAF {
            Dissection { order: (0..count as u32).collect(), fronts: vec![Front { end: count, children: 0 }] }
        } else {
            dissect(&undirected(links))
        };
        let mut rank = vec![0; count];
        order.iter().zip(0..).for_each(|(&node, at)| rank[node as usize] = at);
        let ranked = edges().map(|(from, link)| (rank[from], rank[link.to as usize], link.probability));
        let entries = Lists::group(count, ranked.map(|entry| (entry.0.min(entry.1) as usize, entry)));

        let mut borders = Lists::with_capacity(fronts.len(), 0);
        let (mut unmerged, mut border, mut start) = (Vec::new(), Vec::new(), 0);
        let mut seen_by = rank;
        seen_by.fill(u32::MAX);
        for (id, front) in fronts.iter().enumerate() {
            let own = &entries.items[entries.bounds[start] as usize..entries.bounds[front.end] as usize];
            let inherited =
                unmerged.drain(unmerged.len() - front.children..).flat_map(|child| &borders[child]);
            inherited.copied().chain(own.iter().map(|entry| entry.0.max(entry.1))).for_each(|rank: u32| {
                if rank as usize >= front.end
                    && std::mem::replace(&mut seen_by[rank as usize], id as u32) != id as u32
                {
                    border.push(rank);
                }
            });
            border.sort_unstable();
            borders.push(border.drain(..));
            unmerged.push(id);
            start = front.end;
        }
        Self { order, fronts, borders, entries }
    }

    /// Solves `(leak + Σ w) x = b + Σ w x'`, where each weight w is `discount` times a link's probability.
    ///
    /// `sides` holds, for each node, its leak and then `columns` values of b. They are replaced by x.
    pub fn solve(&self, discount: f64, sides: &mut [f64], columns: usize) {
        let pivot_rows = dispatch!(simd::level(), _ => self.eliminate(discount, sides, columns + 1));
        self.substitute(&pivot_rows, sides, columns + 1);
    }

    fn pivots(&self, front: usize) -> std::ops::Range<usize> {
        front.checked_sub(1).map_or(0, |before| self.fronts[before].end)..self.fronts[front].end
    }

    /// Returns the scaled pivot rows, each from just past its diagonal.
    #[inline(always)]
    fn eliminate(&self, discount: f64, sides: &[f64], extra: usize) -> Vec<f64> {
        let kept = |id| (self.pivots(id).len(), self.borders[id].len() + extra);
        let size =
            (0..self.fronts.len()).map(kept).map(|(pivots, rest)| pivots * rest + pivots * pivots / 2).sum();
        let mut pivot_rows = Vec::with_capacity(size);
        let mut slot = vec![0u32; self.order.len()];
        let (mut matrix, mut updates, mut unmerged) = (Vec::new(), Vec::new(), Vec::new());
        let mut slots = Vec::new();
        for (id, front) in self.fronts.iter().enumerate() {
            let (pivots, border) = (self.pivots(id), &self.borders[id]);
            let size = pivots.len() + border.len();
            let used = size + extra;
            let width = used.next_multiple_of(LANES);
            matrix.clear();
            matrix.resize(size * width, 0.0);
            pivots
                .clone()
                .chain(border.iter().map(|&rank| rank as usize))
                .zip(0..)
                .for_each(|(r, at)| slot[r] = at);

            for (row, rank) in pivots.clone().enumerate() {
                let side = &sides[self.order[rank] as usize * extra..][..extra];
                matrix[row * width + size..][..extra].copy_from_slice(side);
                for &(from, to, probability) in &self.entries[rank] {
                    matrix[slot[from as usize] as usize * width + slot[to as usize] as usize] +=
                        discount * probability;
                }
            }
            for child in unmerged.drain(unmerged.len() - front.children..).rev() {
                let border: &[u32] = &self.borders[child];
                slots.clear();
                slots.extend(border.iter().map(|&rank| slot[rank as usize] as usize).chain(size..used));
                let from = updates.len() - border.len() * slots.len();
                for (update, &row) in updates[from..].chunks_exact(slots.len()).zip(&slots) {
                    let row = &mut matrix[row * width..][..width];
                    slots.iter().zip(update).for_each(|(&column, value)| row[column] += value);
                }
                updates.truncate(from);
            }

            eliminate_dense(&mut matrix, width, pivots.len(), size);
            for (at, row) in matrix.chunks_exact(width).enumerate() {
                if at < pivots.len() {
                    pivot_rows.extend_from_slice(&row[at + 1..used]);
                } else {
                    updates.extend_from_slice(&row[pivots.len()..used]);
                }
            }
            unmerged.push(id);
        }
        pivot_rows
    }

    fn substitute(&self, mut pivot_rows: &[f64], sides: &mut [f64], extra: usize) {
        let mut known = Vec::new();
        for id in (0..self.fronts.len()).rev() {
            let (pivots, border) = (self.pivots(id), &self.borders[id]);
            let size = pivots.len() + border.len();
            let side = |rank: usize| self.order[rank] as usize * extra;
            let mut rest = pivot_rows;
            for column in 1..extra {
                known.clear();
                known.resize(pivots.len(), 0.0);
                known.extend(border.iter().map(|&rank| sides[side(rank as usize) + column]));
                rest = pivot_rows;
                for (at, rank) in pivots.clone().enumerate().rev() {
                    let row;
                    (rest, row) = rest.split_at(rest.len() - (size + extra - at - 1));
                    let (weights, own) = row.split_at(size - at - 1);
                    known[at] = own[column] + dot(weights, &known[at + 1..]);
                    sides[side(rank) + column] = known[at];
                }
            }
            pivot_rows = rest;
        }
    }
}

/// Each node's neighbours in either direction.
fn undirected(links: &Lists<Link>) -> Lists<u32> {
    let edges =
        (0..links.len()).flat_map(|from| links[from].iter().map(move |link| (link.to as usize, from as u32)));
    let incoming = Lists::group(links.len(), edges);
    let mut both = Lists::with_capacity(links.len(), links.items.len() * 2);
    let mut seen_by = vec![u32::MAX; links.len()];
    for node in 0..links.len() {
        let all = links[node].iter().map(|link| link.to).chain(incoming[node].iter().copied());
        both.push(
            all.filter(|&next| std::mem::replace(&mut seen_by[next as usize], node as u32) != node as u32),
        );
    }
    both
}

/// Rows are padded to a multiple of this, so that loops over them have no remainder.
const LANES: usize = 8;
/// Pivots applied to a row in one pass over it.
const PANEL: usize = 4;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let sums = a.iter().zip(b).fold([0.0; 4], |sums, (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    a_rest.iter().zip(b_rest).fold(sums.iter().sum(), |sum, (a, b)| sum + a * b)
}

/// Eliminates the first `pivots` of `size` rows. Column `size` holds the leak; the diagonal is ignored.
#[inline(always)]
fn eliminate_dense(matrix: &mut [f64], width: usize, pivots: usize, size: usize) {
    for at in 0..size {
        let (done, rest) = matrix.split_at_mut(at * width);
        let (row, ready) = (&mut rest[..width], at.min(pivots));
        let whole = ready / PANEL * PANEL;
        for first in (0..whole).step_by(PANEL) {
            apply::<PANEL>(row, done, first);
        }
        for first in whole..ready {
            apply::<1>(row, done, first);
        }
        if at < pivots {
            // Cleared, so that `apply` can start on a lane boundary.
            row[..=at].fill(0.0);
            let leaving = row[at + 1..=size].iter().sum::<f64>().max(f64::MIN_POSITIVE);
            row[at / LANES * LANES..].iter_mut().for_each(|entry| *entry /= leaving);
        }
    }
}

/// Adds to `row` its share of the `N` pivot rows from `first`.
#[inline(always)]
fn apply<const N: usize>(row: &mut [f64], done: &[f64], first: usize) {
    let width = row.len();
    let pivots: [&[f64]; N] = std::array::from_fn(|k| &done[(first + k) * width..][..width]);
    let mut shares = [0.0; N];
    for k in 0..N {
        shares[k] =
            (0..k).fold(row[first + k], |share, before| share + shares[before] * pivots[before][first + k]);
    }
    if shares == [0.0; N] {
        return;
    }
    let from = (first + N) / LANES * LANES;
    let lanes = row[from..].as_chunks_mut::<LANES>().0;
    let pivots = pivots.map(|pivot| &pivot[from..].as_chunks::<LANES>().0[..lanes.len()]);
    for (at, lane) in lanes.iter_mut().enumerate() {
        let mut sum = *lane;
        for k in 0..N {
            sum = std::array::from_fn(|i| sum[i] + shares[k] * pivots[k][at][i]);
        }
        *lane = sum;
    }
}
