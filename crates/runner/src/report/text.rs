//! Rows on their way to the result files.

use std::ops::Range;

use csv::ByteRecord;

use super::columns::{Columns, csv_writer, write_header};
use super::layout::Layout;
use super::run_row::ValueRows;
use super::summary::Summary;
use crate::folder::ResultFile;

const IN_MEMORY: &str = "writing to memory does not fail";

/// Some CSV text for each file.
#[derive(Default)]
pub(super) struct Text {
    writers: [Option<Box<csv::Writer<Vec<u8>>>>; ResultFile::ALL.len()],
    record: ByteRecord,
}

/// By [`ResultFile`].
pub(super) type Bytes = [Vec<u8>; ResultFile::ALL.len()];

impl Text {
    pub fn add_header(&mut self, layout: &Layout<'_>, file: ResultFile) {
        let writer = self.writers[file as usize].get_or_insert_with(|| Box::new(csv_writer(Vec::new())));
        write_header(writer, layout.names(file)).expect(IN_MEMORY);
    }

    pub fn add<T: 'static>(
        &mut self,
        file: ResultFile,
        columns: &Columns<T>,
        item: &T,
        rows: impl Iterator<Item = usize>,
    ) {
        let writer = self.writers[file as usize].get_or_insert_with(|| Box::new(csv_writer(Vec::new())));
        columns.write(writer, &mut self.record, item, rows).expect(IN_MEMORY);
    }

    pub fn add_values(&mut self, layout: &Layout<'_>, rows: &ValueRows, states: Range<usize>) {
        self.add(
            ResultFile::Values,
            &layout.values,
            rows,
            states.filter(|&state| rows.world.world.exists(state)),
        );
    }

    pub fn add_summary(&mut self, layout: &Layout<'_>, summary: &Summary) {
        self.add(ResultFile::Summary, &layout.summary, summary, 0..1);
        self.add(ResultFile::CurveSummary, &layout.curve_summary, summary, 0..summary.windows());
    }

    /// Takes out all that was added.
    pub fn take(&mut self) -> Bytes {
        std::mem::take(&mut self.writers)
            .map(|writer| writer.map_or_else(Vec::new, |w| w.into_inner().expect(IN_MEMORY)))
    }
}
