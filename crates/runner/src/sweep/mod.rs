//! Running a scenario: cutting it into tasks, fetching or computing each run, and writing the results in order.

mod execute;
mod ordered;
mod shard;
mod tasks;
mod worker;

pub(crate) use execute::Sweep;
pub use execute::Swept;
pub use shard::{NoShard, Shard};
pub use worker::Counts;
