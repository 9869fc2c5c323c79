//! The table's links, renumbered in the order that value spreads and grouped for scheduling.

use gridworld_core::{Row, Target};
use rayon::prelude::*;

use crate::csr::Csr;
use crate::plan::graph::Order;
use crate::plan::mdp::Mdp;

/// States that are marked as changed, and swept, together: enough to make the marking cheap, and few enough
/// to follow a narrow band.
pub(super) const CHUNK: usize = 16;
/// Chunks that are skipped together when none is marked, and that threads hand over together. Their values
/// fill a page of memory.
pub(super) const PAGE: usize = 32;
/// A long, thin world takes several distances per pass, so that finding marked chunks stays cheap.
const MOST_PASSES: usize = 16_384;
/// A link that reads this many passes ahead closes a long loop. The band that is still settling is narrower.
const FAR_AHEAD: usize = 64;

pub(in crate::plan) struct LinkLayout {
    /// Each position's successors, four at a time, padded with itself. A chance node lists none.
    pub(super) links: Csr<[u32; 4]>,
    /// Narrower rows are padded to this many fours, so that the loop over them is predictable.
    usual_quads: usize,
    /// The fours that every position has, or 0 if they differ.
    pub(super) even_quads: usize,
    pub(super) most_quads: usize,
    /// The positions of chance nodes, and of chunks that are read from far behind. Passes do not follow up changes
    /// to those reads.
    pub(super) held: Vec<u32>,
    /// For each chunk, the chunks whose backups read it, but for those far behind.
    pub(super) readers: Csr<u32>,
    /// For each page, the first and last page linked with it or with one further out from those.
    pub(super) reach: Vec<(u32, u32)>,
    /// How many chunks each pass covers.
    pub(super) frontiers: Vec<u32>,
}

impl LinkLayout {
    pub fn new(mdp: &Mdp, order: &Order) -> Self {
        let (table, count) = (&mdp.table, order.nodes.len());
        let needed = |successors: &[Target]| successors.len().div_ceil(4).max(1);
        let middle = order.nodes.get(count / 2).map_or(&[][..], |&node| successors(mdp, node as usize));
        // Padding every row to more than sixteen links would cost more than it saves.
        let usual_quads = needed(middle).max(table.actions().len() / 4).min(4);
        let quads: Vec<u32> =
            table.rows().map(|row| needed(row.successors()).max(usual_quads) as u32).collect();
        let mut bounds = Vec::with_capacity(count + 1);
        bounds.push(0);
        let even_quads =
            if quads.iter().all(|&width| width as usize == usual_quads) { usual_quads } else { 0 };
        if even_quads > 0 {
            bounds.extend((1..=count).map(|position| (position * usual_quads) as u32));
        } else {
            bounds.extend(order.nodes.iter().scan(0, |total, &node| {
                *total += if mdp.is_chance(node as usize) {
                    usual_quads as u32
                } else {
                    quads[table.row_id(node as usize)]
                };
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
        let fill = |(first, links)| link_part(mdp, order, &bounds, first, links);
        let reads: Vec<_> = if count > PART {
            parts.into_par_iter().map(fill).collect()
        } else {
            parts.into_iter().map(fill).collect()
        };

        let chunks = count.div_ceil(CHUNK);
        let (frontiers, reads) = (frontiers(order, chunks), reads.iter().flatten().copied());
        let mut pass_of = Vec::with_capacity(chunks);
        frontiers.iter().enumerate().for_each(|(pass, &end)| pass_of.resize(end as usize, pass));
        let is_far =
            |&(read, reader): &(u32, u32)| pass_of[read as usize] > pass_of[reader as usize] + FAR_AHEAD;
        let mut far: Vec<u32> = reads.clone().filter(is_far).map(|(read, _)| read).collect();
        far.sort_unstable();
        far.dedup();
        let far =
            far.iter().flat_map(|chunk| chunk * CHUNK as u32..((chunk + 1) * CHUNK as u32).min(count as u32));
        Self {
            links: Csr { bounds, items },
            usual_quads,
            even_quads,
            most_quads: quads.iter().copied().max().unwrap_or(1) as usize,
            held: far.chain(table.chance_nodes().map(|node| order.positions[node])).collect(),
            readers: Csr::group(
                chunks,
                reads.clone().filter(|pair| !is_far(pair)).map(|(read, reader)| (read as usize, reader)),
            ),
            reach: reach(chunks, reads),
            frontiers,
        }
    }

    pub(super) fn quads(&self, row: Row<'_>) -> usize {
        row.successors().len().div_ceil(4).max(self.usual_quads)
    }
}

fn successors(mdp: &Mdp, node: usize) -> &[Target] {
    mdp.row(node).map_or(&[], Row::successors)
}

/// Positions that one thread links at a time: as many as are worth waking it for.
const PART: usize = 512 * CHUNK;

/// Fills in the links of the positions from `first`, and returns pairs of a chunk and one that reads it.
fn link_part(
    mdp: &Mdp,
    order: &Order,
    bounds: &[u32],
    first: usize,
    links: &mut [[u32; 4]],
) -> Vec<(u32, u32)> {
    let end = (first + PART).min(order.nodes.len());
    let range = |from: usize, to: usize| {
        (bounds[from] - bounds[first]) as usize..(bounds[to] - bounds[first]) as usize
    };
    for position in first..end {
        let (state, slots) =
            (order.nodes[position] as usize, links[range(position, position + 1)].as_flattened_mut());
        slots.as_chunks_mut().0.iter_mut().for_each(|quad| *quad = [position as u32; 4]);
        for (slot, target) in slots.iter_mut().zip(successors(mdp, state)) {
            *slot = order.positions[target.from(state)];
        }
    }
    // The last reader of each chunk, in 64 slots by Fibonacci hashing: a collision only repeats a pair.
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

fn reach(chunks: usize, reads: impl Iterator<Item = (u32, u32)>) -> Vec<(u32, u32)> {
    let mut reach: Vec<_> = (0..chunks.div_ceil(PAGE) as u32).map(|page| (page, page)).collect();
    reads.for_each(|(read, reader)| {
        let (near, far) = (read.min(reader) as usize / PAGE, read.max(reader) as usize / PAGE);
        reach[far].0 = reach[far].0.min(near as u32);
        reach[near].1 = reach[near].1.max(far as u32);
    });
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
