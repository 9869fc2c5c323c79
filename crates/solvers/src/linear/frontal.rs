//! Multifrontal elimination of one strongly connected system.

use fearless_simd::{Simd, dispatch};

use super::Link;
use super::dense::{self, LANES, Lanes};
use super::dissection::{Dissection, Front};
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
    pub fn new(links: &Lists<Link>, Dissection { order, fronts }: Dissection) -> Self {
        let count = links.len();
        let edges = || (0..count).flat_map(|from| links[from].iter().map(move |link| (from, *link)));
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
        let pivot_rows = dispatch!(simd::level(), simd => self.eliminate(simd, discount, sides, columns + 1));
        self.substitute(&pivot_rows, sides, columns + 1);
    }

    fn pivots(&self, front: usize) -> std::ops::Range<usize> {
        front.checked_sub(1).map_or(0, |before| self.fronts[before].end)..self.fronts[front].end
    }

    /// Returns the scaled pivot rows, each from just past its group.
    #[inline(always)]
    fn eliminate<S: Simd>(&self, simd: S, discount: f64, sides: &[f64], extra: usize) -> Vec<f64> {
        let kept = |id| (self.pivots(id).len(), self.borders[id].len() + extra);
        let size =
            (0..self.fronts.len()).map(kept).map(|(pivots, rest)| pivots * rest + pivots * pivots / 2).sum();
        let mut pivot_rows = Vec::with_capacity(size);
        let mut slot = vec![0u32; self.order.len()];
        let (mut vectors, mut updates, mut unmerged) = (Vec::<Lanes>::new(), Vec::new(), Vec::new());
        let mut slots = Vec::new();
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

            dense::eliminate(simd, &mut vectors, width / LANES, pivots.len(), size);
            for (at, row) in vectors.as_flattened().chunks_exact(width).enumerate() {
                if at < pivots.len() {
                    pivot_rows.extend_from_slice(&row[past_group(at, pivots.len())..used]);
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
