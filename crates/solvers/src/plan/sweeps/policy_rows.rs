//! A fixed policy by position, with the states that do alike sharing a row, and searches along it.
//!
//! Positions are in the order that value spreads, and most of a good policy's links lead to earlier ones. So one
//! scan does most of each search, at far less cost than following links at random.

use gridworld_core::{ActionSet, Policy};
use rustc_hash::FxHashMap;

use super::layout::LinkLayout;
use crate::csr::Csr;
use crate::plan::graph::{Graph, Order};
use crate::plan::lanes::Destination;
use crate::plan::mdp::Mdp;

/// The row of nodes that take no part, and stay at 0.
const IDLE: u32 = 0;
/// The row of chance nodes.
const CHANCE: u32 = 1;
/// Marks in the first item of `taken`: the policy can end the episode at once, or this is a chance node.
const ENDS: u8 = 1 << 4;
const DRAWS: u8 = 1 << 5;

pub(in crate::plan) struct PolicyRows {
    pub(super) of_position: Vec<u32>,
    /// For each row past the first two, a state that has it.
    examples: Vec<u32>,
    /// For each four links of the layout, a bit for each that the policy can take.
    taken: Vec<u8>,
    /// The most actions that any state mixes.
    pub most_actions: usize,
    /// For each row, the endings that it can reach at once.
    endings: Csr<u16>,
}

impl PolicyRows {
    pub fn new(mdp: &Mdp, order: &Order, layout: &LinkLayout, policy: &Policy) -> Self {
        let (table, mut examples, mut known) = (&mdp.table, Vec::new(), FxHashMap::default());
        // Weights seldom repeat, so only uniform choices share rows.
        let is_uniform = policy.weights().is_none();
        let mut row_of = |state: usize| {
            let mut push = || {
                examples.push(state as u32);
                CHANCE + examples.len() as u32
            };
            match policy[state] {
                _ if !table.is_active(state) => IDLE,
                ActionSet::EMPTY => IDLE,
                ActionSet(actions) if is_uniform => {
                    *known.entry((table.row_id(state) as u64) << 16 | u64::from(actions)).or_insert_with(push)
                }
                _ => push(),
            }
        };
        // By state first, which reads memory in order.
        let by_state: Vec<u32> = (0..table.states()).map(&mut row_of).collect();
        let of_position: Vec<u32> =
            order.nodes.iter().map(|&node| by_state.get(node as usize).copied().unwrap_or(CHANCE)).collect();

        let (mut by_row, mut endings) = (Csr::default(), Csr::default());
        for marks in [0, DRAWS] {
            by_row.push([marks]);
            endings.close();
        }
        for state in examples.iter().map(|&state| state as usize) {
            let (row, first) = (table.row(state), by_row.items.len());
            by_row.push(std::iter::repeat_n(0, layout.quads(row)));
            mdp.follow(policy, state, |_, outcome| match Destination::of(row, outcome) {
                Destination::Successor(link) => by_row.items[first + link / 4] |= 1 << (link % 4),
                _ => endings.items.extend(outcome.ending),
            });
            endings.close();
            by_row.items[first] |= if endings[endings.len() - 1].is_empty() { 0 } else { ENDS };
        }
        let taken = if layout.links.items.len() == of_position.len() {
            of_position.iter().map(|&row| by_row.items[by_row.bounds[row as usize] as usize]).collect()
        } else {
            let mut taken = vec![0; layout.links.items.len()];
            for (position, &row) in of_position.iter().enumerate() {
                taken[layout.links.range(position)]
                    .iter_mut()
                    .zip(&by_row[row as usize])
                    .for_each(|(to, from)| *to = *from);
            }
            taken
        };
        let most_actions = examples.iter().map(|&state| policy[state as usize].len()).max().unwrap_or(1);
        Self { of_position, examples, taken, most_actions, endings }
    }

    #[inline]
    pub fn is_idle(&self, position: usize) -> bool {
        self.of_position[position] == IDLE
    }

    pub(super) fn examples(&self) -> impl Iterator<Item = usize> {
        self.examples.iter().map(|&state| state as usize)
    }

