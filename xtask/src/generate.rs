//! Files that are committed but made from others.

use std::fs;

use anyhow::ensure;

use crate::gridlab::{Gridlab, files_in};
use crate::workspace;

/// The plots that the docs show, as a scenario and a file.
const PICTURES: [(&str, &str); 3] = [
    ("four-rooms", "values.svg"),
    ("cliff", "curves.svg"),
    ("russell-norvig-regions", "map-value_iteration.svg"),
];

pub fn generate(check: bool) -> anyhow::Result<()> {
    let (gridlab, scenarios) = (Gridlab::build()?, workspace().join("scenarios"));
    let mut files = Vec::new();

    // Swept from a copy, so that each manifest finds its scenario where a checkout has it.
    fs::create_dir(gridlab.path("scenarios"))?;
    let mut gallery = "# Generated from scenarios/ by `cargo xtask generate`.\n".to_owned();
    for file in files_in(&scenarios, ".toml")? {
        let (name, text) =
            (file.file_stem().unwrap_or_default().to_string_lossy(), fs::read_to_string(&file)?);
        ensure!(!text.contains("'''"), "{name} must use \"\"\" for its strings");
        gallery += &format!("\n{name} = '''\n{text}'''\n");
        let copy = format!("scenarios/{name}.toml");
        fs::write(gridlab.path(&copy), text)?;
        gridlab.run(&["sweep", &copy])?;
        // The manifest has the summary's checksum, without which a sweep in a fresh clone could not replace it.
        for kept in ["summary.csv", "manifest.toml"].map(|file| format!("results/{name}/{file}")) {
            files.push((fs::read(gridlab.path(&kept))?, kept));
        }
    }
    files.push((gallery.into_bytes(), "crates/runner/templates/gallery.toml".to_owned()));
    gridlab.run(&["schema"])?;
    files.push((fs::read(gridlab.path("stdout"))?, "docs/scenario.schema.json".to_owned()));
    for (scenario, picture) in PICTURES {
        gridlab.run(&["plot", &format!("results/{scenario}")])?;
        files.push((
            fs::read(gridlab.path(&format!("results/{scenario}/{picture}")))?,
            format!("docs/pictures/{scenario}.svg"),
        ));
    }

    files.retain(|(bytes, path)| fs::read(workspace().join(path)).ok().as_ref() != Some(bytes));
    let stale: Vec<&str> = files.iter().map(|(_, path)| &**path).collect();
    ensure!(!check || stale.is_empty(), "out of date; run `cargo xtask generate`:\n  {}", stale.join("\n  "));
    for (bytes, path) in &files {
        let target = workspace().join(path);
        fs::create_dir_all(target.parent().unwrap_or(workspace()))
            .and_then(|()| fs::write(&target, bytes))?;
        println!("wrote {path}");
    }
    Ok(())
}
