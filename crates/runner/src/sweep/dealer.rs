//! Cuts a sweep into tasks: stretches of runs that are worth handing to a thread.
//!
//! The sizes are guesses and only affect speed.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use gridworld_core::Error;
use solvers::learn::ABREAST;

use super::compute::Site;
use crate::scenario::{Kind, Scenario};

const TASK_NANOSECONDS: u64 = 2_000_000;

/// A world that is built by whichever task needs it first.
pub type SharedSite = Arc<OnceLock<Result<Arc<Site>, Error>>>;

pub struct Task {
    pub runs: Range<u64>,
    /// Its first and last world: the only ones that another task can have too.
    pub edges: [(u64, SharedSite); 2],
}

pub struct Dealer<'s> {
    scenario: &'s Scenario,
    next: u64,
    /// Only one run in this many is this process's to compute.
    stride: u64,
    /// Seeds that a task takes together, so that they can step in turn.
    seeds_together: u64,
    threads: u64,
    last_edge: Option<(u64, SharedSite)>,
}

impl<'s> Dealer<'s> {
    pub fn new(scenario: &'s Scenario, stride: u64, threads: u64) -> Self {
        let (per_thread, abreast) = ((scenario.runs() / stride).div_ceil(threads), ABREAST as u64);
        let seeds_together =
            if per_thread < abreast { per_thread.max(1) } else { abreast * (per_thread / 32).clamp(1, 4) };
        Self { scenario, next: 0, stride, seeds_together, threads, last_edge: None }
    }

    fn nanoseconds(&self, kind: Kind) -> u64 {
        let (states, (episodes, steps)) =
            (self.scenario.survey.most_states() as u64, self.scenario.survey.budgets);
        let steps =
            if matches!(kind, Kind::Learner(_)) { episodes.saturating_mul(states).max(steps) } else { 0 };
        (3000 + 400 * states).saturating_add(steps.saturating_mul(3))
    }

    fn edge(&mut self, run: u64) -> (u64, SharedSite) {
        let world = run / self.scenario.runs_per_world;
        self.last_edge.take_if(|(last, _)| *last != world);
        self.last_edge.get_or_insert_with(|| (world, SharedSite::default())).clone()
    }
}

impl Iterator for Dealer<'_> {
    type Item = Task;

    fn next(&mut self) -> Option<Task> {
        let (start, total) = (self.next, self.scenario.runs());
        // A short sweep is still spread over the threads, in case its runs are slower than they look.
        let most = total.div_ceil(4 * self.threads);
        let mut time_left = TASK_NANOSECONDS * self.stride;
        while self.next < total && time_left > 0 && self.next - start < most {
            let place = self.scenario.place(self.next);
            let each = self.nanoseconds(self.scenario.kind(&place));
            let wanted =
                time_left.div_ceil(each).min(most).next_multiple_of(self.seeds_together * self.stride);
            let taken = wanted.min(place.siblings.end - self.next);
            time_left = time_left.saturating_sub(each.saturating_mul(taken));
            self.next += taken;
        }
        let task = (start < total)
            .then(|| Task { runs: start..self.next, edges: [self.edge(start), self.edge(self.next - 1)] });
        self.last_edge.take_if(|_| self.next == total);
        task
    }
}
