//! A comparison as text and as CSV.

use solvers::registry::Role;

use super::comparison::{Best, Comparison, Standing};
use super::contender::Chosen;
use crate::report::{Columns, Interval, Labels, header};
use crate::scenario::Axis;
use crate::wording::{aligned, one_line, short};

impl Comparison<'_> {
    /// A row for each world and solver.
    pub fn csv(&self) -> String {
        let mut columns = Columns::<Standing>::new();
        Labels::add_axes(&mut columns, self.scenario, |row| &row.labels);
        Labels::add_solver(&mut columns, |row| &row.labels);
        columns
            .add("runs", |row| row.runs)
            .add("mean", |row| row.mean.0)
            .add("ci_low", |row| row.mean.1.low)
            .add("ci_high", |row| row.mean.1.high)
            .add("difference", |row| row.difference.0)
            .add("difference_ci_low", |row| row.difference.1.low)
            .add("difference_ci_high", |row| row.difference.1.high);
        let mut writer = columns.writer();
        self.standings.iter().for_each(|row| columns.write(&mut writer, row, 0..1));
        String::from_utf8_lossy(&[header(columns.names()), writer.into_bytes()].concat()).into_owned()
    }

    /// A table for each world, and what is needed to read them.
    pub fn text(&self) -> String {
        let end = if self.best == Best::Lowest { "lowest" } else { "highest" };
        let (name, metric) = (one_line(&self.scenario.name), one_line(&self.metric));
        let mut lines = vec![format!("{name}: {metric}, the {end} first, with 95% intervals")];
        for world in self.standings.chunk_by(|a, b| a.configuration.world == b.configuration.world) {
            let title = self.scenario.axis_labels(&world[0].configuration, Axis::is_on_world);
            let head = [title, "runs".into(), "mean".into(), "gap to the leader".into(), String::new()];
            let rows = world.iter().enumerate().map(|(place, row)| self.cells(row, place == 0).to_vec());
            lines.push(String::new());
            lines.extend(aligned(&[head.to_vec()].into_iter().chain(rows).collect::<Vec<_>>()));
        }
        let remarks = self.remarks();
        lines.extend((!remarks.is_empty()).then(String::new).into_iter().chain(remarks));
        lines.join("\n") + "\n"
    }

    fn cells(&self, row: &Standing, leads: bool) -> [String; 5] {
        let figure = |(mean, Interval { low, high }): (f64, Interval)| match low < high {
            true => format!("{} ({} to {})", short(mean), short(low), short(high)),
            false => short(mean),
        };
        let Interval { low, high } = row.difference.1;
        let verdict = match (leads, low > 0.0 || high < 0.0) {
            (true, _) => "leads",
            (_, true) => "behind",
            _ if row.difference.0 == 0.0 => "level",
            _ if low.is_nan() => "",
            _ => "too close to tell",
        };
        let label = self.scenario.label(&row.configuration, |axis| !axis.is_on_world());
        let difference = if leads { String::new() } else { figure(row.difference) };
        [format!("  {label}"), row.runs.to_string(), figure(row.mean), difference, verdict.into()]
    }

    fn remarks(&self) -> Vec<String> {
        let any = |holds: fn(&Standing) -> bool| self.standings.iter().any(holds);
        let predicts = |row: &Standing| self.scenario.survey.predictors.contains(&row.configuration.solver);
        let learners = self
            .standings
            .iter()
            .filter(|row| self.scenario.solver_of(&row.configuration).role() == Role::Learner);
        let is_alone = learners.map(|row| row.configuration.world).is_sorted_by(|a, b| a < b);
        let remarks = [
            (
                any(|row| row.chosen == Chosen::OnOtherSeeds),
                "Where a solver has several settings, half of the seeds chose the best and the other half scored it.",
            ),
            (
                any(|row| row.chosen == Chosen::OnTheSameSeed),
                "One seed both chose and scored the best settings, which flatters them; raise `seeds`.",
            ),
            (
                self.budgets_differ,
                "These runs have different budgets of episodes or steps. For an even comparison give them one, or pick one with --where.",
            ),
            (
                any(|row| !row.mean.0.is_finite()),
                "A mean that is infinite or undefined is ranked by the share of such runs; try --metric total_reward.",
            ),
            (
                self.standings.iter().any(predicts) && !self.standings.iter().all(predicts),
                "A learner that only predicts has its given policy's regret, and its error is from that policy's values.",
            ),
            (
                is_alone && any(|row| row.chosen != Chosen::Outright),
                "To compare one solver's settings with each other, name their axis with --by.",
            ),
            (self.omits_planners, "Planners are left out; name one with --where solver=NAME."),
        ];
        remarks.into_iter().filter(|(holds, _)| *holds).map(|(_, remark)| remark.to_owned()).collect()
    }
}
