//! ChaCha8. With one block in each vector lane, it is several times faster than block by block.

use fearless_simd::{prelude::*, u32x4};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::vectors::{vectors, with_widest_vectors};

/// The steps whose words are generated together: 16 blocks of 16 words for the agent, then as many for the world.
pub(super) const BATCH: usize = 256;

/// Words of a stream that are generated together.
pub(super) type Words = [[u32; BATCH]; 2];

/// The definition of the streams.
fn generate_portably(seed: u64, stream: u32, batch: u64, words: &mut Words) {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut generator = ChaCha8Rng::from_seed(key);
    generator.set_stream(stream.into());
    generator.set_word_pos(u128::from(batch) * 2 * BATCH as u128);
    let mut bytes = [[0; 4]; 2 * BATCH];
    generator.fill_bytes(bytes.as_flattened_mut());
    words
        .as_flattened_mut()
        .iter_mut()
        .zip(bytes)
        .for_each(|(word, bytes)| *word = u32::from_le_bytes(bytes));
}

/// Writes batch number `batch` of a stream.
pub(super) fn generate(seed: u64, stream: u32, batch: u64, words: &mut Words) {
    if vectors().is_none() {
        return generate_portably(seed, stream, batch, words);
    }
    let mut transposed = [[0; BATCH]; 2];
    generate_transposed(seed, stream, batch, &mut transposed);
    with_widest_vectors!(simd => for (from, to) in transposed.iter().zip(words) {
        // Squares of four by four words need no shuffle across the halves of a wider vector, which is slow.
        let (from, to) = (from.as_chunks().0, to.as_chunks_mut().0);
        for (row, column) in (0..16).map(|square| (square / 4, square % 4)) {
            let [a, b, c, d] = std::array::from_fn(|k| u32x4::load_array_ref(simd, &from[16 * row + 4 * k + column]));
            let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
            let ((a, b), (c, d)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
            for (k, lanes) in [a, b, c, d].into_iter().enumerate() {
                lanes.store_array(&mut to[16 * column + 4 * k + row]);
            }
        }
    })
}

/// The same in the order that vectors make it. In each half, word w of block b is at `16 * w + b`.
#[inline(never)]
pub(super) fn generate_transposed(seed: u64, stream: u32, batch: u64, words: &mut Words) {
    if vectors().is_none() {
        generate_portably(seed, stream, batch, words);
        return *words = words.map(|half| std::array::from_fn(|at| half[at % 16 * 16 + at / 16]));
    }
    with_widest_vectors!(simd => chacha8(simd, seed, stream, (2 * BATCH / 16) as u64 * batch, words))
}

/// Thirty-two blocks from `first_block`, a multiple of 32.
#[inline(always)]
fn chacha8<S: Simd>(simd: S, seed: u64, stream: u32, first_block: u64, halves: &mut Words) {
    let mut common = [0; 16];
    // The constant "expand 32-byte k", then the key, the block counter and the stream.
    common[..4].copy_from_slice(&[0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574]);
    (common[4], common[5], common[13]) = (seed as u32, (seed >> 32) as u32, (first_block >> 32) as u32);
    (common[12], common[14]) = (first_block as u32, stream);
    // One set of vectors alone leaves the processor waiting on its own results, but AVX2 has no registers for two.
    let lanes = S::u32s::LEN;
    match lanes {
        8 => {
            for first in (0..32).step_by(lanes) {
                blocks::<S, 1>(simd, &common, first, halves)
            }
        }
        _ => {
            for first in (0..32).step_by(2 * lanes) {
                blocks::<S, 2>(simd, &common, first, halves)
            }
        }
    }
}

/// So many `SETS` of as many blocks as a vector has lanes, from the `first` after the one that starts as `common`.
#[inline(always)]
fn blocks<S: Simd, const SETS: usize>(simd: S, common: &[u32; 16], first: usize, halves: &mut Words) {
    let lanes = S::u32s::LEN;
    let mut start = [[S::u32s::splat(simd, 0); 16]; SETS];
    for (set, start) in start.iter_mut().enumerate() {
        for (vector, &word) in start.iter_mut().zip(common) {
            *vector = S::u32s::splat(simd, word);
        }
        start[12] += S::u32s::from_fn(simd, |lane| (first + lanes * set + lane) as u32);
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
    for set in 0..SETS {
        let block = first + lanes * set;
        for (word, words) in halves[block / 16].chunks_exact_mut(16).enumerate() {
            (state[set][word] + start[set][word]).store_slice(&mut words[block % 16..][..lanes]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_generators_are_chacha8() {
        let batch = |generate: fn(u64, u32, u64, &mut Words), (seed, stream, batch)| {
            let mut words = [[0; BATCH]; 2];
            generate(seed, stream, batch, &mut words);
            words
        };
        // The published keystream for a zero key starts 3e 00 ef 2f 89 5f 40 d6.
        assert_eq!(batch(generate_portably, (0, 0, 0))[0][..2], [0x2fef_003e, 0xd640_5f89]);
        for place in [(0, 0, 0), (7, 1, 3), (u64::MAX - 5, 1, 1 << 30)] {
            assert_eq!(batch(generate, place), batch(generate_portably, place));
        }
    }
}
