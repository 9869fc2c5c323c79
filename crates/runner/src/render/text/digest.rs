//! The first rows of `summary.csv`, in words.

use crate::error::Error;
use crate::folder::{Folder, ResultFile};
use crate::report::CsvReader;
use crate::scenario::Scenario;
use crate::wording::short;

const CONFIGURATIONS_SHOWN: usize = 8;

/// A line for each of the first configurations of a sweep that has just been written to `folder`.
pub fn digest(scenario: &Scenario, folder: &Folder) -> Result<Vec<String>, Error> {
    let (mut summary, mut lines) = (CsvReader::open(folder, ResultFile::Summary)?, Vec::new());
    for configuration in scenario.numbering.configurations().take(CONFIGURATIONS_SHOWN) {
        summary.advance()?;
        lines.push((scenario.label(&configuration, |_| true), figures(&summary)));
    }
    let width = lines.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    let more = summary.advance()?.then(|| "(more in summary.csv)".to_owned());
    Ok(lines.iter().map(|(label, figures)| format!("{label:width$}  {figures}")).chain(more).collect())
}

fn figures(summary: &CsvReader) -> String {
    let (number, runs) = (|column| summary.number(column), summary.number("runs"));
    let has_start = !number("start_value_mean").is_nan()
        || !number("regret_mean").is_nan()
        || number("regret_undefined") > 0.0;
    if !has_start {
        return "the world has no start; each cell's value is in values.csv".to_owned();
    }
    let (mean, low, high) = (number("regret_mean"), number("regret_ci_low"), number("regret_ci_high"));
    let of_runs = |column| format!("{} of {runs}", number(column));
    let regret = if number("runs_unranked") == runs {
        "regret too small to tell".to_owned()
    } else if runs == 1.0 {
        let why = if mean.is_infinite() && number("runs_endless") > 0.0 {
            ": the policy may never end"
        } else {
            ""
        };
        format!("regret {}{why}", short(mean))
    } else if mean.is_nan() {
        format!("regret undefined in {} runs", of_runs("regret_undefined"))
    } else if mean.is_infinite() && number("runs_endless") == number("regret_infinite") {
        format!(
            "median regret {}; {} policies may never end",
            short(number("regret_median")),
            of_runs("runs_endless")
        )
    } else if mean.is_infinite() {
        format!(
            "median regret {}; it is infinite in {} runs",
            short(number("regret_median")),
            of_runs("regret_infinite")
        )
    } else if number("regret_sd") == 0.0 {
        format!("regret {} in all {runs} runs", short(mean))
    } else {
        format!("regret {}, 95% interval {} to {}", short(mean), short(low), short(high))
    };
    format!("start value {}, {regret}", short(number("start_value_mean")))
}
