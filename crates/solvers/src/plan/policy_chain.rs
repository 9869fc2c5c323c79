//! The totals that a fixed policy collects, by elimination. Each keeps its digits, however small it is.

use std::cell::RefCell;

use gridworld_core::{Outcome, Policy};

use super::assessment::EpisodeStats;
use super::graph::Order;
use super::mdp::{MOST_LINKS, Mdp, NOWHERE};
use super::rewards::{mixed_outcomes, policy_reward, policy_terms};
use super::rounding::net;
use crate::linear::{Amounts, Chain, Link, Needs, TooLarge};

/// The Markov chain that a policy makes of some nodes.
pub(super) struct PolicyChain<'m> {
    mdp: &'m Mdp,
    policy: &'m Policy,
    nodes: Vec<u32>,
    /// Each node's place in `nodes`.
    places: Vec<u32>,
    /// Only the totals of this many first nodes are needed: all of them, or the starts.
    wanted: usize,
    /// It is known to end from every node, but too slowly for sweeps.
    wanders_to_an_end: bool,
}

impl<'m> PolicyChain<'m> {
    pub fn everywhere(mdp: &'m Mdp, order: &Order, policy: &'m Policy) -> Self {
        Self {
            mdp,
            policy,
            nodes: order.nodes.clone(),
            places: order.positions.clone(),
            wanted: order.nodes.len(),
            wanders_to_an_end: false,
        }
    }

    /// The chain on the nodes that the policy can reach from the start.
    pub fn from_start(mdp: &'m Mdp, policy: &'m Policy) -> Self {
        Self::search(mdp, policy, usize::MAX)
    }

    /// The same, unless those are more than `most`.
    pub fn from_start_within(mdp: &'m Mdp, policy: &'m Policy, most: usize) -> Option<Self> {
        Some(Self::search(mdp, policy, most)).filter(|chain| chain.nodes.len() <= most)
    }

    /// The same chain, marked as one that ends too slowly for sweeps, if every node `can_end`.
    pub fn wandering(self, can_end: impl Fn(usize) -> bool) -> Option<Self> {
        self.nodes.iter().all(|&node| can_end(node as usize)).then(|| {
            // The shared order takes much memory to find, which the amounts can have if that is done first.
            self.mdp.dissection_for(self.nodes.len());
            Self { wanders_to_an_end: true, ..self }
        })
    }

    fn search(mdp: &'m Mdp, policy: &'m Policy, most: usize) -> Self {
        let (starts, mut places) = (mdp.table.starts(), vec![NOWHERE; mdp.nodes()]);
        let mut nodes = Vec::with_capacity(mdp.nodes().min(most));
        nodes.extend(starts);
        nodes.iter().zip(0..).for_each(|(&start, place)| places[start as usize] = place);
        let mut done = 0;
        while done < nodes.len() && nodes.len() <= most {
            let node = nodes[done] as usize;
            let actions = if mdp.is_chance(node) { mdp.actions_in(node) } else { policy[node] };
            mdp.outcomes_of(node, actions).for_each(|outcome| {
                if !outcome.ends() && places[outcome.next(node)] == NOWHERE {
                    places[outcome.next(node)] = nodes.len() as u32;
                    nodes.push(outcome.next(node) as u32);
                }
            });
            done += 1;
        }
        Self { mdp, policy, nodes, places, wanted: starts.len(), wanders_to_an_end: false }
    }

    /// The link that an `outcome` of `node` makes, unless it ends the episode or goes nowhere.
    #[inline]
    fn link(&self, node: usize, probability: f64, outcome: &Outcome) -> Option<Link> {
        let next = outcome.next(node);
        (!outcome.ends() && next != node && probability != 0.0)
            .then(|| Link { to: self.places[next], probability })
    }

