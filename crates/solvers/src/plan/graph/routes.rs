//! The cheapest route from each state to an ending, by Dijkstra's search, if each action had its likeliest outcome.
//!
//! Where actions are certain, gamma is 1 and every step costs, those are the optimal values. Each sum is rounded
//! down, so no route is cheaper than the cost found, and the route found is dearer by at most a rounding a step.

use gridworld_core::limits::MAGNITUDE;
use gridworld_core::{Outcome, Row, Table};

use super::predecessors::{Incoming, Predecessors};
use super::radix_heap::{RadixHeap, key_of};
use crate::Progress;
use crate::csr::Csr;
use crate::float::ROUND;
use crate::hint::prefetch;
use crate::plan::rounding::{ROUNDING, largest, rounded_up};

/// States are reported in batches of this many, since threads share the counter.
const BATCH: u64 = 1 << 16;

/// Its lists are by state.
pub(in crate::plan) struct Routes {
    /// Infinite where no route ends. A step that would gain counts as free.
    pub costs: Vec<f64>,
    pub steps: Vec<u32>,
}

/// All that the search reads of a state. It hops from row to row of the grid, so separate lists would each miss the
/// cache, and take half its time.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Visited {
    cost: f64,
    terrain: f64,
    steps: u32,
    row: u32,
    incoming: Incoming,
}

/// Whether each action has one outcome, which leads to a state.
pub(in crate::plan) fn is_certain(table: &Table) -> bool {
    table.chance_nodes().is_empty() && table.outcomes_by_action().all(|outcomes| outcomes.len() <= 1)
}

impl Routes {
    /// No step that goes on costs less than `least_step`, which may be 0.
    pub fn new(table: &Table, predecessors: &Predecessors, least_step: f64, progress: &Progress) -> Self {
        // States whose costs are less than a step apart cannot improve each other, so they need no order (Dinitz,
        // 1978). So the key is a whole count of such steps. The limits keep that count finite.
        let (scale, shift) =
            if least_step * MAGNITUDE >= 1.0 { (1.0 / least_step, ROUND) } else { (1.0, 0.0) };
        let key_of = |cost: f64| key_of(cost * scale + shift);
        // For each row, the outcomes that end; and for each kind of link too, those that take it.
        let (mut endings, mut moves, kinds) = (Csr::default(), Csr::default(), predecessors.kinds());
        for row in table.rows() {
            let likeliest = likeliest_outcomes(table, row);
            endings.push(likeliest.iter().copied().filter(Outcome::ends));
            for kind in 0..kinds {
                moves.push(
                    likeliest.iter().copied().filter(|o| !o.ends() && predecessors.kind(o.target) == kind),
                );
            }
        }
        let mut queue = RadixHeap::new();
        let mut states = Vec::from_iter((0..table.states()).map(|state| {
            let row = table.row_id(state);
            let cost =
                endings[row].iter().fold(f64::INFINITY, |cost, o| cost.min(0.0 - table.reward(state, o)));
            let terrain = table.terrain().map_or(0.0, |terrain| terrain[state]);
            Visited { cost, terrain, steps: 1, row: row as u32, incoming: predecessors.incoming(state) }
        }));
        let ending = states.iter().zip(0..).filter(|(visited, _)| visited.cost.is_finite());
        ending.for_each(|(visited, state)| queue.push(key_of(visited.cost), state));
        let mut taken = 0;
        while let Some((key, state)) = queue.pop() {
            let (state, own) = (state as usize, states[state as usize]);
            if key != key_of(own.cost) {
                continue;
            }
            predecessors.each_link(
                state,
                own.incoming,
                #[inline(always)]
                |before, kind| {
                    for outcome in &moves[states[before].row as usize * kinds + kind] {
                        let reward = outcome.reward_on(states[outcome.terrain_at.from(before)].terrain);
                        let (step, known) = (if reward < 0.0 { -reward } else { 0.0 }, &mut states[before]);
                        if own.cost + step <= known.cost && outcome.next(before) == state {
                            let cost = sum_rounded_down(own.cost, step);
                            if cost < known.cost {
                                (known.cost, known.steps) = (cost, own.steps + 1);
                                queue.push(key_of(cost), before as u32);
                                // Its neighbours will be wanted when it is taken, and are seldom in the cache.
                                let incoming = known.incoming;
                                predecessors.each_link(before, incoming, |next, _| prefetch(&states, next));
                            }
                        }
                    }
                },
            );
            taken += 1;
            if taken % BATCH == 0 {
                progress.add_updates(BATCH);
            }
        }
        progress.add_updates(taken % BATCH);
        let (costs, steps) = states.iter().map(|visited| (visited.cost, visited.steps)).unzip();
        Self { costs, steps }
    }

    /// A proven bound on the error of the costs, if the table [`is_certain`] and no step gains.
    pub fn error_bound(&self) -> f64 {
        let steps = self.steps.iter().copied().max().unwrap_or(0);
        rounded_up(f64::from(steps) * 2.0 * ROUNDING * largest(&self.costs))
    }
}

/// That of each action in turn, unless the row has none.
pub(in crate::plan) fn likeliest_outcomes(table: &Table, row: Row<'_>) -> Vec<Outcome> {
    let likeliest =
        |action| row.outcomes(action).iter().max_by(|a, b| a.probability.total_cmp(&b.probability));
    (0..table.actions().len()).filter_map(likeliest).copied().collect()
}

/// The greatest number that is not above `a + b`. Knuth's two-sum finds what the addition lost.
#[inline]
fn sum_rounded_down(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let lost = (a - (sum - (sum - a))) + (b - (sum - a));
    // Half of all sums round up, so this steps to the number below without a branch. Zero is never rounded.
    let down = if sum > 0.0 { -1 } else { 1 };
    f64::from_bits(sum.to_bits().wrapping_add_signed(down * i64::from(lost < 0.0)))
}
