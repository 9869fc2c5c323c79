//! The totals that a fixed policy collects: by certified sweeps where there are many states, and otherwise
//! by elimination.

use gridworld_core::{ActionSet, Outcome, Policy};

use super::accuracy::{Accuracy, JUDGED};
use super::bound::{Length, ResidualBound};
use super::model::Model;
use super::order::{NOWHERE, Order};
use super::rewards::{mixed_outcomes, net, policy_reward};
use super::rounding::largest;
use super::sweeps::{Blocks, Effort, Sweeper, Swept};
use crate::linear::{Amounts, Chain, Link};

/// Up to this many states, elimination is faster than sweeps.
const ELIMINATE_UP_TO: usize = 10_000;
const WIDE_JUMP: usize = 1000;
/// With fewer cells than this, finding an order of elimination takes no time worth saving.
const SHARE_CUTS_FROM: usize = 256;
/// Backups per state after which elimination takes over.
const EFFORT: Effort = Effort { patience: 200, cap: None };

/// How long a policy's episodes are, and how they end.
pub(super) struct EpisodeStats {
    pub expected_steps: f64,
    /// The chance of each of the table's endings.
    pub endings: Vec<f64>,
}

/// The Markov chain that a policy makes of the states that it can reach.
pub(super) struct PolicyChain<'m> {
    model: &'m Model,
    policy: &'m Policy,
    /// The policy's actions in `states`, and none elsewhere.
    support: Vec<ActionSet>,
    /// The start states come first, if it was followed from them.
    states: Vec<u32>,
    /// Each state's place in `states`.
    nodes: Vec<u32>,
}

impl<'m> PolicyChain<'m> {
    pub fn everywhere(model: &'m Model, policy: &'m Policy) -> Self {
        let Order { states, positions, .. } = model.order();
        Self { model, policy, support: policy.to_vec(), states: states.clone(), nodes: positions.clone() }
    }

    pub fn from_start(model: &'m Model, policy: &'m Policy) -> Self {
        let table = model.table();
        let (mut support, mut nodes) =
            (vec![ActionSet::EMPTY; table.states()], vec![NOWHERE; table.states()]);
        let mut states = Vec::with_capacity(table.states());
        states.extend(table.starts());
        states.iter().zip(0..).for_each(|(&state, node)| nodes[state as usize] = node);
        let mut done = 0;
        while let Some(state) = states.get(done).map(|&state| state as usize) {
            support[state] = policy[state];
            for action in policy[state].iter() {
                for outcome in table.row(state).outcomes(action).iter().filter(|outcome| !outcome.ends()) {
                    if nodes[outcome.next(state)] == NOWHERE {
                        nodes[outcome.next(state)] = states.len() as u32;
                        states.push(outcome.next(state) as u32);
                    }
                }
            }
            done += 1;
        }
        Self { model, policy, support, states, nodes }
    }

