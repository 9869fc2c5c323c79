//! Gridworlds: maps, tiles and movement. Only this module knows of rows and columns.
//!
//! `read` takes a world from its `spec` through `tiles`, `layout` and `size`; `compile` then makes its table.

mod compile;
mod drawing;
mod drawn_policy;
mod fingerprint;
mod generate;
mod layout;
mod movement;
mod moves;
mod read;
mod rules;
mod shape;
mod size;
mod spec;
mod tiles;
mod world;

pub use spec::{TileSpec, WorldSpec};
pub use world::{Cell, World};
