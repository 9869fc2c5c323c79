//! Many short lists in two allocations.

use std::ops::Index;

/// A list of lists, stored end to end.
#[derive(Clone, Debug)]
pub(crate) struct Lists<T> {
    /// Where each list starts in `items`, and then where the last one ends.
    pub bounds: Vec<u32>,
    pub items: Vec<T>,
}

impl<T> Lists<T> {
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        let mut bounds = Vec::with_capacity(lists + 1);
        bounds.push(0);
        Self { bounds, items: Vec::with_capacity(items) }
    }

    /// Makes a list of the items pushed since the last one.
    #[inline]
    pub fn close(&mut self) {
        self.bounds.push(u32::try_from(self.items.len()).expect("the limit on outcomes keeps lists short"));
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.close();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn range(&self, list: usize) -> std::ops::Range<usize> {
        self.bounds[list] as usize..self.bounds[list + 1] as usize
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.len()).map(|list| &self[list])
    }
}

impl<T: Copy + Default> Lists<T> {
    /// Sorts `(list, item)` pairs into `count` lists, keeping their order.
    pub fn group(count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut bounds = vec![0u32; count + 2];
        pairs.clone().for_each(|(list, _)| bounds[list + 2] += 1);
        for list in 2..bounds.len() {
            bounds[list] += bounds[list - 1];
        }
        let mut items = vec![T::default(); bounds[count + 1] as usize];
        pairs.for_each(|(list, item)| {
            items[bounds[list + 1] as usize] = item;
            bounds[list + 1] += 1;
        });
        bounds.pop();
        Self { bounds, items }
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }
}
