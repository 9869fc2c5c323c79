//! Cuts a graph by two coordinates, each the distance from a corner.
//!
//! The nodes at one distance separate those nearer from those further, in any part of the graph. So where two
//! such coordinates cross, as on any fairly open grid, two searches supply every cut, and the rest is sorting.

/// A node with its two coordinates.
#[derive(Clone, Copy)]
pub(super) struct Located {
    pub node: u32,
    pub at: [u32; 2],
}

/// The size of a cut for the balance it gives. It is infinite if either side is empty.
pub(super) fn cost(near: usize, cut: usize, far: usize) -> f64 {
    if near == 0 || far == 0 { f64::INFINITY } else { cut as f64 / (near * far) as f64 }
}

/// Sorts `points` into a near side, a cut and a far side, and returns where the cut starts and ends.
///
/// `None` if the coordinates give no cut as good as a square would have. `spare` is room to work in.
pub(super) fn bisect(
    points: &mut [Located],
    (counts, spare): &mut (Vec<u32>, Vec<Located>),
) -> Option<(usize, usize)> {
    let total = points.len();
    // A square's even cut has the root of its nodes, and this allows half as many again.
    let mut best = (cost(total / 2, 3 * total.isqrt() / 2, total / 2), None);
    let span = |(low, high): ([u32; 2], [u32; 2]), Located { at, .. }: &Located| {
        ([low[0].min(at[0]), low[1].min(at[1])], [high[0].max(at[0]), high[1].max(at[1])])
    };
    let (low, high) = points.iter().fold(([u32::MAX; 2], [0; 2]), span);
    for axis in 0..2 {
        counts.clear();
        counts.resize((high[axis] - low[axis]) as usize + 1, 0);
        points.iter().for_each(|point| counts[(point.at[axis] - low[axis]) as usize] += 1);
        let mut near = 0;
        for (level, cut) in (low[axis]..).zip(counts.iter().map(|&count| count as usize)) {
            // A lopsided cut would make the recursion deep, however small it is.
            let is_balanced = near.min(total - near - cut) >= total / 8;
            let cost = cost(near, cut, total - near - cut);
            if is_balanced && cost < best.0 {
                best = (cost, Some((axis, level, near, near + cut)));
            }
            near += cut;
        }
    }
    let (axis, level, from, to) = best.1?;
    spare.clear();
    spare.extend_from_slice(points);
    let mut next = [0, from, to];
    for point in &*spare {
        let side = &mut next[usize::from(point.at[axis] >= level) + usize::from(point.at[axis] > level)];
        points[*side] = *point;
        *side += 1;
    }
    // In order along the cut, what a smaller part touches of it is one run.
    points[from..to].sort_by_key(|point| point.at[1 - axis]);
    Some((from, to))
}
