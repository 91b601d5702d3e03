//! Searches 16 bytes at a time, and 256 at a time through long runs.

use super::is_special;
use core::hint::cold_path;
use wide::{u8x16, u8x64};

/// Flipping this bit takes the quote to 0x20 and keeps control characters below it.
const FLIP: u8 = 0x02;
/// The 256 bytes of a long string that are tested for a match at once.
type Chunk = [[u8; 64]; 4];

macro_rules! special_lanes {
    ($vector:ty, $block:expr) => {{
        let block = <$vector>::from_array($block);
        let flipped = block ^ <$vector>::splat(FLIP);
        flipped.min(<$vector>::splat(0x20)).simd_eq(flipped)
            | block.simd_eq(<$vector>::splat(b'\\'))
    }};
}

/// Sets the top bit of each lane that is not special, in fewer steps than a whole lane takes.
macro_rules! plain_lanes {
    ($vector:ty, $block:expr) => {{
        let block = <$vector>::from_array($block);
        (block ^ <$vector>::splat(FLIP)).saturating_add(<$vector>::splat(0x80 - 0x21))
            & !block.simd_eq(<$vector>::splat(b'\\'))
    }};
}

#[inline(always)]
fn first(
    bytes: &[u8],
    from: usize,
    narrow: impl Fn([u8; 16]) -> u8x16,
    wide: impl Fn([u8; 64]) -> u8x64,
    is_clear: impl Fn(&Chunk) -> bool,
    single: impl Fn(u8) -> bool,
) -> usize {
    // Most strings are keys and names, which end within a block or three.
    let mut at = from;
    for _ in 0..3 {
        let Some(block) = bytes
            .get(at..at.wrapping_add(16))
            .and_then(<[u8]>::first_chunk)
        else {
            return first_near_end(bytes, at, narrow, single);
        };
        let mask = narrow(*block).to_bitmask();
        if mask != 0 {
            return at + mask.trailing_zeros() as usize;
        }
        at += 16;
    }
    first_in_long_run(bytes, at, narrow, wide, is_clear, single)
}

/// Searches what is less than a block.
#[inline(never)]
fn first_near_end(
    bytes: &[u8],
    from: usize,
    narrow: impl Fn([u8; 16]) -> u8x16,
    single: impl Fn(u8) -> bool,
) -> usize {
    let rest = bytes.get(from..).unwrap_or_default();
    let place = match bytes.last_chunk() {
        // That block overlaps what has been searched. The added bit stands for the end.
        Some(block) => {
            ((narrow(*block).to_bitmask() | 1 << 16) >> (16 - rest.len())).trailing_zeros() as usize
        }
        None => rest
            .iter()
            .position(|&byte| single(byte))
            .unwrap_or(rest.len()),
    };
    bytes.len() - rest.len() + place
}

#[inline(never)]
fn first_in_long_run(
    bytes: &[u8],
    from: usize,
    narrow: impl Fn([u8; 16]) -> u8x16,
    wide: impl Fn([u8; 64]) -> u8x64,
    is_clear: impl Fn(&Chunk) -> bool,
    single: impl Fn(u8) -> bool,
) -> usize {
    let mut rest = bytes.get(from..).unwrap_or_default();
    while let Some((chunk, after)) = rest.split_at_checked(size_of::<Chunk>())
        && chunk.as_chunks().0.first_chunk().is_some_and(&is_clear)
    {
        rest = after;
    }
    let found = |rest: &[u8], mask: u64| bytes.len() - rest.len() + mask.trailing_zeros() as usize;
    while let Some((block, after)) = rest.split_first_chunk() {
        let lanes = wide(*block);
        if lanes.any() {
            return found(rest, lanes.to_bitmask());
        }
        rest = after;
    }
    while let Some((block, after)) = rest.split_first_chunk() {
        let mask = narrow(*block).to_bitmask();
        if mask != 0 {
            return found(rest, mask.into());
        }
        rest = after;
    }
    first_near_end(bytes, bytes.len() - rest.len(), narrow, single)
}

/// The first quote, backslash or control character.
#[inline(always)]
pub(crate) fn special(bytes: &[u8], from: usize) -> usize {
    first(
        bytes,
        from,
        |block| special_lanes!(u8x16, block),
        |block| special_lanes!(u8x64, block),
        |chunk| {
            let [mut least, mut backslashes] = [u8::MAX, 0].map(u8x64::splat);
            for block in chunk.map(u8x64::from_array) {
                least = least.min(block ^ u8x64::splat(FLIP));
                backslashes |= block.simd_eq(u8x64::splat(b'\\'));
            }
            !(least.min(u8x64::splat(0x20)).simd_eq(least) | backslashes).any()
        },
        is_special,
    )
}

/// Finds the special bytes of one text, at places that only move forward.
///
/// One mask serves all the strings in a block of 64 bytes. A search of its own for each string
/// would have to wait for the end of the string before.
pub(crate) struct Specials {
    block: usize,
    /// A bit for each special byte from `block` on.
    mask: u64,
}

