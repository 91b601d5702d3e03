//! Decodes escapes in place, into a form that is UTF-8 and can still be walked.
//!
//! Decoded content may hold quotes, so other bytes delimit it. Spaces fill what is left over.
//!
//! | String | Form after scanning |
//! | --- | --- |
//! | No escapes | `"` content `"` |
//! | Escapes | [`MARKED`] content [`MARKED`] |
//! | Escapes, one of them for [`MARKED`] itself | [`COUNTED`] length content [`MARKED`] |

use super::{Error, ErrorKind, search};
use crate::tuning;
use core::ops::Range;

pub(super) const MARKED: u8 = 1;
pub(super) const COUNTED: u8 = 2;
/// Seven bits in each. Decoding `\u0001` frees exactly this many bytes.
pub(super) const LENGTH_BYTES: usize = 5;
/// What a bad escape becomes. It is not UTF-8, so that an id that holds one is never sent back.
const UNREADABLE: u8 = 0xff;

/// Where the content of the scanned string at `at` lies. One more byte closes it.
#[tuning::for_speed(inline(always))]
pub(super) fn content(bytes: &[u8], at: usize) -> Range<usize> {
    let start = at + 1;
    match search::byte_at(bytes, at) {
        COUNTED => {
            let digit = |place| usize::from(search::byte_at(bytes, start + place));
            let content = start + LENGTH_BYTES;
            content..content + (0..LENGTH_BYTES).fold(0, |length, place| length << 7 | digit(place))
        }
        delimiter => start..search::delimiter(bytes, start, delimiter),
    }
}

/// Decodes a string whose content begins with the `plain` bytes, which a special one follows.
/// Returns the place after its new closing byte, or else the byte to blame.
///
/// JavaScript clients send half a surrogate pair when they cut a string short. They wait for a
/// reply, so a bad escape is only noted in `deferred_error`, and the id is still found.
#[inline(never)]
pub(super) fn decode(
    bytes: &mut [u8],
    plain: Range<usize>,
    deferred_error: &mut Result<(), Error>,
) -> Result<usize, usize> {
    let Range { start, mut end } = plain;
    let mut at = end;
    let mut opener = MARKED;
    while search::byte_at(bytes, at) == b'\\' {
        if tuning::FOR_SPEED && search::byte_at(bytes, at + 1) == b'u' {
            let before = at;
            (at, end) = decode_run(bytes, at, end);
            if at != before {
                (at, end) = search::move_content(bytes, at, end);
                continue;
            }
        }
        at += 1;
        let lead = end;
        let byte = if let Some(byte) = short_escape(search::byte_at(bytes, at)) {
            at += 1;
            byte
        } else if let Some(code) = code_point(bytes, &mut at) {
            if code == u32::from(MARKED) {
                opener = COUNTED;
            }
            put_continuation(bytes, &mut end, code)
        } else {
            *deferred_error = Err(Error {
                kind: ErrorKind::InvalidEscape,
                offset: at,
            });
            UNREADABLE
        };
        put(bytes, lead, byte);
        (at, end) = search::move_content(bytes, at, end + 1);
    }
    if search::byte_at(bytes, at) != b'"' {
        return Err(at);
    }
    put(bytes, start - 1, opener);
    if opener == COUNTED {
        insert_length(bytes, start..end);
        end += LENGTH_BYTES;
    }
    put(bytes, end, MARKED);
    search::blank(bytes, end + 1..at + 1);
    Ok(end + 1)
}

/// Decodes the `u` escapes that follow each other from `at` on to `end`, and returns the two places
/// after that. Python's `json.dumps` writes all text beyond ASCII so. It stops at one that is bad,
/// or stands for [`MARKED`].
#[inline(always)]
fn decode_run(bytes: &mut [u8], mut at: usize, mut end: usize) -> (usize, usize) {
    let mut next = at + 1;
    while let Some(code) = code_point(bytes, &mut next)
        && code != u32::from(MARKED)
        // An escape has six bytes, so these four have all been read.
        && let Some(room) = bytes.get_mut(end..).and_then(<[u8]>::first_chunk_mut::<4>)
    {
        let tail = |shift: u32| 0x80 | code >> shift & 0x3f;
        let (word, length) = match code {
            0x800..0x10000 => (0xe0 | code >> 12 | tail(6) << 8 | tail(0) << 16, 3),
            0x80..0x800 => (0xc0 | code >> 6 | tail(0) << 8, 2),
            ..0x80 => (code, 1),
            _ => (
                0xf0 | code >> 18 | tail(12) << 8 | tail(6) << 16 | tail(0) << 24,
                4,
            ),
        };
        *room = word.to_le_bytes();
        (at, end, next) = (next, end + length, next + 1);
    }
    (at, end)
}

