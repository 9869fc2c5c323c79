//! The `plot` command: SVG files from a result folder.

mod axes;
mod chart;
mod curves;
mod frame;
mod svg;
mod values;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use gridworld_core::Error;

use crate::cli::Plot;
use crate::report::Sheet;
use crate::scenario::{Axis, MANIFEST, Manifest, Place, Scenario};
use crate::store::Folder;

/// A result folder, and the scenario that its manifest holds.
struct Results {
    folder: PathBuf,
    name: String,
    scenario: Scenario,
}

pub fn plot(options: &Plot) -> anyhow::Result<()> {
    // Everything is drawn before anything is written, so that bad input changes nothing.
    let mut folders = Vec::new();
    for Folder { path: folder, .. } in Folder::all_under(&options.folder)? {
        let unfinished = || {
            Error::new(format!(
                "{} has no results yet; finish the sweep, or `gridlab merge` its shards",
                folder.display()
            ))
        };
        let manifest = Manifest::read(&folder).ok_or_else(unfinished)?;
        let scenario = Scenario::load(&folder.join(MANIFEST), &[])?;
        let results = Results { folder, name: manifest.scenario, scenario };
        let Results { folder, scenario, .. } = &results;
        scenario.check_run(options.run)?;

        let mut drawn = Vec::new();
        if scenario.output.values {
            drawn.push(("values.svg".to_owned(), values::draw(&results, options.run)?));
        }
        if scenario.output.curve_points > 0 {
            drawn.extend(curves::draw(&results)?);
        }
        drawn.extend(axes::draw(&results, options.metric.as_deref())?);
        if drawn.is_empty() {
            let _ = writeln!(
                std::io::stderr(),
                "note: {} has no values, curves or axes to draw",
                folder.display()
            );
        }
        folders.push((results.folder, drawn));
    }
    for (folder, drawn) in folders {
        replace_plots(&folder, drawn).with_context(|| format!("cannot write to {}", folder.display()))?;
    }
    Ok(())
}

/// Each file ends by naming itself. That tells a plot of an earlier sweep, which is removed, from a user's
/// own file or renamed copy.
fn replace_plots(folder: &Path, drawn: Vec<(String, String)>) -> std::io::Result<()> {
    let signature =
        |name: &str| format!("<!-- gridlab plot {:x} -->\n", xxhash_rust::xxh3::xxh3_64(name.as_bytes()));
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".svg")
            && fs::read_to_string(entry.path()).is_ok_and(|text| text.ends_with(&signature(&name)))
        {
            fs::remove_file(entry.path())?;
        }
    }
    for (name, svg) in drawn {
        fs::write(folder.join(&name), svg + &signature(&name))?;
        let _ = writeln!(std::io::stdout(), "{}", folder.join(name).display());
    }
    Ok(())
}

impl Results {
    /// `start`, and then the value at `place` of each axis that is `shown`.
    fn settings(&self, start: &str, place: &Place, shown: impl Fn(&Axis) -> bool) -> String {
        let values = self.scenario.coordinates(place).filter(|(axis, _)| shown(axis));
        crate::view::label(start, values.filter_map(|(axis, index)| Some((axis, axis.text(index?)))))
    }

    fn label(&self, place: &Place, shown: impl Fn(&Axis) -> bool) -> String {
        self.settings(self.scenario.kind(place).name(), place, shown)
    }
}

impl chart::Point {
    fn read(sheet: &Sheet, x: f64, metric: &str) -> Self {
        let [mean, low, high] =
            ["mean", "ci_low", "ci_high"].map(|part| sheet.number(&format!("{metric}_{part}")));
        Self { x, mean, low, high }
    }
}
