//! The table as planners walk it.
//!
//! A *node* is a state, or one of the table's chance nodes. A chance node has one action, which draws a landing
//! and takes no time: it pays nothing, is not discounted and is no step. So a wide jump costs its jumps plus its
//! landings, and most code need not tell the two kinds apart.

use std::cell::RefCell;
use std::sync::Arc;

use gridworld_core::{ActionSet, Outcome, Policy, Row, Table, Target};
use rustc_hash::FxHashSet;

use super::cached::Cached;
use super::rewards::{mean_reward, mixed_outcomes};
use crate::Progress;
use crate::csr::Csr;
use crate::linear::{Dissection, Needs, Workspace};

/// Stands for no node, or no place in a list of them.
pub(super) const NOWHERE: u32 = u32::MAX;
/// The most memory that the dense parts of one elimination may take. A grid of 16 million cells needs about
/// this much to keep every value.
const ELIMINATION_BYTES: u64 = 12 << 30;
/// The most outcomes that are spelled out one by one, for elimination or policy iteration. Each takes 16 bytes
/// in each of a few lists, and the lists' 32-bit bounds stay safe.
pub(super) const MOST_LINKS: usize = 1 << 28;
/// With fewer states than this, finding an order of elimination takes no time worth saving.
const SHARE_DISSECTION_FROM: usize = 256;

pub(super) struct Mdp {
    pub table: Arc<Table>,
    pub progress: Arc<Progress>,
    /// The outcomes of each chance node.
    draws: Vec<Vec<Outcome>>,
    dissection: Cached<Option<Dissection>>,
    active_nodes: Cached<usize>,
    mixes_quickly: Cached<bool>,
}

impl Mdp {
    pub fn new(table: Arc<Table>) -> Self {
        let draw = |node: usize| {
            let probability = 1.0 / table.landings(node).len() as f64;
            let outcome =
                |&landing: &u32| Outcome { probability, target: Target::fixed(landing), ..Outcome::STAY };
            table.landings(node).iter().map(outcome).collect()
        };
        let draws = table.chance_nodes().map(draw).collect();
        let (progress, dissection, active_nodes, mixes_quickly) = Default::default();
        Self { table, progress, draws, dissection, active_nodes, mixes_quickly }
    }

    #[inline]
    pub fn nodes(&self) -> usize {
        self.table.states() + self.draws.len()
    }

    pub fn active_nodes(&self) -> usize {
        *self.active_nodes.get_or(|| (0..self.nodes()).filter(|&node| self.is_active(node)).count())
    }

    #[inline]
    pub fn is_chance(&self, node: usize) -> bool {
        node >= self.table.states()
    }

    #[inline]
    pub fn is_active(&self, node: usize) -> bool {
        self.is_chance(node) || self.table.is_active(node)
    }

    #[inline]
    pub fn actions_in(&self, node: usize) -> ActionSet {
        if self.is_chance(node) { ActionSet::only(0) } else { self.table.actions_in(node) }
    }

