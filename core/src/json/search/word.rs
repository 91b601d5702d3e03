//! Searches one machine word at a time.

use super::is_special;

const WORD: usize = size_of::<usize>();
const ONES: usize = usize::MAX / 0xff;

/// The first byte that is below `limit` (at most 0x80) or equal to `a` or `b`.
///
/// One routine serves every search, to save flash.
#[inline(never)]
fn first(bytes: &[u8], from: usize, [limit, a, b]: [u8; 3]) -> usize {
    let mut rest = bytes.get(from..).unwrap_or_default();
    let [limits, all_a, all_b] = [limit, a, b].map(|byte| ONES * usize::from(byte));
    while let Some((word, after)) = rest.split_first_chunk::<WORD>() {
        let word = usize::from_ne_bytes(*word);
        // A subtraction borrows into the top bit only at a match. No match has that bit itself.
        let borrows = word.wrapping_sub(limits)
            | (word ^ all_a).wrapping_sub(ONES)
            | (word ^ all_b).wrapping_sub(ONES);
        if borrows & !(word ^ all_a) & (ONES << 7) != 0 {
            break;
        }
        rest = after;
    }
    // Cortex-M0 cannot count zeros, so the match is placed byte by byte.
    while let [byte, after @ ..] = rest {
        if *byte < limit || *byte == a || *byte == b {
            break;
        }
        rest = after;
    }
    bytes.len() - rest.len()
}

/// The first quote, backslash or control character.
pub(crate) fn special(bytes: &[u8], from: usize) -> usize {
    first(bytes, from, *b" \"\\")
}

/// The first `wanted`.
pub(crate) fn byte(bytes: &[u8], from: usize, wanted: u8) -> usize {
    first(bytes, from, [0, wanted, wanted])
}

/// Moves a string's content from `from` down to `to` as far as a special byte, and returns the two
/// places after that.
pub(crate) fn move_content(bytes: &mut [u8], mut from: usize, mut to: usize) -> (usize, usize) {
    while let Some(&byte) = bytes.get(from)
        && !is_special(byte)
        && let Some(slot) = bytes.get_mut(to)
    {
        *slot = byte;
        (from, to) = (from + 1, to + 1);
    }
    (from, to)
}

/// Copies as much of `source` as fits, and counts it.
pub(crate) fn copy(target: &mut [u8], source: &[u8]) -> usize {
    // `copy_from_slice` would link a panic path.
    for (slot, byte) in target.iter_mut().zip(source) {
        *slot = *byte;
    }
    target.len().min(source.len())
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