impl Specials {
    pub(crate) const START: Self = Self {
        block: 0usize.wrapping_sub(64),
        mask: 0,
    };

    /// As [`special`].
    #[inline(always)]
    pub(crate) fn next(&mut self, bytes: &[u8], from: usize) -> usize {
        let offset = from.wrapping_sub(self.block);
        if offset < 64
            && let ahead @ 1.. = self.mask >> offset
        {
            return from + ahead.trailing_zeros() as usize;
        }
        cold_path();
        self.next_in_later_block(bytes, from)
    }

    #[inline(never)]
    fn next_in_later_block(&mut self, bytes: &[u8], from: usize) -> usize {
        let mut block = self.block.wrapping_add(64);
        let from = from.max(block);
        let mut lanes = bytes.get(block..).and_then(<[u8]>::first_chunk);
        if lanes.is_none() {
            // The last block overlaps the one before it.
            cold_path();
            (block, lanes) = (bytes.len().wrapping_sub(64), bytes.last_chunk());
        }
        if let (Some(&lanes), offset @ ..64) = (lanes, from.wrapping_sub(block)) {
            let mask = !plain_lanes!(u8x64, lanes).to_bitmask();
            *self = Self { block, mask };
            if let ahead @ 1.. = mask >> offset {
                return from + ahead.trailing_zeros() as usize;
            }
        }
        self.next_far_away(bytes, from)
    }

    #[inline(never)]
    fn next_far_away(&mut self, bytes: &[u8], from: usize) -> usize {
        let found = special(bytes, from);
        // The next block is to begin there.
        (self.block, self.mask) = (found.wrapping_sub(64), 0);
        found
    }
}

/// The first byte that is no digit.
#[inline(always)]
pub(crate) fn digits_end(bytes: &[u8], mut from: usize) -> usize {
    if let Some(&block) = bytes
        .get(from..from.wrapping_add(16))
        .and_then(<[u8]>::first_chunk)
    {
        let values = u8x16::from_array(block) - u8x16::splat(b'0');
        let digits = values.min(u8x16::splat(9)).simd_eq(values).to_bitmask();
        let count = digits.trailing_ones() as usize;
        from += count;
        if count < 16 {
            return from;
        }
    }
    super::word::digits_end(bytes, from)
}

/// The first line feed. Few lines are short, so this begins with wide blocks.
#[inline(always)]
pub(crate) fn line_end(bytes: &[u8], from: usize) -> usize {
    let mut rest = bytes.get(from..).unwrap_or_default();
    while let Some((&block, after)) = rest.split_first_chunk() {
        let lanes = u8x64::from_array(block).simd_eq(u8x64::splat(b'\n'));
        if lanes.any() {
            return bytes.len() - rest.len() + lanes.to_bitmask().trailing_zeros() as usize;
        }
        rest = after;
    }
    byte(bytes, bytes.len() - rest.len(), b'\n')
}

/// The first `wanted`.
#[inline(always)]
pub(crate) fn byte(bytes: &[u8], from: usize, wanted: u8) -> usize {
    let wide = move |block| u8x64::from_array(block).simd_eq(u8x64::splat(wanted));
    first(
        bytes,
        from,
        move |block| u8x16::from_array(block).simd_eq(u8x16::splat(wanted)),
        wide,
        move |chunk| {
            let [a, b, c, d] = chunk.map(wide);
            !(a | b | c | d).any()
        },
        move |byte| byte == wanted,
    )
}

/// What each letter after a backslash stands for, or 0 if that takes more than the letter.
static SHORT_ESCAPES: [u8; 256] = {
    let mut table = [0; 256];
    let mut pairs: &[[u8; 2]] = &[
        *b"\"\"", *b"\\\\", *b"//", *b"n\n", *b"t\t", *b"r\r", *b"b\x08", *b"f\x0c",
    ];
    #[expect(clippy::indexing_slicing, reason = "evaluated by the compiler")]
    while let [[letter, byte], rest @ ..] = pairs {
        table[*letter as usize] = *byte;
        pairs = rest;
    }
    table
};

/// Moves a string's content from `from` down to `to` as far as a special byte, and returns the two
/// places after that.
///
/// May decode two-byte escapes on the way, and overwrite bytes between the two places.
pub(crate) fn move_content(bytes: &mut [u8], mut from: usize, mut to: usize) -> (usize, usize) {
    // Across a smaller gap, storing a whole block would overwrite bytes still to be read.
    while from - to >= 64
        && let Some((behind, ahead)) = bytes.split_at_mut_checked(from)
        && let Some(source) = ahead.first_chunk()
        && let Some(target) = behind.get_mut(to..).and_then(<[u8]>::first_chunk_mut)
    {
        let (read, written, is_stopped) = decode_block(source, target);
        (from, to) = (from + read, to + written);
        if is_stopped {
            return (from, to);
        }
    }
    while let Some(&block) = bytes.get(from..).and_then(<[u8]>::first_chunk::<16>)
        && !special_lanes!(u8x16, block).any()
        && let Some(target) = bytes.get_mut(to..).and_then(<[u8]>::first_chunk_mut)
    {
        *target = block;
        (from, to) = (from + 16, to + 16);
    }
    while let Some(&byte) = bytes.get(from)
        && !is_special(byte)
        && let Some(slot) = bytes.get_mut(to)
    {
        *slot = byte;
        (from, to) = (from + 1, to + 1);
    }
    (from, to)
}

