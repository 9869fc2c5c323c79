//! Hints to the processor and the compiler. None changes a result.

/// Asks for an item to be brought into the cache. Unlike a read, it does not wait for that.
#[inline(always)]
#[allow(unsafe_code, unused_unsafe, unused_variables)]
pub fn prefetch<T>(items: &[T], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and it accepts any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(at).cast());
    }
}

/// Tells the compiler that this branch is not the usual one, so that the usual one runs on without a jump.
#[inline]
#[cold]
pub fn unusual() {}
