//! Proves how far values are from the truth, when no bound on the length of an episode is known.
//!
//! The error V* - V is itself the optimal value of the same process with each reward replaced by the
//! action's advantage under V. Raising those rewards by their rounding error and a margin, and solving
//! again, gives an E with T(V + E) <= V + E, which one more sweep verifies; then V* <= V + E. The same
//! with signs reversed, on the returned policy alone, bounds that policy's value from below.

use gridworld_core::{ActionSet, Policy, Table};

use super::Problem;
use super::groups::UnionFind;
use super::process::{Choice, Method, Process, REST};
use crate::linear::CANCELLING;
use crate::plan::rewards::{largest_reward, mean_reward};
use crate::plan::rounding::{ROUNDING, largest};

/// The margins tried, as shares of the largest value or reward. A small one allows for longer episodes, and a large
/// one for larger errors.
const MARGINS: [f64; 2] = [1e-21, 1e-17];
/// Neighbours whose values differ by no more than one of these shares of the scale form a plateau.
const PLATEAUS: [f64; 6] = [0.0, 1e-15, 1e-13, 1e-11, 1e-10, 1e-9];

/// An action's advantage under `values`, and the size of the terms that made it.
///
/// It is built from differences, so it is exactly zero on a plateau.
pub(super) fn advantage(table: &Table, values: &[f64], state: usize, action: usize) -> (f64, f64) {
    let (gamma, own) = (table.gamma(), values[state]);
    table.row(state).outcomes(action).iter().fold((0.0, 0.0), |(sum, size), outcome| {
        let (term, parts) = if outcome.ends() {
            (outcome.reward - own, (outcome.reward - own).abs())
        } else {
            let (rise, decay) = (gamma * (values[outcome.next(state)] - own), (1.0 - gamma) * own);
            (outcome.reward + rise - decay, outcome.reward.abs() + rise.abs() + decay.abs())
        };
        (sum + outcome.probability * term, size + outcome.probability * parts)
    })
}

/// `sign` times the advantage, rounded up.
fn advantage_at_most(table: &Table, values: &[f64], state: usize, action: usize, sign: f64) -> f64 {
    let (advantage, size) = advantage(table, values, state, action);
    sign * advantage + (8 + table.row(state).outcomes(action).len()) as f64 * ROUNDING * size
}

/// A verified upper bound on the optimal value of each node, unless it passes `ceiling` or none is found.
fn verified_optimum(mut process: Process, start: Vec<u32>, scale: f64, ceiling: f64) -> Option<Vec<f64>> {
    let (mut policy, mut added) = (start, 0.0);
    for margin in MARGINS.map(|margin| (margin * scale).max(1e-290)) {
        process
            .choices
            .items
            .iter_mut()
            .for_each(|choice| choice.reward += (margin - added) * choice.leaving);
        added = margin;
        let found = process
            .iterate(policy, Method { sweeps: 8, least_gain: &|_| margin / 4.0, ceiling, most_rounds: 200 });
        if !found.values.iter().all(|value| value.abs() <= ceiling) {
            return None;
        }
        let holds = |node: usize| {
            let mut gains =
                process.choices.range(node).map(|choice| process.gain(&found.values, node, choice));
            gains.all(|(gain, noise)| gain + noise <= margin)
        };
        if (0..found.values.len()).all(holds) {
            return Some(found.values);
        }
        policy = found.policy;
    }
    None
}