    fn with_needs<T>(&self, total: impl FnOnce(&Needs<'_>) -> T) -> T {
        self.mdp.with_needs((self.nodes.len(), self.wanted), &self.places, &RefCell::default(), total)
    }

    /// Reads the links straight from the table, which must have no chance nodes. Returns whether that could be done.
    fn accumulate_unlisted(&self, systems: &mut [Amounts]) -> Result<bool, TooLarge> {
        let outcomes = |state: usize| mixed_outcomes(self.mdp.table.row(state), self.policy.chances(state));
        let states = self.nodes.iter().map(|&state| state as usize);
        let leak =
            |state| outcomes(state).filter(|(_, outcome)| outcome.ends()).map(|(chance, _)| chance).sum();
        let chain = Chain { leaks: states.clone().map(leak).collect(), ..Chain::with_capacity(0) };
        let links = states.enumerate().flat_map(|(place, state)| {
            outcomes(state)
                .filter_map(move |(chance, outcome)| Some((place, self.link(state, chance, outcome)?)))
        });
        self.with_needs(|needs| chain.accumulate_unlisted(links, systems, needs))
    }

    fn accumulate(&self, systems: &mut [Amounts]) -> Result<(), TooLarge> {
        if self.wanders_to_an_end
            && self.mdp.table.chance_nodes().is_empty()
            && self.accumulate_unlisted(systems)?
        {
            return Ok(());
        }
        let mut chain = Chain::with_capacity(self.nodes.len());
        for node in self.nodes.iter().map(|&node| node as usize) {
            let (mut leak, first) = (0.0, chain.links.items.len());
            self.mdp.follow(self.policy, node, |probability, outcome| {
                match self.link(node, probability, outcome) {
                    Some(link) => chain.links.items.push(link),
                    None if outcome.ends() => leak += probability,
                    None => {}
                }
            });
            if self.nodes.len() >= MERGE_LINKS_FROM {
                merge_links(&mut chain.links.items, first);
            }
            if chain.links.items.len() > MOST_LINKS {
                return Err(TooLarge);
            }
            chain.links.close();
            chain.leaks.push(leak);
        }
        if self.mdp.nodes() > self.mdp.table.states() {
            chain.instant = self.nodes.iter().map(|&node| self.mdp.is_chance(node as usize)).collect();
        }
        self.with_needs(|needs| chain.accumulate(systems, needs))
    }

    fn total(&self, amounts: Amounts) -> Result<Amounts, TooLarge> {
        let mut systems = [amounts];
        self.accumulate(&mut systems)?;
        let [totals] = systems;
        Ok(totals)
    }

    /// An `amount` for each state, discounted as rewards are.
    fn discounted(&self, amount: impl Fn(usize) -> f64) -> Amounts {
        let of = |&node: &u32| if self.mdp.is_chance(node as usize) { 0.0 } else { amount(node as usize) };
        Amounts { discount: self.mdp.table.gamma(), columns: 1, values: self.nodes.iter().map(of).collect() }
    }

    fn rewards(&self) -> Amounts {
        self.discounted(|state| policy_reward(&self.mdp.table, self.policy, state))
    }

    /// For each node, the steps that it takes and then its chance of each ending, unless one is certain.
    fn steps_and_endings(&self) -> Amounts {
        let endings = self.mdp.table.endings().len();
        let columns = if self.wanders_to_an_end && endings == 1 { 1 } else { 1 + endings };
        let mut values = vec![0.0; self.nodes.len() * columns];
        let states = values
            .chunks_exact_mut(columns)
            .zip(&self.nodes)
            .filter(|&(_, &node)| !self.mdp.is_chance(node as usize));
        for (own, &state) in states {
            let (steps, endings) = own.split_at_mut(1);
            steps[0] = 1.0;
            self.mdp.follow(self.policy, state as usize, |chance, outcome| {
                if let Some(own) = outcome.ending.and_then(|ending| endings.get_mut(usize::from(ending))) {
                    *own += chance;
                }
            });
        }
        Amounts { discount: 1.0, columns, values }
    }

    fn at_start(&self, Amounts { columns, values, .. }: &Amounts, column: usize) -> f64 {
        values[column..].iter().step_by(*columns).take(self.wanted).sum::<f64>() / self.wanted as f64
    }

    /// The values by node, of a chain that is everywhere.
    pub fn values(&self) -> Result<Vec<f64>, TooLarge> {
        let totals = self.total(self.rewards())?.values;
        Ok(self.places.iter().map(|&place| totals.get(place as usize).copied().unwrap_or(0.0)).collect())
    }

    pub fn start_value(&self) -> Result<f64, TooLarge> {
        Ok(self.at_start(&self.total(self.rewards())?, 0))
    }

    /// The start's value if every cost were a gain, which is what the rounding of its real value scales with.
    pub fn turnover(&self) -> Result<f64, TooLarge> {
        let size = |state: usize| {
            let terms = policy_terms(&self.mdp.table, self.policy, state);
            if net(terms.clone()) == 0.0 { 0.0 } else { terms.map(f64::abs).sum() }
        };
        Ok(self.at_start(&self.total(self.discounted(size))?, 0))
    }

    /// The statistics from the start, and its value unless that is `known`.
    pub fn start_value_and_stats(&self, known: Option<f64>) -> Result<(f64, EpisodeStats), TooLarge> {
        let mut systems = Vec::with_capacity(2);
        systems.push(self.steps_and_endings());
        systems.extend(known.is_none().then(|| self.rewards()));
        self.accumulate(&mut systems)?;
        let mut endings =
            Vec::from_iter((1..systems[0].columns).map(|column| self.at_start(&systems[0], column)));
        endings.resize(self.mdp.table.endings().len(), 1.0);
        // Steps too many for floating point can meet a weight of 0.
        let steps = Some(self.at_start(&systems[0], 0)).filter(|steps| !steps.is_nan());
        let stats = EpisodeStats::new(steps.unwrap_or(f64::INFINITY), endings);
        Ok((known.unwrap_or_else(|| self.at_start(&systems[1], 0)), stats))
    }
}

/// Below this many nodes, repeated links take less time to carry than to merge.
const MERGE_LINKS_FROM: usize = 256;

/// Adds up those of `links` from `first` on that lead to the same node. A policy that mixes actions repeats most.
fn merge_links(links: &mut Vec<Link>, first: usize) {
    // Comparing all pairs is quickest for the few that a grid has. Longer lists are left as they are.
    if !(4..=64).contains(&(links.len() - first)) {
        return;
    }
    let mut end = first;
    for at in first..links.len() {
        let link = links[at];
        match links[first..end].iter_mut().find(|kept| kept.to == link.to) {
            Some(kept) => kept.probability += link.probability,
            None => (links[end], end) = (link, end + 1),
        }
    }
    links.truncate(end);
}
