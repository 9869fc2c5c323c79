//! The textbook's value iteration: every state is backed up from the previous sweep's values, from zero.

use super::model::Model;
use super::rewards::mean_reward;
use super::solution::{Solution, Status};
use super::stencil::{Iterates, PerAction, Reduction, Stencil};
use super::stopping::StoppingRule;

pub(super) fn solve(model: &Model, rule: &StoppingRule<'_>, cap: Option<u64>) -> Solution {
    let table = model.table();
    let rewards = PerAction::of_outcomes(table, mean_reward);
    // Sweeps would only creep towards an infinite optimum, so such states start there and stay.
    let mut values =
        Iterates::new(table, &rewards, table.gamma(), |state| model.infinite_value(state).unwrap_or(0.0));
    let mut stencil = Stencil::new(table, model.progress(), |node| !values.latest()[node].is_finite());
    let (status, sweeps, last) = stencil.run(|stencil| {
        let mut sweeps = 0;
        loop {
            let sweep = stencil.sweep(&mut values, Reduction::Best);
            sweeps += 1;
            let at_cap = cap.is_some_and(|cap| sweeps >= cap).then_some(Status::Limit);
            if let Some(status) = rule.verdict(sweep, &|state| values.latest()[state]).or(at_cap) {
                return (status, sweeps, sweep);
            }
        }
    });
    let latest = values.latest()[..table.states()].to_vec();
    drop((values, stencil));
    rule.solution(status, sweeps, last, latest)
}
