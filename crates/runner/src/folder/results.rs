//! The CSV files that a sweep writes.

use crate::scenario::Output;

/// One of the CSV files in a result folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultFile {
    /// A row for each run.
    Runs,
    /// A row for each run and state.
    Values,
    /// A row for each run and window of its budget.
    Curves,
    /// A row for each configuration.
    Summary,
    /// A row for each configuration and window.
    CurveSummary,
    /// How long each run took.
    Timings,
}

impl ResultFile {
    pub(crate) const ALL: [Self; 6] =
        [Self::Runs, Self::Values, Self::Curves, Self::Summary, Self::CurveSummary, Self::Timings];

    /// The file's name.
    pub fn name(self) -> &'static str {
        ["runs.csv", "values.csv", "curves.csv", "summary.csv", "curve_summary.csv", "timings.csv"]
            [self as usize]
    }

    /// How its header begins, in every format.
    pub(super) fn first_columns(self) -> &'static [&'static str] {
        match self {
            Self::Runs => &["run", "scenario", "solver"],
            Self::Values => &["run", "state", "row", "col", "value"],
            Self::Curves => &["run", "solver"],
            Self::Summary | Self::CurveSummary => &["scenario", "solver"],
            Self::Timings => &["run", "build_seconds"],
        }
    }

    pub(crate) fn wanted(output: &Output) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|file| match file {
            Self::Values => output.values,
            Self::Curves | Self::CurveSummary => output.curve_points > 0,
            _ => true,
        })
    }
}
