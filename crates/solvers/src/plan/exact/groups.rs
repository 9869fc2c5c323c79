//! Joins nodes into groups that share one value.

use crate::csr::Csr;
use crate::plan::mdp::NOWHERE;

pub(super) struct UnionFind(Vec<u32>);

/// The groups of the nodes that take part.
pub(super) struct Groups {
    pub members: Csr<u32>,
    /// Each node's group, or [`NOWHERE`].
    pub of_node: Vec<u32>,
}

impl UnionFind {
    pub fn new(nodes: usize) -> Self {
        Self((0..nodes as u32).collect())
    }

    fn root(&mut self, mut node: usize) -> usize {
        while self.0[node] as usize != node {
            self.0[node] = self.0[self.0[node] as usize];
            node = self.0[node] as usize;
        }
        node
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    pub fn join_each(&mut self, sets: &Csr<u32>) {
        sets.iter()
            .flat_map(|set| set.windows(2))
            .for_each(|pair| self.join(pair[0] as usize, pair[1] as usize));
    }

    /// Numbers the groups as they first appear among `nodes`.
    pub fn groups(&mut self, nodes: &[u32]) -> Groups {
        let (mut of_node, mut count) = (vec![NOWHERE; self.0.len()], 0);
        for &node in nodes {
            let root = self.root(node as usize);
            if of_node[root] == NOWHERE {
                of_node[root] = count;
                count += 1;
            }
            of_node[node as usize] = of_node[root];
        }
        let members =
            Csr::group(count as usize, nodes.iter().map(|&node| (of_node[node as usize] as usize, node)));
        Groups { members, of_node }
    }
}

impl Groups {
    /// A group for each of `nodes`, out of `count`.
    pub fn singles(count: usize, nodes: &[u32]) -> Self {
        let mut groups = Self { members: Csr::default(), of_node: vec![NOWHERE; count] };
        groups.replace_by_singles(nodes.to_vec());
        groups
    }

    /// The same, in time that does not depend on the nodes that take no part.
    pub fn replace_by_singles(&mut self, nodes: Vec<u32>) {
        self.members.items.iter().for_each(|&node| self.of_node[node as usize] = NOWHERE);
        nodes.iter().zip(0..).for_each(|(&node, group)| self.of_node[node as usize] = group);
        self.members = Csr { bounds: (0..=nodes.len() as u32).collect(), items: nodes };
    }

    #[inline]
    pub fn of(&self, node: usize) -> usize {
        self.of_node[node] as usize
    }
}
