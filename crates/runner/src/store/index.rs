//! Finds records by key, in memory that does not grow with their number.
//!
//! It is rebuilt from the records' headers at each start, so there is no index on disk to go stale.
//! Entries are dealt into buckets by key, each bucket is sorted, and all but a few fences spill to a
//! temporary file.

use std::io;

use super::frame::{HEADER, Header};
use super::spill::Spill;

/// One for each first byte of a key. A bucket of 100 million runs' entries is sorted in 13 MB.
const BUCKETS: usize = 256;
/// Entries read by one lookup.
const PAGE: usize = 32;
/// The bytes of an [`Entry`].
const ENTRY: usize = 32;
/// A smaller index never touches the disk.
const IN_MEMORY: usize = 2 << 20;

/// Where a record is. Entries sort by key, and then the newest segment first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    /// The low half of the key.
    pub key: u64,
    pub segment: u64,
    pub offset: u64,
    /// Its bytes, header included, so that one read fetches it.
    pub length: u64,
}

impl Entry {
    /// The record whose `header` is at `offset`, if it fits in the `room` after that header.
    pub fn of(header: &[u8; HEADER], segment: u64, offset: u64, room: u64) -> Option<Self> {
        let header = Header::parse(header).filter(|header| header.length <= room)?;
        Some(Self { key: header.key as u64, segment, offset, length: HEADER as u64 + header.length })
    }

    fn to_bytes(self) -> [[u8; 8]; 4] {
        [self.key, self.segment, self.offset, self.length].map(u64::to_le_bytes)
    }

    fn all_in(bytes: &[u8]) -> impl Iterator<Item = Entry> {
        let words =
            bytes.as_chunks::<8>().0.as_chunks::<4>().0.iter().map(|words| words.map(u64::from_le_bytes));
        words.map(|[key, segment, offset, length]| Entry { key, segment, offset, length })
    }
}

pub(super) struct IndexBuilder {
    /// Each bucket's unwritten entries, and where its written pages are.
    buckets: Vec<(Vec<u8>, Vec<u64>)>,
    pages: Spill,
}

impl IndexBuilder {
    /// What each bucket holds back, which bounds the memory at 2 MB.
    const SPILLED_PAGE: usize = 256 * ENTRY;

    pub fn new() -> Self {
        Self { buckets: vec![Default::default(); BUCKETS], pages: Spill::default() }
    }

    pub fn add(&mut self, entry: Entry) -> io::Result<()> {
        let (open, written) = &mut self.buckets[(entry.key >> 56) as usize];
        open.extend_from_slice(entry.to_bytes().as_flattened());
        if open.len() == Self::SPILLED_PAGE {
            written.push(self.pages.len());
            self.pages.append(open, IN_MEMORY / 4)?;
            open.clear();
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<Index> {
        let (mut index, mut count) = (Index::default(), 0);
        for (mut bytes, written) in self.buckets {
            for offset in written {
                let start = bytes.len();
                bytes.resize(start + Self::SPILLED_PAGE, 0);
                self.pages.read(offset, &mut bytes[start..])?;
            }
            let mut entries: Vec<Entry> = Entry::all_in(&bytes).collect();
            entries.sort_unstable();
            for entry in entries {
                index.fences.extend((count % PAGE == 0).then_some(entry.key));
                index.entries.append(entry.to_bytes().as_flattened(), IN_MEMORY)?;
                count += 1;
            }
        }
        Ok(index)
    }
}

#[derive(Default)]
pub(super) struct Index {
    /// The first key of each page.
    fences: Vec<u64>,
    entries: Spill,
}

impl Index {
    pub fn find(&self, key: u64) -> io::Result<Vec<Entry>> {
        let mut found = Vec::new();
        let first = self.fences.partition_point(|&fence| fence < key).saturating_sub(1);
        for page in (first..self.fences.len()).take_while(|&page| self.fences[page] <= key) {
            let (offset, mut bytes) = ((page * PAGE * ENTRY) as u64, [0; PAGE * ENTRY]);
            let bytes = &mut bytes[..((self.entries.len() - offset) as usize).min(PAGE * ENTRY)];
            self.entries.read(offset, bytes)?;
            found.extend(Entry::all_in(bytes).filter(|entry| entry.key == key));
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_is_found_after_spilling_to_disk() {
        let key = |n: u64| (n / 2).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut builder = IndexBuilder::new();
        (0..300_000)
            .for_each(|n| builder.add(Entry { key: key(n), segment: n % 2, offset: n, length: 1 }).unwrap());
        let index = builder.finish().unwrap();
        assert!(index.entries.len() > IN_MEMORY as u64);
        for n in (0..300_000).step_by(14) {
            let offsets: Vec<u64> = index.find(key(n)).unwrap().iter().map(|entry| entry.offset).collect();
            assert_eq!(offsets, [n, n + 1]);
        }
        assert!(index.find(key(400_000)).unwrap().is_empty());
    }
}
