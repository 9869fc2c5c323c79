//! Policy iteration with exact evaluation, for any gamma.
//!
//! It is the planner of that name, and what value iteration turns to when sweeps cannot prove their result:
//! at gamma 1 with free steps, or when episodes are so long that sweeping barely moves.

mod certificate;
mod groups;
mod loops;
mod process;

use gridworld_core::{ActionSet, Policy};

use super::accuracy::Accuracy;
use super::graph::Graph;
use super::order::Order;
use super::rewards::{largest_reward, mean_reward};
use super::rounding::{ROUNDING, largest};
use super::ties::greedy;
use certificate::advantage;
use groups::{Groups, UnionFind};
pub(super) use loops::Loops;
use process::{Choice, Method, Process, REST};

/// The part of a table whose values are finite.
pub(super) struct Problem<'p> {
    graph: &'p Graph<'p>,
    loops: &'p Loops,
    /// In the order that value spreads.
    states: Vec<u32>,
}

pub(super) struct Certified {
    pub values: Vec<f64>,
    /// Achieves `values`, up to the error bound. Empty where the value is not finite.
    pub policy: Vec<ActionSet>,
    pub rounds: u64,
    /// No action could be improved by more than its own rounding, or than is negligible at the start.
    pub is_stable: bool,
    pub error_bound: f64,
}

/// What a caller asks of [`Problem::solve`].
pub(super) struct Request<'r> {
    pub accuracy: Accuracy,
    /// Improving sweeps between evaluations.
    pub sweeps: usize,
    pub most_rounds: u64,
    /// Values to be greedy for at first.
    pub guess: Option<&'r [f64]>,
}

impl<'p> Problem<'p> {
    pub fn new(graph: &'p Graph<'p>, order: &Order, loops: &'p Loops) -> Self {
        Self::among(graph, order, loops, |state| !loops.safe[state].is_empty())
    }

    pub fn among(
        graph: &'p Graph<'p>,
        order: &Order,
        loops: &'p Loops,
        keep: impl Fn(usize) -> bool,
    ) -> Self {
        Self {
            graph,
            loops,
            states: order.states.iter().copied().filter(|&state| keep(state as usize)).collect(),
        }
    }

    /// `quick_bound` is a cheaper bound on the error of values, which is tried first.
    pub fn solve(&self, request: &Request<'_>, quick_bound: impl Fn(&[f64]) -> f64) -> Certified {
        let (table, Loops { free, safe, .. }) = (self.graph.table, self.loops);
        let mut sets = UnionFind::new(table.states());
        sets.join_each(&free.members);
        let groups = sets.groups(&self.states);
        let is_free = |state: usize| !free.inner[state].is_empty();
        let (accuracy, size) = (request.accuracy, largest_reward(table));
        let least_gain = |base: Option<&[f64]>, values: &[f64]| {
            let of_start = |&state: &u32| match base {
                Some(base) => base[state as usize],
                None => values.get(groups.of(state as usize)).copied().unwrap_or(f64::INFINITY),
            };
            let total = table.starts().iter().map(of_start).reduce(|a, b| a + b);
            let start = total.map(|total| total / table.starts().len() as f64);
            // Below gamma 1, a smaller gain cannot add up to an error that matters. At gamma 1 it would need an
            // episode of 1e13 steps.
            let harmless = (1.0 - table.gamma()) * accuracy.negligible(start) / 4.0;
            harmless.max((1e-22 * size).min(2e-16 * accuracy.at_start(start)))
        };

        // Solves for what must be added to `base`, starting from the `earlier` choices.
        let correct = |base: Option<&[f64]>, earlier: Option<Vec<u32>>, most_rounds: u64| {
            let exits = |state: usize| ActionSet(safe[state].0 & !free.inner[state].0);
            let offer = |state| (exits(state), is_free(state).then(|| base.map_or(0.0, |base| -base[state])));
            let reward = |state, action| match base {
                Some(base) => advantage(table, base, state, action).0,
                None => mean_reward(table.row(state).outcomes(action)),
            };
            let process = Process::new(table, &groups.nodes(), offer, reward);
            let start = earlier.unwrap_or_else(|| {
                let first = self.first_policy(request.guess);
                process.policy_where(|s, a| if is_free(s) { a == REST } else { first[s].contains(a) })
            });
            let found = process.iterate(
                start,
                Method {
                    sweeps: request.sweeps,
                    least_gain: &|values| least_gain(base, values),
                    ceiling: f64::MAX,
                    most_rounds,
                },
            );
            let choices: Vec<Choice> =
                found.policy.iter().map(|&at| process.choices.items[at as usize]).collect();
            drop(process);
            let value = |state| match self.loops.infinite_value(self.graph, state) {
                None if table.is_active(state) => {
                    base.map_or(0.0, |base| base[state]) + found.values[groups.of(state)]
                }
                other => other.unwrap_or(0.0),
            };
            let values: Vec<f64> = (0..table.states()).map(value).collect();
            let (policy, error_bound) =
                self.certify(&values, &groups, &choices, accuracy, quick_bound(&values));
            (
                Certified { values, policy, rounds: found.rounds, is_stable: found.is_stable, error_bound },
                found.policy,
            )
        };
        let (rough, choices) = correct(None, None, request.most_rounds);
        if !can_be_refined(&rough.values, rough.error_bound, accuracy.tolerance)
            || rough.rounds >= request.most_rounds
        {
            return rough;
        }
        let (fine, _) = correct(Some(&rough.values), Some(choices), request.most_rounds - rough.rounds);
        let rounds = rough.rounds + fine.rounds;
        Certified { rounds, ..if fine.error_bound < rough.error_bound { fine } else { rough } }
    }

