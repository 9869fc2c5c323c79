//! Passes over the chunks whose inputs have changed.
//!
//! Each pass reaches a little further from the rewards than the last, so values settle in a moving band
//! and a state is backed up about as often in a large world as in a small one. On several threads, each pass
//! trails the one before by more than any link spans, which gives exactly the values of one thread.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use fearless_simd::Simd;

use super::kernel::{Blocks, Values, load, with_kernel};
use super::layout::{CHUNK, Layout, PAGE};
use super::momentum::Momentum;

/// With fewer pages than this, passes are too short to overlap.
const PAGES_FOR_THREADS: usize = 256;
const UNKNOWN: usize = usize::MAX;

/// On a cache line of its own, since threads at work on nearby pages mark them constantly.
#[derive(Default)]
#[repr(align(64))]
struct PageMark(AtomicBool);

/// What a pass tells the next one.
#[repr(align(128))]
struct Progress {
    /// The pages before this one are done.
    page: AtomicUsize,
    /// No page before this one is left marked.
    first_marked: AtomicUsize,
}

impl Progress {
    fn new(page: usize, first_marked: usize) -> Self {
        Self { page: page.into(), first_marked: first_marked.into() }
    }
}

fn wait_for(signal: &AtomicUsize, ready: impl Fn(usize) -> bool) -> usize {
    for spins in 0u64.. {
        match signal.load(Acquire) {
            value if ready(value) => return value,
            _ if spins < 200 => std::hint::spin_loop(),
            _ => std::thread::yield_now(),
        }
    }
    unreachable!("the range has no end")
}

fn snapshot(values: &Values) -> [f64; CHUNK] {
    std::array::from_fn(|at| values.get(at).map_or(0.0, load))
}

/// Whether any value has changed by more than `share` of itself, or of the least number with all its digits.
fn any_moved(before: &[f64; CHUNK], values: &Values, share: f64) -> bool {
    let moved = |(old, new): (&f64, f64)| (new - old).abs() / share > new.abs().max(f64::MIN_POSITIVE);
    before.iter().zip(values.iter().map(load)).any(moved)
}

pub(super) struct Passes<'s> {
    layout: &'s Layout,
    blocks: &'s Blocks,
    values: &'s Values,
    /// A chunk that changes by more than this marks its readers.
    pub threshold: f64,
    /// If set, a chunk marks its readers when any value changes by more than this share of itself instead.
    pub relative_threshold: Option<f64>,
    momenta: Vec<Momentum>,
    marked_chunks: Vec<AtomicBool>,
    marked_pages: Vec<PageMark>,
    done: usize,
    first_marked: usize,
}

impl<'s> Passes<'s> {
    pub fn new(layout: &'s Layout, blocks: &'s Blocks, values: &'s Values, threshold: f64) -> Self {
        fn blank<T: Default>(count: usize) -> Vec<T> {
            std::iter::repeat_with(T::default).take(count).collect()
        }
        let (marked_chunks, marked_pages) = (blank(layout.readers.len()), blank(layout.reach.len()));
        Self {
            layout,
            blocks,
            values,
            threshold,
            relative_threshold: None,
            momenta: blank(layout.readers.len()),
            marked_chunks,
            marked_pages,
            done: 0,
            first_marked: 0,
        }
    }

    #[inline(always)]
    pub fn mark(&self, chunk: usize) {
        self.marked_chunks[chunk].store(true, Relaxed);
        self.marked_pages[chunk / PAGE].0.store(true, Relaxed);
    }

    /// Makes the next pass look at every page.
    pub fn rewind(&mut self) {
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

    /// The most backups that the next pass can make.
    pub fn next_size(&self) -> u64 {
        (self.frontier(self.done + 1) * CHUNK).min(self.values.len()) as u64
    }

    /// Runs `count` passes, and returns how many backups they made.
    pub fn run(&mut self, count: usize) -> u64 {
        let threads =
            if self.marked_pages.len() < PAGES_FOR_THREADS { 1 } else { rayon::current_num_threads() };
        let backups = AtomicU64::new(0);
        if threads.min(count) == 1 {
            with_kernel!(self.blocks, self.layout, simd, WIDTH, QUADS => for pass in self.done..self.done + count {
                let (before, own) = (Progress::new(UNKNOWN, self.first_marked), Progress::new(0, UNKNOWN));
                backups.store(backups.load(Relaxed) + self.pass::<_, WIDTH, QUADS>(simd, pass, &before, &own), Relaxed);
                self.first_marked = own.first_marked.into_inner();
                if self.first_marked >= self.marked_pages.len() && pass >= self.layout.frontiers.len() {
                    break;
                }
            });
        } else {
            let first = Progress::new(UNKNOWN, self.first_marked);
            let progress: Vec<_> =
                [first].into_iter().chain((0..count).map(|_| Progress::new(0, UNKNOWN))).collect();
            let claimed = AtomicUsize::new(0);
            // A pass waits only for one that is already running, so a helper that never starts blocks nothing.
            let work = || {
                with_kernel!(self.blocks, self.layout, simd, WIDTH, QUADS => loop {
                    let at = claimed.fetch_add(1, Relaxed);
                    let Some([before, own]) = progress.get(at..at + 2) else { break };
                    backups.fetch_add(self.pass::<_, WIDTH, QUADS>(simd, self.done + at, before, own), Relaxed);
                })
            };
            rayon::in_place_scope(|scope| {
                (1..threads.min(8)).for_each(|_| scope.spawn(|_| work()));
                work();
            });
            self.first_marked = progress[count].first_marked.load(Relaxed);
        }
        self.done += count;
        backups.into_inner()
    }

    #[inline(always)]
    fn pass<S: Simd, const WIDTH: usize, const QUADS: usize>(
        &self,
        simd: S,
        pass: usize,
        before: &Progress,
        own: &Progress,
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
                let before = self.relative_threshold.map(|share| (share, snapshot(values)));
                let change = self.blocks.back_up::<S, WIDTH, QUADS>(
                    simd,
                    self.layout,
                    self.values,
                    positions,
                    Some(overshoot),
                );
                self.momenta[chunk].observe(change);
                let has_moved = match &before {
                    None => change.size() > self.threshold,
                    Some((share, before)) => any_moved(before, values, *share),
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
