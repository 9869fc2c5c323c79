//! A result that is still being written, under a temporary name.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::checksum::{Checksum, Hasher, signature};
use super::location::{Folder, STAGED};
use crate::control::Control;
use crate::error::Error;

/// It disappears unless it is put in place.
pub struct Staged {
    /// The name that it will have.
    pub(super) name: String,
    file: NamedTempFile,
    hasher: Hasher,
    /// The file that it will replace, for as long as that begins the same. Nothing is written until they differ,
    /// so repeating a sweep needs no room on the disk.
    earlier: Option<Earlier>,
}

struct Earlier {
    file: File,
    /// How many bytes are the same so far.
    same: u64,
    buffer: Vec<u8>,
}

impl Earlier {
    fn goes_on_with(&mut self, bytes: &[u8]) -> bool {
        self.buffer.resize(self.buffer.len().max(bytes.len()), 0);
        let next = &mut self.buffer[..bytes.len()];
        let is_same = self.file.read_exact(next).is_ok() && next == bytes;
        self.same += if is_same { bytes.len() as u64 } else { 0 };
        is_same
    }
}

impl Staged {
    /// A sweep's file. It waits in the store, where the next sweep will tidy up after a kill.
    pub fn new(folder: &Folder, name: &str, control: &Control) -> Result<Self, Error> {
        let earlier = File::open(folder.path().join(name)).ok().map(|file| Earlier {
            file,
            same: 0,
            buffer: Vec::new(),
        });
        Ok(Self { earlier, ..Self::inside(&folder.store, folder, name, control)? })
    }

    fn inside(place: &Path, folder: &Folder, name: &str, control: &Control) -> Result<Self, Error> {
        let file = control.temporary(|| folder.new_file(place, STAGED))?;
        Ok(Self { name: name.to_owned(), file, hasher: Hasher::default(), earlier: None })
    }

    /// A whole file that ends with its own checksum.
    pub(super) fn signed(
        place: &Path,
        folder: &Folder,
        name: &str,
        text: &str,
        control: &Control,
    ) -> Result<Self, Error> {
        let mut staged = Self::inside(place, folder, name, control)?;
        for part in [text, &signature(name, text.as_bytes())] {
            staged.append(part.as_bytes()).map_err(folder.cannot_write())?;
        }
        Ok(staged)
    }

    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.hasher.add(bytes);
        if self.earlier.as_mut().is_some_and(|earlier| earlier.goes_on_with(bytes)) {
            return Ok(());
        }
        self.catch_up()?;
        self.file.as_file_mut().write_all(bytes)
    }

    /// Writes what was only compared so far.
    fn catch_up(&mut self) -> io::Result<()> {
        let Some(Earlier { mut file, same, .. }) = self.earlier.take() else { return Ok(()) };
        file.rewind()?;
        match io::copy(&mut file.take(same), self.file.as_file_mut())? {
            copied if copied == same => Ok(()),
            _ => Err(io::Error::other(format!("{} was changed during the sweep", self.name))),
        }
    }

    pub(super) fn checksum(&self) -> Checksum {
        self.hasher.checksum()
    }

    /// Waits until all of it is on the disk, and gives it with its name.
    pub(super) fn finish(mut self) -> io::Result<(String, NamedTempFile)> {
        self.catch_up()?;
        self.file.as_file().sync_data().map(|()| (self.name, self.file))
    }
}
