//! Work on every state, shared among threads where that pays.

use rayon::prelude::*;

/// Fewer states than this take about as long as waking a second thread.
pub(super) const PER_THREAD: usize = 8192;

/// Collects `of` each index below `count`, on several threads if there are enough.
pub(super) fn collect_each<T: Send, C: FromIterator<T> + FromParallelIterator<T>>(
    count: usize,
    of: impl Fn(usize) -> T + Sync + Send,
) -> C {
    if count < PER_THREAD {
        (0..count).map(of).collect()
    } else {
        (0..count).into_par_iter().with_min_len(PER_THREAD).map(of).collect()
    }
}