impl Problem<'_> {
    fn scale(&self, values: &[f64]) -> f64 {
        largest(values).max(largest_reward(self.graph.table))
    }

    /// How far the optimum can lie above `values`. `policy` must be sure to end or rest.
    pub(super) fn shortfall(&self, values: &[f64], policy: &[ActionSet], tolerance: f64) -> f64 {
        // An agent can linger on a plateau for longer than floating point can count. Treating each as one
        // state can only raise the optimum, and takes the lingering away.
        let (size, mut least) = (self.scale(values), self.most_to_gain(values));
        for (width, ceiling) in PLATEAUS
            .map(|plateau| (plateau * size, tolerance.max(if plateau == 0.0 { 1e-9 * size } else { size })))
        {
            if least > tolerance.max(width) {
                least =
                    least.min(self.shortfall_with(values, policy, width, ceiling).unwrap_or(f64::INFINITY));
            }
        }
        least
    }

    /// A crude bound, which holds if only endings pay: no policy gets more than the best of them.
    fn most_to_gain(&self, values: &[f64]) -> f64 {
        let outcomes = self.graph.table.rows().flat_map(|row| row.all_outcomes());
        let prize = outcomes
            .map(|o| if o.ends() || o.reward <= 0.0 { o.reward } else { f64::INFINITY })
            .fold(0.0, f64::max);
        self.states.iter().map(|&state| prize - values[state as usize]).fold(0.0, f64::max)
    }

    fn shortfall_with(
        &self,
        values: &[f64],
        policy: &[ActionSet],
        plateau: f64,
        ceiling: f64,
    ) -> Option<f64> {
        let (table, loops) = (self.graph.table, self.loops);
        let mut sets = UnionFind::new(table.states());
        sets.join_each(&loops.free.members);
        for state in self.states.iter().map(|&state| state as usize).filter(|_| plateau > 0.0) {
            let outcomes = loops.safe[state].iter().flat_map(|action| table.row(state).outcomes(action));
            let free_steps = outcomes.filter(|outcome| !outcome.ends() && outcome.reward == 0.0);
            for next in free_steps.map(|outcome| outcome.next(state)) {
                if (values[next] - values[state]).abs() <= plateau {
                    sets.join(state, next);
                }
            }
        }
        let mut groups = sets.groups(&self.states);
        if plateau > 0.0 && table.gamma() == 1.0 {
            // Plateaus can close new loops that cost nothing.
            let is_free = |state: usize, action| {
                loops.safe[state].contains(action) && mean_reward(table.row(state).outcomes(action)) == 0.0
            };
            sets.join_each(&self.graph.end_components_given(groups.nodes().members, is_free).members);
            groups = sets.groups(&self.states);
        }
        let mut levelled = values.to_vec();
        for members in groups.nodes().members.iter() {
            let top = members.iter().map(|&state| values[state as usize]).fold(f64::MIN, f64::max);
            members.iter().for_each(|&state| levelled[state as usize] = top);
        }

        let mut cancelling = None;
        if loops.may_cancel {
            let is_tight = |state: usize, action| {
                let (advantage, size) = advantage(table, &levelled, state, action);
                loops.safe[state].contains(action)
                    && advantage.abs() <= CANCELLING * (size + levelled[state].abs())
            };
            let components = self.graph.end_components(is_tight);
            sets.join_each(&components.members);
            groups = sets.groups(&self.states);
            cancelling = Some(components.inner);
        }

        let offer = |state: usize| {
            let matters = |action| {
                let outcomes = table.row(state).outcomes(action);
                let stays =
                    outcomes.iter().all(|o| !o.ends() && groups.of(o.next(state)) == groups.of(state));
                let cancels = cancelling.as_ref().is_some_and(|inner| inner[state].contains(action));
                !(table.gamma() == 1.0 && stays && (cancels || mean_reward(outcomes) == 0.0))
            };
            // Stopping at no error is one more choice, which can only raise the bound.
            let resting = if loops.free.inner[state].is_empty() { 0.0 } else { (-levelled[state]).max(0.0) };
            (loops.safe[state].filter(matters), Some(resting))
        };
        let reward = |state, action| advantage_at_most(table, &levelled, state, action, 1.0);
        let process = Process::new(table, &groups.nodes(), offer, reward);
        let alone = |state: usize| groups.nodes().members[groups.of(state)].len() == 1;
        let start = process
            .policy_where(|s, a| if alone(s) { a != REST && policy[s].contains(a) } else { a == REST });
        let errors = verified_optimum(process, start, self.scale(values), ceiling)?;
        let above = |state: usize| (levelled[state] - values[state]) + errors[groups.of(state)];
        Some(self.states.iter().map(|&state| above(state as usize)).fold(0.0, f64::max))
    }

    /// The process whose value is at least `sign` times the amount by which that of `policy` exceeds `values`.
    ///
    /// The policy is worth 0 where it is `resting`.
    pub(super) fn following(&self, values: &[f64], policy: &Policy, resting: &[bool], sign: f64) -> Process {
        let table = self.graph.table;
        let singles = UnionFind::new(table.states()).groups(&self.states);
        let offer = |state: usize| match resting[state] {
            true => (ActionSet::EMPTY, Some(-sign * values[state])),
            false => (policy[state], None),
        };
        let reward = |state, action| advantage_at_most(table, values, state, action, sign);
        let chance = |choice: &Choice| {
            let mut chances = policy.chances(choice.state as usize);
            chances
                .find(|&(action, _)| action == usize::from(choice.action))
                .map_or(1.0, |(_, chance)| chance)
        };
        Process::new(table, &singles.nodes(), offer, reward).averaged(chance)
    }

    /// How far the value of `policy` can lie below `values`, or with `sign` 1, above them.
    pub(super) fn policy_gap(&self, values: &[f64], policy: &Policy, resting: &[bool], sign: f64) -> f64 {
        let process = self.following(values, policy, resting, sign);
        let start = process.policy_where(|_, _| true);
        let errors = verified_optimum(process, start, self.scale(values), f64::MAX);
        errors.map_or(f64::INFINITY, |errors| errors.into_iter().fold(0.0, f64::max))
    }
}
