//! The library, used as another program would.

mod extending;
mod manifests;

use runner::{Counts, Folder, Lab, Reuse};

fn sweep(lab: &Lab, name: &str, text: &str, folder: &Folder) -> Counts {
    lab.sweep(&lab.load_text(name, text, &[]).unwrap(), folder, &Reuse::All).unwrap().counts
}
