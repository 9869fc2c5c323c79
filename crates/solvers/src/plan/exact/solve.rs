//! Finds the optimum of a [`Problem`] by policy iteration, and certifies it.

use gridworld_core::{ActionSet, Policy};

use super::advantage::Advantage;
use super::certificate::{RestingPolicy, can_be_refined, with_rounding};
use super::groups::{Groups, UnionFind};
use super::iteration::{Iterated, Limits, SWEEPS};
use super::loops::Loops;
use super::problem::Problem;
use super::process::{Candidate, Offer, Process, REST};
use crate::linear::TooLarge;
use crate::plan::accuracy::{Accuracy, NEGLIGIBLE};
use crate::plan::rewards::largest_reward;
use crate::plan::rounding::mean_at_start;

/// At gamma 1, a gain of this share of a value needs an episode of 1e13 steps to add up to more than is
/// negligible, and the certificate still counts it.
const LEAST_UNDISCOUNTED_GAIN: f64 = 1e-13 * NEGLIGIBLE;

/// What a caller asks of [`Problem::solve`].
pub(in crate::plan) struct Request<'r> {
    pub accuracy: Accuracy,
    /// Improve in one sweep between evaluations, rather than several.
    pub is_plain: bool,
    pub most_rounds: u64,
    /// Values to be greedy for at first.
    pub guess: Option<&'r [f64]>,
    /// A cheaper bound on the error of values, which is tried first.
    pub quick_bound: &'r dyn Fn(&[f64]) -> f64,
}

pub(in crate::plan) struct Certified {
    pub values: Vec<f64>,
    /// Achieves `values`, up to the error bound. Empty where the value is not finite.
    pub policy: Vec<ActionSet>,
    pub rounds: u64,
    /// No action could be improved by more than its own rounding, or than is negligible at the start.
    pub is_stable: bool,
    pub error_bound: f64,
}

