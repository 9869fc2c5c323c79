//! The episode loop.

use std::time::Instant;

use fearless_simd::Simd;
use gridworld_core::Table;

use super::agent::{Agent, End, Transition};
use super::effects::Effects;
use super::environment::Environment;
use super::episodes::Episodes;
use super::failure::Failure;
use super::learned::Learned;
use super::monitor::{Monitor, Reporter};
use super::rate::Rate;
use super::schedule::Schedule;
use super::stream::Stream;
use super::trace::{Step, Tracer};
use super::training::{ABREAST, Training};
use super::vectors::vectors;
use crate::hint::unusual;

/// Above this many states times actions, runs go one at a time. An agent may keep several tables of 8 MB each.
const MOST_PAIRS_ABREAST: usize = 1 << 20;

/// Runs `agent` in `environment` until the budget is used.
///
/// The world's luck follows from the seed of `random` alone, so give each run a stream of its own.
pub fn train<A: Agent + ?Sized>(
    agent: &mut A,
    environment: &Environment,
    training: &Training,
    random: &mut Stream,
    monitor: Monitor<'_>,
) -> Learned {
    EpisodeLoop::new(environment, training, monitor).run_one(agent, random, None)
}

/// What the runs of one method on one world share.
#[derive(Clone, Copy)]
pub(super) struct EpisodeLoop<'l> {
    pub environment: &'l Environment,
    pub training: &'l Training,
    pub monitor: Monitor<'l>,
    /// If given, episodes are [pooled](super::tally::Tally::pool) once these schedules have settled.
    pub pooling: Option<[Schedule; 2]>,
    /// How many runs to step in turn.
    pub abreast: usize,
}

impl<'l> EpisodeLoop<'l> {
    pub fn new(environment: &'l Environment, training: &'l Training, monitor: Monitor<'l>) -> Self {
        let pairs = environment.table().states() * environment.table().actions().len();
        let abreast = if pairs > MOST_PAIRS_ABREAST { 1 } else { ABREAST };
        Self { environment, training, monitor, pooling: None, abreast }
    }

    #[inline(always)]
    pub fn run_one<A: Agent + ?Sized>(
        self,
        agent: &mut A,
        random: &mut Stream,
        tracer: Option<&mut Tracer<'_>>,
    ) -> Learned {
        if let Err(failure) = self.environment.check(self.training) {
            return Learned::refused(self.environment.last_table(), failure);
        }
        let (began, mut run) = (Instant::now(), Run::new(self, 0, agent, random.clone()));
        run.run_alone(tracer);
        (*random, run.seconds) = (run.random.clone(), began.elapsed().as_secs_f64());
        run.finish()
    }

    /// Runs an agent from `make` for each of `seeds`. The training has been checked.
    pub fn run_each<A: Agent>(
        self,
        make: impl Fn(&Table, &mut Stream) -> A,
        seeds: &[u64],
        done: &mut dyn FnMut(usize, Learned),
    ) {
        let mut waiting = seeds.iter().enumerate().map(|(index, &seed)| {
            let mut random = Stream::new(seed);
            Run::new(self, index, make(self.environment.table(), &mut random), random)
        });
        let mut runs = Vec::with_capacity(self.abreast.min(seeds.len()));
        loop {
            let resumed = Instant::now();
            runs.extend(waiting.by_ref().take(self.abreast - runs.len()));
            if runs.is_empty() {
                return;
            }
            take_turns(&mut runs);
            let share = resumed.elapsed().as_secs_f64() / runs.len() as f64;
            runs.iter_mut().for_each(|run| run.seconds += share);
            runs.extract_if(.., |run| !run.goes_on).for_each(|run| done(run.index, run.finish()));
        }
    }
}

/// Steps `runs` in turn until one is over.
#[inline(never)]
fn take_turns<A: Agent>(runs: &mut [Run<'_, A>]) {
    // A second copy of the loop below, for old processors, would not be worth its time in every build.
    let Some(simd) = vectors() else { return runs[0].run_alone(None) };
    simd.vectorize(
        #[inline(always)]
        || {
            let mut all_go_on = true;
            while all_go_on {
                // A step waits for its action, so all the runs choose before any moves.
                for run in &mut *runs {
                    run.act();
                }
                for run in &mut *runs {
                    // Most steps are ordinary. Here the agent is compiled for those alone, and nothing is booked.
                    match run.episodes.take_ordinary(run.effects, run.action) {
                        Some(step) => run.learn(&step),
                        None => {
                            unusual();
                            all_go_on &= run.take_any(None);
                        }
                    }
                }
            }
        },
    )
}

/// An agent in the middle of an episode.
struct Run<'r, A> {
    agent: A,
    random: Stream,
    episodes: Episodes,
    environment: &'r Environment,
    /// Those of the table in force.
    effects: Effects<'r>,
    reporter: Reporter<'r>,
    /// Those that [`EpisodeLoop::pooling`] waits for, until they have settled.
    rates: Option<[Rate; 2]>,
    is_settled: bool,
    /// The one chosen for the step under way.
    action: usize,
    goes_on: bool,
    replays: u64,
    failure: Option<Failure>,
    /// Its place among the seeds asked for.
    index: usize,
    seconds: f64,
}

