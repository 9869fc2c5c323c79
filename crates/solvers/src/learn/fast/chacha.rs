//! ChaCha8 with one block in each vector lane, which is several times faster than block by block.

use fearless_simd::{prelude::*, u32x16};

use crate::learn::stream::BATCH;

/// Thirty-two blocks from `first_block`, a multiple of 32. In each half, word w of block b is at `16 * w + b`.
///
/// The halves advance together, because each alone would leave the processor waiting on its own results.
#[inline(always)]
pub(super) fn chacha8<S: Simd>(simd: S, seed: u64, first_block: u64, halves: [&mut [u32; BATCH]; 2]) {
    let mut common = [0; 16];
    common[..4].copy_from_slice(&[0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574]);
    (common[4], common[5], common[13]) = (seed as u32, (seed >> 32) as u32, (first_block >> 32) as u32);
    let mut start = [[u32x16::splat(simd, 0); 16]; 2];
    for (half, start) in start.iter_mut().enumerate() {
        for (vector, word) in start.iter_mut().zip(common) {
            *vector = u32x16::splat(simd, word);
        }
        start[12] = u32x16::from_fn(simd, |lane| first_block as u32 + (16 * half + lane) as u32);
    }
    let mut state = start;
    macro_rules! quarter_rounds {
        ($([$a:literal $b:literal $c:literal $d:literal])*) => {$(
            quarter_rounds!($a $b $d 16, $c $d $b 12, $a $b $d 8, $c $d $b 7);
        )*};
        ($($sum:literal $add:literal $mix:literal $turn:literal),*) => {$(
            for x in &mut state {
                x[$sum] += x[$add];
                x[$mix] ^= x[$sum];
                x[$mix] = x[$mix] << $turn | x[$mix] >> (32 - $turn);
            }
        )*};
    }
    for _ in 0..4 {
        quarter_rounds!([0 4 8 12] [1 5 9 13] [2 6 10 14] [3 7 11 15]);
        quarter_rounds!([0 5 10 15] [1 6 11 12] [2 7 8 13] [3 4 9 14]);
    }
    for (half, words) in halves.into_iter().enumerate() {
        for (word, lanes) in words.chunks_exact_mut(16).enumerate() {
            (state[half][word] + start[half][word]).store_slice(lanes);
        }
    }
}
