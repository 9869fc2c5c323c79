//! `manifest.toml`: the scenario as it was run, in a file that can itself be run.

use std::collections::BTreeMap;
use std::path::Path;

use gridworld_core::input::Value;
use gridworld_core::{Document, Fault};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scenario;

pub const MANIFEST: &str = "manifest.toml";
const FORMAT: u64 = 1;

/// Written by `gridlab sweep` beside its results.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    /// The version of the result files' format.
    format: u64,
    /// The version of gridlab.
    version: String,
    /// The name of the scenario.
    pub scenario: String,
    /// The `--set` options, which the settings already include.
    overrides: Vec<String>,
    /// The result files.
    pub files: Vec<String>,
    /// The version of each algorithm.
    algorithms: BTreeMap<String, u64>,
    /// The text of each map file, which is used instead of the file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    maps: BTreeMap<String, String>,
}

impl Manifest {
    /// The manifest in a result folder, if it has a readable one.
    pub fn read(folder: &Path) -> Option<Self> {
        Document::read(&folder.join(MANIFEST)).ok()?.root.get("manifest")?.read().ok()
    }

    pub(super) fn into_maps(self) -> Result<BTreeMap<String, String>, Fault> {
        if self.format > FORMAT {
            let advice =
                format!("written by gridlab {}, in a newer format; upgrade to read it", self.version);
            return Err(Fault::new(advice).under(["manifest", "format"]));
        }
        Ok(self.maps)
    }
}

impl Scenario {
    /// The text of the manifest that goes beside `files`.
    pub fn manifest(&self, files: Vec<String>) -> anyhow::Result<String> {
        let maps = self.maps.lock().expect("reading a map does not panic");
        let manifest = Manifest {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            scenario: self.name.clone(),
            overrides: self.overrides.clone(),
            files,
            algorithms: self
                .blocks
                .iter()
                .map(|b| (b.kind.name().to_owned(), b.kind.version().into()))
                .collect(),
            maps: maps.iter().map(|(file, text)| (file.clone(), text.replace("\r\n", "\n"))).collect(),
        };
        let mut root = self.document.root.clone();
        // Each axis is one key, because nesting them would regroup them and renumber the runs.
        for axis in &self.axes {
            if !matches!(
                root.find(&axis.path[..axis.path.len() - 1]).map(|node| &node.value),
                Some(Value::List(_))
            ) {
                root.remove(&axis.path);
            }
            root.set(&["sweep", &axis.name], axis.node().clone());
        }
        let mut document = root.to_toml();
        if let Some(table) = document.as_table_mut() {
            table.insert("manifest".to_owned(), toml::Value::try_from(manifest)?);
        }
        Ok(format!(
            "# The scenario behind these results. Any gridlab command runs it.\n\n{}",
            toml::to_string(&document)?
        ))
    }
}
