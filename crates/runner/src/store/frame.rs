//! The bytes that keep a record.
//!
//! `GLR1`, the key (16 bytes), the payload's length (8) and checksum (8), a checksum of those (4), and the
//! payload. Integers are little-endian and checksums are XXH3. The payload is the record in postcard's
//! encoding, and from format 2 on then its named figures, if it has any.

use xxhash_rust::xxh3::xxh3_64;

use super::key::Key;
use super::record::Record;

pub(super) const MAGIC: &[u8; 4] = b"GLR1";
pub(super) const HEADER: usize = 40;

/// What a header says, once its checksum has passed.
pub(super) struct Header {
    pub key: Key,
    pub length: u64,
    checksum: u64,
}

impl Header {
    pub fn parse(bytes: &[u8; HEADER]) -> Option<Self> {
        let (fields, check) = bytes.split_last_chunk::<4>()?;
        let (key, rest) = fields.strip_prefix(MAGIC)?.split_first_chunk()?;
        let (length, checksum) = rest.split_first_chunk()?;
        (u32::from_le_bytes(*check) == xxh3_64(fields) as u32).then_some(Self {
            key: Key::from_le_bytes(*key),
            length: u64::from_le_bytes(*length),
            checksum: u64::from_le_bytes(checksum.try_into().ok()?),
        })
    }

    /// The record, unless `payload` is damaged.
    pub fn open(&self, payload: &[u8]) -> Option<Record> {
        let (mut record, rest): (Record, _) =
            (xxh3_64(payload) == self.checksum).then(|| postcard::take_from_bytes(payload).ok())??;
        if !rest.is_empty() {
            record.named = postcard::from_bytes(rest).ok()?;
        }
        Some(record)
    }
}

impl Record {
    pub fn append_to(&self, key: Key, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.resize(start + HEADER, 0);
        *bytes = postcard::to_extend(self, std::mem::take(bytes)).expect("plain data serializes");
        if !self.named.is_empty() {
            *bytes = postcard::to_extend(&self.named, std::mem::take(bytes)).expect("plain data serializes");
        }
        let (header, payload) = bytes[start..].split_at_mut(HEADER);
        header[..4].copy_from_slice(MAGIC);
        header[4..20].copy_from_slice(&key.to_le_bytes());
        header[20..28].copy_from_slice(&(payload.len() as u64).to_le_bytes());
        header[28..36].copy_from_slice(&xxh3_64(payload).to_le_bytes());
        let check = xxh3_64(&header[..36]) as u32;
        header[36..].copy_from_slice(&check.to_le_bytes());
    }
}
