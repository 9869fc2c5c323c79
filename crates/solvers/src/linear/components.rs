//! Strongly connected components, by Tarjan's algorithm with its own stack.

use crate::csr::Csr;

/// The components of a graph. Each comes after every component that it can reach.
pub(crate) fn strong_components<T>(edges: &Csr<T>, head: impl Fn(&T) -> u32) -> Csr<u32> {
    const UNSEEN: u32 = 0;
    const DONE: u32 = u32::MAX;
    let mut low = vec![UNSEEN; edges.len()];
    let mut components = Csr::with_capacity(edges.len().min(16), edges.len());
    let mut open: Vec<u32> = Vec::with_capacity(edges.len());
    // A node being visited, its height on `open`, and its next edge.
    let mut trail: Vec<(u32, u32, u32)> = Vec::with_capacity(edges.len());
    for root in 0..edges.len() as u32 {
        let mut entering = (low[root as usize] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                low[node as usize] = open.len() as u32;
                trail.push((node, open.len() as u32, edges.bounds[node as usize]));
            }
            let Some((node, height, edge)) = trail.last_mut() else { break };
            let node = *node as usize;
            while *edge < edges.bounds[node + 1] && entering.is_none() {
                let next = head(&edges.items[*edge as usize]);
                if low[next as usize] == UNSEEN {
                    // The edge is looked at again once `next` is finished.
                    entering = Some(next);
                } else {
                    low[node] = low[node].min(low[next as usize]);
                    *edge += 1;
                }
            }
            if entering.is_none() {
                if low[node] == *height {
                    components
                        .push(open.drain(*height as usize - 1..).inspect(|&done| low[done as usize] = DONE));
                }
                trail.pop();
            }
        }
    }
    components
}
