//! Work on every state, shared among threads where that pays.

use rayon::prelude::*;

/// Fewer states than this take about as long as waking a second thread.
pub(super) const PER_THREAD: usize = 8192;

/// Collects `of` each index below `count`, on several threads if there are enough.
#[inline]
pub(super) fn collect_each<T: Default + Send>(count: usize, of: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut items: Vec<T> = std::iter::repeat_with(T::default).take(count).collect();
    fill_parts(&mut items, &|first, part| {
        part.iter_mut().zip(first..).for_each(|(item, index)| *item = of(index))
    });
    items
}

/// `fill` is not a type parameter, so rayon's machinery is compiled once for each type of item.
fn fill_parts<T: Send>(items: &mut [T], fill: &(dyn Fn(usize, &mut [T]) + Sync)) {
    if items.len() < 2 * PER_THREAD {
        fill(0, items);
    } else {
        items.par_chunks_mut(PER_THREAD).enumerate().for_each(|(part, items)| fill(part * PER_THREAD, items));
    }
}
