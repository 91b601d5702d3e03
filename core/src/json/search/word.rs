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

/// Finds the special bytes of one text. Without vectors, that takes no state.
pub(crate) struct Specials;

impl Specials {
    pub(crate) const START: Self = Self;

    /// As [`special`].
    #[inline(always)]
    pub(crate) fn next(&mut self, bytes: &[u8], from: usize) -> usize {
        special(bytes, from)
    }
}

/// The first byte that is no digit.
#[inline(always)]
pub(crate) fn digits_end(bytes: &[u8], mut from: usize) -> usize {
    while bytes.get(from).is_some_and(u8::is_ascii_digit) {
        from += 1;
    }
    from
}

/// The first line feed.
#[inline(always)]
pub(crate) fn line_end(bytes: &[u8], from: usize) -> usize {
    byte(bytes, from, b'\n')
}

/// The first `wanted`, found a word at a time.
#[inline(never)]
pub(crate) fn byte(bytes: &[u8], from: usize, wanted: u8) -> usize {
    let mut at = from;
    while let Some(&byte) = bytes.get(at) {
        if byte == wanted {
            return at;
        }
        at += 1;
        // Many small processors cannot load a word that is not aligned.
        if let Some(rest) = bytes.get(at..)
            && let Ok(words) = bytemuck::try_cast_slice::<_, u32>(rest.as_chunks::<4>().0)
        {
            for word in words {
                // A match borrows into its top bit. So may bytes beyond ASCII, which the
                // outer loop then rules out.
                if (word ^ (ONES * u32::from(wanted))).wrapping_sub(ONES) & (ONES << 7) != 0 {
                    break;
                }
                at += 4;
            }
        }
    }
    bytes.len()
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
#[inline]
pub(crate) fn copy(target: &mut [u8], source: &[u8]) -> usize {
    let count = target.len().min(source.len());
    for (slot, &byte) in target.iter_mut().zip(source).rev() {
        *slot = byte;
        // Keeps the compiler from replacing the loop with `memcpy`.
        core::hint::black_box(());
    }
    count
}

/// Copies nothing: that is a shortcut for vectors.
#[inline]
pub(crate) fn copy_if_plain(_: &mut [u8], _: &[u8]) -> bool {
    false
}

/// Where the scanned string at `from` meets its `delimiter`.
#[inline]
pub(crate) fn delimiter(bytes: &[u8], mut from: usize, delimiter: u8) -> usize {
    while bytes.get(from).is_some_and(|&byte| byte != delimiter) {
        from += 1;
    }
    from
}

/// Whether `bytes` begins with `prefix`.
#[inline(always)]
pub(crate) fn starts_with(bytes: &[u8], prefix: &[u8]) -> bool {
    // Names tend to differ at their ends.
    bytes.len() >= prefix.len() && bytes.iter().zip(prefix).rev().all(|(a, b)| a == b)
}

/// Skips nothing: the caller steps over spaces anyway, and doing so faster would cost flash.
#[inline]
pub(crate) fn skip_spaces(_: &[u8], from: usize) -> usize {
    from
}

/// Fills `span` with spaces. `fill` would link the runtime's `memset`.
pub(crate) fn blank(bytes: &mut [u8], span: core::ops::Range<usize>) {
    for at in span {
        if let Some(byte) = bytes.get_mut(at) {
            *byte = b' ';
        }
    }
}

/// The bytes as text, if they are UTF-8.
#[inline(never)]
pub(crate) fn text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok()
}

/// Moves `span` to the front.
pub(crate) fn move_down(bytes: &mut [u8], span: core::ops::Range<usize>) {
    let mut to = 0;
    while to + span.start < span.end
        && let Some(&byte) = bytes.get(to + span.start)
        && let Some(slot) = bytes.get_mut(to)
    {
        *slot = byte;
        to += 1;
    }
}
