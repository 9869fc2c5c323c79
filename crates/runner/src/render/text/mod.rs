//! What the terminal shows.

mod backup;
mod digest;
mod export;
mod grid;
mod pick;
mod picture;
mod show;
mod trace;

pub use backup::backup;
pub use digest::digest;
pub use export::export;
pub use pick::Pick;
pub use show::{ShowOptions, show};
pub use trace::{TraceOptions, trace};
