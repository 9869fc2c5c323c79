//! The largest inputs accepted. Anything past them is refused before it is allocated.

/// Cells in a grid, walls included: twice 4096 x 4096.
pub const CELLS: usize = 1 << 25;
/// Outcomes in a table, summed over states and actions.
pub const OUTCOMES: u64 = 1 << 32;
/// Outcomes of one cell, summed over its actions.
pub const OUTCOMES_PER_CELL: u64 = 1 << 20;
/// Cells that jump times cells they may land on, summed over tiles.
pub const JUMP_PAIRS: u64 = 1 << 25;
/// Named tiles in a world.
pub const TILES: usize = 60_000;
/// Named tiles that end the episode. Each has a column in the results.
pub const TERMINAL_TILES: usize = 256;
/// Bytes in a scenario or map file.
pub const FILE_BYTES: u64 = 1 << 28;
/// The magnitude of any number, which keeps every sum of rewards finite.
pub const MAGNITUDE: f64 = 1e100;
