//! A decision process spelled out node by node, and policy iteration on it.
//!
//! A node is one state, or a group of states that share a value. The discount is folded in as a chance of
//! ending, so gamma 1 is no special case.

use gridworld_core::{ActionSet, Table};

use crate::linear::{Amounts, Chain, Link};
use crate::lists::Lists;
use crate::plan::rounding::ROUNDING;

/// The action of a choice that stops collecting reward.
pub(super) const REST: usize = u8::MAX as usize;
/// Policy iteration ends long before this; it guards against rounding that makes ties alternate.
const MOST_ROUNDS: u64 = 10_000;

/// Which states make up each node.
pub(super) struct Nodes<'n> {
    pub members: &'n Lists<u32>,
    /// Each state's node. Only read for states that a choice can reach.
    pub of_state: &'n [u32],
}

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub state: u32,
    pub action: u8,
    pub reward: f64,
    leak: f64,
    /// The chance of leaving the node: the leak and all links.
    pub leaving: f64,
}

pub(super) struct Process {
    pub choices: Lists<Choice>,
    /// For each choice, its links to other nodes.
    links: Lists<Link>,
}

/// A policy, as an index into `choices.items` for each node, and its values.
pub(super) struct Iterated {
    pub policy: Vec<u32>,
    pub values: Vec<f64>,
    pub rounds: u64,
    /// It stopped because no choice could be improved.
    pub is_stable: bool,
}

/// How policy iteration goes about it.
#[derive(Clone, Copy)]
pub(super) struct Method<'m> {
    /// Improving sweeps between exact evaluations.
    pub sweeps: usize,
    /// A gain must exceed rounding, and this for the values so far, to count. That is what makes it end despite ties.
    pub least_gain: &'m dyn Fn(&[f64]) -> f64,
    /// It stops early once a value passes this.
    pub ceiling: f64,
    pub most_rounds: u64,
}

impl Process {
    /// `offer` gives a state's actions, and its reward for resting if it may. `reward` prices an action.
    pub fn new(
        table: &Table,
        nodes: &Nodes<'_>,
        offer: impl Fn(usize) -> (ActionSet, Option<f64>),
        reward: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let (gamma, count) = (table.gamma(), nodes.members.len());
        let mut choices = Lists::with_capacity(count, 4 * count);
        let mut links = Lists::with_capacity(4 * count, 12 * count);
        for (node, members) in nodes.members.iter().enumerate() {
            for &state in members {
                let (actions, rest) = offer(state as usize);
                if let Some(reward) = rest {
                    choices.items.push(Choice { state, action: REST as u8, reward, leak: 1.0, leaving: 1.0 });
                    links.close();
                }
                for action in actions.iter() {
                    let (mut leak, mut linked) = (1.0 - gamma, 0.0);
                    for outcome in table.row(state as usize).outcomes(action) {
                        let probability = gamma * outcome.probability;
                        match (!outcome.ends()).then(|| nodes.of_state[outcome.next(state as usize)]) {
                            None => leak += probability,
                            Some(to) if to as usize == node => {}
                            Some(to) => {
                                links.items.push(Link { to, probability });
                                linked += probability;
                            }
                        }
                    }
                    let reward = reward(state as usize, action);
                    choices.items.push(Choice {
                        state,
                        action: action as u8,
                        reward,
                        leak,
                        leaving: leak + linked,
                    });
                    links.close();
                }
            }
            choices.close();
        }
        Self { choices, links }
    }

    /// The process in which each node picks each of its choices with the given `chance`.
    pub fn averaged(self, chance: impl Fn(&Choice) -> f64) -> Self {
        let count = self.choices.len();
        let (mut choices, mut bounds, mut items) =
            (Lists::with_capacity(count, count), vec![0], self.links.items);
        for (node, own) in self.choices.iter().enumerate() {
            let mean = |part: fn(&Choice) -> f64| own.iter().map(|c| chance(c) * part(c)).sum::<f64>();
            let (reward, leak, leaving) = (mean(|c| c.reward), mean(|c| c.leak), mean(|c| c.leaving));
            choices.push([Choice { reward, leak, leaving, ..own[0] }]);
            bounds.push(self.links.bounds[self.choices.range(node).end]);
            for (at, choice) in self.choices.range(node).zip(own) {
                let links = &mut items[self.links.bounds[at] as usize..self.links.bounds[at + 1] as usize];
                links.iter_mut().for_each(|link| link.probability *= chance(choice));
            }
        }
        Self { choices, links: Lists { bounds, items } }
    }

