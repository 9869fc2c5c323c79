//! Eligibility traces that are applied only when a state's values are needed.
//!
//! At each step, the textbook adds `error * z` to every value and multiplies every `z` by `decay`. Over several
//! steps that comes to one such operation, with a discounted sum of their errors. So the errors are only logged,
//! and a state catches up when it is next visited. No trace is ever cut short to save time, and the cost of a
//! step does not depend on the grid.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error_log::ErrorLog;
use super::span::Span;
use crate::learn::agent::Transition;
use crate::learn::q_table::QTable;

/// What a visit does to a trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TraceKind {
    /// Sets it to 1.
    #[default]
    Replacing,
    /// Adds 1 to it.
    Accumulating,
}

/// A step costs a little for each entry of the log, and emptying the log costs this many times as much for each
/// live state. The sum is least if it is emptied when its length squared is their number times this.
const SETTLING_COST: usize = 2048;
const NO_TRACE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(in crate::learn) struct Traces<const N: usize> {
    kind: TraceKind,
    /// By state and action, the trace times the step size.
    z: QTable<N>,
    log: ErrorLog,
    /// By state, how many steps of the log it has taken in.
    caught_up: Vec<u32>,
    /// The first `live` are the states that may have a trace. A spare place lets one be added without a branch.
    states: Vec<u32>,
    live: usize,
}

impl<const N: usize> Traces<N> {
    pub fn new(q: &QTable<N>, kind: TraceKind) -> Self {
        let z = QTable::constant(q.states(), q.actions(), 0.0).with_width();
        let (caught_up, states) = (vec![NO_TRACE; q.states()], vec![0; q.states() + 1]);
        Self { kind, z, log: ErrorLog::new(), caught_up, states, live: 0 }
    }

    /// Brings the values of `state` up to date, and keeps account of it from now on.
    #[inline(always)]
    pub fn catch_up(&mut self, q: &mut QTable<N>, state: usize) {
        let taken_in = std::mem::replace(&mut self.caught_up[state], self.log.len() as u32);
        self.states[self.live] = state as u32;
        self.live += usize::from(taken_in == NO_TRACE);
        self.apply(q, state, self.log.after(self.log.len().min(taken_in as usize)));
    }

    #[inline(always)]
    fn apply(&mut self, q: &mut QTable<N>, state: usize, Span { sum: error, discount: decay }: Span) {
        let apply = |values: &mut [f64], z: &mut [f64]| {
            values.iter_mut().zip(z).for_each(|(value, z)| (*value, *z) = (*value + *z * error, *z * decay));
        };
        match (q.row_mut(state), self.z.row_mut(state)) {
            // Copies cannot overlap, so the compiler makes each a vector.
            (values, z) if N > 0 => {
                let mut copies =
                    [&*values, &*z].map(|row| std::array::from_fn::<_, N, _>(|action| row[action]));
                let [new_values, new_z] = &mut copies;
                apply(new_values, new_z);
                values.copy_from_slice(new_values);
                z.copy_from_slice(new_z);
            }
            (values, z) => apply(values, z),
        }
    }

    /// Raises the trace of the step's action, whose state is up to date. Gives that trace times the step size.
    #[inline(always)]
    pub fn visit(&mut self, q: &mut QTable<N>, step: &Transition, alpha: f64) -> f64 {
        let (pair, z) = ((step.state, step.action), &mut self.z);
        z[pair] = alpha + if self.kind == TraceKind::Accumulating { z[pair] } else { 0.0 };
        if step.forced {
            z.fill(step.state, z[pair]);
            q.fill(step.state, q[pair]);
        }
        z[pair]
    }

    /// `Q += error * z` and then `z *= decay`, for every state and action. The state `next` has just caught up, and
    /// is kept up to date.
    #[inline(always)]
    pub fn update(&mut self, q: &mut QTable<N>, next: usize, error: f64, decay: f64) {
        self.log.push(Span { sum: error, discount: decay });
        self.apply(q, next, Span { sum: error, discount: decay });
        self.caught_up[next] = self.log.len() as u32;
        if self.log.len().pow(2) >= SETTLING_COST * self.live {
            self.settle(q);
            self.catch_up(q, next);
        }
    }

    /// Brings all values up to date, and forgets the traces that have reached 0.
    #[inline(never)]
    pub fn settle(&mut self, q: &mut QTable<N>) {
        for at in 0..std::mem::take(&mut self.live) {
            let state = self.states[at] as usize;
            self.apply(q, state, self.log.after(self.caught_up[state] as usize));
            let is_live = self.z.max(state) > 0.0;
            (self.states[self.live], self.caught_up[state]) =
                (state as u32, if is_live { 0 } else { NO_TRACE });
            self.live += usize::from(is_live);
        }
        self.log.clear();
    }
}
