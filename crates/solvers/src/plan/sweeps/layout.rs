//! The table's links, renumbered in the order that value spreads and grouped for scheduling.

use gridworld_core::{Row, Table};
use rayon::prelude::*;

use crate::lists::Lists;
use crate::plan::order::Order;

/// States that are marked as changed, and swept, together.
pub(super) const CHUNK: usize = 16;
/// Chunks that are skipped together when none is marked, and that threads hand over together.
pub(super) const PAGE: usize = 32;
/// A long, thin world takes several distances per pass, so that finding marked chunks stays cheap.
const MOST_PASSES: usize = 16_384;

pub(in crate::plan) struct Layout {
    /// Each position's successors, four at a time, padded with itself.
    pub(super) links: Lists<[u32; 4]>,
    /// Narrower rows are padded to this many fours, so that the loop over them is predictable.
    usual_quads: usize,
    /// The fours that every position has, or 0 if they differ.
    pub(super) even_quads: usize,
    /// For each chunk, the chunks whose backups read it.
    pub(super) readers: Lists<u32>,
    /// For each page, the first and last page linked with it or with one further out from those.
    pub(super) reach: Vec<(u32, u32)>,
    /// How many chunks each pass covers.
    pub(super) frontiers: Vec<u32>,
}

impl Layout {
    pub fn new(table: &Table, order: &Order) -> Self {
        let count = order.states.len();
        let needed = |row: Row<'_>| row.successors().len().div_ceil(4).max(1);
        let usual_quads = needed(table.row(order.states.get(count / 2).map_or(0, |&state| state as usize)))
            .max(table.actions().len() / 4)
            .min(4);
        let quads: Vec<u32> = table.rows().map(|row| needed(row).max(usual_quads) as u32).collect();
        let mut bounds = Vec::with_capacity(count + 1);
        bounds.push(0);
        let even_quads =
            if quads.iter().all(|&width| width as usize == usual_quads) { usual_quads } else { 0 };
        if even_quads > 0 {
            bounds.extend((1..=count).map(|position| (position * usual_quads) as u32));
        } else {
            bounds.extend(order.states.iter().scan(0, |total, &state| {
                *total += quads[table.row_id(state as usize)];
                Some(*total)
            }));
        }

        let mut items = vec![[0; 4]; bounds[count] as usize];
        let mut rest = &mut items[..];
        let parts: Vec<_> = (0..count)
            .step_by(PART)
            .map(|first| {
                let size = bounds[(first + PART).min(count)] - bounds[first];
                (first, rest.split_off_mut(..size as usize).expect("the bounds add up"))
            })
            .collect();
        let fill = |(first, links)| link_part(table, order, &bounds, first, links);
        let reads: Vec<_> = if count > PART {
            parts.into_par_iter().map(fill).collect()
        } else {
            parts.into_iter().map(fill).collect()
        };

        let chunks = count.div_ceil(CHUNK);
        let readers =
            Lists::group(chunks, reads.iter().flatten().map(|&(read, reader)| (read as usize, reader)));
        let (reach, frontiers) = (reach(&readers), frontiers(order, chunks));
        Self { links: Lists { bounds, items }, usual_quads, even_quads, readers, reach, frontiers }
    }

    pub(super) fn quads(&self, row: Row<'_>) -> usize {
        row.successors().len().div_ceil(4).max(self.usual_quads)
    }
}

/// Positions that one thread links at a time.
const PART: usize = 512 * CHUNK;

/// Fills in the links of the positions from `first`, and returns pairs of a chunk and one that reads it.
fn link_part(
    table: &Table,
    order: &Order,
    bounds: &[u32],
    first: usize,
    links: &mut [[u32; 4]],
) -> Vec<(u32, u32)> {
    let end = (first + PART).min(order.states.len());
    let range = |from: usize, to: usize| {
        (bounds[from] - bounds[first]) as usize..(bounds[to] - bounds[first]) as usize
    };
    for position in first..end {
        let (state, slots) =
            (order.states[position] as usize, links[range(position, position + 1)].as_flattened_mut());
        slots.as_chunks_mut().0.iter_mut().for_each(|quad| *quad = [position as u32; 4]);
        for (slot, target) in slots.iter_mut().zip(table.row(state).successors()) {
            *slot = order.positions[target.from(state)];
        }
    }
    // The last reader of each chunk, hashed small: a collision only repeats a pair.
    let mut seen = [(u32::MAX, 0); 64];
    let mut reads = Vec::with_capacity((end - first) / 2 + 4);
    let mut fresh = Vec::new();
    for start in (first..end).step_by(CHUNK) {
        let (reader, slots) =
            ((start / CHUNK) as u32, links[range(start, (start + CHUNK).min(end))].as_flattened());
        fresh.resize(fresh.len().max(slots.len() + 1), 0);
        let mut found = 0;
        for read in slots.iter().map(|&position| position / CHUNK as u32) {
            let last = &mut seen[(read.wrapping_mul(0x9E37_79B9) >> 26) as usize];
            fresh[found] = read;
            found += usize::from(*last != (read, reader));
            *last = (read, reader);
        }
        reads.extend(fresh[..found].iter().map(|&read| (read, reader)));
    }
    reads
}

fn reach(readers: &Lists<u32>) -> Vec<(u32, u32)> {
    let mut reach: Vec<_> = (0..readers.len().div_ceil(PAGE) as u32).map(|page| (page, page)).collect();
    for (chunk, readers) in readers.iter().enumerate() {
        for &reader in readers {
            let (near, far) = (chunk.min(reader as usize) / PAGE, chunk.max(reader as usize) / PAGE);
            reach[far].0 = reach[far].0.min(near as u32);
            reach[near].1 = reach[near].1.max(far as u32);
        }
    }
    for page in 1..reach.len() {
        reach[page].1 = reach[page].1.max(reach[page - 1].1);
        let mirrored = reach.len() - 1 - page;
        reach[mirrored].0 = reach[mirrored].0.min(reach[mirrored + 1].0);
    }
    reach
}

fn frontiers(order: &Order, chunks: usize) -> Vec<u32> {
    let least_step = chunks.div_ceil(MOST_PASSES) as u32;
    let mut frontiers: Vec<u32> = Vec::new();
    for end in &order.level_ends {
        let frontier = end.div_ceil(CHUNK as u32);
        frontiers.extend((frontier >= frontiers.last().unwrap_or(&0) + least_step).then_some(frontier));
    }
    frontiers.push(chunks as u32);
    frontiers
}
