//! Where a scenario's results are, and the names of gridlab's own files there.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use tempfile::NamedTempFile;

use super::checksum::{self, Checksum};
use crate::control::lock;
use crate::error::Error;
use crate::scenario::{Manifest, Scenario, entries};

const STORE: &str = "store";
/// A file with a new name is `gridlab-<20 digits>-<8 letters or digits>` and then one of these.
pub(super) const SEGMENT: &str = ".runs1";
pub(super) const STAGED: &str = ".staged";
/// Holds the count of shards.
const SHARDS: &str = "gridlab-shards";
/// Locked by the one process that may write the result files.
pub(super) const WRITER_LOCK: &str = "gridlab-lock";

/// Which stored runs a sweep may use.
#[derive(Clone, Debug)]
pub enum Reuse {
    /// Every one.
    All,
    /// None: every run is computed again.
    Nothing,
    /// Those of processes that began to store runs after this mark was taken.
    After(StoreMark),
}

/// What a store held at some moment; see [`Folder::mark`].
#[derive(Clone, Debug)]
pub struct StoreMark(Vec<PathBuf>);

/// A file's size and time of change.
type Stamp = (u64, Option<SystemTime>);

/// The folder of one scenario's results. It need not exist yet.
pub struct Folder {
    path: PathBuf,
    pub(super) store: PathBuf,
    /// Result files can be gigabytes, and are looked at both before and after a sweep.
    checksums: Mutex<HashMap<String, (Stamp, Checksum)>>,
}

fn has_new_name(path: &Path, suffix: &str) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or("");
    let parts = name.strip_prefix("gridlab-").and_then(|rest| rest.strip_suffix(suffix)?.split_once('-'));
    parts.is_some_and(|(time, random)| time.len() == 20 && time.parse::<u128>().is_ok() && random.len() == 8)
}

impl Folder {
    /// The folder at `path`.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { store: path.join(STORE), path, checksums: Mutex::default() }
    }

    /// The folder of `scenario` inside `out`.
    pub fn of(scenario: &Scenario, out: impl AsRef<Path>) -> Self {
        Self::at(out.as_ref().join(scenario.folder_name()))
    }

    /// `path` if it is a result folder, or else the result folders directly inside it.
    pub fn all_under(path: &Path) -> Result<Vec<Self>, Error> {
        if path.is_file() {
            let beside =
                path.parent().map(Self::at).filter(Self::is_in_use_for_results).map(|folder| folder.path);
            let folder =
                beside.unwrap_or_else(|| Path::new("results").join(path.file_stem().unwrap_or_default()));
            return Err(Error::NoFolder { path: path.to_owned(), folder });
        }
        let inside = entries(path).map_err(Error::unreadable(path))?.into_iter().map(Self::at);
        let folders: Vec<Self> = match Self::at(path) {
            own if own.is_in_use_for_results() => vec![own],
            _ => inside.filter(Self::is_in_use_for_results).collect(),
        };
        if folders.is_empty() { Err(Error::NoResults { path: path.to_owned() }) } else { Ok(folders) }
    }

    fn is_in_use_for_results(&self) -> bool {
        Manifest::is_in(&self.path) || self.store.join(WRITER_LOCK).is_file() || self.shards().is_some()
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Remembers which runs are stored now, for [`Reuse::After`].
    pub fn mark(&self) -> Result<StoreMark, Error> {
        self.files(SEGMENT).map(StoreMark)
    }

    /// How many shards the sweep was last split into.
    pub fn shards(&self) -> Option<u64> {
        fs::read_to_string(self.store.join(SHARDS)).ok()?.parse().ok().filter(|&count| count > 0)
    }

    pub(crate) fn note_shards(&self, count: u64) -> Result<(), Error> {
        if self.shards() == Some(count) {
            Ok(())
        } else {
            self.write_whole(&self.store.join(SHARDS), &count.to_string())
        }
    }

    pub(crate) fn cannot_write(&self) -> impl Fn(io::Error) -> Error {
        |source| Error::Write { folder: self.path.clone(), source }
    }

    /// Replaces one of gridlab's own small files whole.
    pub(super) fn write_whole(&self, path: &Path, text: &str) -> Result<(), Error> {
        let mut file = self.new_file(&self.store, ".new")?;
        let written = file.write_all(text.as_bytes()).and_then(|()| Ok(file.persist(path)?));
        written.map(drop).map_err(self.cannot_write())
    }

    /// The store's files of one kind, the oldest first.
    pub(super) fn files(&self, suffix: &str) -> Result<Vec<PathBuf>, Error> {
        match entries(&self.store) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            listed => {
                let paths = listed.map_err(Error::reading(&self.store))?.into_iter();
                Ok(paths.filter(|path| has_new_name(path, suffix)).collect())
            }
        }
    }

    /// Removes the store's files of one kind, and returns the bytes freed.
    pub(super) fn remove(&self, suffix: &str) -> Result<u64, Error> {
        let remove =
            |path: &PathBuf| path.metadata().and_then(|about| fs::remove_file(path).map(|()| about.len()));
        self.files(suffix)?.iter().map(remove).sum::<io::Result<u64>>().map_err(self.cannot_write())
    }

    /// The newest first.
    pub(crate) fn segments(&self, reuse: &Reuse) -> Result<Vec<PathBuf>, Error> {
        let is_reused = |segment: &PathBuf| match reuse {
            Reuse::All => true,
            Reuse::Nothing => false,
            Reuse::After(StoreMark(earlier)) => earlier.binary_search(segment).is_err(),
        };
        Ok(self.files(SEGMENT)?.into_iter().rev().filter(is_reused).collect())
    }

    /// A file with a new name, which disappears unless it is kept.
    pub(super) fn new_file(&self, folder: &Path, suffix: &str) -> Result<NamedTempFile, Error> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let prefix = format!("gridlab-{now:020}-");
        // Opened here, so that it gets the usual permissions and not those of a private temporary file.
        let create = |path: &Path| File::create_new(path);
        let made =
            tempfile::Builder::new().prefix(&prefix).rand_bytes(8).suffix(suffix).make_in(folder, create);
        made.map_err(self.cannot_write())
    }

    pub(crate) fn new_segment(&self) -> Result<File, Error> {
        let kept = self.new_file(&self.store, SEGMENT)?.keep();
        kept.map(|(file, _)| file).map_err(|failed| self.cannot_write()(failed.error))
    }

    /// The checksum of one of the folder's files.
    pub(super) fn checksum(&self, name: &str) -> Result<Checksum, Error> {
        let path = self.path.join(name);
        let about = path.metadata().map_err(Error::reading(&path))?;
        let (stamp, mut known) = ((about.len(), about.modified().ok()), lock(&self.checksums));
        if known.get(name).is_none_or(|(earlier, _)| *earlier != stamp) {
            known.insert(name.to_owned(), (stamp, checksum::of_file(&path).map_err(Error::reading(&path))?));
        }
        Ok(known[name].1.clone())
    }
}
