//! Ctrl-C: tidies up and exits at once. Finished runs are already on disk, so nothing waits for a solver.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

type Chore = Box<dyn FnOnce() + Send>;

static CHORES: Mutex<BTreeMap<u64, Chore>> = Mutex::new(BTreeMap::new());

pub fn install() -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(|| {
        // The lock is held to the end, so no other thread gets past its own tidying to report a failure.
        let mut chores = CHORES.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        std::mem::take(&mut *chores).into_values().for_each(|chore| chore());
        let _ = writeln!(std::io::stderr(), "\ninterrupted");
        std::process::exit(130);
    })?)
}

/// While this lives, an interruption runs its chore.
pub struct OnInterrupt(u64);

impl OnInterrupt {
    pub fn new(chore: impl FnOnce() + Send + 'static) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = NEXT.fetch_add(1, Ordering::Relaxed);
        CHORES.lock().expect("chores do not panic").insert(id, Box::new(chore));
        Self(id)
    }
}

impl Drop for OnInterrupt {
    fn drop(&mut self) {
        CHORES.lock().expect("chores do not panic").remove(&self.0);
    }
}

/// Runs `action` whole: an interruption waits until it is over.
pub fn deferred<T>(action: impl FnOnce() -> T) -> T {
    let _held = CHORES.lock().expect("chores do not panic");
    action()
}