/// Decodes about half of `source`. Says how much it read and wrote, and whether it then met a
/// special byte that is no two-byte escape.
///
/// One search finds all the escapes, so that none waits for the one before it.
fn decode_block(source: &[u8; 64], target: &mut [u8; 64]) -> (usize, usize, bool) {
    let half = |at: usize| {
        source
            .get(at..)
            .and_then(<[u8]>::first_chunk::<32>)
            .copied()
            .unwrap_or_default()
    };
    let mut specials = special_lanes!(wide::u8x32, half(0)).to_bitmask();
    let (mut read, mut written) = (0, 0);
    loop {
        if let Some(room) = target.get_mut(written..).and_then(<[u8]>::first_chunk_mut) {
            *room = half(read);
        }
        let at = specials.trailing_zeros() as usize;
        written += at - read;
        if specials == 0 {
            return (at, written, false);
        }
        let byte = match source.get(at..) {
            Some(&[b'\\', letter, ..]) => {
                SHORT_ESCAPES.get(usize::from(letter)).copied().unwrap_or(0)
            }
            _ => 0,
        };
        let (1.., Some(slot)) = (byte, target.get_mut(written)) else {
            return (at, written, true);
        };
        *slot = byte;
        (read, written) = (at + 2, written + 1);
        if read > 32 {
            return (read, written, false);
        }
        specials &= !(3 << at);
    }
}

/// Copies as much of `source` as fits, and counts it.
#[inline]
pub(crate) fn copy(target: &mut [u8], source: &[u8]) -> usize {
    if let Some(room) = target.get_mut(..source.len()) {
        room.copy_from_slice(source);
        return source.len();
    }
    target.copy_from_slice(source.split_at(target.len()).0);
    target.len()
}

/// Copies all of a short `source` that fits and has no special byte, and says whether it did. If
/// not, `target` may hold anything.
#[inline(always)]
pub(crate) fn copy_if_plain(target: &mut [u8], source: &[u8]) -> bool {
    /// Copies the first and the last `N` bytes, which may overlap, and tests them.
    #[inline(always)]
    fn by_ends<const N: usize>(target: &mut [u8], source: &[u8]) -> Option<()> {
        let ends = [*source.first_chunk::<N>()?, *source.last_chunk()?];
        *target.first_chunk_mut()? = ends[0];
        *target.last_chunk_mut()? = ends[1];
        let mut blocks = [[b' '; 16]; 2];
        copy(blocks.as_flattened_mut(), ends.as_flattened());
        let lanes = special_lanes!(u8x16, blocks[0]) | special_lanes!(u8x16, blocks[1]);
        (!lanes.any()).then_some(())
    }

    let Some(target) = target.get_mut(..source.len()) else {
        return false;
    };
    match source.len() {
        0..4 => target.iter_mut().zip(source).all(|(slot, &byte)| {
            *slot = byte;
            !is_special(byte)
        }),
        4..8 => by_ends::<4>(target, source).is_some(),
        8..16 => by_ends::<8>(target, source).is_some(),
        16..=32 => by_ends::<16>(target, source).is_some(),
        _ => false,
    }
}

/// Where the scanned string at `from` meets its `delimiter`.
#[inline]
pub(crate) fn delimiter(bytes: &[u8], from: usize, delimiter: u8) -> usize {
    byte(bytes, from, delimiter)
}

/// Whether `bytes` begins with `prefix`.
#[inline(always)]
pub(crate) fn starts_with(bytes: &[u8], prefix: &[u8]) -> bool {
    /// Compares the first and the last `N` bytes, which may overlap.
    #[inline(always)]
    fn by_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }

    // Names are short, and a call of `memcmp` would take longer than comparing them.
    let Some(front) = bytes.get(..prefix.len()) else {
        return false;
    };
    match prefix.len() {
        ..2 => front.first() == prefix.first(),
        2..4 => by_ends::<2>(front, prefix),
        4..8 => by_ends::<4>(front, prefix),
        8..=16 => by_ends::<8>(front, prefix),
        33..=48 => {
            front.first_chunk::<32>() == prefix.first_chunk()
                && front.last_chunk::<16>() == prefix.last_chunk()
        }
        _ => front == prefix,
    }
}

/// Passes whole blocks of spaces, such as a decoded string leaves.
#[inline(never)]
pub(crate) fn skip_spaces(bytes: &[u8], from: usize) -> usize {
    let blocks = bytes.get(from..).unwrap_or_default().as_chunks::<32>().0;
    from + 32
        * blocks
            .iter()
            .take_while(|block| **block == [b' '; 32])
            .count()
}

/// Fills `span` with spaces.
pub(crate) fn blank(bytes: &mut [u8], span: core::ops::Range<usize>) {
    bytes.get_mut(span).unwrap_or_default().fill(b' ');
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
