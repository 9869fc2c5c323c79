//! What a policy is really worth at the start, how its episodes end, and the optimum to compare it with.

use gridworld_core::{ActionSet, Outcome};
use serde::{Deserialize, Serialize};

use super::backup::{largest, policy_reward};
use super::bound::{Length, Yardstick};
use super::order::{NOWHERE, Order};
use super::sweeps::{Blocks, Effort, Sweeper, Swept};
use super::value_iteration::patience;
use super::{Model, Solution, ValueIteration};
use crate::linear::{Amounts, Chain, Link};

/// The error aimed for in the values that runs are judged by.
const ACCURACY: f64 = 1e-9;
/// Up to this many states, elimination is faster than sweeps.
const ELIMINATE_UP_TO: usize = 10_000;
/// With fewer cells than this, finding an order of elimination takes no time worth saving.
const SHARE_CUTS_FROM: usize = 256;
/// Backups per state after which elimination takes over.
const EFFORT: Effort = Effort { patience: 200, cap: None };

/// The truth about a policy, seen from the start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    /// The policy's expected discounted return. NaN if its rewards have no total.
    pub policy_value: f64,
    /// The best that any policy can do.
    pub optimal_value: f64,
    /// The expected length of an episode; infinite if it may never end.
    pub expected_steps: f64,
    /// The chance of each of the table's endings.
    pub endings: Vec<f64>,
}

impl Assessment {
    /// What the policy loses. It is 0 where both values are the same infinity.
    pub fn regret(&self) -> f64 {
        if self.policy_value == self.optimal_value { 0.0 } else { self.optimal_value - self.policy_value }
    }
}

/// The optimal values, as exact as is cheap.
pub(super) struct Optimum {
    pub values: Vec<f64>,
    pub error_bound: f64,
}

impl Model {
    /// `known`, if given, must be the solution of the default value iteration; it only saves time.
    pub(super) fn optimum(&self, known: Option<&Solution>) -> &Optimum {
        self.optimum.get_or(|| {
            let rough = match known {
                Some(solution) => {
                    Optimum { values: solution.values.clone(), error_bound: solution.error_bound }
                }
                None => {
                    let Solution { values, error_bound, .. } = ValueIteration::default().solve(self);
                    Optimum { values, error_bound }
                }
            };
            let Some(sweeper) = self.sweeper().filter(|_| rough.error_bound > ACCURACY) else { return rough };
            let effort = Effort { patience: patience(self), cap: None };
            let Swept { values, error_bound, .. } =
                sweeper.solve(|state| rough.values[state], ACCURACY, effort);
            if error_bound < rough.error_bound { Optimum { values, error_bound } } else { rough }
        })
    }

    /// Judges a solution of `settings`. `None` if the table has no start.
    pub fn assess_value_iteration(
        &self,
        settings: &ValueIteration,
        solution: &Solution,
    ) -> Option<Assessment> {
        if *settings == ValueIteration::default() && !self.table.starts().is_empty() {
            self.optimum(Some(solution));
        }
        self.assess_solution(solution)
    }

    /// Judges a planner's policy, within its horizon if it has one. `None` if the table has no start.
    pub fn assess_solution(&self, solution: &Solution) -> Option<Assessment> {
        solution
            .finite
            .as_ref()
            .map_or_else(|| self.assess(&solution.policy), |finite| finite.assessment.clone())
    }

    /// Judges a policy that picks uniformly from a set of actions in each active state. `None` if the table
    /// has no start.
    pub fn assess(&self, policy: &[ActionSet]) -> Option<Assessment> {
        self.judge(policy, true)
    }

    /// Only the `policy_value` of [`Model::assess`].
    pub fn policy_value(&self, policy: &[ActionSet]) -> Option<f64> {
        self.judge(policy, false).map(|assessment| assessment.policy_value)
    }

    fn judge(&self, policy: &[ActionSet], with_fate: bool) -> Option<Assessment> {
        self.table.starts().first()?;
        let optimum = self.optimum(None);
        let optimal_value = self.table.at_start(&optimum.values)?;
        let followed = Followed::from_start(self, policy);
        let swept = followed.swept_values(Some(&optimum.values), ACCURACY);
        let swept = swept
            .filter(|swept| swept.error_bound <= ACCURACY || swept.at_rounding && swept.error_bound <= 1e-7);
        let value = swept.and_then(|swept| self.table.at_start(&swept.values));
        let fate = if with_fate { followed.swept_fate() } else { Some(vec![f64::NAN]) };
        let (value, mut fate) = followed.complete(value, fate);

        // A gap within the proven errors is no evidence of regret.
        let blur = optimum.error_bound.min(1e-6) + ACCURACY + 1e-13 * optimal_value.abs();
        let policy_value =
            if (optimal_value - value).abs() <= blur && blur.is_finite() { optimal_value } else { value };
        let expected_steps = fate.remove(0);
        // An episode that is sure to end has chances that sum to 1, whatever rounding made of them.
        let total: f64 = if expected_steps.is_finite() { fate.iter().sum() } else { 1.0 };
        fate.iter_mut().for_each(|chance| *chance = (*chance / total).clamp(0.0, 1.0));
        Some(Assessment { policy_value, optimal_value, expected_steps, endings: fate })
    }
}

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

    fn from_start(model: &'m Model, whole: &[ActionSet]) -> Self {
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
        let terms = (self.states.len() > ELIMINATE_UP_TO).then(|| self.terms())??;
        let guess =
            |state: usize| guess.filter(|_| !self.policy[state].is_empty()).map_or(0.0, |guess| guess[state]);
        Some(self.with_sweeper(terms, &|outcome| outcome.reward, |sweeper| {
            sweeper.solve(guess, tolerance, EFFORT)
        }))
    }

    /// The expected steps and then the chance of each ending, if sweeps can prove them.
    fn swept_fate(&self) -> Option<Vec<f64>> {
        let table = self.model.table();
        if self.states.len() <= ELIMINATE_UP_TO {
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
    fn complete(&self, value: Option<f64>, fate: Option<Vec<f64>>) -> (f64, Vec<f64>) {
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
