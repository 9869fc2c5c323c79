//! One learning run: its step, and what happens between episodes.

use fearless_simd::Simd;
use gridworld_core::ActionSet;

use super::agent::{Agent, Choice, Gear, Transition};
use super::clock::{Clock, Tick};
use super::driver::{Course, Observer};
use super::lookup::Spot;
use super::random::{BATCH, Draws};
use super::rules::Rule;
use super::tally::Tally;
use super::{Budget, Learned, Step};

/// What every step changes. The driver keeps a copy in registers.
#[derive(Clone, Copy, Default)]
pub(super) struct Pace {
    spot: Spot,
    /// Since the alarm last rang, and since the run began.
    rewards: [f64; 2],
    pub clock: Clock,
}

pub(super) struct Run<R, const WIDTH: usize> {
    draws: Draws,
    agent: Agent<WIDTH>,
    rule: R,
    pub pace: Pace,
    /// The next action, if the rule chooses it before updating.
    pending: Choice,
    /// The endings that the alarm was set for.
    awaited: u64,
    /// Batches of draws made so far.
    batches: u64,
    seed: u64,
    /// Its place among the seeds asked for.
    pub index: usize,
    pub tally: Tally,
    pub seconds: f64,
}

impl<R: Rule, const WIDTH: usize> Run<R, WIDTH> {
    pub fn new(course: &Course<'_>, index: usize, seed: u64) -> Self {
        let settings = &course.learner.settings;
        let agent = Agent::new(course.environment, settings, seed);
        let mut run = Self {
            draws: Draws::new(),
            rule: R::new(&agent, settings),
            agent,
            pace: Pace::default(),
            pending: Choice::default(),
            awaited: 0,
            batches: 0,
            seed,
            index,
            seconds: 0.0,
            tally: Tally::new(settings.budget, course.learner.curve_points),
        };
        run.begin_episode(course);
        run
    }

    pub fn draw_batch(&mut self, course: &Course<'_>) {
        self.draws.refill(self.seed, self.batches, self.agent.explorer(), &course.environment.cuts);
        self.batches += 1;
    }

    /// The steps taken, once `used` draws of this batch are.
    fn steps(&self, used: usize) -> u64 {
        (self.batches - 1) * BATCH as u64 + used as u64
    }

    /// How far into this batch the run can go before a window of steps closes.
    pub fn stop(&self, course: &Course<'_>) -> usize {
        match course.learner.settings.budget {
            Budget::Steps(_) => (self.tally.window_end - self.steps(0)).min(BATCH as u64) as usize,
            Budget::Episodes(_) => BATCH,
        }
    }

    /// Takes the step of draw number `at`, from `pace` instead of the run's own.
    #[inline(always)]
    pub fn step<S: Simd, O: Observer>(
        &mut self,
        gear: Gear<S>,
        course: &Course<'_>,
        at: usize,
        pace: &mut Pace,
        observer: &mut O,
    ) {
        let (from, draws, moves) = (pace.spot, &self.draws, course.moves);
        let choose = |agent: &mut Agent<WIDTH>, spot| {
            agent.choose(gear.epsilon, moves, spot, draws.agent[at], draws.pick[at])
        };
        let choice = if R::CHOOSES_FIRST { self.pending } else { choose(&mut self.agent, from) };
        let (state, action) = (from.state::<WIDTH>(), choice.action);
        self.agent.epsilon.after(gear.epsilon, state, 1);

        let decided;
        let mut made = moves.get(&self.agent.cells[from], draws.branch[at], action);
        if gear.undecided_moves && made.tick == Tick::UNDECIDED {
            decided = course.environment.decide(state, action, draws.world[at]);
            made = &decided;
        }
        let (next, reward, tick) = (from.after(made.hop), made.reward, made.tick);
        if R::CHOOSES_FIRST {
            self.pending = choose(&mut self.agent, next);
        }
        let transition = Transition { from, action, reward, discount: made.discount, next };
        let update = self.rule.learn(gear, &mut self.agent, &transition, self.pending.action);

        if O::WATCHES {
            let outcome = *course.environment.outcome(state, action, draws.world[at]);
            let (episode, number) = (self.tally.totals.episodes() + 1, pace.clock.steps() + 1);
            let truncated = !outcome.ends() && number == course.max_steps;
            let Choice { epsilon, explored, .. } = choice;
            observer.watch(&Step {
                episode,
                number,
                state,
                epsilon,
                explored,
                action,
                outcome,
                update,
                truncated,
            });
        }
        pace.spot = next;
        pace.rewards = [pace.rewards[0] + reward, pace.rewards[1] + reward];
        pace.clock.advance(tick);
    }