    /// For each node, its first choice that passes `test`, or else its first.
    pub fn policy_where(&self, test: impl Fn(usize, usize) -> bool) -> Vec<u32> {
        let passes = |choice: &Choice| test(choice.state as usize, choice.action.into());
        let pick =
            |node| self.choices.bounds[node] + self.choices[node].iter().position(passes).unwrap_or(0) as u32;
        (0..self.choices.len()).map(pick).collect()
    }

    pub fn evaluate(&self, policy: &[u32]) -> Vec<f64> {
        let mut chain = Chain::with_capacity(policy.len());
        for &choice in policy {
            chain.links.push(self.links[choice as usize].iter().copied());
            chain.leaks.push(self.choices.items[choice as usize].leak);
        }
        let values = policy.iter().map(|&choice| self.choices.items[choice as usize].reward).collect();
        let mut amounts = [Amounts { discount: 1.0, columns: 1, values }];
        chain.accumulate(&mut amounts);
        let [Amounts { values, .. }] = amounts;
        values
    }

    /// How much a choice would raise its node's value, and how much of that could be rounding.
    #[inline]
    pub fn gain(&self, values: &[f64], node: usize, choice: usize) -> (f64, f64) {
        let (Choice { reward, leak, leaving, .. }, own) = (self.choices.items[choice], values[node]);
        let (mut gain, mut size) =
            (reward - leak * own, reward.abs() + leaving * own.abs().max(f64::MIN_POSITIVE));
        for link in &self.links[choice] {
            gain += link.probability * (values[link.to as usize] - own);
            size += link.probability * values[link.to as usize].abs();
        }
        let noise = (16 + self.links[choice].len()) as f64 * ROUNDING * size;
        if leaving > 0.0 { (gain / leaving, noise / leaving) } else { (reward * f64::INFINITY, 0.0) }
    }

    /// One in-place sweep that only ever raises values. Returns whether any choice changed.
    ///
    /// Every gain is strict, so a loop that it closes must pay.
    fn improve(&self, policy: &mut [u32], values: &mut [f64], backwards: bool, least_gain: f64) -> bool {
        let mut switched = false;
        for at in 0..policy.len() {
            let node = if backwards { policy.len() - 1 - at } else { at };
            let current = policy[node] as usize;
            let mut best = (self.gain(values, node, current).0.max(0.0), current);
            let mut to_beat = best.0 + least_gain;
            for choice in self.choices.range(node).filter(|&choice| choice != current) {
                let (gain, noise) = self.gain(values, node, choice);
                if gain == f64::INFINITY && best.0 < gain || gain - 4.0 * noise > to_beat {
                    (best, to_beat) = ((gain, choice), gain);
                }
            }
            switched |= best.1 != current;
            (values[node], policy[node]) = (values[node] + best.0, best.1 as u32);
        }
        switched
    }

    /// Policy iteration from `policy`, which must be sure to end.
    pub fn iterate(&self, policy: Vec<u32>, method: Method<'_>) -> Iterated {
        let mut best = Iterated { values: self.evaluate(&policy), policy, rounds: 1, is_stable: false };
        while best.rounds < method.most_rounds.min(MOST_ROUNDS)
            && best.values.iter().all(|&v| v <= method.ceiling)
        {
            let (mut policy, mut values) = (best.policy.clone(), best.values.clone());
            let least_gain = (method.least_gain)(&values);
            let mut improve = |sweep| self.improve(&mut policy, &mut values, sweep % 4 == 3, least_gain);
            if (0..method.sweeps).take_while(|&sweep| improve(sweep)).count() == 0 {
                return Iterated { is_stable: true, ..best };
            }
            let values = self.evaluate(&policy);
            // Rounding alone can close a loop whose rewards cancel. The policy before it is the answer.
            let is_spoilt = values.iter().any(|&value| value.is_nan() || value == f64::NEG_INFINITY);
            if is_spoilt && !values.contains(&f64::INFINITY) {
                return Iterated { is_stable: true, ..best };
            }
            best = Iterated { policy, values, rounds: best.rounds + 1, is_stable: false };
        }
        best
    }
}
