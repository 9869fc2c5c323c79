//! A scenario's result folder: which files in it are ours, and the lock that keeps two sweeps apart.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use gridworld_core::Error;
use tempfile::NamedTempFile;

use crate::scenario::MANIFEST;

const STORE: &str = "store";
/// Our files are named `gridlab-<20 digits>-<8 letters or digits>` and then one of these.
const SEGMENT: &str = ".runs1";
const STAGED: &str = ".staged";
const SHARDS: &str = "gridlab-shards";
const LOCK: &str = "gridlab-lock";

pub struct Folder {
    pub path: PathBuf,
    store: PathBuf,
}

fn is_ours(path: &Path, suffix: &str) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or("");
    let parts = name.strip_prefix("gridlab-").and_then(|rest| rest.strip_suffix(suffix)?.split_once('-'));
    parts.is_some_and(|(time, random)| time.len() == 20 && time.parse::<u128>().is_ok() && random.len() == 8)
}

impl Folder {
    pub fn at(path: PathBuf) -> Self {
        Self { store: path.join(STORE), path }
    }

    /// `path` if it is a result folder, or else the result folders directly inside it.
    pub fn all_under(path: &Path) -> Result<Vec<Self>, Error> {
        let is_result = |folder: &Self| {
            folder.path.join(MANIFEST).is_file()
                || folder.store.join(LOCK).is_file()
                || folder.shards().is_some()
        };
        let inside = path
            .read_dir()
            .map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))?;
        let mut paths: Vec<PathBuf> = inside.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        let own = Some(Self::at(path.to_owned())).filter(is_result);
        let folders =
            own.map_or_else(|| paths.into_iter().map(Self::at).filter(is_result).collect(), |own| vec![own]);
        if folders.is_empty() {
            return Err(Error::new(format!(
                "there are no results in {}; run `gridlab sweep` first",
                path.display()
            )));
        }
        Ok(folders)
    }

    pub fn create(&self) -> anyhow::Result<()> {
        fs::create_dir_all(&self.store).with_context(|| self.cannot_write())
    }

    pub fn cannot_write(&self) -> String {
        format!("cannot write to {}", self.path.display())
    }

    /// Waits until no other sweep or merge is at work here; the lock lasts as long as the returned file.
    ///
    /// A file system without locks is still safe, but two sweeps may then compute the same run.
    pub fn lock(&self) -> anyhow::Result<File> {
        self.create()?;
        let file = File::options().create(true).append(true).open(self.store.join(LOCK));
        let file = file.with_context(|| self.cannot_write())?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                let _ = writeln!(
                    io::stderr(),
                    "waiting for another gridlab to finish in {}",
                    self.path.display()
                );
                file.lock().with_context(|| self.cannot_write())?;
            }
            Err(TryLockError::Error(_)) => return Ok(file),
        }
        // With the lock held, these can only be the leavings of a sweep that was killed.
        self.remove(STAGED)?;
        Ok(file)
    }

    fn files(&self, suffix: &str) -> anyhow::Result<Vec<PathBuf>> {
        let entries =
            self.store.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let entries: Vec<PathBuf> =
            entries.with_context(|| format!("cannot read {}", self.store.display()))?;
        Ok(entries.into_iter().filter(|path| is_ours(path, suffix)).collect())
    }

    /// Returns the bytes freed.
    fn remove(&self, suffix: &str) -> anyhow::Result<u64> {
        let remove =
            |path: &PathBuf| path.metadata().and_then(|about| fs::remove_file(path).map(|()| about.len()));
        self.files(suffix)?.iter().map(remove).sum::<io::Result<u64>>().with_context(|| self.cannot_write())
    }

    /// The newest first.
    pub(super) fn segments(&self) -> anyhow::Result<Vec<PathBuf>> {
        let mut segments = self.files(SEGMENT)?;
        segments.sort_by(|a, b| b.cmp(a));
        Ok(segments)
    }

    fn new_file(&self, suffix: &str) -> anyhow::Result<NamedTempFile> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let prefix = format!("gridlab-{now:020}-");
        // Opened here, so that it gets the usual permissions and not those of a private temporary file.
        let create = |path: &Path| File::create_new(path);
        let made = tempfile::Builder::new()
            .prefix(&prefix)
            .rand_bytes(8)
            .suffix(suffix)
            .make_in(&self.store, create);
        made.with_context(|| self.cannot_write())
    }

    pub(super) fn new_segment(&self) -> anyhow::Result<File> {
        Ok(self.new_file(SEGMENT)?.keep().with_context(|| self.cannot_write())?.0)
    }

    /// A file that disappears unless it is persisted under a result's name.
    pub fn stage(&self) -> anyhow::Result<NamedTempFile> {
        self.new_file(STAGED)
    }

    /// How many shards the sweep was last split into.
    pub fn shards(&self) -> Option<u64> {
        fs::read_to_string(self.store.join(SHARDS)).ok()?.parse().ok().filter(|&count| count > 0)
    }

    pub fn note_shards(&self, count: u64) -> anyhow::Result<()> {
        if self.shards() == Some(count) {
            return Ok(());
        }
        fs::write(self.store.join(SHARDS), count.to_string()).with_context(|| self.cannot_write())
    }
}

/// The `clean` command.
pub fn clean(paths: &[PathBuf]) -> anyhow::Result<()> {
    let folders = paths.iter().map(|path| Folder::all_under(path)).collect::<Result<Vec<_>, _>>()?;
    for folder in folders.iter().flatten() {
        let _lock = folder.lock()?;
        let freed = indicatif::HumanBytes(folder.remove(SEGMENT)?);
        // A closed pipe must not stop the cleaning.
        let _ = writeln!(io::stdout(), "{}: removed {freed} of stored runs", folder.path.display());
    }
    Ok(())
}