    /// Books the episodes up to the alarm and starts the next.
    #[inline(never)]
    pub fn end_episode(&mut self, course: &Course<'_>, used: usize) {
        let (ended, truncated) = (self.awaited - self.pace.clock.endings_left(), self.pace.clock.steps() > 0);
        self.tally.book(ended, truncated, self.pace.rewards, self.steps(used));
        self.pace.rewards[0] = 0.0;
        if matches!(course.learner.settings.budget, Budget::Episodes(_))
            && self.tally.totals.episodes() == self.tally.window_end
        {
            self.close_window(course, used);
        }
        let epsilon = self.agent.epsilon.current;
        self.begin_episode(course);
        if self.agent.epsilon.current != epsilon {
            self.draws.revise(used, self.agent.explorer());
        }
    }

    fn begin_episode(&mut self, course: &Course<'_>) {
        let (settings, starts) = (&course.learner.settings, course.environment.table.starts());
        let episodes = self.tally.totals.episodes();
        let decaying = self.agent.follow_schedules(settings, episodes);
        let start = starts[self.agent.dice.below(starts.len() as u64) as usize];
        self.pace.spot = self.agent.cells.spot(start as usize);
        if R::CHOOSES_FIRST {
            let word = self.agent.dice.word();
            self.pending = self.agent.choose(
                course.gear.epsilon,
                course.moves,
                self.pace.spot,
                word,
                self.agent.explorer().pick(word),
            );
        }
        // Episodes that need nothing done between them run on into each other.
        self.awaited = match settings.budget {
            Budget::Episodes(_) if !(decaying || R::CHOOSES_FIRST || course.watched || starts.len() > 1) => {
                self.tally.window_end.saturating_sub(episodes).clamp(1, Clock::LONGEST_WAIT)
            }
            _ => 1,
        };
        self.pace.clock.wind(self.awaited);
    }

    /// Closes a window of steps, if `used` draws complete one.
    pub fn check_steps(&mut self, course: &Course<'_>, used: usize) {
        if matches!(course.learner.settings.budget, Budget::Steps(_))
            && self.steps(used) == self.tally.window_end
        {
            self.close_window(course, used);
        }
    }

    fn close_window(&mut self, course: &Course<'_>, used: usize) {
        let probed =
            course.probe.filter(|_| course.learner.curve_points > 0).map(|probe| probe(&self.policy(course)));
        self.tally.close_window(self.steps(used), probed);
    }

    fn policy(&self, course: &Course<'_>) -> Vec<ActionSet> {
        let table = &course.environment.table;
        let cells = self.agent.cells.all().iter().enumerate();
        cells.map(|(state, cell)| ActionSet(cell.best_actions().0 & table.actions_in(state).0)).collect()
    }

    pub fn finish(&mut self, course: &Course<'_>) -> Learned {
        let (table, cells) = (&course.environment.table, self.agent.cells.all().iter().enumerate());
        let mut q_values = Vec::with_capacity(cells.len() * self.agent.actions());
        for (state, cell) in cells.clone() {
            let row = cell.values()[..self.agent.actions()].iter();
            q_values.extend(row.map(|&q| if table.is_active(state) { q } else { 0.0 }));
        }
        self.tally.totals.saw_reward = self.pace.clock.saw_reward();
        self.tally.curve.truncate(course.learner.curve_points as usize);
        Learned {
            values: cells.map(|(state, cell)| if table.is_active(state) { cell.best } else { 0.0 }).collect(),
            policy: self.policy(course),
            q_values,
            seconds: self.seconds,
            totals: self.tally.totals,
            curve: std::mem::take(&mut self.tally.curve),
        }
    }
}
