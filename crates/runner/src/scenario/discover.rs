//! Finds the scenario files that a command names.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use gridworld_core::Error;

use super::{MANIFEST, Scenario};
use crate::cli::Inputs;

/// Loads every file and every `.toml` under a folder. The error lists the mistakes of all of them.
pub fn load_all(inputs: &Inputs) -> Result<Vec<Scenario>, Error> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in &inputs.paths {
        let before = seen.len();
        gather(path, &mut seen, &mut files)?;
        if path.is_dir() && seen.len() > before && !files.iter().any(|file| file.starts_with(path)) {
            return Err(Error::new(format!("there are no .toml files under {}", path.display())));
        }
    }
    // Case is ignored because many file systems ignore it.
    let mut names = HashMap::new();
    for file in &files {
        let name = name_of(file)?;
        if let Some(other) = names.insert(name.to_lowercase(), file) {
            return Err(Error::new(format!(
                "two scenarios have the name `{name}` and would share a result folder; rename one\n --> {}:1\n --> {}:1",
                other.display(),
                file.display()
            )));
        }
    }
    let loaded: Vec<_> = files.iter().map(|file| Scenario::load(file, &inputs.overrides.set)).collect();
    let mut errors: Vec<String> =
        loaded.iter().filter_map(|result| result.as_ref().err().map(Error::to_string)).collect();
    errors.dedup();
    if errors.is_empty() { loaded.into_iter().collect() } else { Err(Error::new(errors.join("\n\nerror: "))) }
}

fn gather(path: &Path, seen: &mut HashSet<PathBuf>, files: &mut Vec<PathBuf>) -> Result<(), Error> {
    let unreadable = |error| Error::new(format!("cannot read {}: {error}", path.display()));
    let is_folder = path.metadata().map_err(unreadable)?.is_dir();
    // Named twice, or reached again through a link.
    if !seen
        .insert(if is_folder { path.canonicalize() } else { std::path::absolute(path) }.map_err(unreadable)?)
    {
        return Ok(());
    }
    if !is_folder {
        files.push(path.to_owned());
        return Ok(());
    }
    let entries = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(unreadable)?;
    entries.sort();
    for entry in entries {
        let hidden = entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_result = entry.ends_with(MANIFEST) && entry.with_file_name("runs.csv").exists();
        let is_toml = entry.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if !hidden && !is_result && (is_toml || entry.is_dir()) {
            gather(&entry, seen, files)?;
        }
    }
    Ok(())
}

/// A scenario's name is its file's stem, and also names its result folder.
pub(super) fn name_of(path: &Path) -> Result<String, Error> {
    let name =
        path.file_stem().map(|stem| stem.to_string_lossy()).filter(|stem| !matches!(&**stem, "." | ".."));
    name.map(String::from)
        .ok_or_else(|| Error::new(format!("{} has no usable name; rename it", path.display())))
}
