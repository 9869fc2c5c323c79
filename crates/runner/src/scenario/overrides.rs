//! `--set`: edits to a document, and what they do to its axes.

use gridworld_core::{Document, Error};

use super::axis::{self, Axis};

/// Keys of which a table may hold only one, so that setting one drops the others.
const ALTERNATIVES: [&[&str]; 2] = [&["map", "file", "generate"], &["episodes", "steps"]];

/// Applies `overrides`, takes `[sweep]` out of the document, and returns the axes that remain.
pub(super) fn apply(document: &mut Document, overrides: &[String]) -> Result<Vec<Axis>, Error> {
    let mut axes = take_axes(document)?;
    for assignment in overrides {
        let (path, value) = document.parse_assignment("--set", assignment)?;
        if path[0] == "sweep" {
            document.root.set(&path, value);
            for axis in take_axes(document)? {
                axes.retain(|old| !old.path.starts_with(&axis.path) && !axis.path.starts_with(&old.path));
                axes.push(axis);
            }
            continue;
        }
        let group = ALTERNATIVES
            .iter()
            .find(|group| path.len() > 1 && path[0] != "tiles" && group.contains(&&*path[1]));
        for other in group.into_iter().copied().flatten().filter(|&&other| other != path[1]) {
            let rival = [path[0].clone(), other.to_string()];
            document.root.remove(&rival);
            axes.retain(|axis| !axis.path.starts_with(&rival));
        }
        axes.retain(|axis| !axis.path.starts_with(&path));
        for axis in axes.iter_mut() {
            if let Some(within) = path.strip_prefix(&axis.path[..]) {
                axis.set_within(within, &value);
            }
        }
        document.root.set(&path, value);
    }
    Ok(axes)
}

fn take_axes(document: &mut Document) -> Result<Vec<Axis>, Error> {
    let Some(sweep) = document.root.get("sweep") else { return Ok(Vec::new()) };
    let axes =
        axis::read(sweep).map_err(|fault| document.explain(&document.root, &fault.under(["sweep"])))?;
    document.root.remove(&["sweep"]);
    Ok(axes)
}
