//! Runs and results, drawn for people. Beside `gridworld_core::World`, only this module knows the grid.

mod scale;
pub mod svg;
pub mod text;
