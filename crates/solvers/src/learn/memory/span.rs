//! Several steps in a row, as one.

/// A discounted sum over some steps, and the product of their discounts.
///
/// In a return it sums rewards. Under a trace it sums errors, and the discount is the trace's decay.
#[derive(Clone, Copy, Debug)]
pub(in crate::learn) struct Span {
    pub sum: f64,
    pub discount: f64,
}

impl Span {
    /// That of no steps.
    pub const EMPTY: Self = Self { sum: 0.0, discount: 1.0 };

    #[inline(always)]
    pub fn then(self, later: Self) -> Self {
        Self { sum: self.sum + self.discount * later.sum, discount: self.discount * later.discount }
    }
}
