//! Finds the scenario files that a command names.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::manifest::{MANIFEST, Manifest};
use crate::error::Error;

/// Every file among `paths`, and every `.toml` under a folder that is no sweep's manifest.
pub fn discover(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        let before = seen.len();
        gather(path, &mut seen, &mut files)?;
        if path.is_dir() && seen.len() > before && !files.iter().any(|file| file.starts_with(path)) {
            return Err(Error::NoScenarios { folder: path.clone() });
        }
    }
    Ok(files)
}

/// What is in a folder, sorted.
pub fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn gather(path: &Path, seen: &mut HashSet<PathBuf>, files: &mut Vec<PathBuf>) -> Result<(), Error> {
    let unreadable = Error::unreadable(path);
    let is_folder = path.metadata().map_err(&unreadable)?.is_dir();
    let identity = if is_folder { path.canonicalize() } else { std::path::absolute(path) };
    // Named twice, or reached again through a link.
    if !seen.insert(identity.map_err(&unreadable)?) {
        return Ok(());
    }
    if !is_folder {
        files.push(path.to_owned());
        return Ok(());
    }
    for entry in entries(path).map_err(&unreadable)? {
        let hidden = entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_result = entry.ends_with(MANIFEST) && Manifest::is_in(path);
        let is_toml = entry.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if !hidden && !is_result && (is_toml || entry.is_dir()) {
            gather(&entry, seen, files)?;
        }
    }
    Ok(())
}
