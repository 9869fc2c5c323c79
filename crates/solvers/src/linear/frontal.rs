//! Multifrontal elimination of one sparse system.
//!
//! Each front is a dense matrix of its own nodes and the later ones that they touch, its border. Eliminating its
//! own leaves an update among the border, which is added into the front that merges it.

use fearless_simd::dispatch;

use super::chain::{Link, TooLarge};
use super::dense::{self, LANES, Lanes};
use super::dissection::{Dissection, Front};
use crate::csr::Csr;
use crate::{Progress, simd};

/// Eliminated nodes are reported in batches of this many, since threads share the counter.
const BATCH: usize = 4096;

/// The structure of an elimination, which any weights on the same links can reuse.
pub(super) struct Elimination {
    order: Vec<u32>,
    fronts: Vec<Front>,
    /// For each front, the later ranks that its nodes touch, ascending.
    borders: Csr<u32>,
    /// Each link as the ranks of its tail and head, filed under the lower of the two.
    entries: Csr<(u32, u32, f64)>,
    /// Whether each front is needed to work back to a total that is read.
    is_kept: Vec<bool>,
}

impl Elimination {
    /// It will find the totals of the nodes that `is_read`, and perhaps of others.
    pub fn new(
        links: &Csr<Link>,
        Dissection { order, fronts }: Dissection,
        is_read: impl Fn(usize) -> bool,
        most_bytes: usize,
    ) -> Result<Self, TooLarge> {
        let count = links.len();
        let edges = || (0..count).flat_map(|from| links[from].iter().map(move |link| (from, *link)));
        let mut rank = vec![0; count];
        order.iter().zip(0..).for_each(|(&node, at)| rank[node as usize] = at);
        let ranked = edges().map(|(from, link)| (rank[from], rank[link.to as usize], link.probability));
        let entries = Csr::group(count, ranked.map(|entry| (entry.0.min(entry.1) as usize, entry)));

        let mut borders = Csr::with_capacity(fronts.len(), 0);
        let (mut unmerged, mut border, mut start) = (Vec::new(), Vec::new(), 0);
        let (mut is_kept, mut numbers, mut widest) = (Vec::with_capacity(fronts.len()), 0, 0);
        let mut seen_by = rank;
        seen_by.fill(u32::MAX);
        for (id, front) in fronts.iter().enumerate() {
            let own = &entries.items[entries.bounds[start] as usize..entries.bounds[front.end] as usize];
            let is_above_kept =
                unmerged[unmerged.len() - front.children..].iter().any(|&child| is_kept[child]);
            is_kept.push(is_above_kept || order[start..front.end].iter().any(|&node| is_read(node as usize)));
            let inherited =
                unmerged.drain(unmerged.len() - front.children..).flat_map(|child| &borders[child]);
            inherited.copied().chain(own.iter().map(|entry| entry.0.max(entry.1))).for_each(|rank: u32| {
                if rank as usize >= front.end
                    && std::mem::replace(&mut seen_by[rank as usize], id as u32) != id as u32
                {
                    border.push(rank);
                }
            });
            let (pivots, size) = (front.end - start, front.end - start + border.len());
            numbers += border.len() + if is_kept[id] { pivots * (size - pivots / 2) } else { 0 };
            widest = widest.max(size);
            // Beside the kept rows there is the widest front, and about as much again in waiting updates.
            if (numbers + 2 * widest * widest).saturating_mul(size_of::<f64>()) > most_bytes {
                return Err(TooLarge);
            }
            border.sort_unstable();
            borders.push(border.drain(..));
            unmerged.push(id);
            start = front.end;
        }
        Ok(Self { order, fronts, borders, entries, is_kept })
    }

    /// Solves `(leak + Σ w) x = b + Σ w x'`, where each weight w is a link's probability times its node's `discount`.
    ///
    /// `sides` holds, for each node, its leak and then `columns` values of b. They are replaced by x. Returns false
    /// if some nodes can never be left, and x then means nothing.
    pub fn solve(
        &self,
        discount: &dyn Fn(usize) -> f64,
        sides: &mut [f64],
        columns: usize,
        progress: &Progress,
    ) -> bool {
        let discounts: Vec<f64> = self.order.iter().map(|&node| discount(node as usize)).collect();
        let (pivot_rows, all_leave) = self.eliminate(&discounts, sides, columns + 1, progress);
        self.substitute(&pivot_rows, sides, columns + 1);
        all_leave
    }

    fn pivots(&self, front: usize) -> std::ops::Range<usize> {
        front.checked_sub(1).map_or(0, |before| self.fronts[before].end)..self.fronts[front].end
    }

    /// Returns the scaled pivot rows of the kept fronts, each from just past its group, and whether all can be left.
    fn eliminate(
        &self,
        discounts: &[f64],
        sides: &[f64],
        extra: usize,
        progress: &Progress,
    ) -> (Vec<f64>, bool) {
        let kept = |id| (self.pivots(id).len(), self.borders[id].len() + extra);
        let kept = (0..self.fronts.len()).filter(|&id| self.is_kept[id]).map(kept);
        let size = kept.map(|(pivots, rest)| pivots * rest + pivots * pivots / 2).sum();
        let mut pivot_rows = Vec::with_capacity(size);
        let mut slot = vec![0u32; self.order.len()];
        let (mut vectors, mut updates, mut unmerged) = (Vec::<Lanes>::new(), Vec::new(), Vec::new());
        let (mut slots, mut all_leave, mut reported) = (Vec::new(), true, 0);
        for (id, front) in self.fronts.iter().enumerate() {
            let (pivots, border) = (self.pivots(id), &self.borders[id]);
            let size = pivots.len() + border.len();
            let used = size + extra;
            let width = used.next_multiple_of(LANES);
            vectors.clear();
            vectors.resize(size * width / LANES, [0.0; LANES]);
            let matrix = vectors.as_flattened_mut();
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
                        discounts[from as usize] * probability;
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

            all_leave &= dispatch!(simd::level(), simd => dense::eliminate(simd, &mut vectors, width / LANES, pivots.len(), size));
            for (at, row) in vectors.as_flattened().chunks_exact(width).enumerate() {
                if at >= pivots.len() {
                    updates.extend_from_slice(&row[pivots.len()..used]);
                } else if self.is_kept[id] {
                    pivot_rows.extend_from_slice(&row[past_group(at, pivots.len())..used]);
                }
            }
            unmerged.push(id);
            if front.end - reported >= BATCH {
                progress.add_updates((front.end - std::mem::replace(&mut reported, front.end)) as u64);
            }
        }
        (pivot_rows, all_leave)
    }

    fn substitute(&self, mut pivot_rows: &[f64], sides: &mut [f64], extra: usize) {
        let mut known = Vec::new();
        for id in (0..self.fronts.len()).rev().filter(|&id| self.is_kept[id]) {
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
                    let (first, row);
                    first = past_group(at, pivots.len());
                    (rest, row) = rest.split_at(rest.len() - (size + extra - first));
                    let (weights, own) = row.split_at(size - first);
                    known[at] = own[column] + dot(weights, &known[first..]);
                    sides[side(rank) + column] = known[at];
                }
            }
            pivot_rows = rest;
        }
    }
}

/// The first column that a solved pivot still depends on.
fn past_group(pivot: usize, pivots: usize) -> usize {
    (pivot + 1).next_multiple_of(LANES).min(pivots)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let sums = a.iter().zip(b).fold([0.0; 4], |sums, (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    a_rest.iter().zip(b_rest).fold(sums.iter().sum(), |sum, (a, b)| sum + a * b)
}
