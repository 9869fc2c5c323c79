//! Turns values into a policy that achieves them: among equally good actions, it makes progress.

use gridworld_core::{ActionSet, Outcome};

use super::exact::fill_gaps;
use super::graph::best_scoring;
use super::model::Model;
use super::order::Order;
use super::parallel::collect_each;
use super::solution::{Solution, Status};
use super::ties::greedy;

impl Model {
    /// Completes a solution from its values. `error` is how far apart tied actions may seem.
    ///
    /// A `policy`, if given, is kept wherever it has an action.
    pub(super) fn solution(
        &self,
        (status, iterations, error_bound): (Status, u64, f64),
        values: Vec<f64>,
        error: f64,
        policy: Option<Vec<ActionSet>>,
    ) -> Solution {
        let (best, mut ties) = greedy(self.table(), &values, error);
        let mut policy = policy.unwrap_or_else(|| self.progressing_policy(&best, &ties, &values));
        let mut status = status;
        if self.table().gamma() == 1.0 && self.loops().is_unbounded() {
            status = Status::Unbounded;
            let paying = policy.iter_mut().zip(&self.loops().paying).filter(|(_, paying)| !paying.is_empty());
            paying.for_each(|(chosen, &paying)| *chosen = paying);
        }
        fill_gaps(&mut policy, |state| best[state]);
        ties.iter_mut().zip(&policy).for_each(|(ties, chosen)| ties.0 |= chosen.0);
        Solution { status, iterations, error_bound, values, policy: policy.into(), ties, finite: None }
    }

    fn progressing_policy(&self, best: &[ActionSet], ties: &[ActionSet], values: &[f64]) -> Vec<ActionSet> {
        let graph = self.graph();
        if self.residual_bound().is_none() {
            let mut policy = vec![ActionSet::EMPTY; best.len()];
            // Steps are free, so a best action may be one that never arrives, and rounding may hide the others.
            let free = &self.loops().free.inner;
            for allowed in [best, ties] {
                graph.attract_to_endings(allowed, &mut policy);
            }
            fill_gaps(&mut policy, |state| if values[state] <= 0.0 { free[state] } else { ActionSet::EMPTY });
            graph.attract(ties, &mut policy, |_| true);
            return policy;
        }
        let nearest = self.nearest_actions(best);
        // At gamma 1 every step costs, so any best action is progress. Below it, far values can be so alike
        // that going backwards ties with going on.
        let order = self.order();
        let ties_backwards = |state: usize| {
            let is_tied = best[state].len() > 1 && (order.positions[state] as usize) < order.connected;
            is_tied && best[state].iter().any(|action| self.approach(order, state, action) <= 0.0)
        };
        if self.table().gamma() == 1.0 || !(0..best.len()).any(ties_backwards) {
            return nearest;
        }
        // Most actions already lead nearer and nearer to an ending; only the rest need a search.
        let mut policy = self.descending(&nearest, best);
        graph.attract_to_endings(best, &mut policy);
        fill_gaps(&mut policy, |state| nearest[state]);
        policy
    }

    /// How far up the order an action is expected to lead.
    fn approach(&self, order: &Order, state: usize, action: usize) -> f64 {
        let Order { positions, level_ends, .. } = order;
        let own = f64::from(positions[state]);
        let gained = |outcome: &Outcome| match outcome.ends() {
            // An ending is progress only for the states that the order starts from.
            true if positions[state] < level_ends[0] => own + 1.0,
            true => 0.0,
            false => own - f64::from(positions[outcome.next(state)]),
        };
        self.table()
            .row(state)
            .outcomes(action)
            .iter()
            .map(|outcome| outcome.probability * gained(outcome))
            .sum()
    }

    /// For each state, the candidate that leads nearest to reward.
    pub(super) fn nearest_actions(&self, candidates: &[ActionSet]) -> Vec<ActionSet> {
        let order = self.order();
        collect_each(candidates.len(), |state| match candidates[state] {
            tied if tied.len() > 1 => best_scoring(tied, |action| self.approach(order, state, action)).1,
            alone => alone,
        })
    }

    /// Drops from `policy` the actions that lead no nearer to reward, and then those that won a tie among
    /// `best` only by leading to them.
    fn descending(&self, policy: &[ActionSet], best: &[ActionSet]) -> Vec<ActionSet> {
        let (Order { positions, level_ends, .. }, predecessors) = (self.order(), self.graph().predecessors);
        let descends = |state: usize, is_kept: &dyn Fn(usize) -> bool| {
            let mut outcomes =
                policy[state].iter().flat_map(|action| self.table().row(state).outcomes(action));
            outcomes.any(|outcome| match (outcome.ends(), outcome.next(state)) {
                (true, _) => positions[state] < level_ends[0],
                (false, next) => positions[next] < positions[state] && is_kept(next),
            })
        };
        let keep = |state| if descends(state, &|_| true) { policy[state] } else { ActionSet::EMPTY };
        let mut kept: Vec<ActionSet> = collect_each(policy.len(), keep);
        let mut dropped: Vec<usize> =
            (0..policy.len()).filter(|&state| kept[state] != policy[state]).collect();
        while let Some(state) = dropped.pop() {
            predecessors.each(state, |before| {
                let could_differ = best[before].len() > 1 && !kept[before].is_empty();
                if could_differ && !descends(before, &|next| !kept[next].is_empty()) {
                    kept[before] = ActionSet::EMPTY;
                    dropped.push(before);
                }
            });
        }
        kept
    }
}
