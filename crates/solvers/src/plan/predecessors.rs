//! For each state, the states that can move to it.
//!
//! Nearly every link is one of a few offsets, so a state needs only a bit for each. Jumps, and offsets
//! past the first few, are listed apart.

use gridworld_core::{Table, Target};

use super::parallel::collect_each;

const MOST_OFFSETS: usize = 31;
const HAS_OTHERS: u32 = 1 << MOST_OFFSETS;

pub(super) struct Predecessors {
    offsets: [i32; MOST_OFFSETS + 1],
    /// Bit k is set if the state `offsets[k]` before this one moves here.
    incoming: Vec<u32>,
    /// The other links as target and source, sorted.
    others: Vec<(u32, u32)>,
}

impl Predecessors {
    pub fn new(table: &Table) -> Self {
        let (mut offsets, mut count) = ([0; MOST_OFFSETS + 1], 0);
        let mut bit = |target: &Target| {
            let Some(offset) = target.offset() else { return HAS_OTHERS };
            let known = offsets[..count].iter().position(|&known| known == offset);
            1 << known.unwrap_or_else(|| {
                offsets[count] = offset;
                count = (count + 1).min(MOST_OFFSETS);
                offsets.iter().position(|&known| known == offset).unwrap_or(MOST_OFFSETS)
            })
        };
        let outgoing: Vec<u32> =
            table.rows().map(|row| row.successors().iter().fold(0, |bits, t| bits | bit(t))).collect();

        let mut incoming: Vec<u32> = collect_each(table.states(), |state| {
            let sources = offsets[..count].iter().map(|&offset| state.wrapping_add_signed(-offset as isize));
            let link = |source| if source < table.states() { outgoing[table.row_id(source)] } else { 0 };
            sources.enumerate().fold(0, |bits, (k, source)| bits | link(source) & 1 << k)
        });
        let mut others = Vec::new();
        if outgoing.iter().any(|bits| bits & HAS_OTHERS != 0) {
            let is_other =
                |target: &&Target| target.offset().is_none_or(|offset| !offsets[..count].contains(&offset));
            for state in (0..table.states()).filter(|&state| outgoing[table.row_id(state)] & HAS_OTHERS != 0)
            {
                let targets = table.row(state).successors().iter().filter(is_other);
                others.extend(targets.map(|target| (target.from(state) as u32, state as u32)));
            }
            others.sort_unstable();
            others.iter().for_each(|&(target, _)| incoming[target as usize] |= HAS_OTHERS);
        }
        Self { offsets, incoming, others }
    }

    #[inline(always)]
    pub fn each(&self, state: usize, mut visit: impl FnMut(usize)) {
        let mut bits = self.incoming[state] & !HAS_OTHERS;
        while bits != 0 {
            visit(state.wrapping_add_signed(-self.offsets[bits.trailing_zeros() as usize] as isize));
            bits &= bits - 1;
        }
        if self.incoming[state] & HAS_OTHERS != 0 {
            let from = &self.others[self.others.partition_point(|&(target, _)| (target as usize) < state)..];
            from.iter()
                .take_while(|&&(target, _)| target as usize == state)
                .for_each(|&(_, source)| visit(source as usize));
        }
    }
}
