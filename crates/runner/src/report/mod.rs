//! The result files. They are written under temporary names and renamed only once all are whole.

mod bootstrap;
mod line;
mod rows;
mod sheet;
mod spread;
mod summary;

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Context;
use rayon::prelude::*;
use tempfile::NamedTempFile;

use crate::interrupt::{self, OnInterrupt};
use crate::scenario::{MANIFEST, Manifest, Scenario};
use crate::store::Folder;
pub use line::Line;
use rows::Deferred;
pub use rows::{Configuration, Rows, note};
pub use sheet::Sheet;
pub use summary::METRICS;
use summary::Summary;

/// How many runs had each note.
pub type Notes = BTreeMap<&'static str, u64>;

#[derive(Clone, Copy, PartialEq)]
enum File {
    Runs,
    Values,
    Curves,
    Summary,
    CurveSummary,
    Timings,
}

impl File {
    const ALL: [File; 6] =
        [Self::Runs, Self::Values, Self::Curves, Self::Summary, Self::CurveSummary, Self::Timings];

    fn name(self) -> &'static str {
        ["runs.csv", "values.csv", "curves.csv", "summary.csv", "curve_summary.csv", "timings.csv"]
            [self as usize]
    }

    fn is_wanted(self, scenario: &Scenario) -> bool {
        match self {
            Self::Values => scenario.output.values,
            Self::Curves | Self::CurveSummary => scenario.output.curve_points > 0,
            _ => true,
        }
    }
}

pub struct Report<'r> {
    scenario: &'r Scenario,
    folder: &'r Folder,
    files: Vec<(File, NamedTempFile)>,
    /// The configuration whose runs are still arriving.
    open_summary: Option<Box<Summary>>,
    notes: Notes,
    _tidy: OnInterrupt,
}

impl<'r> Report<'r> {
    pub fn new(scenario: &'r Scenario, folder: &'r Folder) -> anyhow::Result<Self> {
        let wanted = File::ALL.into_iter().filter(|file| file.is_wanted(scenario));
        let files = wanted.map(|file| Ok((file, folder.stage()?))).collect::<anyhow::Result<Vec<_>>>()?;
        let paths: Vec<_> = files.iter().map(|(_, staged)| staged.path().to_owned()).collect();
        let _tidy = OnInterrupt::new(|| paths.into_iter().for_each(|path| drop(std::fs::remove_file(path))));
        let mut report = Self { scenario, folder, files, open_summary: None, notes: Notes::new(), _tidy };
        report.write(|file| rows::header(file, scenario)).with_context(|| folder.cannot_write())?;
        Ok(report)
    }

    fn write<B: AsRef<[u8]>>(&mut self, bytes: impl Fn(File) -> B) -> io::Result<()> {
        self.files
            .iter_mut()
            .try_for_each(|(file, staged)| staged.as_file_mut().write_all(bytes(*file).as_ref()))
    }

    /// Appends the rows of the next task.
    pub fn take(&mut self, rows: Rows) -> anyhow::Result<()> {
        self.append(rows).with_context(|| self.folder.cannot_write())
    }

    fn append(&mut self, rows: Rows) -> io::Result<()> {
        let mut written = [0; File::ALL.len()];
        for (before, work) in rows.deferred {
            self.write(|file| &rows.text[file as usize][written[file as usize]..before[file as usize]])?;
            written = before;
            self.finish(work)?;
        }
        rows.notes.into_iter().for_each(|(note, count)| *self.notes.entry(note).or_default() += count);
        self.write(|file| &rows.text[file as usize][written[file as usize]..])
    }

    fn finish(&mut self, work: Deferred) -> io::Result<()> {
        match work {
            Deferred::Values { run, site, cells } => {
                const PIECE: usize = 1 << 13;
                let (scenario, states) = (self.scenario, cells.values.len());
                let mut pieces = vec![Vec::new(); 8];
                for first in (0..states).step_by(PIECE * pieces.len()) {
                    pieces.par_iter_mut().enumerate().for_each(|(nth, piece)| {
                        let range =
                            (first + nth * PIECE).min(states)..(first + (nth + 1) * PIECE).min(states);
                        piece.clear();
                        rows::value_rows(Line(piece), scenario, &site.world, run, &cells, range);
                    });
                    pieces.iter().try_for_each(|piece| {
                        self.write(|file| if file == File::Values { &piece[..] } else { &[] })
                    })?;
                }
            }
            Deferred::Samples { summary, samples } => {
                let summary = self.open_summary.get_or_insert(summary);
                samples.iter().try_for_each(|sample| summary.add(sample))?;
                if let Some(summary) = self.open_summary.take_if(|summary| summary.is_complete()) {
                    let mut text = Default::default();
                    summary.write(&mut text)?;
                    self.write(|file| &text[file as usize])?;
                }
            }
        }
        Ok(())
    }

    /// Replaces the folder's result files.
    pub fn publish(self) -> anyhow::Result<Notes> {
        let (folder, failed) = (&self.folder.path, || self.folder.cannot_write());
        let mut files: Vec<_> = self.files.into_iter().map(|(file, staged)| (file.name(), staged)).collect();
        let mut manifest = self.folder.stage()?;
        let names = files.iter().map(|(name, _)| name.to_string()).collect();
        manifest.write_all(self.scenario.manifest(names)?.as_bytes()).with_context(failed)?;
        files.push((MANIFEST, manifest));
        files.iter().try_for_each(|(_, staged)| staged.as_file().sync_data()).with_context(failed)?;

        // A file that is no longer wanted would pass for a result of this sweep, if an earlier one wrote it.
        let mut stale: Vec<_> =
            File::ALL.into_iter().filter(|file| !file.is_wanted(self.scenario)).map(File::name).collect();
        stale.retain(|&name| folder.join(name).exists());
        stale.retain(|&name| {
            Manifest::read(folder).is_some_and(|earlier| earlier.files.iter().any(|file| file == name))
        });
        interrupt::deferred(|| {
            stale.into_iter().try_for_each(|name| std::fs::remove_file(folder.join(name)))?;
            files.into_iter().try_for_each(|(name, staged)| {
                staged.persist(folder.join(name)).map(drop).map_err(|e| e.error)
            })
        })
        .with_context(failed)?;
        Ok(self.notes)
    }
}