    /// Turns each group's choice into a policy, and proves how far it and `values` are from the optimum.
    fn certify(
        &self,
        values: &[f64],
        groups: &Groups,
        choices: &[Choice],
        accuracy: Accuracy,
        quick_bound: f64,
    ) -> (Vec<ActionSet>, f64) {
        let (table, Loops { free, safe, .. }) = (self.graph.table, self.loops);
        let (mut chosen, mut resting) = (free.inner.clone(), vec![false; table.states()]);
        for (members, choice) in groups.nodes().members.iter().zip(choices) {
            match usize::from(choice.action) {
                REST => members.iter().for_each(|&state| resting[state as usize] = true),
                action => chosen[choice.state as usize].0 |= ActionSet::only(action).0,
            }
        }
        // Ties make for a more direct policy, if it can be shown to lose nothing.
        let mut tied = greedy(table, values, 0.0).0;
        tied.iter_mut()
            .zip(safe)
            .zip(&chosen)
            .for_each(|((tied, safe), chosen)| tied.0 = tied.0 & safe.0 | chosen.0);
        let (tolerance, start) = (accuracy.tolerance, table.at_start(values));
        let (mut policy, mut rests) = self.progressing(&tied, &resting);
        // A known length of episode keeps ties, which differ by rounding, from adding up.
        if quick_bound <= tolerance {
            return (policy.into(), quick_bound);
        }
        let mut loss = self.policy_gap(values, &policy, &rests, -1.0);
        let loss_at_start = || {
            let process = self.following(values, &policy, &rests, -1.0);
            let mut losses = vec![0.0; table.states()];
            let found = process.evaluate(&process.policy_where(|_, _| true));
            self.states.iter().zip(found).for_each(|(&state, loss)| losses[state as usize] = loss);
            table.at_start(&losses).unwrap_or(0.0)
        };
        let allowed = accuracy.negligible(start);
        if loss > accuracy.negligible(None) || loss > allowed && loss_at_start() > allowed {
            (policy, rests) = self.progressing(&chosen, &resting);
            loss = self.policy_gap(values, &policy, &rests, -1.0);
        }
        let proven = loss.max(self.shortfall(values, &policy, tolerance));
        (policy.into(), quick_bound.min(proven * (1.0 + 1e-9) + ROUNDING * largest(values)))
    }

