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
use core::num::NonZeroUsize;
use core::ops::Range;

pub(super) const MARKED: u8 = 1;
pub(super) const COUNTED: u8 = 2;
/// Seven bits in each. Decoding `\u0001` frees exactly this many bytes.
pub(super) const LENGTH_BYTES: usize = 5;
/// What a bad escape becomes. It is not UTF-8, so that an id that holds one is never sent back.
const UNREADABLE: u8 = 0xff;

/// Where the content of the scanned string at `at` lies. One more byte closes it.
#[cfg_attr(target_pointer_width = "64", inline)]
pub(super) fn content(bytes: &[u8], at: usize) -> Range<usize> {
    let start = at + 1;
    match bytes.get(at..) {
        Some([COUNTED, after @ ..]) => {
            let digits = after.first_chunk::<LENGTH_BYTES>().into_iter().flatten();
            let length = digits.fold(0, |length, &digit| length << 7 | usize::from(digit));
            start + LENGTH_BYTES..start + LENGTH_BYTES + length
        }
        Some(&[delimiter, ..]) => start..search::byte(bytes, start, delimiter),
        _ => start..start,
    }
}

pub(super) struct Decoded {
    /// Where the content ends, if the string was closed.
    pub(super) end: Option<NonZeroUsize>,
    /// Where its closing quote was, or else the byte to blame.
    pub(super) stop: usize,
}

/// Decodes a string whose content begins with the `plain` bytes, which a special one follows.
///
/// JavaScript clients send half a surrogate pair when they cut a string short. They wait for a
/// reply, so a bad escape is only noted as a `flaw`, and the id is still found.
#[inline(never)]
pub(super) fn decode(bytes: &mut [u8], plain: Range<usize>, flaw: &mut Option<Error>) -> Decoded {
    let Range { start, mut end } = plain;
    let mut at = end;
    let mut opener = MARKED;
    while let Some(&[b'\\', letter, ..]) = bytes.get(at..) {
        let mut lead = UNREADABLE;
        let mut length = 1;
        if let Some(byte) = short_escape(letter) {
            lead = byte;
            at += 2;
        } else if let Some(mut code) = code_point(bytes, at) {
            at += if code > 0xffff { 12 } else { 6 };
            if code == u32::from(MARKED) {
                opener = COUNTED;
            }
            // `char::encode_utf8` would link a panic path.
            length +=
                usize::from(code > 0x7f) + usize::from(code > 0x7ff) + usize::from(code > 0xffff);
            let mut marks = 0;
            for place in (1..length).rev() {
                put(bytes, end + place, 0x80 | (code as u8 & 0x3f));
                code >>= 6;
                marks = marks >> 1 | 0xc0;
            }
            lead = marks | code as u8;
        } else {
            at += 1;
            *flaw = Some(Error {
                kind: ErrorKind::InvalidEscape,
                offset: at,
            });
        }
        put(bytes, end, lead);
        (at, end) = search::move_content(bytes, at, end + length);
    }
    let is_closed = bytes.get(at) == Some(&b'"');
    if is_closed {
        put(bytes, start - 1, opener);
        if opener == COUNTED {
            insert_length(bytes, start..end);
            end += LENGTH_BYTES;
        }
        if let Some([closer, filler @ ..]) = bytes.get_mut(end..at + 1) {
            *closer = MARKED;
            search::blank(filler);
        }
    }
    Decoded {
        end: NonZeroUsize::new(end).filter(|_| is_closed),
        stop: at,
    }
}

/// Moves the content up, and writes its length before it.
#[cold]
fn insert_length(bytes: &mut [u8], content: Range<usize>) {
    let mut length = content.len();
    let mut rest = bytes.get_mut(content.start..content.end + LENGTH_BYTES);
    while let Some([before @ .., last]) = rest {
        *last = match before.last_chunk::<LENGTH_BYTES>() {
            Some([byte, ..]) => *byte,
            None => {
                let digit = length as u8 & 0x7f;
                length >>= 7;
                digit
            }
        };
        rest = Some(before);
    }
}

fn put(bytes: &mut [u8], at: usize, byte: u8) {
    if let Some(slot) = bytes.get_mut(at) {
        *slot = byte;
    }
}

/// What a backslash and `letter` stand for. A perfect hash spares a branch that is hard to predict.
fn short_escape(letter: u8) -> Option<u8> {
    const ESCAPES: &[[u8; 2]; 8] = &[
        *b"\\\\", *b"\"\"", *b"b\x08", *b"f\x0c", *b"//", *b"n\n", *b"r\r", *b"t\t",
    ];
    let &[known, byte] = ESCAPES.get((usize::from(letter) * 69) >> 8 & 7)?;
    (letter == known).then_some(byte)
}

/// The character that the `\u` escape at `at` stands for, alone or as the first half of a pair.
fn code_point(bytes: &[u8], at: usize) -> Option<u32> {
    let first = unit(bytes, at)?;
    if first >> 11 != 0xd800 >> 11 {
        return Some(first);
    }
    let (high, low) = (first - 0xd800, unit(bytes, at + 6)?.wrapping_sub(0xdc00));
    (high | low < 0x400).then(|| 0x1_0000 + (high << 10 | low))
}

#[cfg_attr(target_pointer_width = "64", inline(always))]
fn unit(bytes: &[u8], at: usize) -> Option<u32> {
    let [b'\\', b'u', digits @ ..] = bytes.get(at..)?.first_chunk::<6>()? else {
        return None;
    };
    let mut unit = 0;
    for &digit in digits {
        unit = unit << 4 | char::from(digit).to_digit(16)?;
    }
    Some(unit)
}
