//! A priority queue of small numbers, each in it at most once.
//!
//! It is a tournament tree: each item has a leaf, and each node holds the highest key below it. Every path has the
//! same length, so no branch depends on a priority. A heap's mispredicted branches take twice as long.

use crate::learn::best::{larger, max};

/// The children of a node: one cache line.
const CHILDREN: usize = 8;

#[derive(Clone, Debug)]
pub(in crate::learn) struct PriorityQueue {
    /// The children of node n are the (n + 1)th group, and the first group is the root's. An absent item has 0.
    keys: Vec<f64>,
    first_leaf: usize,
    /// A key is a priority with these last bits replaced by its item, inverted so that the lowest wins a tie.
    item_bits: u64,
}

impl PriorityQueue {
    /// An empty queue for the numbers below `items`.
    pub fn new(items: usize) -> Self {
        let (mut first_leaf, mut leaves) = (0, CHILDREN);
        while leaves < items {
            (first_leaf, leaves) = (first_leaf + leaves, leaves * CHILDREN);
        }
        let keys = vec![0.0; first_leaf + items.next_multiple_of(CHILDREN)];
        // No item has all these bits, so every key is above 0.
        Self { keys, first_leaf, item_bits: (items + 1).next_power_of_two() as u64 - 1 }
    }

    /// Adds `item` if its `priority` is above `threshold`, which is at least 0. If it is already there, it keeps the
    /// higher priority.
    #[inline(always)]
    pub fn raise(&mut self, item: usize, priority: f64, threshold: f64) {
        let bits = (priority.min(f64::MAX).to_bits() | self.item_bits) - item as u64;
        let (key, mut node) =
            (f64::from_bits(bits * u64::from(priority > threshold)), self.first_leaf + item);
        while let Some(old) = self.keys.get_mut(node) {
            *old = larger(*old, key);
            node = (node / CHILDREN).wrapping_sub(1);
        }
    }

    /// Takes out an item of the highest priority.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        let top = Some(self.highest(0).to_bits()).filter(|&top| top > 0)?;
        let item = (!top & self.item_bits) as usize;
        let mut node = self.first_leaf + item;
        self.keys[node] = 0.0;
        while node >= CHILDREN {
            node = node / CHILDREN - 1;
            self.keys[node] = self.highest(node + 1);
        }
        Some(item)
    }

    #[inline(always)]
    fn highest(&self, group: usize) -> f64 {
        max(&self.keys.as_chunks::<CHILDREN>().0[group])
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::learn::Stream;

    #[test]
    fn it_pops_what_a_search_would_find() {
        let (mut queue, mut plain, mut random) = (PriorityQueue::new(300), BTreeMap::new(), Stream::new(1));
        for turn in 0..20_000 {
            // It fills and empties by turns.
            if random.below(4) < if turn % 2000 < 800 { 3 } else { 1 } {
                let (item, priority) = (random.below(300) as usize, random.unit());
                queue.raise(item, priority, 0.0);
                queue.raise(299 - item, priority, priority);
                plain.insert(item, priority.max(plain.get(&item).copied().unwrap_or(0.0)));
            } else {
                let highest = plain.iter().max_by(|a, b| a.1.total_cmp(b.1)).map(|(&item, _)| item);
                assert_eq!(queue.pop(), highest);
                highest.and_then(|item| plain.remove(&item));
            }
        }
    }
}