/// Moves the content up, and writes its length before it.
#[cold]
fn insert_length(bytes: &mut [u8], content: Range<usize>) {
    let mut length = content.end - content.start;
    let mut unmoved = content.end;
    if tuning::FOR_SPEED
        && let Some(room) = bytes.get_mut(content.start..content.end + LENGTH_BYTES)
        && let Some(moved) = room.len().checked_sub(LENGTH_BYTES)
    {
        room.copy_within(..moved, LENGTH_BYTES);
        unmoved = content.start;
    }
    for at in (content.start..unmoved + LENGTH_BYTES).rev() {
        let mut byte = length as u8 & 0x7f;
        if at >= content.start + LENGTH_BYTES {
            byte = search::byte_at(bytes, at - LENGTH_BYTES);
        } else {
            length >>= 7;
        }
        put(bytes, at, byte);
    }
}

fn put(bytes: &mut [u8], at: usize, byte: u8) {
    if let Some(slot) = bytes.get_mut(at) {
        *slot = byte;
    }
}

/// Writes the UTF-8 of `code` after its first byte, which belongs at `end` and is returned.
/// `char::encode_utf8` would link a panic path.
fn put_continuation(bytes: &mut [u8], end: &mut usize, code: u32) -> u8 {
    if code < 0x80 {
        return code as u8;
    }
    let count = 1 + usize::from(code >> 11 != 0) + usize::from(code >> 16 != 0);
    let (mut rest, mut at) = (code, *end + count);
    let mut marks = 0xff80u32;
    while at != *end {
        put(bytes, at, 0x80 | rest as u8 & 0x3f);
        (rest, marks, at) = (rest >> 6, marks >> 1, at - 1);
    }
    *end += count;
    (marks | rest) as u8
}

/// What a backslash and `letter` stand for. A perfect hash spares a branch that is hard to predict.
fn short_escape(letter: u8) -> Option<u8> {
    const ESCAPES: &[[u8; 2]; 8] = &[
        *b"\\\\", *b"\"\"", *b"b\x08", *b"f\x0c", *b"//", *b"n\n", *b"r\r", *b"t\t",
    ];
    let &[known, byte] = ESCAPES.get((usize::from(letter) * 69) >> 8 & 7)?;
    (letter == known).then_some(byte)
}

/// Takes the `u` escape at `at`, alone or as the first half of a pair.
#[tuning::for_speed(inline(always))]
fn code_point(bytes: &[u8], at: &mut usize) -> Option<u32> {
    let mut code = unit(bytes, *at - 1)?;
    if code >> 11 == 0xd800 >> 11 {
        let (high, low) = (code ^ 0xd800, unit(bytes, *at + 5)? ^ 0xdc00);
        if high | low >= 0x400 {
            return None;
        }
        code = (high + 0x40) << 10 | low;
        *at += 6;
    }
    *at += 5;
    Some(code)
}

/// The value of each hexadecimal digit. Any other byte has -1, which makes a whole unit negative.
#[expect(clippy::indexing_slicing, reason = "evaluated by the compiler")]
static HEX_DIGITS: [i8; 256] = {
    let (mut table, mut byte) = ([-1; 256], 0u8);
    while byte.is_ascii() {
        if let Some(value) = (byte as char).to_digit(16) {
            table[byte as usize] = value as i8;
        }
        byte += 1;
    }
    table
};

#[tuning::for_speed(inline(always))]
fn unit(bytes: &[u8], at: usize) -> Option<u32> {
    let [b'\\', b'u', digits @ ..] = bytes.get(at..)?.first_chunk::<6>()? else {
        return None;
    };
    if tuning::FOR_SPEED {
        let value = |digit: &u8| {
            HEX_DIGITS
                .get(usize::from(*digit))
                .map_or(-1, |&value| value.into())
        };
        return u32::try_from(
            digits
                .iter()
                .fold(0i32, |unit, digit| unit << 4 | value(digit)),
        )
        .ok();
    }
    let mut unit = 0;
    for &digit in digits {
        unit = unit << 4 | char::from(digit).to_digit(16)?;
    }
    Some(unit)
}
