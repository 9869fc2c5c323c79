//! The segment files of one store: finding records in them, and appending to this process's own.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::frame::{HEADER, Header, MAGIC};
use super::index::{Entry, Index, IndexBuilder};
use super::key::Key;
use super::record::Record;
use super::spill::read_at;
use crate::control::lock;
use crate::error::Error;
use crate::folder::{Folder, Reuse};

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
    /// The runs that are not to be reused are left alone but not seen.
    pub fn open(folder: &'f Folder, reuse: &Reuse) -> Result<Self, Error> {
        let segments = folder.segments(reuse)?;
        let mut builder = IndexBuilder::new();
        for (segment, path) in segments.iter().enumerate() {
            scan(path, segment as u64, |entry| builder.add(entry)).map_err(Error::reading(path))?;
        }
        let index =
            builder.finish().map_err(|source| Error::Write { folder: std::env::temp_dir(), source })?;
        Ok(Self { folder, segments, index, open: Mutex::default(), own: Mutex::default() })
    }

    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    /// The newest sound record under `key` that is `enough`.
    pub fn find(&self, key: Key, enough: &dyn Fn(&Record) -> bool) -> Result<Option<Record>, Error> {
        let entries = self.index.find(key as u64);
        for entry in entries.map_err(|source| Error::Read { path: std::env::temp_dir(), source })? {
            let record =
                self.read(entry, key).map_err(Error::reading(&self.segments[entry.segment as usize]))?;
            if let Some(record) = record.filter(enough) {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }

    fn read(&self, entry: Entry, key: Key) -> io::Result<Option<Record>> {
        let file = {
            let mut open = lock(&self.open);
            if !open.contains_key(&entry.segment) {
                if open.len() >= MOST_OPEN {
                    open.clear();
                }
                open.insert(entry.segment, Arc::new(File::open(&self.segments[entry.segment as usize])?));
            }
            open[&entry.segment].clone()
        };
        let mut bytes = vec![0; entry.length as usize];
        read_at(&file, entry.offset, &mut bytes)?;
        let (header, payload) = bytes.split_first_chunk().expect("an entry's length includes its header");
        Ok(Header::parse(header).filter(|header| header.key == key).and_then(|header| header.open(payload)))
    }

    /// Hands whole records to the operating system, which keeps them even if this process is killed.
    pub fn append(&self, records: &[u8]) -> Result<(), Error> {
        if records.is_empty() {
            return Ok(());
        }
        let mut own = lock(&self.own);
        let file = own.take().map_or_else(|| self.folder.new_segment(), Ok)?;
        own.insert(file).write_all(records).map_err(self.folder.cannot_write())
    }

    /// Waits until the new records are on disk. A network file system may report a full disk only now.
    pub fn close(self) -> Result<(), Error> {
        lock(&self.own).as_ref().map_or(Ok(()), File::sync_data).map_err(self.folder.cannot_write())
    }
}

/// Reports every record with a sound header. After damage it looks for the next one.
fn scan(path: &Path, segment: u64, mut found: impl FnMut(Entry) -> io::Result<()>) -> io::Result<()> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let (mut reader, mut offset) = (BufReader::with_capacity(1 << 16, file), 0);
    let mut bytes = [0; HEADER];
    while size - offset >= HEADER as u64 {
        reader.read_exact(&mut bytes)?;
        let step = match Header::parse(&bytes).filter(|header| header.length <= size - offset - HEADER as u64)
        {
            Some(header) => {
                let length = HEADER as u64 + header.length;
                found(Entry { key: header.key as u64, segment, offset, length }).map(|()| length)?
            }
            None => 1 + bytes[1..].iter().position(|&byte| byte == MAGIC[0]).unwrap_or(HEADER - 1) as u64,
        };
        reader.seek_relative(step as i64 - HEADER as i64)?;
        offset += step;
    }
    Ok(())
}
