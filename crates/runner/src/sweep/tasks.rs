//! Cuts a sweep into tasks: stretches of runs that are worth handing to a thread.
//!
//! The sizes are guesses, and never show in a result.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use solvers::learn::ABREAST;
use solvers::registry::Role;

use crate::run::CompiledWorld;
use crate::scenario::Scenario;

/// Long enough to repay the locks and writes of a task, and short enough to keep the threads even.
const TASK_NANOSECONDS: u64 = 2_000_000;
/// What a run costs, roughly, as measured on small worlds.
const NANOSECONDS_PER_RUN: u64 = 3000;
const NANOSECONDS_PER_STATE: u64 = 400;
const NANOSECONDS_PER_STEP: u64 = 3;
/// A task holds its runs' records, and their rows, until all are done.
const TASK_BYTES: u64 = 1 << 28;
const BYTES_PER_STATE: u64 = 32;
const BYTES_PER_WINDOW: u64 = 200;

/// A world that is built by whichever task needs it first.
pub type SharedWorld = Arc<OnceLock<Result<Arc<CompiledWorld>, gridworld_core::Error>>>;

pub struct Task {
    pub runs: Range<u64>,
    /// Its first and last world: the only ones that another task can have too.
    pub edges: [(u64, SharedWorld); 2],
}

pub struct TaskSplitter<'s> {
    scenario: &'s Scenario,
    next: u64,
    /// Only one run in this many is this process's to compute.
    stride: u64,
    /// Seeds that a task takes together, so that they can step in turn.
    seeds_together: u64,
    threads: u64,
    last_edge: Option<(u64, SharedWorld)>,
}

impl<'s> TaskSplitter<'s> {
    pub fn new(scenario: &'s Scenario, stride: u64, threads: u64) -> Self {
        let (per_thread, abreast) = ((scenario.runs() / stride).div_ceil(threads), ABREAST as u64);
        // A finished seed's place is taken by the task's next, so a few rounds keep the places filled. That is
        // worth it only if each thread still gets some eight tasks.
        let rounds = (per_thread / (8 * abreast)).clamp(1, 4);
        let bytes = BYTES_PER_STATE * scenario.survey.most_state_numbers as u64
            + BYTES_PER_WINDOW * scenario.output.curve_points;
        let seeds_together = (abreast * rounds).min(per_thread).min(TASK_BYTES / bytes).max(1);
        Self { scenario, next: 0, stride, seeds_together, threads, last_edge: None }
    }

    fn nanoseconds(&self, role: Role) -> u64 {
        let (states, survey) = (*self.scenario.states().end() as u64, &self.scenario.survey);
        let steps = if role == Role::Learner {
            survey.most_episodes.saturating_mul(states).max(survey.most_steps)
        } else {
            0
        };
        (NANOSECONDS_PER_RUN + NANOSECONDS_PER_STATE * states)
            .saturating_add(steps.saturating_mul(NANOSECONDS_PER_STEP))
    }

    fn edge(&mut self, run: u64) -> (u64, SharedWorld) {
        let world = run / self.scenario.numbering.runs_per_world;
        self.last_edge.take_if(|(last, _)| *last != world);
        self.last_edge.get_or_insert_with(|| (world, SharedWorld::default())).clone()
    }
}

impl Iterator for TaskSplitter<'_> {
    type Item = Task;

    fn next(&mut self) -> Option<Task> {
        let (start, total) = (self.next, self.scenario.runs());
        // A short sweep is still spread over the threads, in case its runs are slower than they look.
        let most = total.div_ceil(4 * self.threads);
        let mut time_left = TASK_NANOSECONDS * self.stride;
        while self.next < total && time_left > 0 && self.next - start < most {
            let configuration = self.scenario.numbering.configuration(self.next);
            let each = self.nanoseconds(self.scenario.solver_of(&configuration).role());
            let wanted =
                time_left.div_ceil(each).min(most).next_multiple_of(self.seeds_together * self.stride);
            let taken = wanted.min(configuration.runs.end - self.next);
            time_left = time_left.saturating_sub(each.saturating_mul(taken));
            self.next += taken;
        }
        let task = (start < total)
            .then(|| Task { runs: start..self.next, edges: [self.edge(start), self.edge(self.next - 1)] });
        self.last_edge.take_if(|_| self.next == total);
        task
    }
}
