//! Eliminates the leading nodes of a dense front.
//!
//! It follows Grassmann, Taksar and Heyman: a pivot is the sum of the chances of leaving, never one minus
//! the chance of staying. No probability is ever subtracted, so the result keeps its digits however rarely
//! an episode ends.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::simd;

/// Rows are stored, and pivots applied, this many at a time.
pub(super) const LANES: usize = 8;
pub(super) type Vector = [f64; LANES];

/// Eliminates the first `pivots` of `size` rows, each `width` vectors long. Column `size` holds the leak,
/// and the diagonal is ignored.
///
/// Afterwards a pivot's row gives its node in terms of those past its own group of [`LANES`] pivots.
///
/// Returns false if some pivot can never be left, and the rows then mean nothing.
pub(super) fn eliminate(matrix: &mut [Vector], width: usize, pivots: usize, size: usize) -> bool {
    dispatch!(simd::level(), simd => eliminate_with(simd, matrix, width, pivots, size))
}

#[inline(always)]
fn eliminate_with<S: Simd>(simd: S, matrix: &mut [Vector], width: usize, pivots: usize, size: usize) -> bool {
    // Enough rows at once to reuse each group from the nearest cache.
    const BAND: usize = 4 * LANES;
    let mut all_leave = true;
    for first in (0..size).step_by(BAND) {
        let end = (first + BAND).min(size);
        for group in 0..pivots.min(end).div_ceil(LANES) {
            let (start, stop) = (group * LANES, ((group + 1) * LANES).min(pivots));
            let (above, below) = matrix[..end * width].split_at_mut(stop * width);
            let own = &mut above[start * width..];
            if start >= first {
                all_leave &= solve_group(simd, own, width, group, size);
            }
            apply_group(simd, own, &mut below[first.saturating_sub(stop) * width..], width, group);
        }
    }
    all_leave
}

/// Removes from a group's rows every link among themselves, and scales them to sum to 1. Returns whether each
/// can be left.
#[inline(always)]
fn solve_group<S: Simd>(simd: S, rows: &mut [Vector], width: usize, group: usize, size: usize) -> bool {
    let vector = |lanes: &Vector| f64x8::load_array_ref(simd, lanes);
    let count = rows.len() / width;
    // The links within the group, and the total of those out of it.
    let (mut inner, mut outward) = ([[0.0; LANES]; LANES], [0.0; LANES]);
    for (at, row) in rows.chunks_exact_mut(width).enumerate() {
        let within = f64x8::from_fn(simd, |lane| lane as f64).simd_lt(count as f64);
        let zero = f64x8::splat(simd, 0.0);
        within.select(vector(&row[group]), zero).store_array(&mut inner[at]);
        within.select(zero, vector(&row[group])).store_array(&mut row[group]);
        let last = f64x8::from_fn(simd, |lane| lane as f64)
            .simd_le((size % LANES) as f64)
            .select(vector(&row[size / LANES]), zero);
        let mut sums = last;
        for lanes in &row[group..size / LANES] {
            sums += vector(lanes);
        }
        outward[at] = total(sums.to_array());
    }
    // How much of each original row goes into each solved one.
    let mut mix: [Vector; LANES] =
        std::array::from_fn(|row| std::array::from_fn(|lane| f64::from(u8::from(row == lane))));
    let mut all_leave = true;
    for pivot in 0..count {
        let later = f64x8::from_fn(simd, |lane| lane as f64).simd_gt(pivot as f64);
        let links = later.select(vector(&inner[pivot]), f64x8::splat(simd, 0.0));
        let leaving = (total(links.to_array()) + outward[pivot]).max(f64::MIN_POSITIVE);
        all_leave &= leaving > f64::MIN_POSITIVE;
        let (links, parts, out) = (links / leaving, vector(&mix[pivot]) / leaving, outward[pivot] / leaving);
        for row in 0..count {
            let share = inner[row][pivot];
            (vector(&inner[row]) + links * share).store_array(&mut inner[row]);
            (vector(&mix[row]) + parts * share).store_array(&mut mix[row]);
            outward[row] += out * share;
        }
        links.store_array(&mut inner[pivot]);
        parts.store_array(&mut mix[pivot]);
    }
    for column in group + count / LANES..width {
        let original = column_of(simd, rows, width, column);
        for (row, parts) in rows.chunks_exact_mut(width).zip(&mix) {
            combine(&original, parts).store_array(&mut row[column]);
        }
    }
    all_leave
}

/// Replaces the links from `rows` into a solved group by that group's own.
#[inline(always)]
fn apply_group<S: Simd>(simd: S, solved: &[Vector], rows: &mut [Vector], width: usize, group: usize) {
    // The group's own column holds the shares, so it goes last. A whole group leaves nothing in it.
    for column in (group + solved.len() / width / LANES..width).rev() {
        let pivots = column_of(simd, solved, width, column);
        for row in rows.chunks_exact_mut(width) {
            (f64x8::load_array_ref(simd, &row[column]) + combine(&pivots, &row[group]))
                .store_array(&mut row[column]);
        }
    }
}

/// One column of up to [`LANES`] rows, padded with zeros.
#[inline(always)]
fn column_of<S: Simd>(simd: S, rows: &[Vector], width: usize, column: usize) -> [f64x8<S>; LANES] {
    let mut vectors = [f64x8::splat(simd, 0.0); LANES];
    for (row, vector) in vectors.iter_mut().enumerate() {
        *vector = f64x8::load_array_ref(simd, rows.get(row * width + column).unwrap_or(&[0.0; LANES]));
    }
    vectors
}

#[inline(always)]
fn combine<S: Simd>(v: &[f64x8<S>; LANES], s: &Vector) -> f64x8<S> {
    ((v[0] * s[0] + v[1] * s[1]) + (v[2] * s[2] + v[3] * s[3]))
        + ((v[4] * s[4] + v[5] * s[5]) + (v[6] * s[6] + v[7] * s[7]))
}

#[inline(always)]
fn total(s: Vector) -> f64 {
    ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]))
}

/// The first column that a solved pivot still depends on.
#[inline]
pub(super) fn past_group(pivot: usize, pivots: usize) -> usize {
    (pivot + 1).next_multiple_of(LANES).min(pivots)
}

#[inline]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let sums = a.iter().zip(b).fold([0.0; 4], |sums, (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    a_rest.iter().zip(b_rest).fold(sums.iter().sum(), |sum, (a, b)| sum + a * b)
}
