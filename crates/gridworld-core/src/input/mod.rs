//! Reading TOML so that any value can be replaced by its path, and any error points at a line.

mod de;
mod document;
mod error;
mod node;
mod printable;
mod values;

pub use document::{Document, read_text};
pub use error::{Error, Fault, suggestion};
pub use node::{Node, Value};
pub use printable::printable;
pub use values::{Form, Fraction, Random, Real};
