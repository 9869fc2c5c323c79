//! Reads a result file back, one row at a time.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use gridworld_core::Error;

use crate::scenario::Scenario;

pub struct Sheet {
    path: PathBuf,
    reader: csv::Reader<File>,
    columns: HashMap<String, usize>,
    row: csv::StringRecord,
}

impl Sheet {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let unreadable = |error| unreadable(path, &error);
        let mut reader =
            csv::ReaderBuilder::new().buffer_capacity(1 << 16).from_path(path).map_err(unreadable)?;
        let columns = reader.headers().map_err(unreadable)?.iter().map(String::from).zip(0..).collect();
        Ok(Self { path: path.to_owned(), reader, columns, row: csv::StringRecord::new() })
    }

    /// Moves to the next row, if there is one.
    pub fn advance(&mut self) -> Result<bool, Error> {
        self.reader.read_record(&mut self.row).map_err(|error| unreadable(&self.path, &error))
    }

    /// The position of a column, for reading many rows with [`Sheet::field`].
    pub fn column(&self, name: &str) -> Result<usize, Error> {
        self.columns
            .get(name)
            .copied()
            .ok_or_else(|| unreadable(&self.path, &format!("it has no column `{name}`")))
    }

    pub fn field(&self, column: usize) -> &str {
        &self.row[column]
    }

    pub fn count(&self, column: usize) -> Result<u64, Error> {
        self.field(column)
            .parse()
            .map_err(|_| unreadable(&self.path, &format!("`{}` is not a count", self.field(column))))
    }

    pub fn leading_fields(&self, count: usize) -> Vec<String> {
        self.row.iter().take(count).map(String::from).collect()
    }

    /// Empty if there is no such column.
    pub fn text(&self, column: &str) -> &str {
        self.columns.get(column).map_or("", |&column| self.field(column))
    }

    /// NaN if the field is empty.
    pub fn number(&self, column: &str) -> f64 {
        self.text(column).parse().unwrap_or(f64::NAN)
    }

    /// The row's solver and axis values, for people.
    pub fn label(&self, scenario: &Scenario) -> String {
        let values = scenario
            .axes
            .iter()
            .map(|axis| (axis, self.text(&axis.name)))
            .filter(|(_, text)| !text.is_empty());
        crate::view::label(self.text("solver"), values)
    }
}

fn unreadable(path: &Path, why: &dyn std::fmt::Display) -> Error {
    Error::new(format!("cannot read {}: {why}", path.display()))
}