impl<'r, A: Agent> Run<'r, A> {
    fn new(shared: EpisodeLoop<'r>, index: usize, agent: A, random: Stream) -> Self {
        let EpisodeLoop { environment, training, monitor, pooling, .. } = shared;
        let mut run = Self {
            agent,
            episodes: Episodes::checked(environment, training, &random),
            random,
            environment,
            effects: environment.samplers()[0].effects(),
            reporter: Reporter::new(monitor),
            rates: pooling.map(|schedules| schedules.map(|schedule| Rate::new(schedule, 0))),
            is_settled: false,
            action: 0,
            goes_on: true,
            replays: 0,
            failure: None,
            index,
            seconds: 0.0,
        };
        run.begin_episode();
        run
    }

    #[inline(always)]
    fn begin_episode(&mut self) {
        if let Some(rates) = self.rates.as_mut().filter(|_| !self.is_settled) {
            rates.iter_mut().for_each(Rate::begin_episode);
            self.is_settled = rates.iter().all(Rate::is_settled);
        }
        let state = self.episodes.begin_pooled(&mut self.random, self.is_settled);
        if self.environment.changes() {
            self.effects = self.environment.samplers()[self.episodes.in_force()].effects();
        }
        self.random.set_step_word(None);
        self.agent.begin_episode(state, &mut self.random);
    }

    fn run_alone(&mut self, mut tracer: Option<&mut Tracer<'_>>) {
        while self.goes_on {
            self.act();
            self.take_any(tracer.as_deref_mut());
        }
    }

    #[inline(always)]
    fn act(&mut self) {
        self.random.set_step_word(Some(self.episodes.words()[0]));
        self.action = self.agent.act(self.episodes.state(), &mut self.random);
    }

    #[inline(always)]
    fn learn(&mut self, step: &Transition) {
        let Self { agent, random, episodes, .. } = self;
        agent.observe(step, random);
        while let updates @ 1.. = agent.plan(random) {
            self.replays += updates;
            self.reporter.count_updates(episodes.steps() + self.replays, &episodes.tally, episodes.steps());
        }
    }

    /// Takes the action, whatever follows from it, and says whether the run goes on.
    #[inline(never)]
    fn take_any(&mut self, tracer: Option<&mut Tracer<'_>>) -> bool {
        let action = self.action;
        let Some(step) = self.episodes.take(action) else {
            self.failure = Some(Failure::UnknownAction { state: self.episodes.state(), action });
            self.goes_on = false;
            return false;
        };
        self.learn(&step);
        if let Some(tracer) = tracer {
            let (Self { agent, episodes, .. }, Transition { state, end, .. }) = (&mut *self, step);
            let (episode, number, truncated) =
                (episodes.completed() + 1, episodes.step_number(), end == End::Truncated);
            let (outcome, choice) = (episodes.last_outcome(&step), agent.explain().choice);
            tracer.show(
                Some(Step { episode, number, state, action, outcome, truncated, choice, update: None }),
                agent,
            );
            self.goes_on = !tracer.is_stopped;
        }
        if self.episodes.is_at_stop(&step) {
            if self.episodes.book(step.end) && !self.pass_checkpoint(step.end) {
                self.goes_on = false;
            } else if step.end != End::No {
                self.begin_episode();
            }
        }
        self.goes_on
    }

    /// Does what is due after a step with this `end`, and says whether any of the budget is left.
    #[cold]
    fn pass_checkpoint(&mut self, end: End) -> bool {
        let Self { agent, episodes, reporter, .. } = self;
        let (steps, in_force) = (episodes.steps(), episodes.in_force());
        if episodes.pass_checkpoint() {
            if episodes.is_finished() && end == End::No {
                agent.finish();
            }
            reporter.probe(&mut episodes.tally, steps, (in_force, episodes.sampler.table()), &|| {
                agent.estimate()
            });
        }
        if episodes.is_finished() {
            return false;
        }
        reporter.count_updates(steps + self.replays, &episodes.tally, steps);
        true
    }

    fn finish(self) -> Learned {
        let updates = self.agent.updates().unwrap_or(self.episodes.steps() + self.replays);
        let learned = self.episodes.finish(self.agent.estimate(), updates);
        Learned { failure: self.failure.or(learned.failure), seconds: self.seconds, ..learned }
    }
}
