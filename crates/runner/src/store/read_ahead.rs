//! One reader's buffer over a segment. Runs are mostly wanted in the order that they were written.

use std::fs::File;
use std::io;

use super::frame::Header;
use super::index::Entry;
use super::spill::read_at;

/// The least that is read at once: some dozens of small records, for little more than the price of one.
const LEAST_READ: u64 = 8 << 10;

#[derive(Default)]
pub struct ReadAhead {
    segment: u64,
    /// Where `bytes` start in it.
    offset: u64,
    bytes: Vec<u8>,
    /// Where in `bytes` the record that was taken last ends.
    taken: usize,
}

impl ReadAhead {
    pub(super) fn holds(&self, entry: Entry) -> bool {
        let end = self.offset + self.bytes.len() as u64;
        entry.segment == self.segment && self.offset <= entry.offset && entry.offset + entry.length <= end
    }

    /// Reads from `entry` on, in a `file` of `size` bytes.
    pub(super) fn fill(&mut self, entry: Entry, file: &File, size: u64) -> io::Result<()> {
        // A failed read must leave nothing that seems to be held.
        *self = Self::default();
        let mut bytes = vec![0; entry.length.max(LEAST_READ).min(size - entry.offset) as usize];
        read_at(file, entry.offset, &mut bytes)?;
        *self = Self { segment: entry.segment, offset: entry.offset, bytes, taken: 0 };
        Ok(())
    }

    /// Gives `open` the header and payload of an entry that it [holds](Self::holds), if the header is sound.
    pub(super) fn take<T>(&mut self, entry: Entry, open: impl Fn(Header, &[u8]) -> Option<T>) -> Option<T> {
        let start = (entry.offset - self.offset) as usize;
        self.taken = start + entry.length as usize;
        let (header, payload) = self.bytes[start..self.taken].split_first_chunk()?;
        let opened = Header::parse(header).and_then(|header| open(header, payload));
        // A large world's record should not stay in memory twice.
        if entry.length > LEAST_READ {
            *self = Self::default();
        }
        opened
    }

    /// The entry after the one that was taken last, if all of it is held.
    pub(super) fn next(&self) -> Option<Entry> {
        let (header, rest) = self.bytes[self.taken..].split_first_chunk()?;
        Entry::of(header, self.segment, self.offset + self.taken as u64, rest.len() as u64)
    }
}