impl Problem<'_> {
    pub fn solve(&self, request: &Request<'_>) -> Result<Certified, TooLarge> {
        if self.loops.is_undecided || !self.graph.mdp.can_be_spelled_out() {
            return Err(TooLarge);
        }
        // The nodes of a free loop all have one value. As one group they cannot trap a policy among themselves.
        let mut sets = UnionFind::new(self.graph.mdp.nodes());
        sets.join_each(&self.loops.free.members);
        let groups = sets.groups(&self.nodes);

        let (rough, choices) = self.solve_beyond(None, &groups, request, request.most_rounds)?;
        let rounds_left = request.most_rounds.saturating_sub(rough.rounds);
        if rounds_left == 0 || !can_be_refined(&rough.values, rough.error_bound, request.accuracy.tolerance) {
            return Ok(rough);
        }
        // Large values hide small gains in their rounding. Solving for the error brings those out.
        let (fine, _) = self.solve_beyond(Some((&rough.values, choices)), &groups, request, rounds_left)?;
        let rounds = rough.rounds + fine.rounds;
        Ok(Certified { rounds, ..if fine.error_bound < rough.error_bound { fine } else { rough } })
    }

    /// Solves for what must be added to `earlier` values, if any, from the choices that gave them. Also returns
    /// its own choices.
    fn solve_beyond(
        &self,
        earlier: Option<(&[f64], Vec<u32>)>,
        groups: &Groups,
        request: &Request<'_>,
        most_rounds: u64,
    ) -> Result<(Certified, Vec<u32>), TooLarge> {
        let (mdp, Loops { free, safe, .. }) = (self.graph.mdp, self.loops);
        let (base, choices) = earlier.unzip();
        let is_free = |node: usize| !free.inner[node].is_empty();
        let offer = |node: usize| Offer {
            actions: ActionSet(safe[node].0 & !free.inner[node].0),
            rest: is_free(node).then(|| base.map_or(0.0, |base| -base[node])),
        };
        let reward = |node, action| match base {
            Some(base) => Advantage::of(mdp, base, node, action).value,
            None => mdp.mean_reward(node, action),
        };
        let process = Process::new(mdp, groups, &offer, &reward);
        let start = choices.unwrap_or_else(|| {
            let first = self.first_policy(request.guess, 0.0);
            process.policy_where(
                |node, action| if is_free(node) { action == REST } else { first[node].contains(action) },
            )
        });

        let value = |added: &[f64], node: usize| match self.loops.infinite_value(mdp, node) {
            None if mdp.is_active(node) => base.map_or(0.0, |base| base[node]) + added[groups.of(node)],
            other => other.unwrap_or(0.0),
        };
        let (accuracy, reward_size) = (request.accuracy, largest_reward(&mdp.table));
        let least_gain = |added: &[f64]| {
            let start = mean_at_start(&mdp.table, &|state| value(added, state));
            // Below gamma 1, smaller gains cannot add up to an error that matters.
            let harmless = (1.0 - mdp.table.gamma()) * accuracy.negligible(start) / 4.0;
            harmless.max(LEAST_UNDISCOUNTED_GAIN * reward_size.min(accuracy.size_at_start(start)))
        };
        let sweeps = if request.is_plain { 1 } else { SWEEPS };
        let Iterated { policy: choices, values: added, rounds, is_stable } = process
            .iterate(start, Limits { sweeps, least_gain: &least_gain, ceiling: f64::MAX, most_rounds })?;
        let chosen: Vec<Candidate> = process.chosen(&choices).collect();
        drop(process);

        let values: Vec<f64> = (0..mdp.nodes()).map(|node| value(&added, node)).collect();
        let (policy, error_bound) = self.certify(&values, groups, &chosen, request)?;
        Ok((Certified { values, policy: policy.into(), rounds, is_stable, error_bound }, choices))
    }

    /// Turns each group's choice into a policy, and proves how far it and `values` are from the optimum.
    fn certify(
        &self,
        values: &[f64],
        groups: &Groups,
        choices: &[Candidate],
        request: &Request<'_>,
    ) -> Result<(Policy, f64), TooLarge> {
        let (mdp, accuracy) = (self.graph.mdp, request.accuracy);
        // Within a free loop, the other nodes walk to the one that leaves it.
        let (mut chosen, mut may_rest) = (self.loops.free.inner.clone(), vec![false; mdp.nodes()]);
        for (members, choice) in groups.members.iter().zip(choices) {
            match choice.action() {
                REST => members.iter().for_each(|&node| may_rest[node as usize] = true),
                action => chosen[choice.node as usize].0 |= ActionSet::only(action).0,
            }
        }
        let progressing = |allowed: &[ActionSet]| {
            self.progressing(allowed, &may_rest).map(|(policy, resting)| (Policy::from(policy), resting))
        };

        // Ties make for a more direct policy, if it can be shown to lose nothing.
        let mut tied = self.best_actions(values, 0.0);
        tied.iter_mut().zip(&chosen).for_each(|(tied, chosen)| tied.0 |= chosen.0);
        let (mut policy, resting) = progressing(&tied)?;
        // A known length of episode keeps ties, which differ only by rounding, from adding up.
        let quick_bound = (request.quick_bound)(values);
        if quick_bound <= accuracy.tolerance {
            return Ok((policy, quick_bound));
        }
        let direct = RestingPolicy { policy: &policy, resting: &resting };
        let mut loss = self.policy_gap(values, direct, -1.0);
        let allowed = accuracy.negligible(mdp.table.at_start(values));
        let loses_at_start = || {
            let losses = self.policy_excess(values, direct, -1.0);
            losses.and_then(|losses| mdp.table.at_start(&losses)).is_none_or(|loss| loss > allowed)
        };
        if loss > accuracy.negligible(None) || loss > allowed && loses_at_start() {
            let resting;
            (policy, resting) = progressing(&chosen)?;
            loss = self.policy_gap(values, RestingPolicy { policy: &policy, resting: &resting }, -1.0);
        }
        // The optimum lies between the policy's value and the values raised by their shortfall.
        let gap = loss.max(self.shortfall(values, &policy, accuracy.tolerance));
        Ok((policy, quick_bound.min(with_rounding(gap, values))))
    }
}
