//! The totals that a fixed policy collects: by certified sweeps where there are many states, and otherwise
//! by elimination.

use gridworld_core::{ActionSet, Outcome};

use super::Model;
use super::assess::ACCURACY;
use super::backup::{largest, policy_reward};
use super::bound::{Length, Yardstick};
use super::order::{NOWHERE, Order};
use super::sweeps::{Blocks, Effort, Sweeper, Swept};
use crate::linear::{Amounts, Chain, Link};

/// Up to this many states, elimination is faster than sweeps.
const ELIMINATE_UP_TO: usize = 10_000;
const WIDE_JUMP: usize = 1000;
/// With fewer cells than this, finding an order of elimination takes no time worth saving.
const SHARE_CUTS_FROM: usize = 256;
/// Backups per state after which elimination takes over.
const EFFORT: Effort = Effort { patience: 200, cap: None };

/// A policy on the states that it can reach.
pub(super) struct Followed<'m> {
    model: &'m Model,
    /// Empty elsewhere.
    pub policy: Vec<ActionSet>,
    /// The start states come first, if it was followed from them.
    states: Vec<u32>,
    /// Each state's place in `states`.
    nodes: Vec<u32>,
}

impl<'m> Followed<'m> {
    pub fn everywhere(model: &'m Model, policy: &[ActionSet]) -> Self {
        let Order { states, positions, .. } = model.order();
        Self { model, policy: policy.to_vec(), states: states.clone(), nodes: positions.clone() }
    }

    pub fn from_start(model: &'m Model, whole: &[ActionSet]) -> Self {
        let table = model.table();
        let (mut policy, mut nodes) = (vec![ActionSet::EMPTY; table.states()], vec![NOWHERE; table.states()]);
        let mut states = Vec::with_capacity(table.states());
        states.extend(table.starts());
        states.iter().zip(0..).for_each(|(&state, node)| nodes[state as usize] = node);
        let mut done = 0;
        while let Some(state) = states.get(done).map(|&state| state as usize) {
            policy[state] = whole[state];
            for action in whole[state].iter() {
                for outcome in table.row(state).outcomes(action).iter().filter(|outcome| !outcome.ends()) {
                    if nodes[outcome.next(state)] == NOWHERE {
                        nodes[outcome.next(state)] = states.len() as u32;
                        states.push(outcome.next(state) as u32);
                    }
                }
            }
            done += 1;
        }
        Self { model, policy, states, nodes }
    }

