//! A finished run, and the bytes that keep it.
//!
//! Format 1: `GLR1`, the key (16 bytes), the payload's length (8) and checksum (8), a checksum of those
//! (4), and the payload in postcard's encoding. Integers are little-endian and checksums are XXH3.
//! Changing any type that a [`Record`] holds changes the format.

use gridworld_core::ActionSet;
use serde::{Deserialize, Serialize};
use solvers::learn::{CurvePoint, Totals};
use solvers::plan::{Assessment, Status};
use xxhash_rust::xxh3::xxh3_64;

/// Identifies a run by its world, algorithm, settings and seed.
pub type Key = u128;

pub(super) const MAGIC: &[u8; 4] = b"GLR1";
pub(super) const HEADER: usize = 40;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub status: Status,
    pub work: Work,
    pub start_value: Option<f64>,
    pub assessment: Option<Assessment>,
    pub curve: Vec<CurvePoint>,
    pub cells: Option<Cells>,
    pub seconds: Seconds,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    Planned { iterations: u64, error_bound: f64 },
    Learned(Totals),
}

/// By state. Action sets are empty where no choice matters.
#[derive(Serialize, Deserialize)]
pub struct Cells {
    pub values: Vec<f64>,
    /// The policy picks uniformly from these.
    pub policy: Vec<ActionSet>,
    pub ties: Vec<ActionSet>,
    /// By state, then action.
    pub q_values: Option<Vec<f64>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Seconds {
    pub build: f64,
    pub solve: f64,
    pub evaluate: f64,
}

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
        (xxh3_64(payload) == self.checksum).then(|| postcard::from_bytes(payload).ok())?
    }
}

impl Record {
    pub fn append_to(&self, key: Key, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.resize(start + HEADER, 0);
        *bytes = postcard::to_extend(self, std::mem::take(bytes)).expect("plain data serializes");
        let (header, payload) = bytes[start..].split_at_mut(HEADER);
        header[..4].copy_from_slice(MAGIC);
        header[4..20].copy_from_slice(&key.to_le_bytes());
        header[20..28].copy_from_slice(&(payload.len() as u64).to_le_bytes());
        header[28..36].copy_from_slice(&xxh3_64(payload).to_le_bytes());
        let check = xxh3_64(&header[..36]) as u32;
        header[36..].copy_from_slice(&check.to_le_bytes());
    }
}
