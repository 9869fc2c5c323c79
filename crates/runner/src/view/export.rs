//! The `export` command.

use std::io::Write;

use gridworld_core::Outcome;

use super::picked::Picked;
use crate::cli::Pick;
use crate::report::Line;

pub fn export(pick: &Pick) -> anyhow::Result<()> {
    let scenario = pick.load()?;
    let picked = Picked::new(&scenario, pick.run)?;
    if scenario.worlds > 1 && pick.run.is_none() {
        let _ = writeln!(
            std::io::stderr(),
            "note: this is the first of {} worlds; pick with --run or --set",
            scenario.worlds
        );
    }
    let table = picked.site.model().table();
    let (mut out, mut bytes) =
        (std::io::stdout().lock(), b"state,action,next_state,probability,reward,terminal\n".to_vec());
    let mut outcomes: Vec<Outcome> = Vec::new();
    for state in (0..table.states()).filter(|&state| table.is_active(state)) {
        let key = |outcome: &Outcome| (outcome.next(state), outcome.ends(), outcome.reward);
        for (index, action) in table.actions().iter().enumerate() {
            outcomes.clear();
            outcomes.extend(table.spelled_out(table.row(state).outcomes(index)));
            outcomes.sort_by(|a, b| key(a).partial_cmp(&key(b)).expect("rewards are finite"));
            // Different slips can end the same way.
            for alike in outcomes.chunk_by(|a, b| key(a) == key(b)) {
                let ((next, ends, reward), mut line) = (key(&alike[0]), Line(&mut bytes));
                line.count(state as u64).word(table.action_name(*action)).count(next as u64);
                line.number(alike.iter().map(|outcome| outcome.probability).sum::<f64>().min(1.0));
                line.number(reward).word(if ends { "true" } else { "false" }).end();
            }
        }
        if bytes.len() > 1 << 16 {
            out.write_all(&bytes)?;
            bytes.clear();
        }
    }
    Ok(out.write_all(&bytes)?)
}
