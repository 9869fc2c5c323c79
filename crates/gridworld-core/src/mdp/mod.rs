//! A finite decision process and its policies. Nothing here knows of rows and columns.

mod action;
mod policy;
mod table;

pub use action::{Action, ActionSet, MAX_ACTIONS};
pub use policy::Policy;
pub use table::{Outcome, Row, Table, Target};
