//! `summary.csv` and `curve_summary.csv`: statistics over the seeds of one configuration.

use solvers::learn::CurvePoint;
use solvers::plan::Status;

use super::File;
use super::bootstrap::{Estimate, Pool};
use super::line::Line;
use super::spread::Spread;
use crate::store::{Record, Work};

/// The columns of `runs.csv` that are summarised.
pub const METRICS: [&str; 4] = ["regret", "mean_return", "policy_value", "start_value"];
const COUNTS: [&str; 4] = ["runs_failed", "runs_without_reward", "regret_infinite", "regret_undefined"];
const CURVE_METRICS: [&str; 3] = ["mean_return", "mean_length", "policy_value"];

fn suffixed<'n>(metrics: &'n [&str], suffixes: &'n [&str]) -> impl Iterator<Item = String> + 'n {
    metrics.iter().flat_map(move |metric| suffixes.iter().map(move |suffix| format!("{metric}_{suffix}")))
}

pub(super) fn columns() -> Vec<String> {
    let statistics = suffixed(&METRICS, &["mean", "ci_low", "ci_high", "median", "sd"]);
    ["runs".to_owned()].into_iter().chain(statistics).chain(COUNTS.map(String::from)).collect()
}

pub(super) fn curve_columns(probed: bool) -> Vec<String> {
    let statistics = suffixed(&CURVE_METRICS[..2 + usize::from(probed)], &["mean", "ci_low", "ci_high"]);
    ["budget", "episode", "steps", "runs"].map(String::from).into_iter().chain(statistics).collect()
}

/// What one run adds to a summary.
pub(super) struct Sample {
    /// NaN where a metric does not apply.
    metrics: [f64; METRICS.len()],
    counted: [bool; COUNTS.len()],
    curve: Vec<CurvePoint>,
}

impl Sample {
    pub fn of(record: Record) -> Self {
        let totals = if let Work::Learned(totals) = record.work { Some(totals) } else { None };
        let (regret, policy_value) = record.assessment.map(|a| (a.regret(), a.policy_value)).unzip();
        let metrics = [regret, totals.map(|totals| totals.mean_return()), policy_value, record.start_value];
        let counted = [
            matches!(record.status, Status::Limit | Status::Unbounded),
            totals.is_some_and(|totals| !totals.saw_reward),
            regret.is_some_and(f64::is_infinite),
            regret.is_some_and(f64::is_nan),
        ];
        Self { metrics: metrics.map(|metric| metric.unwrap_or(f64::NAN)), counted, curve: record.curve }
    }

    pub fn size(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.curve[..])
    }
}

pub(super) struct Summary {
    /// The scenario, solver and axis fields.
    prefix: Vec<u8>,
    runs: u64,
    seen: u64,
    by_steps: bool,
    curve_metrics: usize,
    counts: [u64; COUNTS.len()],
    spreads: [Spread; METRICS.len()],
    /// The metrics, then each curve point's.
    pool: Pool,
    /// For each curve point, the totals of episodes and steps.
    progress: Vec<[u128; 2]>,
}

impl Summary {
    pub fn new(prefix: &[u8], runs: u64, by_steps: bool, probed: bool) -> Self {
        let (counts, spreads, progress) = Default::default();
        let (curve_metrics, pool) = (2 + usize::from(probed), Pool::new(runs));
        Self {
            prefix: prefix.to_vec(),
            runs,
            seen: 0,
            by_steps,
            curve_metrics,
            counts,
            spreads,
            pool,
            progress,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.seen == self.runs
    }

    pub fn add(&mut self, sample: &Sample) -> std::io::Result<()> {
        self.seen += 1;
        self.counts.iter_mut().zip(sample.counted).for_each(|(count, counted)| *count += u64::from(counted));
        self.progress.resize(sample.curve.len(), [0; 2]);
        for (totals, point) in self.progress.iter_mut().zip(&sample.curve) {
            *totals = [totals[0] + u128::from(point.episodes), totals[1] + u128::from(point.steps)];
        }
        let of_point =
            |point: &CurvePoint| [point.mean_return, point.mean_length, point.probed.unwrap_or(f64::NAN)];
        let curve =
            sample.curve.iter().flat_map(|point| of_point(point).into_iter().take(self.curve_metrics));
        self.pool.add(
            METRICS.len() + self.curve_metrics * sample.curve.len(),
            sample.metrics.into_iter().chain(curve),
        );
        self.spreads.iter_mut().zip(sample.metrics).try_for_each(|(spread, metric)| spread.add(metric))
    }

    pub fn write(&self, text: &mut [Vec<u8>; File::ALL.len()]) -> std::io::Result<()> {
        let estimates = self.pool.estimates();
        let (metrics, curve) = estimates.split_at(METRICS.len());
        fn put<'l, 'b>(line: &'l mut Line<'b>, estimate: &Estimate) -> &'l mut Line<'b> {
            line.number(estimate.mean).number(estimate.low).number(estimate.high)
        }

        let mut line = Line(&mut text[File::Summary as usize]);
        line.fields(&self.prefix).count(self.runs);
        for (estimate, spread) in metrics.iter().zip(&self.spreads) {
            put(&mut line, estimate).number(spread.median()?).number(spread.standard_deviation());
        }
        self.counts.iter().fold(&mut line, |line, &count| line.count(count)).end();

        let mut line = Line(&mut text[File::CurveSummary as usize]);
        for (estimates, totals) in curve.chunks_exact(self.curve_metrics).zip(&self.progress) {
            line.fields(&self.prefix).word(if self.by_steps { "steps" } else { "episodes" });
            for (total, is_budget) in totals.iter().zip([!self.by_steps, self.by_steps]) {
                match is_budget {
                    true => line.count((total / u128::from(self.runs)) as u64),
                    false => line.number(*total as f64 / self.runs as f64),
                };
            }
            estimates.iter().fold(line.count(estimates[0].count), put).end();
        }
        Ok(())
    }
}
