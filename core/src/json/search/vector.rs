//! Searches 16 bytes at a time, and 128 at a time through long runs.

use super::is_special;
use wide::{u8x16, u8x32};

macro_rules! special_lanes {
    ($vector:ty, $block:expr) => {{
        let block = <$vector>::from_array($block);
        // Flipping this bit takes the quote to 0x20 and keeps control characters below it.
        let flipped = block ^ <$vector>::splat(0x02);
        flipped.min(<$vector>::splat(0x20)).simd_eq(flipped)
            | block.simd_eq(<$vector>::splat(b'\\'))
    }};
}

#[inline(always)]
fn first(
    bytes: &[u8],
    from: usize,
    narrow: impl Fn([u8; 16]) -> u8x16,
    wide: impl Fn([u8; 32]) -> u8x32,
    single: impl Fn(u8) -> bool,
) -> usize {
    // Most strings are keys and names, which end within a block or three.
    let mut at = from;
    for _ in 0..3 {
        let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) else {
            break;
        };
        let mask = narrow(*block).to_bitmask();
        if mask != 0 {
            return at + mask.trailing_zeros() as usize;
        }
        at += 16;
    }
    first_in_long_run(bytes, at, narrow, wide, single)
}

#[inline(never)]
fn first_in_long_run(
    bytes: &[u8],
    from: usize,
    narrow: impl Fn([u8; 16]) -> u8x16,
    wide: impl Fn([u8; 32]) -> u8x32,
    single: impl Fn(u8) -> bool,
) -> usize {
    let mut rest = bytes.get(from..).unwrap_or_default();
    while let Some((blocks, after)) = rest.split_first_chunk::<128>() {
        let blocks = blocks.as_chunks::<32>().0.iter();
        if blocks
            .fold(u8x32::splat(0), |found, block| found | wide(*block))
            .to_bitmask()
            != 0
        {
            break;
        }
        rest = after;
    }
    while let Some((block, after)) = rest.split_first_chunk() {
        let mask = narrow(*block).to_bitmask();
        if mask != 0 {
            return bytes.len() - rest.len() + mask.trailing_zeros() as usize;
        }
        rest = after;
    }
    let place = rest.iter().position(|&byte| single(byte));
    bytes.len() - rest.len() + place.unwrap_or(rest.len())
}

/// The first quote, backslash or control character.
#[inline(always)]
pub(crate) fn special(bytes: &[u8], from: usize) -> usize {
    first(
        bytes,
        from,
        |block| special_lanes!(u8x16, block),
        |block| special_lanes!(u8x32, block),
        is_special,
    )
}

/// The first `wanted`.
#[inline(always)]
pub(crate) fn byte(bytes: &[u8], from: usize, wanted: u8) -> usize {
    first(
        bytes,
        from,
        move |block| u8x16::from_array(block).simd_eq(u8x16::splat(wanted)),
        move |block| u8x32::from_array(block).simd_eq(u8x32::splat(wanted)),
        move |byte| byte == wanted,
    )
}

/// Moves the bytes before the next special one from `from` down to `to`, and counts them.
///
/// May also overwrite bytes between the two places.
#[inline(always)]
pub(crate) fn move_plain(bytes: &mut [u8], from: usize, to: usize) -> usize {
    let mut moved = 0;
    while let Some(&block) = bytes
        .get(from + moved..)
        .and_then(<[u8]>::first_chunk::<16>)
    {
        let mask = special_lanes!(u8x16, block).to_bitmask();
        // Across a small gap, storing the whole block would overwrite bytes still to be read.
        if mask != 0 && from - to < 16 {
            break;
        }
        if let Some(target) = bytes
            .get_mut(to + moved..)
            .and_then(<[u8]>::first_chunk_mut)
        {
            *target = block;
        }
        if mask != 0 {
            return moved + mask.trailing_zeros() as usize;
        }
        moved += 16;
    }
    let end = special(bytes, from + moved).max(from + moved);
    if end <= bytes.len() {
        bytes.copy_within(from + moved..end, to + moved);
    }
    end - from
}

/// Copies as much of `source` as fits, and counts it.
#[inline(always)]
pub(crate) fn copy(target: &mut [u8], source: &[u8]) -> usize {
    if let Some(room) = target.get_mut(..source.len()) {
        room.copy_from_slice(source);
        return source.len();
    }
    target.copy_from_slice(source.split_at(target.len()).0);
    target.len()
}

/// The bytes as text, if they are UTF-8.
pub(crate) fn text(bytes: &[u8]) -> Option<&str> {
    simdutf8::basic::from_utf8(bytes).ok()
}

/// Moves `span` to the front.
pub(crate) fn move_down(bytes: &mut [u8], span: core::ops::Range<usize>) {
    if bytes.get(span.clone()).is_some() {
        bytes.copy_within(span, 0);
    }
}
