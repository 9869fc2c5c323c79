//! The answers that views and plots show beside a run's own, found by whichever planner suits.

use gridworld_core::Policy;

use crate::plan::{Horizon, Model, PolicyError, PolicyEvaluation, Solution, ValueIteration};

/// The values of `policy`, or else the optimal ones; with a `horizon`, for that many steps.
pub fn solve(
    model: &Model,
    policy: Option<Policy>,
    horizon: Option<Horizon>,
) -> Result<Solution, PolicyError> {
    match policy {
        Some(policy) => PolicyEvaluation { horizon, ..Default::default() }.solve(model, policy),
        None => Ok(ValueIteration { horizon, ..Default::default() }.solve(model)),
    }
}

/// What a learner would score if it followed the optimal policy, without exploring. NaN where that is unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OptimalEpisode {
    /// The expected reward of an episode, undiscounted.
    pub reward: f64,
    /// Its expected length.
    pub steps: f64,
    /// The optimal value of the start.
    pub value: f64,
}

impl OptimalEpisode {
    /// The figures for episodes that are truncated after `max_steps`. `None` if the table has no start.
    pub fn of(model: &Model, max_steps: u64) -> Option<Self> {
        // By Markov's inequality, at most one episode in this many is then truncated, and in practice far fewer.
        const ROOM: f64 = 20.0;
        // About a second's work, which is all that a line on a plot is worth.
        const MOST_BACKUPS: u64 = 100_000_000;
        let (table, solution) = (model.table(), solve(model, None, None).ok()?);
        let best = model.assess_solution(&solution).ok()?;
        let unknown = Self { reward: f64::NAN, steps: f64::NAN, value: best.optimal_value };
        let is_cut_short = ROOM * best.expected_steps > max_steps as f64;
        let is_affordable = max_steps.saturating_mul(table.states() as u64) <= MOST_BACKUPS;
        let horizon = Horizon::try_from(max_steps).ok().filter(|_| is_cut_short && is_affordable);
        if is_cut_short && horizon.is_none() {
            return Some(unknown);
        }
        let undiscounted = Model::new(table.undiscounted());
        let followed = solve(&undiscounted, Some(solution.policy), horizon).ok()?;
        let steps =
            if is_cut_short { undiscounted.assess_solution(&followed).ok()? } else { best }.expected_steps;
        Some(Self { reward: table.at_start(&followed.values)?, steps, ..unknown })
    }
}
