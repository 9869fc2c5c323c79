//! Double Q-learning: of two tables, one picks the next action and the other says what it is worth.
//!
//! A coin decides which table learns. The agent acts on, and reports, the mean of the two.

use fearless_simd::Simd;
use gridworld_core::ActionSet;

use super::{Agent, Gear, Rule, Settings, Transition, Update};
use crate::learn::lookup::Spot;
use crate::learn::rate::Rate;

pub(in crate::learn) struct DoubleQLearning {
    /// By state, then table, then action.
    tables: Vec<f64>,
    /// Each table counts its own visits.
    alpha: Rate,
}

impl Rule for DoubleQLearning {
    fn new<const WIDTH: usize>(agent: &Agent<WIDTH>, settings: &Settings) -> Self {
        let rows = agent.cells.all().iter().flat_map(|cell| [&cell.values()[..agent.actions()]; 2]);
        let tables: Vec<f64> = rows.flatten().copied().collect();
        Self { alpha: Rate::new(settings.alpha, tables.len()), tables }
    }

    #[inline(always)]
    fn learn<S: Simd, const WIDTH: usize>(
        &mut self,
        gear: Gear<S>,
        agent: &mut Agent<WIDTH>,
        step: &Transition,
        _: usize,
    ) -> Update {
        let (actions, learner) = (agent.actions(), agent.dice.word() as usize & 1);
        let row = |spot: Spot, table: usize| (2 * spot.state::<WIDTH>() + table) * actions;

        let own = &self.tables[row(step.next, learner)..][..actions];
        let best = own.iter().fold(own[0], |best, &value| if value > best { value } else { best });
        let ties = ActionSet::all(actions).filter(|action| own[action] == best);
        let picked = ties.iter().nth(agent.dice.below(ties.len() as u64) as usize).unwrap_or(0);
        let next_value = self.tables[row(step.next, 1 - learner) + picked];

        let at = row(step.from, learner) + step.action;
        self.alpha.current = agent.alpha.current;
        let (old, alpha) = (self.tables[at], self.alpha.after(gear.alpha, at, 1));
        let update = Update { old, alpha, reward: step.reward, discount: step.discount, next_value };
        self.tables[at] = update.new_value();
        let mean = (self.tables[at] + self.tables[row(step.from, 1 - learner) + step.action]) / 2.0;
        agent.cells[step.from].set(gear.simd, step.action, mean);
        update
    }
}
