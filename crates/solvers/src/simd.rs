//! Chooses vector instructions at run time.
//!
//! Kernels only add, multiply and compare lane by lane, and never fuse, so every level gives the same bits.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best level of this processor, or the target's baseline if `GRIDLAB_PORTABLE` is set.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var_os("GRIDLAB_PORTABLE") {
        Some(_) => Level::baseline(),
        None => Level::new(),
    });
    *LEVEL
}

/// Like `fearless_simd::dispatch!`, but compiles only AVX2 and the baseline: enough for four lanes of `f64`.
macro_rules! with_four_lanes {
    ($simd:ident => $body:expr) => {
        $crate::simd::with_four_lanes!($crate::simd::level(), $simd => $body)
    };
    ($level:expr, $simd:ident => $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        let result = {
            use fearless_simd::Simd;
            let level = $level;
            match level.as_avx2() {
                Some($simd) => $simd.vectorize(
                    #[inline(always)]
                    || $body,
                ),
                None => {
                    let $simd = level.as_sse2().expect("x86-64 has SSE2");
                    $body
                }
            }
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!($level, $simd => $body);
        result
    }};
}
pub(crate) use with_four_lanes;
