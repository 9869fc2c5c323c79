//! Passes over the chunks whose inputs have changed.
//!
//! Each pass reaches a little further from the rewards than the last, so values settle in a moving band
//! and a state is backed up about as often in a large world as in a small one. On several threads, each pass
//! trails the one before by more than any link spans, which gives exactly the values of one thread.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use fearless_simd::Simd;

use super::blocks::Blocks;
use super::kernel::with_kernel;
use super::layout::{CHUNK, LinkLayout, PAGE};
use super::momentum::Momentum;
use super::values::{SharedValues, load};

/// With fewer pages than this, passes are too short to overlap.
const PAGES_FOR_THREADS: usize = 256;
/// A band is seldom wide enough for more passes than this to overlap.
const MOST_THREADS: usize = 8;
/// The pass before is usually a page away, which takes about as long as this many spins.
const SPINS: u64 = 200;
const UNKNOWN: usize = usize::MAX;

/// On a cache line of its own, since threads at work on nearby pages mark them constantly.
#[derive(Default)]
#[repr(align(64))]
struct PageMark(AtomicBool);

/// What a pass tells the next one.
#[repr(align(128))]
struct Handover {
    /// The pages before this one are done.
    page: AtomicUsize,
    /// No page before this one is left marked.
    first_marked: AtomicUsize,
}

impl Handover {
    fn new(page: usize, first_marked: usize) -> Self {
        Self { page: page.into(), first_marked: first_marked.into() }
    }
}

fn wait_for(signal: &AtomicUsize, ready: impl Fn(usize) -> bool) -> usize {
    for spins in 0u64.. {
        match signal.load(Acquire) {
            value if ready(value) => return value,
            _ if spins < SPINS => std::hint::spin_loop(),
            _ => std::thread::yield_now(),
        }
    }
    unreachable!("the range has no end")
}

#[inline(never)]
fn snapshot(values: &SharedValues) -> [f64; CHUNK] {
    std::array::from_fn(|at| values.get(at).map_or(0.0, load))
}

/// The change in a value that makes its chunk mark its readers.
#[derive(Clone, Copy)]
pub(super) enum Threshold {
    Absolute(f64),
    /// A share of the value itself, or of the least number with all its digits.
    Relative(f64),
}

impl Threshold {
    #[inline]
    pub fn is_passed(self, old: f64, new: f64) -> bool {
        match self {
            Self::Absolute(most) => (new - old).abs() > most,
            Self::Relative(share) => (new - old).abs() * share.recip() > new.abs().max(f64::MIN_POSITIVE),
        }
    }

    /// Kept out of line, so that each shape of the kernel does not have its own copy.
    #[inline(never)]
    fn is_passed_by_any(self, before: &[f64; CHUNK], values: &SharedValues) -> bool {
        before.iter().zip(values).any(|(&old, new)| self.is_passed(old, load(new)))
    }
}

pub(super) struct Passes<'s> {
    layout: &'s LinkLayout,
    blocks: &'s Blocks,
    values: &'s SharedValues,
    pub threshold: Threshold,
    momenta: Vec<Momentum>,
    marked_chunks: Vec<AtomicBool>,
    marked_pages: Vec<PageMark>,
    /// The passes since the start or the last restart.
    done: usize,
    first_marked: usize,
}

impl<'s> Passes<'s> {
    pub fn new(
        layout: &'s LinkLayout,
        blocks: &'s Blocks,
        values: &'s SharedValues,
        threshold: Threshold,
    ) -> Self {
        fn blank<T: Default>(count: usize) -> Vec<T> {
            std::iter::repeat_with(T::default).take(count).collect()
        }
        let (marked_chunks, marked_pages) = (blank(layout.readers.len()), blank(layout.reach.len()));
        Self {
            layout,
            blocks,
            values,
            threshold,
            momenta: blank(layout.readers.len()),
            marked_chunks,
            marked_pages,
            done: 0,
            first_marked: 0,
        }
    }

    #[inline(always)]
    fn mark(&self, chunk: usize) {
        self.marked_chunks[chunk].store(true, Relaxed);
        self.marked_pages[chunk / PAGE].0.store(true, Relaxed);
    }

    /// Makes the next pass back up `chunks`.
    pub fn revisit(&mut self, chunks: impl Iterator<Item = usize>) {
        chunks.for_each(|chunk| self.mark(chunk));
        self.first_marked = 0;
    }

    /// Makes the passes spread out from the rewards again, and visit every chunk on the way.
    pub fn restart(&mut self) {
        (self.done, self.first_marked) = (0, 0);
    }

    /// Whether every chunk has been reached and none is marked.
    pub fn is_settled(&self) -> bool {
        self.done >= self.layout.frontiers.len() && self.first_marked >= self.marked_pages.len()
    }