    /// Runs `use_sweeper` on the policy's equation for the amounts `paid`.
    fn with_sweeper<T>(
        &self,
        (bound, discount): (ResidualBound, f64),
        paid: &dyn Fn(&Outcome) -> f64,
        use_sweeper: impl FnOnce(Sweeper<'_>) -> T,
    ) -> T {
        let (table, order, layout) = (self.model.table(), self.model.order(), self.model.layout());
        let blocks = &Blocks::following((table, order, layout), (self.policy, &self.support), discount, paid);
        let (progress, residual_bound) = (self.model.progress(), bound.mixing(&self.support));
        use_sweeper(Sweeper { table, progress, order, layout, blocks, residual_bound })
    }

    /// Jumps with many landings make elimination dense, so then sweeps pay much sooner.
    pub fn is_worth_sweeping(&self) -> bool {
        let has_wide_jumps = || self.model.table().rows().any(|row| row.successors().len() > WIDE_JUMP);
        self.states.len() > ELIMINATE_UP_TO || self.states.len() > WIDE_JUMP && has_wide_jumps()
    }

    /// Whether the episode can end from every state, and so is sure to.
    fn always_ends(&self) -> bool {
        let mut ending = vec![ActionSet::EMPTY; self.support.len()];
        self.model.graph().attract(&self.support, &mut ending, |_| true);
        self.states.iter().all(|&state| !ending[state as usize].is_empty())
    }

    /// The terms on which a residual bounds the error of the policy's values.
    fn terms(&self) -> Option<(ResidualBound, f64)> {
        let gamma = self.model.table().gamma();
        Some((self.model.residual_bound().filter(|_| gamma < 1.0 || self.always_ends())?, gamma))
    }

    pub fn error_of(&self, values: &[f64]) -> f64 {
        let bound =
            |terms| self.with_sweeper(terms, &|outcome| outcome.reward, |sweeper| sweeper.error_of(values));
        self.terms().map_or(f64::INFINITY, bound)
    }

    /// The values by sweeps, if there are states enough to try that.
    pub fn swept_values(&self, guess: Option<&[f64]>, accuracy: Accuracy) -> Option<Swept> {
        let terms = self.is_worth_sweeping().then(|| self.terms())??;
        let guess = |state: usize| {
            guess.filter(|_| !self.support[state].is_empty()).map_or(0.0, |guess| guess[state])
        };
        Some(self.with_sweeper(terms, &|outcome| outcome.reward, |sweeper| {
            sweeper.solve(&guess, accuracy, EFFORT)
        }))
    }

    /// The statistics from the start, if sweeps can find them.
    pub fn swept_stats(&self) -> Option<EpisodeStats> {
        let table = self.model.table();
        self.is_worth_sweeping().then_some(())?;
        let mut endings = vec![0.0; table.endings().len()];
        for &state in &self.states {
            let outcomes =
                self.support[state as usize].iter().flat_map(|a| table.row(state as usize).outcomes(a));
            outcomes
                .filter_map(|outcome| outcome.ending)
                .for_each(|ending| endings[usize::from(ending)] = 1.0);
        }
        let possible: Vec<usize> = (0..endings.len()).filter(|&ending| endings[ending] > 0.0).collect();
        if possible.is_empty() {
            return Some(EpisodeStats { expected_steps: f64::INFINITY, endings });
        }
        self.always_ends().then_some(())?;
        let total = |length, paid: &dyn Fn(&Outcome) -> f64, size: f64| {
            let terms = (ResidualBound::new(table, length, 1.0), 1.0);
            let accuracy = Accuracy { tolerance: JUDGED * size, start_share: Some(JUDGED), unit: 1.0 };
            let swept = self.with_sweeper(terms, paid, |sweeper| sweeper.solve(&|_| 0.0, accuracy, EFFORT));
            swept.start_is_right.then_some(swept)
        };
        let levels = self.model.order().level_ends.len() as f64;
        let steps = total(Length::Costly { step_cost: 1.0, ending_reward: 0.0 }, &|_| -1.0, levels)?;
        if possible.len() > 1 {
            let length = Length::AtMost(largest(&steps.values) + steps.error_bound);
            let chance_of = |ending: usize| {
                let paid = |outcome: &Outcome| f64::from(outcome.ending == Some(ending as u16));
                table.at_start(&total(length, &paid, 0.1)?.values)
            };
            // The episode is sure to end, so the last ending takes what the others leave, unless that is too
            // little to keep its digits.
            let mut left = 1.0;
            for (at, &ending) in possible.iter().enumerate() {
                endings[ending] =
                    if at + 1 == possible.len() && left > 0.2 { left } else { chance_of(ending)? };
                left -= endings[ending];
            }
        }
        Some(EpisodeStats::new(-table.at_start(&steps.values)?, endings))
    }

    fn chain(&self) -> Chain {
        let (table, count) = (self.model.table(), self.states.len());
        let mut chain = Chain::with_capacity(count);
        for state in self.states.iter().map(|&state| state as usize) {
            let mut leak = 0.0;
            mixed_outcomes(table.row(state), self.policy.chances(state)).for_each(
                |(probability, outcome)| match outcome.next(state) {
                    _ if outcome.ends() => leak += probability,
                    next if next == state || probability == 0.0 => {}
                    next => chain.links.items.push(Link { to: self.nodes[next], probability }),
                },
            );
            chain.links.close();
            chain.leaks.push(leak);
        }
        // Learners have thousands of policies judged on one small world.
        if (SHARE_CUTS_FROM..=ELIMINATE_UP_TO).contains(&table.states()) && 2 * count > table.states() {
            let node = |state: u32| Some(self.nodes[state as usize]).filter(|&node| node != NOWHERE);
            chain.cuts = Some(self.model.dissection().restricted(node));
        }
        chain
    }

    fn discounted(&self, amount: impl Fn(usize) -> f64) -> Amounts {
        let values = self.states.iter().map(|&state| amount(state as usize)).collect();
        Amounts { discount: self.model.table().gamma(), columns: 1, values }
    }

    fn rewards(&self) -> Amounts {
        self.discounted(|state| policy_reward(self.model.table().row(state), self.policy.chances(state)))
    }

    /// For each state, one step and then the chance of each ending.
    fn steps_and_endings(&self) -> Amounts {
        let table = self.model.table();
        let columns = 1 + table.endings().len();
        let mut values = vec![0.0; self.states.len() * columns];
        for (own, &state) in values.chunks_exact_mut(columns).zip(&self.states) {
            own[0] = 1.0;
            mixed_outcomes(table.row(state as usize), self.policy.chances(state as usize)).for_each(
                |(chance, outcome)| {
                    outcome.ending.inspect(|&ending| own[1 + usize::from(ending)] += chance);
                },
            );
        }
        Amounts { discount: 1.0, columns, values }
    }

    fn total(&self, amounts: Amounts) -> Amounts {
        let mut systems = [amounts];
        self.chain().accumulate(&mut systems);
        let [totals] = systems;
        totals
    }

    fn at_start(&self, Amounts { columns, values, .. }: &Amounts, column: usize) -> f64 {
        let starts = self.model.table().starts().len();
        values[column..].iter().step_by(*columns).take(starts).sum::<f64>() / starts as f64
    }

    /// The values by state, from elimination.
    pub fn exact_values(&self) -> Vec<f64> {
        let totals = self.total(self.rewards()).values;
        self.nodes.iter().map(|&node| totals.get(node as usize).copied().unwrap_or(0.0)).collect()
    }

    /// The start's value, from elimination.
    pub fn exact_value(&self) -> f64 {
        self.at_start(&self.total(self.rewards()), 0)
    }

    /// The start's value if every cost were a gain, which is what the rounding of its real value scales with.
    pub fn turnover(&self) -> f64 {
        let size = |state: usize| {
            let outcomes = mixed_outcomes(self.model.table().row(state), self.policy.chances(state));
            let terms = outcomes.map(|(chance, outcome)| chance * outcome.reward);
            if net(terms.clone()) == 0.0 { 0.0 } else { terms.map(f64::abs).sum() }
        };
        self.at_start(&self.total(self.discounted(size)), 0)
    }

    /// Fills in by elimination whichever of the start's value and statistics is missing.
    pub fn complete(&self, value: Option<f64>, stats: Option<EpisodeStats>) -> (f64, EpisodeStats) {
        let mut systems = Vec::with_capacity(2);
        systems.extend(value.is_none().then(|| self.rewards()));
        systems.extend(stats.is_none().then(|| self.steps_and_endings()));
        if !systems.is_empty() {
            self.chain().accumulate(&mut systems);
        }
        let eliminated = || {
            let totals = &systems[systems.len() - 1];
            let endings = (1..totals.columns).map(|column| self.at_start(totals, column)).collect();
            EpisodeStats::new(self.at_start(totals, 0), endings)
        };
        (value.unwrap_or_else(|| self.at_start(&systems[0], 0)), stats.unwrap_or_else(eliminated))
    }
}

impl EpisodeStats {
    fn new(expected_steps: f64, mut endings: Vec<f64>) -> Self {
        // An episode that is sure to end has chances that sum to 1, whatever rounding made of them.
        let total: f64 = if expected_steps.is_finite() { endings.iter().sum() } else { 1.0 };
        endings.iter_mut().for_each(|chance| *chance = (*chance / total).clamp(0.0, 1.0));
        Self { expected_steps, endings }
    }
}
