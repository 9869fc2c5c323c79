//! End components: sets of nodes that an agent can stay in for ever, visiting all of each.

use gridworld_core::{ActionSet, Outcome};

use super::search::Graph;
use crate::csr::Csr;
use crate::linear::strong_components;
use crate::plan::mdp::NOWHERE;

pub(in crate::plan) struct EndComponents {
    /// The actions that stay within the node's component; none if it is in no component.
    pub inner: Vec<ActionSet>,
    pub members: Csr<u32>,
}

impl Graph<'_> {
    /// The maximal end components among the actions that pass `keep`.
    pub fn end_components(&self, keep: &dyn Fn(usize, usize) -> bool) -> EndComponents {
        self.end_components_given(&Csr::default(), keep)
    }

    /// The same, if the agent could also move at will within each of `groups`.
    ///
    /// It drops the actions that can leave their strongly connected component, until none can.
    pub fn end_components_given(
        &self,
        groups: &Csr<u32>,
        keep: &dyn Fn(usize, usize) -> bool,
    ) -> EndComponents {
        let (mdp, count) = (self.mdp, self.mdp.nodes());
        let mut next_in_group = vec![None; count];
        for group in groups.iter().filter(|group| group.len() > 1) {
            let ring = group.iter().zip(group.iter().cycle().skip(1));
            ring.for_each(|(&node, &next)| next_in_group[node as usize] = Some(next));
        }
        let goes_on = |node, action| !mdp.outcomes(node, action).iter().any(Outcome::ends);
        let mut inner = self.actions_where(|node, action| goes_on(node, action) && keep(node, action));
        let mut emptied = self.without_actions(&inner);
        loop {
            self.prune(&mut inner, std::mem::take(&mut emptied), |node| next_in_group[node].is_some());
            // Each edge is listed once, however many outcomes make it.
            let (mut edges, mut listed_by) = (Csr::with_capacity(count, 0), vec![NOWHERE; count]);
            for (node, &actions) in inner.iter().enumerate() {
                let is_new = |&next: &u32| {
                    std::mem::replace(&mut listed_by[next as usize], node as u32) != node as u32
                };
                let targets = mdp.outcomes_of(node, actions).map(|outcome| outcome.next(node) as u32);
                edges.push(targets.chain(next_in_group[node]).filter(is_new));
            }
            let parts = strong_components(&edges, |&next| next);
            let component = parts.list_of_each(count);
            let mut changed = false;
            for (node, actions) in inner.iter_mut().enumerate() {
                let kept =
                    actions.filter(|a| self.stays_in(node, a, |next| component[next] == component[node]));
                changed |= kept != *actions;
                emptied.extend((kept.is_empty() && !actions.is_empty()).then_some(node as u32));
                *actions = kept;
            }
            if !changed {
                let mut members = Csr::default();
                let has_actions = |part: &&[u32]| part.iter().any(|&node| !inner[node as usize].is_empty());
                parts.iter().filter(has_actions).for_each(|part| members.push(part.iter().copied()));
                return EndComponents { inner, members };
            }
        }
    }
}