    /// The row of a state.
    #[inline]
    pub fn row(&self, node: usize) -> Option<Row<'_>> {
        (!self.is_chance(node)).then(|| self.table.row(node))
    }

    #[inline]
    pub fn outcomes(&self, node: usize, action: usize) -> &[Outcome] {
        self.row(node).map_or_else(|| &self.draws[node - self.table.states()][..], |row| row.outcomes(action))
    }

    /// The outcomes of all of `actions`.
    #[inline]
    pub fn outcomes_of(&self, node: usize, actions: ActionSet) -> impl Iterator<Item = &Outcome> + Clone {
        actions.iter().flat_map(move |action| self.outcomes(node, action))
    }

    /// Calls `visit` with each outcome of following `policy` from `node`, and its chance.
    #[inline]
    pub fn follow(&self, policy: &Policy, node: usize, mut visit: impl FnMut(f64, &Outcome)) {
        match self.row(node) {
            Some(row) => mixed_outcomes(row, policy.chances(node)).for_each(|(chance, o)| visit(chance, o)),
            None => self.outcomes(node, 0).iter().for_each(|outcome| visit(outcome.probability, outcome)),
        }
    }

    #[inline]
    pub fn mean_reward(&self, node: usize, action: usize) -> f64 {
        if self.is_chance(node) { 0.0 } else { mean_reward(&self.table, node, action) }
    }

    /// What follows an action in `node` is worth this much of itself.
    #[inline]
    pub fn discount(&self, node: usize) -> f64 {
        if self.is_chance(node) { 1.0 } else { self.table.gamma() }
    }

    /// Whether some action of each node can end the episode.
    pub fn can_end_at_once(&self) -> Vec<bool> {
        let of_row: Vec<bool> =
            self.table.rows().map(|row| row.all_outcomes().iter().any(Outcome::ends)).collect();
        let of_states = (0..self.table.states()).map(|state| of_row[self.table.row_id(state)]);
        of_states.chain(self.draws.iter().map(|_| false)).collect()
    }

    /// Adds the chance nodes' only action to sets that are by state.
    pub fn by_node(&self, mut sets: Vec<ActionSet>) -> Vec<ActionSet> {
        sets.resize(self.nodes(), ActionSet::only(0));
        sets
    }

    /// Whether rows are seldom shared, and a few steps lead to far more states than they do on any lattice.
    pub fn mixes_quickly(&self) -> bool {
        // Seven steps of four moves reach 113 cells.
        const STEPS: usize = 7;
        const FEWEST: usize = 128;
        // So many in those steps means that each multiplies the states by over three.
        const PLENTY: usize = 4096;
        // Links that are followed for each state found. On a lattice, such as the places and speeds of a car, most
        // lead where another has. In a random table it is 1.4 by the time half of the states are found.
        const REPEATS: f64 = 2.5;
        let (table, states) = (&self.table, self.table.states());
        let many = (states / 2).min(PLENTY);
        let spreads = |from: usize| {
            let (mut found, mut followed) = (FxHashSet::from_iter([from]), 0.0);
            let step = |level: Vec<usize>, _| {
                let next =
                    level.iter().flat_map(|&at| table.row(at).successors().iter().map(move |to| to.from(at)));
                let left = many.saturating_sub(found.len());
                next.inspect(|_| followed += 1.0).filter(|&next| found.insert(next)).take(left).collect()
            };
            (0..STEPS).fold(vec![from], step);
            found.len() >= many && followed <= REPEATS * many as f64
        };
        let is_plain = table.terrain().is_none() && table.chance_nodes().is_empty();
        // Any one state may be a dead end.
        let mut sample = (1..=3).map(|quarter| quarter * states / 4);
        *self.mixes_quickly.get_or(|| {
            many >= FEWEST
                && is_plain
                && 2 * table.rows().len() > states
                && sample.any(spreads)
                && self.can_be_spelled_out()
        })
    }

    /// Whether every outcome of every node can be spelled out.
    pub fn can_be_spelled_out(&self) -> bool {
        let outcomes = (0..self.table.states()).map(|state| self.table.row(state).all_outcomes().len());
        outcomes.chain(self.draws.iter().map(Vec::len)).sum::<usize>() <= MOST_LINKS
    }

    /// Calls `total` with the needs of a chain on `count` of the nodes, of which the first `wanted` are read.
    ///
    /// `places` gives each node's place in the chain, or [`NOWHERE`]. Nodes may share a place if they are
    /// connected. A chain on many of the nodes is eliminated in an order that is found just once, since learners
    /// have thousands of policies judged on one world, and policy iteration evaluates dozens.
    pub fn with_needs<T>(
        &self,
        (count, wanted): (usize, usize),
        places: &[u32],
        workspace: &RefCell<Workspace>,
        total: impl FnOnce(&Needs<'_>) -> T,
    ) -> T {
        let place = |node: u32| Some(places[node as usize]).filter(|&place| place != NOWHERE);
        let dissection = || self.dissection_for(count).map(|whole| whole.restricted(place));
        total(&Needs {
            wanted,
            dissection: &dissection,
            mixes_quickly: self.mixes_quickly(),
            most_bytes: usize::try_from(ELIMINATION_BYTES).unwrap_or(usize::MAX),
            workspace,
            progress: &self.progress,
        })
    }

    /// An order of elimination that suits every policy, if a chain of `count` nodes gains from sharing it.
    pub fn dissection_for(&self, count: usize) -> Option<&Dissection> {
        // Picking a chain's part out of that order takes a tenth as long, for each state, as ordering the chain.
        if self.table.states() < SHARE_DISSECTION_FROM || 10 * count <= self.table.states() {
            return None;
        }
        let find = || {
            let mut edges = Csr::with_capacity(self.nodes(), 4 * self.nodes());
            for node in 0..self.nodes() {
                match self.row(node) {
                    Some(row) => edges.push(row.successors().iter().map(|target| target.from(node) as u32)),
                    None => edges.push(self.table.landings(node).iter().copied()),
                }
            }
            Dissection::of(edges, |&next: &u32| next)
        };
        self.dissection.get_or(|| self.can_be_spelled_out().then(find)).as_ref()
    }
}
