//! Exact totals in a Markov chain: `x = b + γ P x`, solved without iterating.

mod components;
mod dense;
mod dissection;
mod frontal;

use crate::lists::Lists;
pub(crate) use components::strong_components;
pub(crate) use dissection::Dissection;
use frontal::Elimination;

/// Rewards that sum to less than this share of their sizes count as cancelling.
pub(crate) const CANCELLING: f64 = 1e-12;

/// A chance of moving to another node.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Link {
    pub to: u32,
    pub probability: f64,
}

/// A Markov chain. What a node's links and leak leave over is its chance of staying.
pub(crate) struct Chain {
    /// No node links to itself.
    pub links: Lists<Link>,
    /// Each node's chance of ending.
    pub leaks: Vec<f64>,
    /// Cuts that are already known, which spare a large component from finding its own.
    pub cuts: Option<Dissection>,
}

/// Amounts paid per step, which [`Chain::accumulate`] replaces by their expected discounted totals.
pub(crate) struct Amounts {
    pub discount: f64,
    pub columns: usize,
    /// `columns` numbers for each node.
    pub values: Vec<f64>,
}

impl Chain {
    pub fn with_capacity(nodes: usize) -> Self {
        Self { links: Lists::with_capacity(nodes, 3 * nodes), leaks: Vec::with_capacity(nodes), cuts: None }
    }

    /// Totals every set of amounts. A total is infinite where a loop that pays can be entered, and NaN where
    /// it has no limit.
    pub fn accumulate(&self, systems: &mut [Amounts]) {
        let components = strong_components(&self.links, |link| link.to);
        let mut local = vec![OUTSIDE; self.leaks.len()];
        let mut sides = Vec::new();
        for nodes in components.iter() {
            nodes.iter().zip(0..).for_each(|(&node, at)| local[node as usize] = at);
            let component = Component { chain: self, nodes, local: &local };
            let mut elimination = None;
            for amounts in &mut *systems {
                component.solve(amounts, &mut sides, &mut elimination);
            }
            nodes.iter().for_each(|&node| local[node as usize] = OUTSIDE);
        }
    }
}

const OUTSIDE: u32 = u32::MAX;

/// A strongly connected part of a chain, whose successors are already solved.
struct Component<'c> {
    chain: &'c Chain,
    nodes: &'c [u32],
    local: &'c [u32],
}

impl Component<'_> {
    /// Prepares to eliminate the component, with only the links into its nodes from `first` on.
    fn elimination(&self, first: u32) -> Elimination {
        let mut links = Lists::with_capacity(self.nodes.len(), 3 * self.nodes.len());
        for &node in self.nodes {
            let renamed =
                self.chain.links[node as usize].iter().map(|l| Link { to: self.local[l.to as usize], ..*l });
            links.push(renamed.filter(|link| (first..OUTSIDE).contains(&link.to)));
        }
        let dissection = match self.chain.cuts.as_ref().filter(|cuts| 2 * self.nodes.len() > cuts.len()) {
            Some(cuts) => cuts.restricted(|node| Some(self.local[node as usize]).filter(|&at| at != OUTSIDE)),
            None => Dissection::of(&links, |link| link.to),
        };
        Elimination::new(&links, dissection)
    }

    fn solve(&self, amounts: &mut Amounts, sides: &mut Vec<f64>, elimination: &mut Option<Elimination>) {
        let (discount, columns) = (amounts.discount, amounts.columns);
        let values = |node: u32| node as usize * columns..(node as usize + 1) * columns;
        sides.clear();
        for &node in self.nodes {
            let side = sides.len();
            sides.push((1.0 - discount) + discount * self.chain.leaks[node as usize]);
            sides.extend_from_slice(&amounts.values[values(node)]);
            for link in
                self.chain.links[node as usize].iter().filter(|link| self.local[link.to as usize] == OUTSIDE)
            {
                let weight = discount * link.probability;
                sides[side] += weight;
                sides[side + 1..]
                    .iter_mut()
                    .zip(&amounts.values[values(link.to)])
                    .for_each(|(b, x)| *b += weight * x);
            }
        }

        let closed = sides.iter().step_by(columns + 1).all(|&leak| leak == 0.0);
        // Every node reaches every other, so one endless total settles a whole column.
        let mut settled = Vec::new();
        for column in 1..=columns {
            let paid = sides[column..].iter().step_by(columns + 1).copied();
            let endless = paid.clone().filter(|amount| !amount.is_finite()).reduce(|a, b| a + b);
            if let Some(total) = endless.or_else(|| closed.then(|| self.endless_total(paid))) {
                settled.push((column, total));
                sides[column..].iter_mut().step_by(columns + 1).for_each(|amount| *amount = 0.0);
            }
        }
        if settled.len() < columns {
            if let [_] = self.nodes {
                let leak = sides[0];
                sides.iter_mut().for_each(|amount| *amount /= leak);
            } else {
                elimination.get_or_insert_with(|| self.elimination(0)).solve(discount, sides, columns);
            }
        }
        for (&node, side) in self.nodes.iter().zip(sides.chunks_exact_mut(columns + 1)) {
            settled.iter().for_each(|&(column, total)| side[column] = total);
            amounts.values[values(node)].copy_from_slice(&side[1..]);
        }
    }

    /// The total of a component that is never left.
    fn endless_total(&self, paid: impl Iterator<Item = f64> + Clone) -> f64 {
        match (paid.clone().any(|amount| amount > 0.0), paid.clone().any(|amount| amount < 0.0)) {
            (false, false) => return 0.0,
            (true, false) => return f64::INFINITY,
            (false, true) => return f64::NEG_INFINITY,
            (true, true) => {}
        }
        // The sign is that of one round trip from the first node.
        let returning =
            |node: u32| self.chain.links[node as usize].iter().filter(|link| link.to == self.nodes[0]);
        let side = |(&node, amount): (&u32, f64)| {
            [returning(node).map(|l| l.probability).sum(), amount, amount.abs()]
        };
        let mut sides: Vec<f64> = self.nodes.iter().zip(paid).flat_map(side).collect();
        self.elimination(1).solve(1.0, &mut sides, 2);
        if sides[1].abs() <= CANCELLING * sides[2] { f64::NAN } else { sides[1] * f64::INFINITY }
    }
}
