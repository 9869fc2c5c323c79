//! The commands that work on result folders: `plot` and `clean`.

use std::path::PathBuf;

use anyhow::bail;
use runner::wording::shown;
use runner::{Error, Folder, PlotOptions};

use super::report;
use crate::cli::Plot;
use crate::console::{self, say, warn};

/// One folder's trouble does not stop the others.
pub fn plot(options: &Plot) -> anyhow::Result<()> {
    let (lab, folders) = (console::open(None)?, Folder::all_under(&options.folder)?);
    let (count, mut errors) = (folders.len(), Vec::new());
    let options = PlotOptions { run: options.run, metric: options.metric.clone() };
    for folder in folders {
        let name = shown(folder.path());
        match lab.results(folder).and_then(|results| lab.plot(&results, &options)) {
            Ok(plotted) => {
                plotted.files.iter().for_each(|file| say(&shown(file)));
                plotted
                    .skipped
                    .iter()
                    .for_each(|(file, why)| warn(&format!("note: {name}/{file} is not drawn. {why}")));
                if plotted.files.is_empty() && plotted.skipped.is_empty() {
                    warn(&format!("note: {name} has no values, curves or axes to draw"));
                }
                report::replaced(&plotted.replaced);
            }
            Err(error) => errors.push(error),
        }
    }
    if errors.len() < count {
        let unfinished = errors.extract_if(.., |error| matches!(error, Error::Unfinished { .. }));
        unfinished.for_each(|error| warn(&format!("note: {error}")));
        // Status 2 would promise that nothing was changed.
        return Error::from_all(errors).or_else(|error| bail!("{error}"));
    }
    Ok(Error::from_all(errors)?)
}

pub fn clean(paths: &[PathBuf]) -> anyhow::Result<()> {
    let folders = paths.iter().map(|path| Folder::all_under(path)).collect::<Result<Vec<_>, _>>()?;
    let mut errors = Vec::new();
    for folder in folders.iter().flatten() {
        match folder.clean() {
            Ok(bytes) => say(&format!("{}: removed {} of stored runs", shown(folder.path()), size(bytes))),
            Err(error) => errors.push(error),
        }
    }
    Ok(Error::from_all(errors)?)
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
