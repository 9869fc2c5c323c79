//! The episode loop.

use std::time::Instant;

use gridworld_core::Outcome;

use super::agent::{Agent, Choice, End, Explanation, Transition, Update};
use super::environment::Environment;
use super::failure::Failure;
use super::learned::Learned;
use super::stream::Stream;
use super::tally::{Rewards, Tally};
use super::training::{Monitor, Training};

/// One real step of a traced run.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The episode, from 1.
    pub episode: u64,
    /// The step within the episode, from 1.
    pub number: u64,
    /// Where the action was taken.
    pub state: usize,
    /// An index into the table's actions.
    pub action: usize,
    /// What happened. It leads to a state, never to a chance node.
    pub outcome: Outcome,
    /// Whether `max_steps` cut the episode off here.
    pub truncated: bool,
    /// How the action was chosen, if the agent says.
    pub choice: Option<Choice>,
    /// What was learned, if the agent says.
    pub update: Option<Update>,
}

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
    EpisodeLoop { environment, training, monitor, watch: None, is_settled: None }.run(agent, random)
}

/// The arguments of [`train`], and the two that only this crate gives.
pub(super) struct EpisodeLoop<'l> {
    pub environment: &'l Environment,
    pub training: &'l Training,
    pub monitor: Monitor<'l>,
    /// Sees each step, and stops the run by returning false.
    pub watch: Option<&'l mut dyn FnMut(&Step) -> bool>,
    /// Is asked at the start of each episode, for [`Tally::pool`].
    pub is_settled: Option<&'l mut dyn FnMut() -> bool>,
}

impl EpisodeLoop<'_> {
    pub fn run<A: Agent + ?Sized>(mut self, agent: &mut A, random: &mut Stream) -> Learned {
        let (began, table) = (Instant::now(), self.environment.table());
        if let Err(failure) = self.environment.check(self.training) {
            return Learned::refused(table, failure);
        }
        let (max_steps, mut words) = (self.training.max_steps_in(table), random.step_words());
        let mut tally = Tally::new(table, self.training, self.monitor);
        let (mut steps, mut rewards, mut saw_reward) = (0, Rewards::default(), false);
        // Episodes that have ended but are not yet booked, and how many to wait for.
        let (mut ended, mut pool) = (0, 1);

        let failure = 'run: loop {
            let mut state = table.starts()[random.below(table.starts().len() as u64) as usize] as usize;
            random.set_step_word(None);
            agent.begin_episode(state, random);
            let settled = self.is_settled.as_mut().is_some_and(|is_settled| is_settled());
            if ended == 0 {
                pool = tally.pool(settled);
            }
            for number in 1.. {
                let [agent_word, world_word] = words.draw();
                random.set_step_word(Some(agent_word));
                let action = agent.act(state, random);
                if action >= table.actions().len() {
                    break 'run Some(Failure::UnknownAction { state, action });
                }
                let outcome = self.environment.sampler.outcome(state, action, world_word);
                let (end, discount) = match outcome.ends() {
                    true => (End::Terminal, 0.0),
                    false if number == max_steps => (End::Truncated, table.gamma()),
                    false => (End::No, table.gamma()),
                };
                let (reward, next, truncated) = (outcome.reward, outcome.next(state), end == End::Truncated);
                agent.observe(&Transition { state, action, reward, next, discount, end }, random);

                steps += 1;
                rewards.add(reward);
                saw_reward |= reward != 0.0;
                if let Some(watch) = &mut self.watch {
                    let Explanation { choice, update } = agent.explain();
                    let episode = tally.totals.episodes() + ended + 1;
                    if !watch(&Step { episode, number, state, action, outcome, truncated, choice, update }) {
                        break 'run None;
                    }
                }
                tally.count_updates(1, steps);
                while let updates @ 1.. = agent.plan(random) {
                    tally.count_updates(updates, steps);
                }

                ended += u64::from(end == End::Terminal);
                if ended == pool || truncated {
                    tally.book(std::mem::take(&mut ended), truncated, &mut rewards, steps);
                }
                if tally.window_is_full(steps) {
                    tally.close_window(steps, &|| agent.estimate());
                    if tally.is_finished() {
                        break 'run None;
                    }
                }
                if end != End::No {
                    break;
                }
                state = next;
            }
        };
        let learned = tally.finish(steps, saw_reward, agent.estimate(), began.elapsed().as_secs_f64());
        Learned { failure: failure.or(learned.failure), ..learned }
    }
}
