//! Questions that depend only on which transitions are possible.

use std::collections::VecDeque;

use gridworld_core::{ActionSet, Outcome, Table};

use super::parallel::collect_each;
use super::predecessors::Predecessors;
use crate::linear::strong_components;
use crate::lists::Lists;

/// A table with its transitions indexed backwards.
pub(super) struct Graph<'t> {
    pub table: &'t Table,
    pub predecessors: &'t Predecessors,
}

/// Sets of states that an agent can stay in for ever, visiting all of each.
pub(super) struct EndComponents {
    /// The actions that stay within the state's component; none if it is in no component.
    pub inner: Vec<ActionSet>,
    pub members: Lists<u32>,
}

/// The highest score among `actions`, and the first action that has it.
pub(super) fn best_scoring(actions: ActionSet, score: impl Fn(usize) -> f64) -> (f64, ActionSet) {
    let scored = actions.iter().map(|action| (score(action), ActionSet::only(action)));
    scored.fold((f64::MIN, ActionSet::EMPTY), |best, next| if next.0 > best.0 { next } else { best })
}

impl Graph<'_> {
    /// For each state, the actions that pass `keep`.
    pub fn actions_where(&self, keep: impl Fn(usize, usize) -> bool) -> Vec<ActionSet> {
        (0..self.table.states())
            .map(|state| self.table.actions_in(state).filter(|action| keep(state, action)))
            .collect()
    }

    /// Whether every outcome of an action ends the episode or lands on a state that passes `test`.
    fn stays_in(&self, state: usize, action: usize, test: impl Fn(usize) -> bool) -> bool {
        self.table
            .row(state)
            .outcomes(action)
            .iter()
            .all(|outcome| outcome.ends() || test(outcome.next(state)))
    }

    /// Drops every action that can lead to a state with no actions left, starting from the `emptied` ones.
    /// States that are `spared` may be led to all the same.
    fn prune(&self, allowed: &mut [ActionSet], mut emptied: Vec<u32>, spared: impl Fn(usize) -> bool) {
        while let Some(dead) = emptied.pop() {
            if spared(dead as usize) {
                continue;
            }
            self.predecessors.each(dead as usize, |state| {
                let before = allowed[state];
                allowed[state] =
                    before.filter(|action| self.stays_in(state, action, |next| next != dead as usize));
                emptied.extend((allowed[state].is_empty() && !before.is_empty()).then_some(state as u32));
            });
        }
    }

    /// The active states that have no action in `sets`.
    pub fn without_actions(&self, sets: &[ActionSet]) -> Vec<u32> {
        let lacks = |&state: &u32| self.table.is_active(state as usize) && sets[state as usize].is_empty();
        (0..self.table.states() as u32).filter(lacks).collect()
    }

    /// Extends `policy` backwards from the states it covers and from the endings that pass `wanted`.
    ///
    /// Each new state takes the `allowed` action likeliest to reach one covered before it, so the policy
    /// cannot circle for ever among new states.
    pub fn attract(
        &self,
        allowed: &[ActionSet],
        policy: &mut [ActionSet],
        wanted: impl Fn(&Outcome) -> bool + Sync,
    ) {
        let progress = |policy: &[ActionSet], state: usize, action: usize| -> f64 {
            let arrives = |o: &&Outcome| if o.ends() { wanted(o) } else { !policy[o.next(state)].is_empty() };
            self.table
                .row(state)
                .outcomes(action)
                .iter()
                .filter(arrives)
                .map(|outcome| outcome.probability)
                .sum()
        };
        let is_open =
            |policy: &[ActionSet], state: usize| policy[state].is_empty() && !allowed[state].is_empty();
        let covered = &*policy;
        let mut queued: Vec<bool> = collect_each(covered.len(), |state| {
            is_open(covered, state)
                && allowed[state].iter().any(|action| progress(covered, state, action) > 0.0)
        });
        let mut queue: VecDeque<usize> = (0..queued.len()).filter(|&state| queued[state]).collect();
        while let Some(state) = queue.pop_front() {
            queued[state] = false;
            let (chance, action) = best_scoring(allowed[state], |action| progress(policy, state, action));
            if chance > 0.0 {
                policy[state] = action;
                self.predecessors.each(state, |before| {
                    if is_open(policy, before) && !std::mem::replace(&mut queued[before], true) {
                        queue.push_back(before);
                    }
                });
            }
        }
    }

    /// Extends `policy` towards the best-paying endings, and failing that towards any.
    pub fn attract_to_endings(&self, allowed: &[ActionSet], policy: &mut [ActionSet]) {
        let endings = self.table.rows().flat_map(|row| row.all_outcomes()).filter(|outcome| outcome.ends());
        let best = endings.clone().map(|outcome| outcome.reward).fold(f64::NEG_INFINITY, f64::max);
        self.attract(allowed, policy, |outcome| outcome.reward == best);
        if endings.clone().any(|outcome| outcome.reward < best) {
            self.attract(allowed, policy, |_| true);
        }
    }

    /// Narrows `allowed` to the actions after which an agent can be sure to end, or to reach a state with
    /// an action in `havens`.
    pub fn keep_safe(&self, allowed: &mut [ActionSet], havens: &[ActionSet]) {
        let mut lost = self.without_actions(allowed);
        loop {
            self.prune(allowed, lost, |_| false);
            let mut policy = havens.to_vec();
            self.attract(allowed, &mut policy, |_| true);
            lost = self.without_actions(&policy);
            lost.retain(|&state| !std::mem::take(&mut allowed[state as usize]).is_empty());
            if lost.is_empty() {
                return;
            }
        }
    }

    /// The maximal end components among the actions that pass `keep`.
    pub fn end_components(&self, keep: impl Fn(usize, usize) -> bool) -> EndComponents {
        self.end_components_given(&Lists::with_capacity(0, 0), keep)
    }

    /// The same, if the agent could also move at will within each of `groups`.
    pub fn end_components_given(
        &self,
        groups: &Lists<u32>,
        keep: impl Fn(usize, usize) -> bool,
    ) -> EndComponents {
        let table = self.table;
        let mut next_in_group = vec![None; table.states()];
        for group in groups.iter().filter(|group| group.len() > 1) {
            let ring = group.iter().zip(group.iter().cycle().skip(1));
            ring.for_each(|(&state, &next)| next_in_group[state as usize] = Some(next));
        }
        let goes_on = |state, action| !table.row(state).outcomes(action).iter().any(Outcome::ends);
        let mut inner = self.actions_where(|state, action| goes_on(state, action) && keep(state, action));
        let mut emptied = self.without_actions(&inner);
        let mut component = vec![0; table.states()];
        loop {
            self.prune(&mut inner, std::mem::take(&mut emptied), |state| next_in_group[state].is_some());
            let mut edges = Lists::with_capacity(table.states(), 0);
            for (state, actions) in inner.iter().enumerate() {
                let outcomes = actions.iter().flat_map(|action| table.row(state).outcomes(action));
                edges.push(outcomes.map(|outcome| outcome.next(state) as u32).chain(next_in_group[state]));
            }
            let parts = strong_components(&edges, |&next| next);
            for (id, part) in parts.iter().enumerate() {
                part.iter().for_each(|&state| component[state as usize] = id as u32);
            }
            let mut changed = false;
            for (state, actions) in inner.iter_mut().enumerate() {
                let kept =
                    actions.filter(|a| self.stays_in(state, a, |next| component[next] == component[state]));
                changed |= kept != *actions;
                emptied.extend((kept.is_empty() && !actions.is_empty()).then_some(state as u32));
                *actions = kept;
            }
            if !changed {
                let mut members = Lists::with_capacity(0, 0);
                for part in
                    parts.iter().filter(|part| part.iter().any(|&state| !inner[state as usize].is_empty()))
                {
                    members.push(part.iter().copied());
                }
                return EndComponents { inner, members };
            }
        }
    }
}
