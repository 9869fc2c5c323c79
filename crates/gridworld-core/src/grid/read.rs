//! From `[world]` and `[tiles]` to a checked world.

use std::io;
use std::path::Path;

use super::rules::Rules;
use super::spec::WorldSpec;
use super::world::World;
use super::{layout, tiles};
use crate::input::{Document, Error, Fault, Node, read_text};

impl World {
    /// Reads `[world]` and `[tiles]` from a scenario's text. Map files are relative to the working folder.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        let document = Document::parse("scenario", text)?;
        Self::from_node(&document.root, &|file| read_text(Path::new(file)))
            .map_err(|fault| document.explain(&document.root, &fault))
    }

    /// Reads `[world]` and `[tiles]` from a document's root. `load` fetches the text of a map file.
    pub fn from_node(root: &Node, load: &dyn Fn(&str) -> io::Result<String>) -> Result<Self, Fault> {
        let world = root.get("world").ok_or_else(|| Fault::new("a [world] table is required"))?;
        // The tiles come first: a key that `[world]` lacks may have been written among them.
        let generated = world.get("generate").is_some();
        let tiles = tiles::read(root.get("tiles"), generated).map_err(|fault| fault.under(["tiles"]))?;
        let mut spec: WorldSpec = world.read().map_err(|fault| fault.under(["world"]))?;
        let rules = Rules::take(&mut spec).map_err(|fault| fault.under(["world"]))?;
        let world = layout::lay_out(rules, &spec, tiles, load)?;
        world.check_size().map_err(|fault| fault.under(["world"]))?;
        Ok(world)
    }
}
