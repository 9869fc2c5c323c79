//! What the steps since any earlier one have done to a trace, in constant time and with no branch.
//!
//! Steps are logged in blocks. Each step keeps its span up to the end of its block, or up to now in the open block.
//! Each closed block keeps the span from its end to the start of the open one.

use std::hint::select_unpredictable;

use super::span::Span;

/// The steps in a block: two vectors of AVX2. Every step works on a whole block, and every block on all before it.
const BLOCK: usize = 8;

/// Spans that end at the same step. One that has not begun has a decay of 0, so it takes in no error.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Spans {
    errors: [f64; BLOCK],
    decays: [f64; BLOCK],
}

/// Row n begins span n, if there is one. Adding a whole row is quicker than reading vectors after storing one lane.
const BEGIN: [[f64; BLOCK]; BLOCK + 1] = {
    let (mut rows, mut n) = ([[0.0; BLOCK]; BLOCK + 1], 0);
    while n < BLOCK {
        (rows[n][n], n) = (1.0, n + 1);
    }
    rows
};

impl Spans {
    const FIRST: Self = Self { errors: [0.0; BLOCK], decays: BEGIN[0] };

    #[inline(always)]
    fn get(&self, n: usize) -> Span {
        Span { sum: self.errors[n % BLOCK], discount: self.decays[n % BLOCK] }
    }

    /// Follows each span with `later`, and then begins the `nth`.
    #[inline(always)]
    fn extend(&mut self, later: Span, nth: usize) {
        for (n, begins) in BEGIN[nth].iter().enumerate() {
            let Span { sum: error, discount: decay } = self.get(n).then(later);
            (self.errors[n], self.decays[n]) = (error, decay + begins);
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct ErrorLog {
    /// By step, and by block. Each list has begun the span of no steps that starts now.
    steps: Vec<Spans>,
    blocks: Vec<Spans>,
    len: usize,
}

impl ErrorLog {
    pub fn new() -> Self {
        Self { steps: vec![Spans::FIRST], blocks: vec![Spans::FIRST], len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The span of all but the first `skipped` steps.
    #[inline(always)]
    pub fn after(&self, skipped: usize) -> Span {
        let (block, open) = (skipped / BLOCK, self.len / BLOCK);
        let rest = self.steps[open].get(select_unpredictable(block < open, 0, self.len));
        self.steps[block].get(skipped).then(self.blocks[block / BLOCK].get(block)).then(rest)
    }

    #[inline(always)]
    pub fn push(&mut self, step: Span) {
        self.steps[self.len / BLOCK].extend(step, self.len % BLOCK + 1);
        self.len += 1;
        if self.len.is_multiple_of(BLOCK) {
            self.close_block();
        }
    }

    #[inline(always)]
    fn close_block(&mut self) {
        let closed = self.len / BLOCK - 1;
        let (whole, (earlier, last)) = (self.steps[closed].get(0), self.blocks.split_at_mut(closed / BLOCK));
        earlier.iter_mut().for_each(|spans| spans.extend(whole, BLOCK));
        last[0].extend(whole, closed % BLOCK + 1);
        // The block's own span starts at its end, so it does not take in `whole`.
        (last[0].errors[closed % BLOCK], last[0].decays[closed % BLOCK]) = (0.0, 1.0);
        self.steps.push(Spans::FIRST);
        if (closed + 1).is_multiple_of(BLOCK) {
            self.blocks.push(Spans::FIRST);
        }
    }

    pub fn clear(&mut self) {
        for list in [&mut self.steps, &mut self.blocks] {
            list.clear();
            list.push(Spans::FIRST);
        }
        self.len = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::Stream;

    #[test]
    fn a_span_is_its_steps_one_by_one() {
        let (mut log, mut steps, mut random) = (ErrorLog::new(), Vec::new(), Stream::new(1));
        for _ in 0..200 {
            let decay = if random.below(90) == 0 { 0.0 } else { 0.9 + 0.1 * random.unit() };
            steps.push(Span { sum: random.unit(), discount: decay });
            log.push(steps[log.len()]);
            for skipped in 0..=steps.len() {
                let plain = steps[skipped..].iter().fold(Span::EMPTY, |all, &step| all.then(step));
                let found = log.after(skipped);
                assert!(
                    (found.sum - plain.sum).abs() < 1e-12 && (found.discount - plain.discount).abs() < 1e-12
                );
            }
        }
    }
}
