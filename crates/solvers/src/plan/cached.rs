//! A value that is worked out on first use, without ever blocking a thread.

use std::sync::OnceLock;

/// Threads that ask at the same time each do the work. Making one wait could deadlock: while the worker
/// waits on rayon, it may pick up another job that asks for the same value.
pub(super) struct Cached<T>(OnceLock<T>);

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Cached<T> {
    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }

    #[inline]
    pub fn get_or(&self, work_out: impl FnOnce() -> T) -> &T {
        self.0.get().unwrap_or_else(|| {
            let value = work_out();
            self.0.get_or_init(|| value)
        })
    }
}
