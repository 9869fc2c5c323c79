//! What a sweep says when it is done. A closed pipe is ignored, so that it cannot stop the next scenario.

use std::collections::BTreeSet;
use std::io::{Write, stderr, stdout};
use std::time::Duration;

use super::{Counts, Shard};
use crate::report::{Notes, Sheet};
use crate::scenario::Scenario;
use crate::store::Folder;
use crate::view::{counted, short};

const CONFIGURATIONS_SHOWN: usize = 8;

fn tally(counts: &Counts, elapsed: Duration) -> String {
    let (runs, seconds) = (counted(counts.computed + counts.reused, "run"), elapsed.as_secs_f64());
    format!("{runs} ({} computed, {} reused) in {seconds:.2} s", counts.computed, counts.reused)
}

pub fn shard_done(scenario: &Scenario, Shard { index, count }: Shard, counts: &Counts, elapsed: Duration) {
    let _ = writeln!(stdout(), "{}: shard {index}/{count}, {}", scenario.name, tally(counts, elapsed));
}

pub fn sweep_done(
    scenario: &Scenario,
    folder: &Folder,
    counts: &Counts,
    notes: &Notes,
    elapsed: Duration,
) -> anyhow::Result<()> {
    let mut text = format!("{}: {} -> {}\n", scenario.name, tally(counts, elapsed), folder.path.display());
    let mut summary = Sheet::open(&folder.path.join("summary.csv"))?;
    let mut lines = Vec::new();
    while lines.len() < CONFIGURATIONS_SHOWN && summary.advance()? {
        let (label, number) =
            (summary.label(scenario), |column| Some(summary.number(column)).filter(|n| !n.is_nan()));
        let mut figures = Vec::new();
        figures.extend(number("start_value_mean").map(|value| format!("start value {}", short(value))));
        figures.extend(number("regret_mean").map(|regret| format!("regret {}", short(regret))));
        let interval = number("regret_ci_low").zip(number("regret_ci_high"));
        figures.extend(interval.map(|(low, high)| format!("95% interval {} to {}", short(low), short(high))));
        lines.push((label, figures.join(", ")));
    }
    let width = lines.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    lines.iter().for_each(|(label, figures)| {
        text += &format!("  {}\n", format!("{label:width$}  {figures}").trim_end())
    });
    if summary.advance()? {
        text += "  (more in summary.csv)\n";
    }
    let _ = stdout().write_all(text.as_bytes());
    for (note, count) in notes {
        let _ = writeln!(stderr(), "note: {}, {}: {note}", scenario.name, counted(*count, "run"));
    }
    Ok(())
}

/// Says what a merge found missing, if anything.
pub fn gap(scenario: &Scenario, counts: &Counts, shards: Option<u64>) -> Option<String> {
    let mut text =
        format!("{}: {} of {} missing", scenario.name, counts.missing, counted(scenario.runs(), "run"));
    if let Some(count) = shards {
        let named: Vec<String> =
            counts.missing_shards.iter().take(20).map(|index| format!("{index}/{count}")).collect();
        text += &format!(", from shard {}", named.join(", "));
        if named.len() < counts.missing_shards.len() {
            text += &format!(" and more (all: {})", ranges(&counts.missing_shards));
        }
    }
    (counts.missing > 0).then_some(text)
}

/// Numbers in the form `0-3,7`.
pub fn ranges(numbers: &BTreeSet<u64>) -> String {
    let numbers: Vec<u64> = numbers.iter().copied().collect();
    let stretches = numbers.chunk_by(|a, b| a + 1 == *b).map(|stretch| match stretch {
        [first, .., last] => format!("{first}-{last}"),
        _ => stretch[0].to_string(),
    });
    stretches.collect::<Vec<_>>().join(",")
}