    /// Runs `use_sweeper` on the policy's equation for the amounts `paid`.
    fn with_sweeper<T>(
        &self,
        (yardstick, discount): (Yardstick, f64),
        paid: &dyn Fn(&Outcome) -> f64,
        use_sweeper: impl FnOnce(Sweeper<'_>) -> T,
    ) -> T {
        let (order, layout) = (self.model.order(), self.model.layout());
        let blocks = Blocks::following((self.model.table(), order, layout), &self.policy, discount, paid);
        use_sweeper(Sweeper { order, layout, blocks: &blocks, yardstick: yardstick.mixing(&self.policy) })
    }

    /// Jumps with many landings make elimination dense, so then sweeps pay much sooner.
    fn is_worth_sweeping(&self) -> bool {
        let has_wide_jumps = || self.model.table().rows().any(|row| row.successors().len() > WIDE_JUMP);
        self.states.len() > ELIMINATE_UP_TO || self.states.len() > WIDE_JUMP && has_wide_jumps()
    }

    /// Whether the episode can end from every state, and so is sure to.
    fn always_ends(&self) -> bool {
        let mut ending = vec![ActionSet::EMPTY; self.policy.len()];
        self.model.graph().attract(&self.policy, &mut ending, |_| true);
        self.states.iter().all(|&state| !ending[state as usize].is_empty())
    }

    /// The terms on which a residual bounds the error of the policy's values.
    fn terms(&self) -> Option<(Yardstick, f64)> {
        let gamma = self.model.table().gamma();
        Some((self.model.analysis().yardstick.filter(|_| gamma < 1.0 || self.always_ends())?, gamma))
    }

    pub fn error_of(&self, values: &[f64]) -> f64 {
        let bound =
            |terms| self.with_sweeper(terms, &|outcome| outcome.reward, |sweeper| sweeper.error_of(values));
        self.terms().map_or(f64::INFINITY, bound)
    }

    /// The values by sweeps, if there are states enough to try that.
    pub fn swept_values(&self, guess: Option<&[f64]>, tolerance: f64) -> Option<Swept> {
        let terms = self.is_worth_sweeping().then(|| self.terms())??;
        let guess =
            |state: usize| guess.filter(|_| !self.policy[state].is_empty()).map_or(0.0, |guess| guess[state]);
        Some(self.with_sweeper(terms, &|outcome| outcome.reward, |sweeper| {
            sweeper.solve(guess, tolerance, EFFORT)
        }))
    }

    /// The expected steps and then the chance of each ending, if sweeps can prove them.
    pub fn swept_fate(&self) -> Option<Vec<f64>> {
        let table = self.model.table();
        if !self.is_worth_sweeping() {
            return None;
        }
        let mut fate = vec![0.0; 1 + table.endings().len()];
        for &state in &self.states {
            let outcomes =
                self.policy[state as usize].iter().flat_map(|a| table.row(state as usize).outcomes(a));
            outcomes
                .filter_map(|outcome| outcome.ending)
                .for_each(|ending| fate[1 + usize::from(ending)] = 1.0);
        }
        let possible: Vec<usize> = (1..fate.len()).filter(|&column| fate[column] > 0.0).collect();
        if possible.is_empty() {
            fate[0] = f64::INFINITY;
            return Some(fate);
        }
        self.always_ends().then_some(())?;
        let total = |length, paid: &dyn Fn(&Outcome) -> f64, tolerance| {
            let terms = (Yardstick::new(table, length, 1.0), 1.0);
            let swept = self.with_sweeper(terms, paid, |sweeper| sweeper.solve(|_| 0.0, tolerance, EFFORT));
            (swept.error_bound <= tolerance).then_some(swept)
        };
        let tolerance = ACCURACY * self.model.order().level_ends.len() as f64;
        let steps = total(Length::Costly { step_cost: 1.0, ending_reward: 0.0 }, &|_| -1.0, tolerance)?;
        fate[0] = -table.at_start(&steps.values)?;
        // The episode is sure to end, so the last ending takes what the others leave.
        for &column in &possible[1..] {
            let paid = |outcome: &Outcome| f64::from(outcome.ending == Some(column as u16 - 1));
            let chances = total(Length::AtMost(largest(&steps.values) + tolerance), &paid, ACCURACY)?;
            fate[column] = table.at_start(&chances.values)?;
            fate[possible[0]] -= fate[column];
        }
        Some(fate)
    }

    /// The totals of reward, and of steps and endings, from each of `states`.
    fn eliminate(&self, with_value: bool, with_fate: bool) -> Vec<Amounts> {
        let (table, count) = (self.model.table(), self.states.len());
        let columns = 1 + table.endings().len();
        let mut chain = Chain::with_capacity(count);
        let (mut rewards, mut fates) =
            (Vec::with_capacity(count), vec![0.0; usize::from(with_fate) * count * columns]);
        for (node, state) in self.states.iter().map(|&state| state as usize).enumerate() {
            let (row, actions) = (table.row(state), self.policy[state]);
            let share = 1.0 / actions.len() as f64;
            let mut fate = fates.get_mut(node * columns..(node + 1) * columns);
            let mut leak = 0.0;
            for outcomes in actions.iter().map(|action| row.outcomes(action)) {
                for outcome in outcomes {
                    let (probability, next) = (share * outcome.probability, outcome.next(state));
                    match outcome.ending {
                        Some(ending) => {
                            leak += probability;
                            fate.iter_mut().for_each(|fate| fate[1 + usize::from(ending)] += probability);
                        }
                        None if next == state => {}
                        None => chain.links.items.push(Link { to: self.nodes[next], probability }),
                    }
                }
            }
            fate.iter_mut().for_each(|fate| fate[0] = 1.0);
            chain.links.close();
            chain.leaks.push(leak);
            rewards.push(policy_reward(row, actions));
        }
        // Learners have thousands of policies judged on one small world.
        if (SHARE_CUTS_FROM..=ELIMINATE_UP_TO).contains(&table.states()) && 2 * count > table.states() {
            let node = |state: u32| Some(self.nodes[state as usize]).filter(|&node| node != NOWHERE);
            chain.cuts = Some(self.model.cuts().restricted(node));
        }
        let mut systems = Vec::with_capacity(2);
        systems.extend(with_value.then_some(Amounts {
            discount: table.gamma(),
            columns: 1,
            values: rewards,
        }));
        systems.extend(with_fate.then_some(Amounts { discount: 1.0, columns, values: fates }));
        chain.accumulate(&mut systems);
        systems
    }

    /// The values by state, from elimination.
    pub fn exact_values(&self) -> Vec<f64> {
        let totals = self.eliminate(true, false).remove(0).values;
        self.nodes.iter().map(|&node| totals.get(node as usize).copied().unwrap_or(0.0)).collect()
    }

    /// Fills in by elimination whichever of the start's value and fate is missing.
    pub fn complete(&self, value: Option<f64>, fate: Option<Vec<f64>>) -> (f64, Vec<f64>) {
        let wanted = value.is_none() || fate.is_none();
        let systems = if wanted { self.eliminate(value.is_none(), fate.is_none()) } else { Vec::new() };
        let starts = self.model.table().starts().len();
        let mut means = systems.iter().map(|Amounts { columns, values, .. }| {
            let mean =
                |column| values[column..].iter().step_by(*columns).take(starts).sum::<f64>() / starts as f64;
            (0..*columns).map(mean).collect::<Vec<f64>>()
        });
        let mut next = || means.next().expect("a system for each missing part");
        (value.unwrap_or_else(|| next()[0]), fate.unwrap_or_else(next))
    }
}
