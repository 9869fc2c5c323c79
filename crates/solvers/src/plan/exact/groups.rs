//! Joins states into groups that share one value.

use crate::lists::Lists;
use crate::plan::order::NOWHERE;

use super::process::Nodes;

/// A union-find forest over states.
pub(super) struct UnionFind(Vec<u32>);

/// The groups of the states that take part.
pub(super) struct Groups {
    members: Lists<u32>,
    of_state: Vec<u32>,
}

impl UnionFind {
    pub fn new(states: usize) -> Self {
        Self((0..states as u32).collect())
    }

    fn root(&mut self, mut state: usize) -> usize {
        while self.0[state] as usize != state {
            self.0[state] = self.0[self.0[state] as usize];
            state = self.0[state] as usize;
        }
        state
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    pub fn join_each(&mut self, sets: &Lists<u32>) {
        sets.iter()
            .flat_map(|set| set.windows(2))
            .for_each(|pair| self.join(pair[0] as usize, pair[1] as usize));
    }

    /// Numbers the groups as they first appear among `states`.
    pub fn groups(&mut self, states: &[u32]) -> Groups {
        let (mut of_state, mut count) = (vec![NOWHERE; self.0.len()], 0);
        for &state in states {
            let root = self.root(state as usize);
            if of_state[root] == NOWHERE {
                of_state[root] = count;
                count += 1;
            }
            of_state[state as usize] = of_state[root];
        }
        let members =
            Lists::group(count as usize, states.iter().map(|&s| (of_state[s as usize] as usize, s)));
        Groups { members, of_state }
    }
}

impl Groups {
    pub fn nodes(&self) -> Nodes<'_> {
        Nodes { members: &self.members, of_state: &self.of_state }
    }

    pub fn of(&self, state: usize) -> usize {
        self.of_state[state] as usize
    }
}
