//! Turns values into a policy that achieves them: among equally good actions, it makes progress.

use gridworld_core::ActionSet;

use super::backup::greedy;
use super::exact::fill_gaps;
use super::{Model, Solution, Status};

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
        let (best, mut ties) = greedy(&self.table, &values, error);
        let mut policy = policy.unwrap_or_else(|| self.progressing_policy(&best, &ties, &values));
        let mut status = status;
        if self.table.gamma() == 1.0 && self.loops().is_unbounded() {
            status = Status::Unbounded;
            let paying = policy.iter_mut().zip(&self.loops().paying).filter(|(_, paying)| !paying.is_empty());
            paying.for_each(|(chosen, &paying)| *chosen = paying);
        }
        fill_gaps(&mut policy, |state| best[state]);
        ties.iter_mut().zip(&policy).for_each(|(ties, chosen)| ties.0 |= chosen.0);
        Solution { status, iterations, error_bound, values, policy, ties, finite: None }
    }

    fn progressing_policy(&self, best: &[ActionSet], ties: &[ActionSet], values: &[f64]) -> Vec<ActionSet> {
        let graph = self.graph();
        let mut policy = vec![ActionSet::EMPTY; best.len()];
        if self.analysis().yardstick.is_none() {
            // Steps are free, so a best action may be one that never arrives, and rounding may hide the others.
            let free = &self.loops().free.inner;
            for allowed in [best, ties] {
                graph.attract_to_endings(allowed, &mut policy);
            }
            fill_gaps(&mut policy, |state| if values[state] <= 0.0 { free[state] } else { ActionSet::EMPTY });
            graph.attract(ties, &mut policy, |_| true);
            return policy;
        }
        let (nearest, stalls) = self.nearest_actions(best);
        if !stalls {
            return nearest;
        }
        graph.attract_to_endings(best, &mut policy);
        fill_gaps(&mut policy, |state| nearest[state]);
        policy
    }

    /// For each state, the candidate that leads nearest to reward; and whether, in some state with a tie,
    /// even that one leads no nearer.
    pub(super) fn nearest_actions(&self, candidates: &[ActionSet]) -> (Vec<ActionSet>, bool) {
        let positions = &self.order().positions;
        let mut stalls = false;
        let nearest = |(state, &actions): (usize, &ActionSet)| {
            if actions.len() <= 1 {
                return actions;
            }
            let row = self.table.row(state);
            let approach = |action: usize| -> f64 {
                let own = f64::from(positions[state]);
                let gained = |o: &gridworld_core::Outcome| match o.ends() {
                    // An ending is progress only for the states that the order starts from.
                    true if positions[state] < self.order().level_ends[0] => own + 1.0,
                    true => 0.0,
                    false => own - f64::from(positions[o.next(state)]),
                };
                row.outcomes(action).iter().map(|outcome| outcome.probability * gained(outcome)).sum()
            };
            let scored = actions.iter().map(|action| (approach(action), action));
            let (gain, action) =
                scored.fold((f64::MIN, 0), |best, next| if next.0 > best.0 { next } else { best });
            stalls |= gain <= 0.0 && row.has_choice() && !row.successors().is_empty();
            ActionSet::only(action)
        };
        (candidates.iter().enumerate().map(nearest).collect(), stalls)
    }
}
