//! The likeliest route under a policy.

use std::cmp::Ordering;
use std::collections::HashSet;

use gridworld_core::{ActionSet, Table};

/// Why a route goes no further.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// The episode ends.
    Ends,
    /// The last state is one that it has been in before.
    Repeats,
    /// The policy prefers no action in the last state.
    Undecided,
    /// The next step most likely jumps to any of many states.
    Scatters,
}

/// From the first start, each step goes to the likeliest other state. Where that leads round in a circle, a step
/// that is nearly as likely is tried instead.
///
/// The likeliest whole episode would be less telling: on a long, slippery way, it falls into the first hole.
#[derive(Clone)]
pub struct Route {
    /// The start, and where each step leads.
    pub states: Vec<usize>,
    pub steps: Vec<Step>,
    pub stop: Stop,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Step {
    pub action: usize,
    /// Staying put is over twice as likely, as where the action runs into a wall and only a slip moves.
    pub mostly_stays: bool,
}

/// One place that a step can lead to.
struct Successor {
    node: usize,
    ends: bool,
    chance: f64,
    step: Step,
    /// The reward and the discounted value that follow.
    worth: f64,
}

impl Route {
    /// `policy` picks uniformly from each state's set, which is empty where no choice matters.
    pub fn of(table: &Table, policy: &[ActionSet], values: &[f64]) -> Option<Self> {
        let start = *table.starts().first()? as usize;
        let mut route = Self { states: vec![start], steps: Vec::new(), stop: Stop::Repeats };
        // For each state of the route, the steps from it that are yet to be tried, the likeliest last.
        let (mut untried, mut seen, mut first_loop) =
            (Vec::<Vec<Successor>>::new(), HashSet::from([start]), None);
        loop {
            let state = route.last();
            if untried.len() < route.states.len() {
                let choice = if table.row(state).has_choice() { policy[state] } else { ActionSet::only(0) };
                if choice.is_empty() || choice.len() > 1 && choice == table.actions_in(state) {
                    return Some(Self { stop: Stop::Undecided, ..route });
                }
                untried.push(likely_steps(successors(table, values, state, choice), state, &seen));
            }
            let Some(next) = untried.last_mut()?.pop() else {
                untried.pop();
                if route.steps.pop().is_none() {
                    return first_loop;
                }
                route.states.pop();
                continue;
            };
            if next.node >= table.states() {
                return Some(Self { stop: Stop::Scatters, ..route });
            }
            route.states.push(next.node);
            route.steps.push(next.step);
            if next.ends {
                return Some(Self { stop: Stop::Ends, ..route });
            } else if !seen.insert(next.node) {
                first_loop.get_or_insert_with(|| route.clone());
                route.states.pop();
                route.steps.pop();
            }
        }
    }

    pub fn last(&self) -> usize {
        self.states[self.steps.len()]
    }

    /// Stops at the first state where the policy `is_undecided`.
    pub fn cut_at(&mut self, is_undecided: impl Fn(usize) -> bool) {
        if let Some(steps) = self.states[..self.steps.len()].iter().position(|&state| is_undecided(state)) {
            self.states.truncate(steps + 1);
            self.steps.truncate(steps);
            self.stop = Stop::Undecided;
        }
    }
}

/// The steps from `state` that a route may take, the likeliest last.
fn likely_steps(mut steps: Vec<Successor>, state: usize, seen: &HashSet<usize>) -> Vec<Successor> {
    // A policy that escapes a circle only by a rarer slip is better shown circling.
    const LEAST_SHARE: f64 = 0.5;
    // Chances that differ only by rounding tie, and then the better prospect decides.
    let rank = |next: &Successor| {
        let moves = next.ends || next.node != state;
        (moves, (next.chance * 1e9).round(), next.ends || !seen.contains(&next.node), next.worth)
    };
    let stays = steps.iter().map(rank).find(|rank| !rank.0).map_or(0.0, |rank| rank.1);
    for next in &mut steps {
        // The 1 allows for rounding, since slippery ice stays exactly twice as often as it moves.
        next.step.mostly_stays = rank(next).1 + 1.0 < LEAST_SHARE * stays;
    }
    // Of equal steps, the first is to be tried first.
    steps.reverse();
    steps.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal));
    let likeliest = steps.last().map_or(0.0, |next| rank(next).1);
    steps.retain(|next| rank(next).1 >= LEAST_SHARE * likeliest);
    steps
}

fn successors(table: &Table, values: &[f64], state: usize, actions: ActionSet) -> Vec<Successor> {
    let mut successors = Vec::new();
    for action in actions.iter() {
        successors.extend(table.row(state).outcomes(action).iter().map(|outcome| {
            let (node, ends) = (outcome.next(state), outcome.ends());
            let onward = values.get(node).filter(|_| !ends).map_or(0.0, |value| table.gamma() * value);
            let worth = table.reward(state, outcome) + onward;
            Successor {
                node,
                ends,
                chance: outcome.probability,
                step: Step { action, mostly_stays: false },
                worth,
            }
        }));
    }
    successors.sort_by_key(|next| (next.node, next.ends));
    successors.dedup_by(|later, first| {
        let is_alike = (later.node, later.ends) == (first.node, first.ends);
        first.chance += if is_alike { later.chance } else { 0.0 };
        is_alike
    });
    successors
}
