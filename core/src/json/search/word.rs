//! Searches without vectors.
//!
//! No loop here is one that the compiler turns into `memcpy` or `memset`: those take 1 KB of flash,
//! and are slower on short texts.

use super::is_special;

const ONES: u32 = u32::MAX / 0xff;

/// The first quote, backslash or control character.
///
/// Strings average ten bytes, which is too few to win back the cost of aligning to a word.
#[inline(never)]
pub(crate) fn special(bytes: &[u8], from: usize) -> usize {
    let mut at = from;
    loop {
        // Small letters lie above every special byte, so most bytes take one comparison.
        while bytes.get(at).is_some_and(|&byte| byte > b'\\') {
            at += 1;
        }
        match bytes.get(at) {
            Some(&byte) if !is_special(byte) => at += 1,
            _ => return at,
        }
    }
}

/// The first `wanted`, found a word at a time.
#[inline(never)]
pub(crate) fn byte(bytes: &[u8], from: usize, wanted: u8) -> usize {
    let mut at = from;
    while let Some(rest @ [byte, ..]) = bytes.get(at..)
        && *byte != wanted
    {
        // Many small processors cannot load a word that is not aligned.
        let words = rest.as_chunks::<4>().0;
        let start = at;
        for word in bytemuck::try_cast_slice::<_, u32>(words).unwrap_or_default() {
            let zeros = word ^ (ONES * u32::from(wanted));
            // The subtraction borrows into a top bit only at a match.
            if zeros.wrapping_sub(ONES) & !zeros & (ONES << 7) != 0 {
                break;
            }
            at += 4;
        }
        at = at.max(start + 1);
    }
    at.min(bytes.len())
}

/// Moves a string's content from `from` down to `to` as far as a special byte, and returns the two
/// places after that.
pub(crate) fn move_content(bytes: &mut [u8], mut from: usize, mut to: usize) -> (usize, usize) {
    let end = special(bytes, from);
    while from < end
        && let Some(&byte) = bytes.get(from)
        && let Some(slot) = bytes.get_mut(to)
    {
        *slot = byte;
        (from, to) = (from + 1, to + 1);
    }
    (from, to)
}

/// Copies as much of `source` as fits, and counts it.
#[inline(always)]
pub(crate) fn copy(target: &mut [u8], source: &[u8]) -> usize {
    let count = target.len().min(source.len());
    // The compiler cannot rule out an overlap of what it cannot see.
    let (target, source) = core::hint::black_box((target, source));
    for (slot, &byte) in target.iter_mut().zip(source) {
        *slot = byte;
    }
    count
}

/// Fills `bytes` with spaces.
pub(crate) fn blank(bytes: &mut [u8]) {
    for byte in bytes.iter_mut().filter(|byte| **byte != b' ') {
        *byte = b' ';
    }
}

/// The bytes as text, if they are UTF-8.
pub(crate) fn text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok()
}

/// Moves `span` to the front.
pub(crate) fn move_down(bytes: &mut [u8], span: core::ops::Range<usize>) {
    for (to, from) in span.enumerate() {
        if let (Some(byte), Some(slot)) = (bytes.get(from).copied(), bytes.get_mut(to)) {
            *slot = byte;
        }
    }
}
