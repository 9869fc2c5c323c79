//! A scenario's result folder: where its files are, who may work in it, and which files may be replaced.
//!
//! gridlab replaces or deletes only what it wrote and nobody has changed since.

mod checksum;
mod location;
mod locks;
mod ownership;
mod publish;
mod results;
mod staged;

pub use location::{Folder, Reuse, StoreMark};
pub use locks::FolderLock;
pub use publish::Replaced;
pub use results::ResultFile;
pub(crate) use staged::Staged;