    /// A policy that is sure to end or rest, and is greedy for `guess` where that allows.
    pub fn first_policy(&self, guess: Option<&[f64]>) -> Vec<ActionSet> {
        let (table, Loops { free, safe, .. }) = (self.graph.table, self.loops);
        let mut policy = vec![ActionSet::EMPTY; table.states()];
        if let Some(guess) = guess {
            let mut greedy = greedy(table, guess, 0.0).0;
            greedy.iter_mut().zip(safe).for_each(|(greedy, safe)| greedy.0 &= safe.0);
            self.graph.attract_to_endings(&greedy, &mut policy);
            if table.gamma() < 1.0 {
                fill_gaps(&mut policy, |state| greedy[state]);
            }
        }
        self.graph.attract_to_endings(safe, &mut policy);
        if !free.members.items.is_empty() {
            fill_gaps(&mut policy, |state| free.inner[state]);
            self.graph.attract(safe, &mut policy, |_| true);
        }
        fill_gaps(&mut policy, |state| safe[state]);
        policy
    }

    /// A policy from `allowed` that heads for an ending, or else for a place to rest; and where it rests.
    fn progressing(&self, allowed: &[ActionSet], may_rest: &[bool]) -> (Policy, Vec<bool>) {
        let mut policy = vec![ActionSet::EMPTY; allowed.len()];
        self.graph.attract_to_endings(allowed, &mut policy);
        let rests: Vec<bool> =
            policy.iter().zip(may_rest).map(|(chosen, &may)| may && chosen.is_empty()).collect();
        if rests.contains(&true) {
            fill_gaps(&mut policy, |state| {
                if rests[state] { self.loops.free.inner[state] } else { ActionSet::EMPTY }
            });
            self.graph.attract(allowed, &mut policy, |_| true);
        }
        fill_gaps(&mut policy, |state| allowed[state]);
        if self.graph.table.gamma() == 1.0 && allowed.iter().any(|actions| actions.len() > 1) {
            self.hasten(allowed, &rests, &mut policy);
        }
        (policy.into(), rests)
    }

    /// Shortens the episodes of `policy`, which must be sure to end or rest, using only `allowed` actions.
    fn hasten(&self, allowed: &[ActionSet], rests: &[bool], policy: &mut [ActionSet]) {
        let groups = UnionFind::new(allowed.len()).groups(&self.states);
        let offer =
            |state: usize| if rests[state] { (ActionSet::EMPTY, Some(0.0)) } else { (allowed[state], None) };
        let process = Process::new(self.graph.table, &groups.nodes(), offer, |_, _| -1.0);
        let start = process.policy_where(|state, action| action == REST || policy[state].contains(action));
        let method = Method { sweeps: 8, least_gain: &|_| 1e-3, ceiling: f64::MAX, most_rounds: 4 };
        let choices =
            process.iterate(start, method).policy.into_iter().map(|at| process.choices.items[at as usize]);
        for choice in choices.filter(|choice| usize::from(choice.action) != REST) {
            policy[choice.state as usize] = ActionSet::only(choice.action.into());
        }
    }

    /// A proven bound on the distance from `values` to those of `policy`, which is worth 0 where it is `idle`.
    /// If that is above `tolerance`, the values are corrected once.
    pub fn settle_policy(&self, values: &mut [f64], policy: &Policy, idle: &[bool], tolerance: f64) -> f64 {
        let error = |values: &[f64]| {
            let gap = |sign| self.policy_gap(values, policy, idle, sign);
            gap(1.0).max(gap(-1.0)) * (1.0 + 1e-9) + ROUNDING * largest(values)
        };
        let rough = error(values);
        if !can_be_refined(values, rough, tolerance) {
            return rough;
        }
        let process = self.following(values, policy, idle, 1.0);
        let corrections = process.evaluate(&process.policy_where(|_, _| true));
        let mut refined = values.to_vec();
        self.states
            .iter()
            .zip(corrections)
            .for_each(|(&state, correction)| refined[state as usize] += correction);
        let fine = error(&refined);
        if fine < rough {
            values.copy_from_slice(&refined);
        }
        fine.min(rough)
    }
}

/// Whether the error is too large, though floating point could hold values that are close enough.
fn can_be_refined(values: &[f64], error_bound: f64, tolerance: f64) -> bool {
    error_bound > tolerance && tolerance > 2.0 * ROUNDING * largest(values)
}

/// Gives each state that has no action the first of its `candidates`.
pub(super) fn fill_gaps(policy: &mut [ActionSet], candidates: impl Fn(usize) -> ActionSet) {
    for (state, chosen) in policy.iter_mut().enumerate().filter(|(_, chosen)| chosen.is_empty()) {
        *chosen = candidates(state).first();
    }
}
