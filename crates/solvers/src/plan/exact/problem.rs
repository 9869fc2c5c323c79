//! The part of a table whose values are finite, and policies on it that are sure to end or rest.

use gridworld_core::ActionSet;

use super::groups::Groups;
use super::iteration::{Limits, SWEEPS};
use super::loops::Loops;
use super::process::{Offer, Process, REST};
use crate::linear::TooLarge;
use crate::plan::graph::{Graph, Order, fill_gaps};
use crate::plan::ties::greedy;

/// Values, policies and sets of actions here are by node.
pub(in crate::plan) struct Problem<'p> {
    pub(super) graph: Graph<'p>,
    pub(super) loops: &'p Loops,
    /// In the order that value spreads.
    pub(super) nodes: Vec<u32>,
}

impl<'p> Problem<'p> {
    /// The nodes whose optimal values are finite.
    pub fn new(graph: Graph<'p>, order: &Order, loops: &'p Loops) -> Self {
        Self::among(graph, order, loops, |node| !loops.safe[node].is_empty())
    }

    pub fn among(graph: Graph<'p>, order: &Order, loops: &'p Loops, keep: impl Fn(usize) -> bool) -> Self {
        Self {
            graph,
            loops,
            nodes: order.nodes.iter().copied().filter(|&node| keep(node as usize)).collect(),
        }
    }

    pub(super) fn singles(&self) -> Groups {
        Groups::singles(self.graph.mdp.nodes(), &self.nodes)
    }

    /// The safe actions that tie for the best under `values`, when those may be off by `error`.
    pub(super) fn best_actions(&self, values: &[f64], error: f64) -> Vec<ActionSet> {
        let mut best = self.graph.mdp.by_node(greedy(&self.graph.mdp.table, values, error).1);
        best.iter_mut().zip(&self.loops.safe).for_each(|(best, safe)| best.0 &= safe.0);
        best
    }

    /// A policy that is sure to end or rest, and is greedy for `guess` where that allows. Differences that
    /// an `error` in the guess could explain give way to making progress.
    pub fn first_policy(&self, guess: Option<&[f64]>, error: f64) -> Vec<ActionSet> {
        let (mdp, Loops { free, safe, .. }) = (self.graph.mdp, self.loops);
        let mut policy = vec![ActionSet::EMPTY; mdp.nodes()];
        if let Some(guess) = guess {
            let best = self.best_actions(guess, error);
            self.graph.attract_to_endings(&best, &mut policy);
            if mdp.table.gamma() < 1.0 {
                fill_gaps(&mut policy, |node| best[node]);
            }
        }
        self.graph.attract_to_endings(safe, &mut policy);
        if !free.members.items.is_empty() {
            fill_gaps(&mut policy, |node| free.inner[node]);
            self.graph.attract(safe, &mut policy, |_| true);
        }
        fill_gaps(&mut policy, |node| safe[node]);
        policy
    }

    /// A policy from `allowed` that heads for an ending, or else for a place to rest; and where it rests.
    pub(super) fn progressing(
        &self,
        allowed: &[ActionSet],
        may_rest: &[bool],
    ) -> Result<(Vec<ActionSet>, Vec<bool>), TooLarge> {
        let mut policy = vec![ActionSet::EMPTY; allowed.len()];
        self.graph.attract_to_endings(allowed, &mut policy);
        let rests: Vec<bool> =
            policy.iter().zip(may_rest).map(|(chosen, &may)| may && chosen.is_empty()).collect();
        if rests.contains(&true) {
            fill_gaps(
                &mut policy,
                |node| if rests[node] { self.loops.free.inner[node] } else { ActionSet::EMPTY },
            );
            self.graph.attract(allowed, &mut policy, |_| true);
        }
        fill_gaps(&mut policy, |node| allowed[node]);
        let may_dawdle = self.graph.mdp.table.gamma() == 1.0 && !self.loops.steps_cost;
        if may_dawdle && allowed.iter().any(|actions| actions.len() > 1) {
            self.hasten(allowed, &rests, &mut policy)?;
        }
        Ok((policy, rests))
    }

    /// Shortens the episodes of `policy`, which must be sure to end or rest, using only `allowed` actions.
    fn hasten(
        &self,
        allowed: &[ActionSet],
        rests: &[bool],
        policy: &mut [ActionSet],
    ) -> Result<(), TooLarge> {
        let (mdp, groups) = (self.graph.mdp, self.singles());
        let offer = |node: usize| match rests[node] {
            true => Offer { actions: ActionSet::EMPTY, rest: Some(0.0) },
            false => Offer { actions: allowed[node], rest: None },
        };
        let process =
            Process::new(mdp, &groups, &offer, &|node, _| if mdp.is_chance(node) { 0.0 } else { -1.0 });
        let start = process.policy_where(|node, action| action == REST || policy[node].contains(action));
        // The aim is only to avoid dawdling, so a few rounds will do, and a thousandth of a step is no gain.
        let limits = Limits { sweeps: SWEEPS, least_gain: &|_| 1e-3, ceiling: f64::MAX, most_rounds: 4 };
        let found = process.iterate(start, limits)?;
        for chosen in process.chosen(&found.policy).filter(|chosen| chosen.action() != REST) {
            policy[chosen.node as usize] = ActionSet::only(chosen.action());
        }
        Ok(())
    }
}
