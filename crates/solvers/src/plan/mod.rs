//! Planners: methods that read the whole table and prove how close their answer is.
//!
//! A [`Model`] wraps a table with the analysis that all planners share, and keeps it.

mod assess;
mod backup;
mod bound;
mod cached;
mod exact;
mod followed;
mod graph;
mod horizon;
mod order;
mod policy;
mod policy_evaluation;
mod policy_iteration;
mod predecessors;
mod settings;
mod sweeps;
mod synchronous;
mod value_iteration;

use std::sync::Arc;

use gridworld_core::{ActionSet, Table};
use serde::{Deserialize, Serialize};

use crate::linear::Dissection;
use crate::lists::Lists;
pub use assess::Assessment;
pub use backup::{action_value, outcome_value};
use bound::Yardstick;
use cached::Cached;
use exact::Loops;
use graph::Graph;
use order::Order;
pub use policy_evaluation::PolicyEvaluation;
pub use policy_iteration::PolicyIteration;
use predecessors::Predecessors;
pub use settings::{Horizon, Positive};
use sweeps::{Blocks, Layout, Sweeper};
pub use value_iteration::{Method, ValueIteration};

/// Why a solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// Its stopping rule was met.
    Converged,
    /// A cap, or the precision of floating point, stopped it first.
    Limit,
    /// Infinite reward can be collected.
    Unbounded,
    /// A horizon or a learner's budget ran out.
    Finished,
}

impl Status {
    /// The name used in result files.
    pub fn name(self) -> &'static str {
        ["converged", "limit", "unbounded", "finished"][self as usize]
    }
}

/// A planner's answer. Its lists are indexed by state.
#[derive(Clone, Debug)]
pub struct Solution {
    /// Why the planner stopped.
    pub status: Status,
    /// Sweeps made; for the in-place method, backups per state; for policy iteration, evaluations.
    pub iterations: u64,
    /// No finite value is further than this from the truth.
    pub error_bound: f64,
    /// Zero in states that are not active.
    pub values: Vec<f64>,
    /// What the policy does: it picks uniformly from each set.
    pub policy: Vec<ActionSet>,
    /// The actions that tie for the best.
    pub ties: Vec<ActionSet>,
    /// Present if the problem had a finite horizon.
    pub finite: Option<Box<horizon::Finite>>,
}

impl Solution {
    /// The value of taking `action` in `state` and being worth these values afterwards.
    pub fn action_value(&self, table: &Table, state: usize, action: usize) -> f64 {
        action_value(
            table,
            self.finite.as_ref().map_or(&self.values, |finite| &finite.next_values),
            state,
            action,
        )
    }
}

/// A table, with what planners have worked out about it.
pub struct Model {
    table: Arc<Table>,
    analysis: Cached<Analysis>,
    loops: Cached<Loops>,
    layout: Cached<Layout>,
    blocks: Cached<Blocks>,
    cuts: Cached<Dissection>,
    optimum: Cached<assess::Optimum>,
}

struct Analysis {
    predecessors: Predecessors,
    order: Order,
    yardstick: Option<Yardstick>,
}

impl Model {
    /// Takes the table. No work is done until a planner needs it.
    pub fn new(table: impl Into<Arc<Table>>) -> Self {
        let (analysis, loops, layout, blocks, cuts, optimum) = Default::default();
        Self { table: table.into(), analysis, loops, layout, blocks, cuts, optimum }
    }

    /// The transition table.
    pub fn table(&self) -> &Arc<Table> {
        &self.table
    }

    fn analysis(&self) -> &Analysis {
        self.analysis.get_or(|| {
            let predecessors = Predecessors::new(&self.table);
            let order = Order::new(&Graph { table: &self.table, predecessors: &predecessors });
            Analysis { predecessors, order, yardstick: Yardstick::of(&self.table) }
        })
    }

    fn graph(&self) -> Graph<'_> {
        Graph { table: &self.table, predecessors: &self.analysis().predecessors }
    }

    fn order(&self) -> &Order {
        &self.analysis().order
    }

    fn loops(&self) -> &Loops {
        self.loops.get_or(|| Loops::new(&self.graph(), self.order(), self.analysis().yardstick.is_some()))
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or(|| Layout::new(&self.table, self.order()))
    }

    /// An order of elimination that suits every policy.
    fn cuts(&self) -> &Dissection {
        self.cuts.get_or(|| {
            let mut edges = Lists::with_capacity(self.table.states(), 0);
            for state in 0..self.table.states() {
                edges.push(self.table.row(state).successors().iter().map(|target| target.from(state) as u32));
            }
            Dissection::of(&edges, |&next| next)
        })
    }

    /// The optimal value of `state` if it is infinite.
    fn infinite_value(&self, state: usize) -> Option<f64> {
        if self.table.gamma() < 1.0 { None } else { self.loops().infinite_value(&self.graph(), state) }
    }

    /// The optimality equation, if a residual can prove anything about it.
    fn sweeper(&self) -> Option<Sweeper<'_>> {
        let (yardstick, order, layout) = (self.analysis().yardstick?, self.order(), self.layout());
        let loops = (self.table.gamma() == 1.0).then(|| self.loops());
        let is_lost = |state: usize| loops.is_some_and(|loops| loops.safe[state].is_empty());
        let blocks = self.blocks.get_or(|| Blocks::optimal(&self.table, order, layout, is_lost));
        Some(Sweeper { order, layout, blocks, yardstick })
    }
}