    /// How many chunks the first `passes` passes have reached.
    fn frontier(&self, passes: usize) -> usize {
        let frontiers = &self.layout.frontiers;
        passes.checked_sub(1).map_or(0, |pass| frontiers[pass.min(frontiers.len() - 1)] as usize)
    }

    /// The positions that the next pass reaches, and so the most backups that it can make.
    pub fn reached(&self) -> u64 {
        (self.frontier(self.done + 1) * CHUNK).min(self.values.len()) as u64
    }

    /// Runs `count` passes, and returns how many backups they made.
    pub fn run(&mut self, count: usize) -> u64 {
        let threads =
            if self.marked_pages.len() < PAGES_FOR_THREADS { 1 } else { rayon::current_num_threads() };
        let mut backups = AtomicU64::new(0);
        if threads.min(count) == 1 {
            for pass in self.done..self.done + count {
                let (before, own) = (Handover::new(UNKNOWN, self.first_marked), Handover::new(0, UNKNOWN));
                *backups.get_mut() += self.pass(pass, &before, &own);
                self.first_marked = own.first_marked.into_inner();
                if self.first_marked >= self.marked_pages.len() && pass >= self.layout.frontiers.len() {
                    break;
                }
            }
        } else {
            let first = Handover::new(UNKNOWN, self.first_marked);
            let handovers: Vec<_> =
                [first].into_iter().chain((0..count).map(|_| Handover::new(0, UNKNOWN))).collect();
            let claimed = AtomicUsize::new(0);
            // A pass waits only for one that is already running, so a helper that never starts blocks nothing.
            let work = || loop {
                let at = claimed.fetch_add(1, Relaxed);
                let Some([before, own]) = handovers.get(at..at + 2) else { break };
                backups.fetch_add(self.pass(self.done + at, before, own), Relaxed);
            };
            rayon::in_place_scope(|scope| {
                (1..threads.min(MOST_THREADS)).for_each(|_| scope.spawn(|_| work()));
                work();
            });
            self.first_marked = handovers[count].first_marked.load(Relaxed);
        }
        self.done += count;
        backups.into_inner()
    }

    /// Makes one pass, never overtaking the one `before`, and returns how many backups it made.
    fn pass(&self, pass: usize, before: &Handover, own: &Handover) -> u64 {
        with_kernel!(self.pass_with(pass, before, own))
    }

    #[inline(always)]
    fn pass_with<S: Simd, const WIDTH: usize, const QUADS: usize>(
        &self,
        simd: S,
        pass: usize,
        before: &Handover,
        own: &Handover,
    ) -> u64 {
        let (known, frontier) = (self.frontier(pass), self.frontier(pass + 1));
        let first_marked = wait_for(&before.first_marked, |page| page != UNKNOWN);
        let first_page = if known < frontier { first_marked.min(known / PAGE) } else { first_marked };
        let (mut cleared, mut backups) = (0, 0);
        for page in first_page..frontier.div_ceil(PAGE) {
            let (first_linked, last_linked) = self.layout.reach[page];
            if cleared <= last_linked as usize {
                own.page.store(page, Release);
                cleared = wait_for(&before.page, |done| done > last_linked as usize);
            }
            let chunks = page * PAGE..((page + 1) * PAGE).min(frontier);
            if chunks.end <= known && !self.marked_pages[page].0.load(Relaxed) {
                continue;
            }
            if own.first_marked.load(Relaxed) == UNKNOWN {
                own.first_marked.store(first_linked as usize, Release);
            }
            own.page.store(page, Release);
            self.marked_pages[page].0.store(false, Relaxed);
            for chunk in chunks {
                if chunk < known && !self.marked_chunks[chunk].load(Relaxed) {
                    continue;
                }
                self.marked_chunks[chunk].store(false, Relaxed);
                let positions = chunk * CHUNK..((chunk + 1) * CHUNK).min(self.values.len());
                backups += positions.len() as u64;
                let overshoot = self.momenta[chunk].overshoot();
                let values = &self.values[positions.clone()];
                let old = matches!(self.threshold, Threshold::Relative(_)).then(|| snapshot(values));
                let change = self.blocks.back_up::<S, WIDTH, QUADS>(
                    simd,
                    self.layout,
                    self.values,
                    positions,
                    Some(overshoot),
                );
                self.momenta[chunk].observe(change);
                let has_moved = match &old {
                    None => self.threshold.is_passed(0.0, change.size()),
                    Some(old) => self.threshold.is_passed_by_any(old, values),
                };
                if has_moved {
                    if overshoot.is_on() {
                        self.mark(chunk);
                    }
                    self.layout.readers[chunk].iter().for_each(|&reader| self.mark(reader as usize));
                }
            }
        }
        wait_for(&before.page, |done| done == UNKNOWN);
        if own.first_marked.load(Relaxed) == UNKNOWN {
            own.first_marked.store(self.marked_pages.len(), Release);
        }
        own.page.store(UNKNOWN, Release);
        backups
    }
}
