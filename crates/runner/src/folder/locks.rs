//! Keeps two sweeps from writing one folder's results at once, and `clean` from emptying a store in use.
//!
//! On a file system without locks nothing waits. That is safe for sweeps, but two may compute the same run.

use std::fs::{self, File, TryLockError};

use super::location::{Folder, SEGMENT, STAGED, WRITER_LOCK};
use crate::control::{Activity, Control};
use crate::error::Error;

/// Shared by every process that reads or appends to the store.
const USERS_LOCK: &str = "gridlab-users";

/// A claim on a result folder, which lasts as long as this value.
pub struct FolderLock {
    _file: File,
}

impl Folder {
    fn lock_file(&self, name: &str) -> Result<File, Error> {
        // A network file system gives a shared lock only to a reader, and a sole one only to a writer.
        let open = |()| File::options().read(true).append(true).create(true).open(self.store.join(name));
        fs::create_dir_all(&self.store).and_then(open).map_err(self.cannot_write())
    }

    /// Creates the folder, and keeps [`Folder::clean`] out of it. Sweeps and shards do this themselves.
    pub fn keep_store(&self) -> Result<FolderLock, Error> {
        let file = self.lock_file(USERS_LOCK)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock_shared() {
            file.lock_shared().map_err(self.cannot_write())?;
        }
        Ok(FolderLock { _file: file })
    }

    /// Waits until no other sweep or merge is at work here.
    pub(crate) fn lock_results(&self, scenario: &str, control: &Control) -> Result<FolderLock, Error> {
        let file = self.lock_file(WRITER_LOCK)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                let _busy = control.begin(scenario, Activity::Waiting(self.path().to_owned()));
                file.lock().map_err(self.cannot_write())?;
            }
            Err(TryLockError::Error(_)) => return Ok(FolderLock { _file: file }),
        }
        // With the lock held, these can only have been left by a sweep that was killed.
        self.remove(STAGED)?;
        Ok(FolderLock { _file: file })
    }

    /// Deletes the stored runs, and returns the bytes freed. It refuses while a sweep or a shard is at work.
    pub fn clean(&self) -> Result<u64, Error> {
        if self.files(SEGMENT)?.is_empty() {
            return Ok(0);
        }
        let file = self.lock_file(USERS_LOCK)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::InUse { folder: self.path().to_owned() }),
            _ => self.remove(SEGMENT),
        }
    }
}
