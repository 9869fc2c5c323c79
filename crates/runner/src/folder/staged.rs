//! A result that is still being written, under a temporary name.

use std::io::{self, Write};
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
    pub(super) file: NamedTempFile,
    hasher: Hasher,
}

impl Staged {
    /// A sweep's file. It waits in the store, where the next sweep will tidy up after a kill.
    pub fn new(folder: &Folder, name: &str, control: &Control) -> Result<Self, Error> {
        Self::inside(&folder.store, folder, name, control)
    }

    fn inside(place: &Path, folder: &Folder, name: &str, control: &Control) -> Result<Self, Error> {
        let file = control.temporary(|| folder.new_file(place, STAGED))?;
        Ok(Self { name: name.to_owned(), file, hasher: Hasher::default() })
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
        self.file.as_file_mut().write_all(bytes)
    }

    pub(super) fn checksum(&self) -> Checksum {
        self.hasher.checksum()
    }
}
