//! What the plots against the axes of a sweep are made of.

use solvers::registry::Role;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::chart::Point;
use super::frame::Ruler;
use crate::error::Error;
use crate::folder::ResultFile;
use crate::report::Results;
use crate::scenario::{Axis, Configuration, Scenario};
use crate::wording::brief;

pub(super) struct AxisData<'r> {
    pub scenario: &'r Scenario,
    /// As asked for, if it was.
    metric: Option<&'r str>,
    /// The metric of each configuration, in order. Its `x` means nothing yet.
    points: Vec<Point>,
    /// For each world, a hash of its optimal actions. Empty if no planner found them.
    policies: Vec<u64>,
}

impl<'r> AxisData<'r> {
    pub fn read(results: &'r Results, metric: Option<&'r str>) -> Result<Self, Error> {
        let (scenario, mut summary) = (&results.scenario, results.read(ResultFile::Summary)?);
        let metrics: Vec<String> =
            summary.columns().filter_map(|column| column.strip_suffix("_median")).map(String::from).collect();
        if let Some(metric) = metric.filter(|metric| !metrics.iter().any(|known| known == metric)) {
            return Err(Error::NoSuchMetric { metric: metric.to_owned(), metrics });
        }
        let mut data = Self { scenario, metric, points: Vec::new(), policies: policies(results)? };
        // The means of format 1 passed over the runs that had no figure, which only runs.csv shows.
        let mut runs = (results.manifest.format == 1).then(|| results.read(ResultFile::Runs)).transpose()?;
        for configuration in scenario.numbering.configurations() {
            summary.advance()?;
            let metric = data.metric(configuration.solver);
            let mut point = Point::read(&summary, 0.0, metric);
            if let Some(runs) = &mut runs {
                for _ in configuration.runs {
                    point = if runs.advance()? && runs.number(metric).is_nan() {
                        point.undefined()
                    } else {
                        point
                    };
                }
            }
            data.points.push(point);
        }
        Ok(data)
    }

    /// The metric that is drawn for one of the scenario's solvers.
    pub fn metric(&self, solver: usize) -> &'r str {
        self.metric.unwrap_or(if self.scenario.solvers[solver].role() == Role::Learner {
            "regret"
        } else {
            "start_value"
        })
    }

    pub fn rows(&self) -> impl Iterator<Item = (Configuration, Point)> {
        self.scenario.numbering.configurations().zip(self.points.iter().copied())
    }

    /// The index of each axis's value, where the axis applies.
    pub fn indices(&self, configuration: &Configuration) -> Vec<Option<u64>> {
        self.scenario.numbering.coordinates(configuration).map(|(_, index)| index).collect()
    }

    /// Something that two worlds share if their optimal policies are the same, if those are known.
    pub fn policy(&self, world: u64) -> Option<u64> {
        self.policies.get(world as usize).copied()
    }
}

fn policies(results: &Results) -> Result<Vec<u64>, Error> {
    let (scenario, numbering) = (&results.scenario, &results.scenario.numbering);
    let Some(planner) =
        scenario.first_run_of(Role::Optimiser).filter(|_| scenario.output.values && numbering.worlds > 1)
    else {
        return Ok(Vec::new());
    };
    let mut values = results.read(ResultFile::Values)?;
    let (run_at, ties_at) = (values.column("run")?, values.column("best_actions")?);
    let mut policies = vec![0; numbering.worlds as usize];
    while values.advance()? {
        let run = values.count(run_at)?;
        if let Some(hash) = policies.get_mut((run / numbering.runs_per_world) as usize)
            && run % numbering.runs_per_world == planner
        {
            *hash = xxh3_64_with_seed(values.field(ties_at).as_bytes(), *hash);
        }
    }
    Ok(policies)
}

/// A ruler with an equal slot for every `stride`th value of an axis, in `room` pixels.
pub(super) fn slot_ruler(axis: &Axis, stride: usize, room: f64, label_size: fn(&str) -> f64) -> Ruler {
    // Up to this many labels are cut short to fit, so that none is left out.
    const FEW: u64 = 8;
    let crowded = |text: &str| axis.len <= FEW && label_size(text) + 10.0 > room / axis.len as f64;
    let label = |slot: usize| {
        let whole = brief(&axis.text((slot * stride) as u64));
        let mut text = if crowded(&whole) { whole.replace([' ', '{', '}'], "") } else { whole };
        while crowded(&text) {
            text = text.chars().take(text.chars().count() - 2).chain(['…']).collect();
        }
        text
    };
    Ruler::slots(&axis.name, (axis.len as usize).div_ceil(stride), room, label_size, label)
}
