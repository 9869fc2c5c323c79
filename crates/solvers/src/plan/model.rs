//! A table, with what planners have worked out about it.

use std::sync::Arc;

use gridworld_core::Table;

use super::bound::ResidualBound;
use super::cached::Cached;
use super::exact::Loops;
use super::graph::Graph;
use super::order::Order;
use super::predecessors::Predecessors;
use super::sweeps::{Blocks, Layout, Sweeper};
use crate::Progress;
use crate::linear::Dissection;
use crate::lists::Lists;

/// A table, with what planners have worked out about it.
///
/// Threads may share a model. None ever waits for another, so those that are first to need the same fact
/// each work it out. To have the optimum of a large world found just once, call [`Model::optimal_value`]
/// before sharing it.
pub struct Model {
    table: Arc<Table>,
    progress: Arc<Progress>,
    analysis: Cached<Analysis>,
    loops: Cached<Loops>,
    layout: Cached<Layout>,
    blocks: Cached<Blocks>,
    dissection: Cached<Dissection>,
    /// What the default value iteration finds.
    pub(super) default_optimum: Cached<Optimum>,
    /// The same with a negligible error, unless it has one already.
    pub(super) refined_optimum: Cached<Option<Optimum>>,
    /// The rewards and costs that an optimal policy meets from the start, all counted as gains.
    pub(super) optimal_turnover: Cached<f64>,
    pub(super) reward_scale: Cached<f64>,
    pub(super) start_can_end: Cached<bool>,
    pub(super) can_rank_policies: Cached<bool>,
}

/// What every planner needs.
struct Analysis {
    predecessors: Predecessors,
    order: Order,
    residual_bound: Option<ResidualBound>,
}

/// The optimal values, as far as they are known.
pub(super) struct Optimum {
    pub values: Vec<f64>,
    pub error_bound: f64,
    /// The start's value has a negligible share of error, however small it is beside the bound.
    pub start_is_exact: bool,
}

impl Model {
    /// Takes the table. No work is done until a planner needs it.
    pub fn new(table: impl Into<Arc<Table>>) -> Self {
        let (progress, analysis, loops, layout, blocks, dissection) = Default::default();
        let (
            default_optimum,
            refined_optimum,
            optimal_turnover,
            reward_scale,
            start_can_end,
            can_rank_policies,
        ) = Default::default();
        Self {
            table: table.into(),
            progress,
            analysis,
            loops,
            layout,
            blocks,
            dissection,
            default_optimum,
            refined_optimum,
            optimal_turnover,
            reward_scale,
            start_can_end,
            can_rank_policies,
        }
    }

    /// Makes long solves and judgements report their work to `progress`.
    #[must_use]
    pub fn with_progress(self, progress: Arc<Progress>) -> Self {
        Self { progress, ..self }
    }

    /// The transition table.
    pub fn table(&self) -> &Arc<Table> {
        &self.table
    }

    pub(super) fn progress(&self) -> &Progress {
        &self.progress
    }

    fn analysis(&self) -> &Analysis {
        self.analysis.get_or(|| {
            let predecessors = Predecessors::new(&self.table);
            let order = Order::new(&Graph { table: &self.table, predecessors: &predecessors });
            Analysis { predecessors, order, residual_bound: ResidualBound::of(&self.table) }
        })
    }

    pub(super) fn graph(&self) -> Graph<'_> {
        Graph { table: &self.table, predecessors: &self.analysis().predecessors }
    }

    pub(super) fn order(&self) -> &Order {
        &self.analysis().order
    }

    /// `None` if gamma is 1 and some step may be free.
    pub(super) fn residual_bound(&self) -> Option<ResidualBound> {
        self.analysis().residual_bound
    }

    pub(super) fn loops(&self) -> &Loops {
        self.loops.get_or(|| Loops::new(&self.graph(), self.order(), self.residual_bound().is_some()))
    }

    pub(super) fn layout(&self) -> &Layout {
        self.layout.get_or(|| Layout::new(&self.table, self.order()))
    }

    /// An order of elimination that suits every policy.
    pub(super) fn dissection(&self) -> &Dissection {
        self.dissection.get_or(|| {
            let mut edges = Lists::with_capacity(self.table.states(), 0);
            for state in 0..self.table.states() {
                edges.push(self.table.row(state).successors().iter().map(|target| target.from(state) as u32));
            }
            Dissection::of(&edges, |&next| next)
        })
    }

    /// The optimal value of `state` if it is infinite.
    pub(super) fn infinite_value(&self, state: usize) -> Option<f64> {
        if self.table.gamma() < 1.0 { None } else { self.loops().infinite_value(&self.graph(), state) }
    }

    /// The optimality equation, if a residual can prove anything about it.
    pub(super) fn sweeper(&self) -> Option<Sweeper<'_>> {
        let (residual_bound, order, layout) = (self.residual_bound()?, self.order(), self.layout());
        let loops = (self.table.gamma() == 1.0).then(|| self.loops());
        let is_lost = |state: usize| loops.is_some_and(|loops| loops.safe[state].is_empty());
        let blocks = self.blocks.get_or(|| Blocks::optimal(&self.table, order, layout, is_lost));
        Some(Sweeper { table: &self.table, progress: &self.progress, order, layout, blocks, residual_bound })
    }
}
