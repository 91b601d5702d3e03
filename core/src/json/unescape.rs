//! Decodes escapes in place, into a form that is UTF-8 and can still be walked.
//!
//! Decoded content may hold quotes, so other bytes delimit it. Spaces fill what is left over.
//!
//! | String | Form after scanning |
//! | --- | --- |
//! | No escapes | `"` content `"` |
//! | Escapes | [`MARKED`] content [`MARKED`] |
//! | Escapes, one of them for [`MARKED`] itself | [`COUNTED`] length content [`MARKED`] |

use super::scan::{Scan, Scanner};
use super::{Error, ErrorKind, search};
use core::ops::Range;

pub(super) const MARKED: u8 = 1;
pub(super) const COUNTED: u8 = 2;
/// Seven bits in each. Decoding `\u0001` frees exactly this many bytes.
pub(super) const LENGTH_BYTES: usize = 5;

/// Where the content of the scanned string at `at` lies. One more byte closes it.
pub(super) fn content(bytes: &[u8], at: usize) -> Range<usize> {
    let start = at + 1;
    match bytes.get(at) {
        Some(&COUNTED) => {
            let digits = bytes.iter().skip(start).take(LENGTH_BYTES);
            let length = digits.fold(0, |length, &digit| length << 7 | usize::from(digit));
            start + LENGTH_BYTES..start + LENGTH_BYTES + length
        }
        Some(&delimiter) => start..search::byte(bytes, start, delimiter),
        None => start..start,
    }
}

impl Scanner<'_> {
    /// Finishes the string whose content begins at `start`, from its first special byte.
    #[inline(never)]
    pub(super) fn unescape(&mut self, mut start: usize) -> Scan<Range<usize>> {
        let mut end = self.at;
        let mut opener = MARKED;
        while self.eat_adjacent(b'\\') {
            let byte = match self.peek() {
                byte @ (b'"' | b'\\' | b'/') => byte,
                b'n' => b'\n',
                b't' => b'\t',
                b'r' => b'\r',
                b'b' => 8,
                b'f' => 12,
                b'u' => 0,
                _ => return Err(ErrorKind::InvalidEscape),
            };
            self.at += 1;
            if byte == 0 {
                let code = self.code_point()?;
                if code == u32::from(MARKED) {
                    opener = COUNTED;
                }
                end = self.put_code_point(end, code);
            } else {
                self.put(end, byte);
                end += 1;
            }
            (self.at, end) = search::move_content(self.bytes, self.at, end);
        }
        if !self.eat_adjacent(b'"') {
            return Err(ErrorKind::UnexpectedByte);
        }
        self.put(start - 1, opener);
        if opener == COUNTED {
            // From the top down: first the content moves up, then the length goes before it.
            let mut length = end - start;
            for at in (start..end + LENGTH_BYTES).rev() {
                let byte = if at >= start + LENGTH_BYTES {
                    self.bytes.get(at - LENGTH_BYTES).copied().unwrap_or(0)
                } else {
                    let digit = length as u8 & 0x7f;
                    length >>= 7;
                    digit
                };
                self.put(at, byte);
            }
            start += LENGTH_BYTES;
            end += LENGTH_BYTES;
        }
        self.bytes
            .get_mut(end..self.at)
            .unwrap_or_default()
            .fill(b' ');
        self.put(end, MARKED);
        Ok(start..end)
    }

    fn put(&mut self, at: usize, byte: u8) {
        if let Some(slot) = self.bytes.get_mut(at) {
            *slot = byte;
        }
    }

    /// Writes UTF-8 at `at` and returns its end. `char::encode_utf8` would link a panic path.
    fn put_code_point(&mut self, at: usize, mut code: u32) -> usize {
        let (extra, lead) = match code {
            ..0x80 => (0, 0),
            0x80..0x800 => (1, 0xc0),
            0x800..0x1_0000 => (2, 0xe0),
            _ => (3, 0xf0),
        };
        for place in (1..extra + 1).rev() {
            self.put(at + place, 0x80 | (code as u8 & 0x3f));
            code >>= 6;
        }
        self.put(at, lead | code as u8);
        at + extra + 1
    }

    /// Reads what follows `\u`, and the second half of a surrogate pair.
    fn code_point(&mut self) -> Scan<u32> {
        let first = self.hex_unit()?;
        if first & 0xf800 != 0xd800 {
            return Ok(first);
        }
        let after_first = self.at;
        if first < 0xdc00 && self.eat_adjacent(b'\\') && self.eat_adjacent(b'u') {
            let second = self.hex_unit()?;
            if second & 0xfc00 == 0xdc00 {
                return Ok(0x1_0000 + ((first & 0x3ff) << 10 | second & 0x3ff));
            }
        }
        // JavaScript clients send these when they cut a string short, and wait for a reply.
        self.at = after_first;
        self.flaw = Some(Error {
            kind: ErrorKind::InvalidEscape,
            offset: self.at,
        });
        Ok(0)
    }

    fn hex_unit(&mut self) -> Scan<u32> {
        let mut unit = 0;
        for _ in 0..4 {
            let digit = char::from(self.peek()).to_digit(16);
            unit = unit << 4 | digit.ok_or(ErrorKind::InvalidEscape)?;
            self.at += 1;
        }
        Ok(unit)
    }
}
