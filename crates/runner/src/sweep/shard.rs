//! Splits a sweep's runs into balanced parts.

use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub const MOST: u64 = 100_000;

    /// Which of `count` shards computes `run`.
    ///
    /// Each stretch of `count` runs gives one to every shard. The deal starts at a scrambled shard each
    /// time, so that a slow solver that recurs at a fixed interval is spread over all of them.
    pub fn of(scenario: &str, run: u64, count: u64) -> u64 {
        (run + xxh3_64_with_seed(scenario.as_bytes(), run / count) % count) % count
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok())) {
            Some((index, count)) if index < count && count <= Self::MOST => Ok(Self { index, count }),
            _ => Err(format!("expected I/N, with I from 0 to N - 1 and N at most {}, as in 0/4", Self::MOST)),
        }
    }
}
