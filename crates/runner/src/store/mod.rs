//! Finished runs, kept in `store/` inside a scenario's result folder.
//!
//! Each process appends to a segment file of its own and never changes another's, so writers need no lock
//! and a network file system needs no atomic append. Every record carries checksums; one that fails them
//! is treated as missing.

mod folder;
mod index;
mod record;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Context;

pub use folder::{Folder, clean};
pub use index::Spill;
use index::{Builder, Entry, Index};
pub use record::{Cells, Key, Record, Seconds, Work};
use record::{HEADER, Header, MAGIC};

/// Segments kept open at once, well under the usual limit of 256 to 1,024 files.
const MOST_OPEN: usize = 128;

pub struct Store<'f> {
    folder: &'f Folder,
    /// The newest first.
    segments: Vec<PathBuf>,
    index: Index,
    open: Mutex<HashMap<u64, Arc<File>>>,
    own: Mutex<Option<File>>,
}

impl<'f> Store<'f> {
    /// With `reuse` false, the runs already stored are left alone but not seen.
    pub fn open(folder: &'f Folder, reuse: bool) -> anyhow::Result<Self> {
        let segments = if reuse { folder.segments()? } else { Vec::new() };
        let mut builder = Builder::new();
        for (segment, path) in segments.iter().enumerate() {
            scan(path, |key, offset| builder.add(Entry { key: key as u64, segment: segment as u64, offset }))
                .with_context(|| format!("cannot read {}", path.display()))?;
        }
        let index = builder.finish().context("cannot write a temporary file")?;
        Ok(Self { folder, segments, index, open: Mutex::default(), own: Mutex::default() })
    }

    /// The newest sound record under `key` that is `enough`.
    pub fn find(&self, key: Key, enough: impl Fn(&Record) -> bool) -> anyhow::Result<Option<Record>> {
        for entry in self.index.find(key as u64)? {
            let path = &self.segments[entry.segment as usize];
            let record = self.read(entry, key).with_context(|| format!("cannot read {}", path.display()))?;
            if let Some(record) = record.filter(&enough) {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }

    fn read(&self, entry: Entry, key: Key) -> io::Result<Option<Record>> {
        let file = {
            let mut open = self.open.lock().expect("opening a file does not panic");
            if !open.contains_key(&entry.segment) {
                if open.len() >= MOST_OPEN {
                    open.clear();
                }
                open.insert(entry.segment, Arc::new(File::open(&self.segments[entry.segment as usize])?));
            }
            open[&entry.segment].clone()
        };
        let mut header = [0; HEADER];
        read_at(&file, entry.offset, &mut header)?;
        let Some(header) = Header::parse(&header).filter(|header| header.key == key) else { return Ok(None) };
        let mut payload = vec![0; header.length as usize];
        read_at(&file, entry.offset + HEADER as u64, &mut payload)?;
        Ok(header.open(&payload))
    }

    /// Hands whole records to the operating system, which keeps them even if this process is killed.
    pub fn append(&self, records: &[u8]) -> anyhow::Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let mut own = self.own.lock().expect("writing a file does not panic");
        let file = own.take().map_or_else(|| self.folder.new_segment(), Ok)?;
        own.insert(file).write_all(records).with_context(|| self.folder.cannot_write())
    }

    /// Waits until the new records are on disk. A network file system may report a full disk only now.
    pub fn close(self) -> anyhow::Result<()> {
        let own = self.own.into_inner().expect("writing a file does not panic");
        own.map_or(Ok(()), |file| file.sync_data()).with_context(|| self.folder.cannot_write())
    }
}

/// Reports the key and offset of every record with a sound header. After damage it looks for the next one.
fn scan(path: &Path, mut found: impl FnMut(Key, u64) -> io::Result<()>) -> io::Result<()> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let (mut reader, mut offset) = (BufReader::with_capacity(1 << 16, file), 0);
    let mut bytes = [0; HEADER];
    while size - offset >= HEADER as u64 {
        reader.read_exact(&mut bytes)?;
        let step = match Header::parse(&bytes).filter(|header| header.length <= size - offset - HEADER as u64)
        {
            Some(header) => found(header.key, offset).map(|()| HEADER as u64 + header.length)?,
            None => 1 + bytes[1..].iter().position(|&byte| byte == MAGIC[0]).unwrap_or(HEADER - 1) as u64,
        };
        reader.seek_relative(step as i64 - HEADER as i64)?;
        offset += step;
    }
    Ok(())
}

/// Reads without moving a shared cursor, so that threads can share the file.
fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset);
    #[cfg(windows)]
    match std::os::windows::fs::FileExt::seek_read(file, bytes, offset)? {
        0 if !bytes.is_empty() => Err(io::ErrorKind::UnexpectedEof.into()),
        read if read < bytes.len() => read_at(file, offset + read as u64, &mut bytes[read..]),
        _ => Ok(()),
    }
}