    /// Calls `visit` with each position that the one given links to, and whether the policy takes that link.
    /// Returns whether it can also end the episode at once.
    #[inline(always)]
    fn each_link(
        &self,
        (mdp, order, layout): (&Mdp, &Order, &LinkLayout),
        position: usize,
        mut visit: impl FnMut(usize, bool),
    ) -> bool {
        let range = layout.links.range(position);
        let marks = self.taken[range.start];
        for (quad, bits) in layout.links.items[range.clone()].iter().zip(&self.taken[range]) {
            (0..4).for_each(|slot| visit(quad[slot] as usize, bits >> slot & 1 == 1));
        }
        if marks & DRAWS != 0 {
            let landings = mdp.table.landings(order.nodes[position] as usize);
            landings.iter().for_each(|&landing| visit(order.positions[landing as usize] as usize, true));
        }
        marks & ENDS != 0
    }

    /// Makes idle every node that the policy cannot reach from the start.
    pub fn keep_reached(&mut self, mdp: &Mdp, order: &Order, layout: &LinkLayout) {
        let mut reached = vec![false; self.of_position.len()];
        mdp.table.starts().iter().for_each(|&start| reached[order.positions[start as usize] as usize] = true);
        // Positions that were reached after the scan had passed them.
        let mut missed = Vec::new();
        for scanned in (0..reached.len()).rev() {
            let mut next = reached[scanned].then_some(scanned);
            while let Some(position) = next {
                self.each_link((mdp, order, layout), position, |to, is_taken| {
                    if is_taken & !reached[to] & (to > scanned) {
                        missed.push(to);
                    }
                    reached[to] |= is_taken;
                });
                next = missed.pop();
            }
        }
        self.of_position
            .iter_mut()
            .zip(reached)
            .for_each(|(row, reached)| *row = if reached { *row } else { IDLE });
    }

    /// Whether each of the table's `count` endings can happen in a node that is not idle.
    pub fn possible_endings(&self, count: usize) -> Vec<bool> {
        let (mut is_used, mut is_possible) = (vec![false; self.endings.len()], vec![false; count]);
        self.of_position.iter().for_each(|&row| is_used[row as usize] = true);
        let endings =
            self.endings.iter().zip(is_used).filter(|&(_, is_used)| is_used).flat_map(|(endings, _)| endings);
        endings.for_each(|&ending| is_possible[usize::from(ending)] = true);
        is_possible
    }

    /// Whether the episode can end from every node that is not idle, and so is sure to.
    pub fn always_ends(&self, graph: Graph<'_>, order: &Order, layout: &LinkLayout) -> bool {
        let mut can_end = vec![false; self.of_position.len()];
        let leads_to_end = |can_end: &[bool], position: usize| {
            let mut found = false;
            self.each_link((graph.mdp, order, layout), position, |to, is_taken| {
                found |= is_taken & can_end[to]
            }) | found
        };
        let is_open =
            |can_end: &[bool], position: usize| !can_end[position] && self.of_position[position] != IDLE;
        // Scans settle nearly all, while each halves what is left.
        let mut open: Vec<u32> = Vec::new();
        let mut is_left = |position: usize| {
            can_end[position] = leads_to_end(&can_end, position);
            is_open(&can_end, position)
        };
        open.extend((0..self.of_position.len() as u32).filter(|&position| is_left(position as usize)));
        let mut before = usize::MAX;
        while open.len() < before / 2 {
            before = open.len();
            open.retain(|&position| is_left(position as usize));
        }
        // The rest lead to an ending by a long way through later positions, if at all.
        let left = open.clone();
        while let Some(position) = open.pop().map(|position| position as usize) {
            if !can_end[position] && leads_to_end(&can_end, position) {
                can_end[position] = true;
                graph.predecessors.each(order.nodes[position] as usize, |before| {
                    open.extend(
                        Some(order.positions[before]).filter(|&before| is_open(&can_end, before as usize)),
                    );
                });
            }
        }
        left.iter().all(|&position| can_end[position as usize])
    }
}
