//! Dyna-Q: Q-learning, and after each real step some more updates replayed from a learned model.
//!
//! The model counts every distinct result of each action and replays them in proportion. One that kept
//! only the last result would be wrong wherever moves slip.

use fearless_simd::Simd;

use super::{Agent, Gear, Rule, Settings, Transition, Update};

/// An action that has been tried in a state, with how often each result followed.
struct Tried {
    times: u64,
    results: Vec<(Transition, u64)>,
}

pub(in crate::learn) struct DynaQ {
    planning_steps: u64,
    model: Vec<Tried>,
    /// By state and action, one more than its place in `model`; 0 until it is tried.
    places: Vec<u32>,
}

impl DynaQ {
    fn remember(&mut self, pair: usize, step: &Transition) {
        if self.places[pair] == 0 {
            self.model.push(Tried { times: 0, results: Vec::new() });
            self.places[pair] = self.model.len() as u32;
        }
        let tried = &mut self.model[self.places[pair] as usize - 1];
        tried.times += 1;
        match tried.results.iter_mut().find(|(result, _)| result == step) {
            Some((_, times)) => *times += 1,
            None => tried.results.push((*step, 1)),
        }
    }
}

impl Rule for DynaQ {
    fn new<const WIDTH: usize>(agent: &Agent<WIDTH>, settings: &Settings) -> Self {
        let places = vec![0; agent.cells.all().len() * agent.actions()];
        Self { planning_steps: settings.planning_steps, model: Vec::new(), places }
    }

    #[inline(always)]
    fn learn<S: Simd, const WIDTH: usize>(
        &mut self,
        gear: Gear<S>,
        agent: &mut Agent<WIDTH>,
        step: &Transition,
        _: usize,
    ) -> Update {
        let update = agent.learn(gear, step, agent.cells[step.next].best);
        self.remember(step.from.state::<WIDTH>() * agent.actions() + step.action, step);
        for _ in 0..self.planning_steps {
            let Tried { times, results } = &self.model[agent.dice.below(self.model.len() as u64) as usize];
            let draw = if results.len() == 1 { 0 } else { agent.dice.below(*times) };
            let ends = results.iter().scan(0, |sum, (_, times)| {
                *sum += times;
                Some(*sum)
            });
            let (replayed, _) = &results[ends.filter(|&end| end <= draw).count()];
            agent.rehearse(gear, replayed, agent.cells[replayed.next].best);
        }
        update
    }
}
