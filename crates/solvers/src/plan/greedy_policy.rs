//! Turns values into a policy that achieves them: among equally good actions, it makes progress.

use gridworld_core::{ActionSet, Outcome};

use super::graph::{Order, best_scoring, fill_gaps};
use super::model::Model;
use super::parallel::collect_each;
use super::rounding::by_node;
use super::solution::{Solution, Status};
use super::ties::greedy;

impl Model {
    /// Completes a solution from its values, by state or by node. `error` is how far apart tied actions may seem.
    ///
    /// A `policy`, if given, is kept wherever it has an action.
    pub(super) fn solution(
        &self,
        (status, iterations, error_bound): (Status, u64, f64),
        values: Vec<f64>,
        error: f64,
        policy: Option<Vec<ActionSet>>,
    ) -> Solution {
        let (mdp, mut values) = (self.mdp(), by_node(self.table(), values));
        let (best, ties) = greedy(self.table(), &values, error);
        let (best, mut ties) = (mdp.by_node(best), mdp.by_node(ties));
        let mut policy = policy.unwrap_or_else(|| self.progressing_policy(&best, &ties, &values));
        let mut status = status;
        if self.table().gamma() == 1.0 && self.loops().is_unbounded() {
            status = Status::Unbounded;
            let paying = policy.iter_mut().zip(&self.loops().paying).filter(|(_, paying)| !paying.is_empty());
            paying.for_each(|(chosen, &paying)| *chosen = paying);
        }
        fill_gaps(&mut policy, |state| best[state]);
        ties.iter_mut().zip(&policy).for_each(|(ties, chosen)| ties.0 |= chosen.0);
        let states = self.table().states();
        let chance_values = values.split_off(states);
        policy.truncate(states);
        ties.truncate(states);
        Solution {
            status,
            iterations,
            error_bound,
            values,
            policy: policy.into(),
            ties,
            chance_values,
            finite: None,
        }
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

    /// Drops from `policy` the actions that lead no nearer to reward, and those that won a tie among `best` only by
    /// leading to ones that are dropped.
    fn descending(&self, policy: &[ActionSet], best: &[ActionSet]) -> Vec<ActionSet> {
        let Order { nodes, positions, level_ends, .. } = self.order();
        let mut kept = vec![ActionSet::EMPTY; policy.len()];
        for (node, position) in nodes.iter().map(|&node| node as usize).zip(0..) {
            let had_no_choice = best[node].len() <= 1;
            let descends = |outcome: &Outcome| match (outcome.ends(), outcome.next(node)) {
                (true, _) => position < level_ends[0],
                (false, next) => (positions[next] < position) & (had_no_choice | !kept[next].is_empty()),
            };
            if self.mdp().outcomes_of(node, policy[node]).fold(false, |any, outcome| any | descends(outcome))
            {
                kept[node] = policy[node];
            }
        }
        kept
    }
}
