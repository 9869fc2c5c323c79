//! The textbook's value iteration: every state is backed up from the previous sweep's values, from zero.

use super::backup::Backups;
use super::model::Model;
use super::parallel::collect_each;
use super::rounding::largest;
use super::solution::{Solution, Status};
use super::stopping::{StoppingRule, Sweep};

pub(super) fn solve(model: &Model, rule: &StoppingRule<'_>, cap: Option<u64>) -> Solution {
    let table = model.table();
    let mut values: Vec<f64> =
        (0..table.states()).map(|state| model.infinite_value(state).unwrap_or(0.0)).collect();
    let backups = Backups::new(table);
    let mut sweeps = 0;
    loop {
        let before = values;
        let moves = |state: usize| table.is_active(state) && before[state].is_finite();
        values = collect_each(before.len(), |state| {
            if moves(state) { backups.of(&before, state).best } else { before[state] }
        });
        sweeps += 1;
        model.progress().add_updates(values.len() as u64);
        let change = largest(&values.iter().zip(&before).map(|(a, b)| a - b).collect::<Vec<_>>());
        let sweep = Sweep { change, size: largest(&values) };
        let at_cap = cap.is_some_and(|cap| sweeps >= cap).then_some(Status::Limit);
        if let Some(status) = rule.verdict(sweep, &|state| values[state]).or(at_cap) {
            return rule.solution(status, sweeps, sweep, values);
        }
    }
}
