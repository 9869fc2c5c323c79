//! Splits a sweep's runs into balanced parts.

use std::fmt;
use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// One of several equal parts of a sweep, written `index/count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

/// An index and a count, or a text, that is no [`Shard`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoShard;

impl Shard {
    /// The most shards of one sweep.
    pub const MOST: u64 = 100_000;

    /// Part `index`, from 0, of `count`.
    pub fn new(index: u64, count: u64) -> Result<Self, NoShard> {
        if index < count && count <= Self::MOST { Ok(Self { index, count }) } else { Err(NoShard) }
    }

    /// How many parts there are.
    pub fn count(self) -> u64 {
        self.count
    }

    pub(super) fn has(self, folder_name: &str, run: u64) -> bool {
        Self::index_of(folder_name, run, self.count) == self.index
    }

    /// Which of `count` shards computes `run`.
    ///
    /// Each stretch of `count` runs gives one to every shard. It starts at a scrambled shard each time, so that
    /// a slow solver that recurs at a fixed interval is spread over all of them.
    pub(super) fn index_of(folder_name: &str, run: u64, count: u64) -> u64 {
        (run + xxh3_64_with_seed(folder_name.as_bytes(), run / count) % count) % count
    }
}

impl FromStr for Shard {
    type Err = NoShard;

    fn from_str(text: &str) -> Result<Self, NoShard> {
        let (index, count) = text.split_once('/').ok_or(NoShard)?;
        Self::new(index.parse().or(Err(NoShard))?, count.parse().or(Err(NoShard))?)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl fmt::Display for NoShard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected I/N, with I from 0 to N - 1 and N at most {}, as in 0/4", Shard::MOST)
    }
}

impl std::error::Error for NoShard {}
