//! A buffer that moves to a temporary file as it grows, so that memory stays flat.

use std::fs::File;
use std::io::{self, Write};

/// Bytes that are appended and then read back: the older ones from a file, the newer from memory.
#[derive(Default)]
pub struct Spill {
    file: Option<File>,
    on_disk: u64,
    recent: Vec<u8>,
}

impl Spill {
    pub fn len(&self) -> u64 {
        self.on_disk + self.recent.len() as u64
    }

    /// Moves what is in memory to the file once it passes `limit` bytes.
    pub fn append(&mut self, bytes: &[u8], limit: usize) -> io::Result<()> {
        self.recent.extend_from_slice(bytes);
        if self.recent.len() > limit {
            let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
            let mut file = &*self.file.insert(file);
            io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
            file.write_all(&self.recent)?;
            self.on_disk += self.recent.len() as u64;
            self.recent.clear();
        }
        Ok(())
    }

    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let (older, newer) =
            bytes.split_at_mut((self.on_disk.saturating_sub(offset) as usize).min(bytes.len()));
        if let Some(file) = self.file.as_ref().filter(|_| !older.is_empty()) {
            read_at(file, offset, older)?;
        }
        newer.copy_from_slice(&self.recent[offset.saturating_sub(self.on_disk) as usize..][..newer.len()]);
        Ok(())
    }
}

/// Reads without moving a shared cursor, so that threads can share the file.
pub(super) fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset);
    #[cfg(windows)]
    match std::os::windows::fs::FileExt::seek_read(file, bytes, offset)? {
        0 if !bytes.is_empty() => Err(io::ErrorKind::UnexpectedEof.into()),
        read if read < bytes.len() => read_at(file, offset + read as u64, &mut bytes[read..]),
        _ => Ok(()),
    }
}
