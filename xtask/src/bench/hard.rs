//! Worlds and studies that are hard in some way, each as a whole process on one thread.

use std::fs;

use super::planning::best_general_peer;
use super::timer::{Bench, duration, header, ratio, row};
use super::work;
use crate::workspace;

/// What a row shows beside its time and memory.
enum Extra {
    Nothing,
    /// The same sweep again, with every run in the store.
    Stored,
    /// The solve alone, against the best general peer.
    Peer,
}

/// The files in `xtask/scenarios`.
const CASES: [(&str, Extra); 8] = [
    ("settings-grid", Extra::Stored),
    ("endless", Extra::Peer),
    ("drift", Extra::Nothing),
    ("lake-undiscounted", Extra::Nothing),
    ("lake-policy-iteration", Extra::Peer),
    ("untrained", Extra::Nothing),
    ("dyna", Extra::Nothing),
    ("trapdoors", Extra::Nothing),
];

pub fn cases(bench: &Bench) -> anyhow::Result<()> {
    header(&["work", "time", "peak MB", "also"]);
    for (name, extra) in CASES.into_iter().filter(|(name, _)| bench.wants(name, false)) {
        let scenario = fs::read_to_string(workspace().join(format!("xtask/scenarios/{name}.toml")))?;
        let (seconds, megabytes) = bench.whole(name, &scenario, 1)?;
        let also = match extra {
            Extra::Nothing => String::new(),
            Extra::Stored => format!("{} from the store", duration(bench.again(name)?.0)),
            Extra::Peer => {
                let ours = bench.solving_alone(&scenario, 1)?;
                let best = best_general_peer(bench, &scenario)?;
                let (peer, theirs) = (best.peer(), best.number("seconds")?);
                format!("solved in {}, {} the best peer ({peer})", duration(ours), ratio(theirs / ours))
            }
        };
        row(&[name.to_owned(), duration(seconds), format!("{megabytes:.0}"), also]);
    }

    let name = "judging a converged 1024x1024 run";
    if bench.wants(name, false) {
        let (judging, (solving, megabytes)) = bench.best(name, |gridlab| {
            let cost = gridlab.sweep(&work::grid("cluttered", 1024, 0.999, ""), 1)?;
            let phase = |name| gridlab.total("timings.csv", name);
            Ok((phase("evaluate_seconds")?, (phase("solve_seconds")?, cost.megabytes)))
        })?;
        let also = format!("{} the time of solving", ratio(judging / solving));
        row(&[name.to_owned(), duration(judging), format!("{megabytes:.0}"), also]);
    }
    Ok(())
}
