//! The resumable writer.
//!
//! An [`Encode`](super::Encode) is straight-line code that is run again for every buffer that it
//! fills. Each call on the writer is a numbered step. A [`Cursor`] holds the step at which the last
//! run stopped, and the place in each list around it, so the next run skips straight there. Time
//! stays linear provided that an encoder makes the same calls on every run, and does its loops over
//! data with [`Writer::each`] or [`Writer::walk`].

use super::unescape::{self, COUNTED, MARKED};
use super::{Value, search};
use base64ct::{Base64, Encoding};

/// How deeply [`Writer::each`] and [`Writer::walk`] may nest.
pub(crate) const MAX_LISTS: usize = 12;

/// Where a run stopped.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct Cursor {
    /// For each open list and then the unfinished step: its number, and the place in it.
    path: [(usize, usize); MAX_LISTS + 1],
    /// Inside a string of a [`Value`], where its content ends. Otherwise 0.
    string_end: usize,
    started: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Writing,
    Seeking,
    Full,
}

/// What an [`Encode`](super::Encode) writes to. Only this crate can write to it.
pub struct Writer<'a> {
    out: &'a mut [u8],
    len: usize,
    cursor: &'a mut Cursor,
    step: usize,
    depth: usize,
    mode: Mode,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(out: &'a mut [u8], cursor: &'a mut Cursor) -> Self {
        let mode = if cursor.started {
            Mode::Seeking
        } else {
            Mode::Writing
        };
        cursor.started = true;
        Self {
            out,
            len: 0,
            cursor,
            step: 0,
            depth: 0,
            mode,
        }
    }

    /// The bytes written in this run, and whether that was all.
    pub(crate) fn finish(self) -> (usize, bool) {
        (self.len, self.mode != Mode::Full)
    }

    /// Numbers a step, and returns the place in it to start from, unless it is to be skipped.
    fn enter(&mut self) -> Option<usize> {
        self.step += 1;
        match self.mode {
            Mode::Writing => Some(0),
            Mode::Full => None,
            Mode::Seeking => {
                let &(step, place) = self.cursor.path.get(self.depth)?;
                (step == self.step).then_some(place)
            }
        }
    }

    /// Begins a step that holds no others.
    fn enter_leaf(&mut self) -> Option<usize> {
        let place = self.enter()?;
        self.mode = Mode::Writing;
        Some(place)
    }

    fn stop_at(&mut self, place: usize) {
        self.mode = Mode::Full;
        if let Some(level) = self.cursor.path.get_mut(self.depth) {
            *level = (self.step, place);
        }
    }

    fn room(&self) -> usize {
        self.out.len() - self.len
    }

    /// Writes as much as fits, and counts it.
    fn put(&mut self, bytes: &[u8]) -> usize {
        let count = search::copy(self.out.get_mut(self.len..).unwrap_or_default(), bytes);
        self.len += count;
        count
    }

    /// Writes all of `bytes` or nothing.
    fn put_whole(&mut self, bytes: &[u8]) -> bool {
        bytes.len() <= self.room() && self.put(bytes) == bytes.len()
    }

    /// Writes `bytes` escaped from `at` on, and returns how far it got.
    fn put_escaped(&mut self, bytes: &[u8], mut at: usize) -> usize {
        loop {
            // Searching no further than can be written keeps a long string linear.
            let reach = bytes.get(..at + self.room()).unwrap_or(bytes);
            at += self.put(
                bytes
                    .get(at..search::special(reach, at))
                    .unwrap_or_default(),
            );
            let Some(&byte) = bytes.get(at) else {
                return at;
            };
            let low = byte & 0xf;
            let low = low + if low < 10 { b'0' } else { b'a' - 10 };
            let mut escape = [b'\\', b'u', b'0', b'0', b'0' + (byte >> 4), low];
            escape[1] = match byte {
                b'"' | b'\\' => byte,
                b'\n' => b'n',
                b'\t' => b't',
                _ => b'u',
            };
            let escape = if escape[1] == b'u' {
                &escape[..]
            } else {
                &escape[..2]
            };
            if !search::is_special(byte) || !self.put_whole(escape) {
                return at;
            }
            at += 1;
        }
    }

    /// Writes JSON syntax as it is.
    pub(crate) fn raw(&mut self, syntax: &str) {
        self.bytes(syntax.as_bytes());
    }

    /// Writes bytes as they are.
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        let Some(from) = self.enter_leaf() else {
            return;
        };
        let at = from + self.put(bytes.get(from..).unwrap_or_default());
        if at < bytes.len() {
            self.stop_at(at);
        }
    }

    /// Writes a few bytes of syntax that no buffer boundary may divide.
    pub(crate) fn undivided(&mut self, syntax: &str) {
        if self.enter_leaf().is_some() && !self.put_whole(syntax.as_bytes()) {
            self.stop_at(0);
        }
    }

    /// Writes the inside of a string.
    pub(crate) fn escaped(&mut self, text: &str) {
        self.escaped_bytes(text.as_bytes());
    }

    /// Writes the inside of a string, from bytes known to be UTF-8.
    pub(crate) fn escaped_bytes(&mut self, text: &[u8]) {
        let Some(from) = self.enter_leaf() else {
            return;
        };
        let at = self.put_escaped(text, from);
        if at < text.len() {
            self.stop_at(at);
        }
    }

    /// Writes a string with its quotes.
    pub(crate) fn string(&mut self, text: &str) {
        self.raw("\"");
        self.escaped(text);
        self.raw("\"");
    }

    /// Writes `prefix` (such as `,"title":`) and a string, unless `text` is empty.
    pub(crate) fn optional(&mut self, prefix: &str, text: &str) {
        if !text.is_empty() {
            self.raw(prefix);
            self.string(text);
        }
    }

    pub(crate) fn boolean(&mut self, value: bool) {
        self.raw(if value { "true" } else { "false" });
    }

    pub(crate) fn integer(&mut self, value: i64) {
        if value < 0 {
            self.raw("-");
        }
        self.unsigned(value.unsigned_abs());
    }

    pub(crate) fn unsigned(&mut self, mut value: u64) {
        let mut digits = [0; 20];
        let mut start = digits.len();
        for slot in digits.iter_mut().rev() {
            let digit;
            (value, digit) = divide_by_ten(value);
            *slot = b'0' + digit;
            start -= 1;
            if value == 0 {
                break;
            }
        }
        self.bytes(digits.get(start..).unwrap_or_default());
    }

    /// Writes the inside of a Base64 string.
    pub(crate) fn base64(&mut self, data: &[u8]) {
        let Some(from) = self.enter_leaf() else {
            return;
        };
        let rest = data.get(from..).unwrap_or_default();
        let part = rest.get(..self.room() / 4 * 3).unwrap_or(rest);
        let room = self.out.get_mut(self.len..).unwrap_or_default();
        self.len += Base64::encode(part, room).map_or(0, str::len);
        if part.len() < rest.len() {
            self.stop_at(from + part.len());
        }
    }

    /// Writes a parsed value as compact JSON.
    pub(crate) fn value(&mut self, value: Value<'_>) {
        let Some(mut at) = self.enter_leaf() else {
            return;
        };
        let bytes = value.source().as_bytes();
        while let Some(&byte) = bytes.get(at) {
            let string_end = self.cursor.string_end;
            if string_end != 0 {
                at = self.put_escaped(bytes.get(..string_end).unwrap_or_default(), at);
                if at < string_end || !self.put_whole(b"\"") {
                    return self.stop_at(at);
                }
                self.cursor.string_end = 0;
            } else if matches!(byte, b'"' | MARKED | COUNTED) {
                if !self.put_whole(b"\"") {
                    return self.stop_at(at);
                }
                let content = unescape::content(bytes, at);
                (at, self.cursor.string_end) = (content.start, content.end);
                continue;
            } else if byte > b' ' && !self.put_whole(&[byte]) {
                return self.stop_at(at);
            }
            at += 1;
        }
    }

    /// Runs `item` from place 0, and again from each place that it returns, until it returns `None`.
    pub(crate) fn walk(&mut self, item: &mut dyn FnMut(&mut Self, usize) -> Option<usize>) {
        let Some(mut place) = self.enter() else {
            return;
        };
        debug_assert!(
            self.depth < MAX_LISTS,
            "callers check nesting before they encode"
        );
        let step = self.step;
        self.depth += 1;
        loop {
            self.step = 0;
            match item(self, place) {
                Some(next) if self.mode == Mode::Writing => place = next,
                _ => break,
            }
        }
        self.depth -= 1;
        self.step = step;
        if self.mode == Mode::Full {
            self.stop_at(place);
        }
    }

    /// Writes `items` with commas between them, and no brackets.
    pub(crate) fn each<T>(&mut self, items: &[T], item: impl Fn(&mut Self, &T)) {
        self.walk(&mut |w, index| {
            let next = items.get(index)?;
            if index > 0 {
                w.raw(",");
            }
            item(w, next);
            Some(index + 1)
        });
    }
}

/// The quotient and the remainder.
fn divide_by_ten(value: u64) -> (u64, u8) {
    if cfg!(target_pointer_width = "64") {
        (value / 10, (value % 10) as u8)
    } else {
        divide_by_ten_with_shifts(value)
    }
}

/// Spares small processors the runtime's 64-bit division, which takes about 1 KB of flash.
fn divide_by_ten_with_shifts(value: u64) -> (u64, u8) {
    // Four fifths is 0.110011... in binary. Truncation leaves the quotient at most one too low.
    let mut fifths = (value >> 1) + (value >> 2);
    fifths += fifths >> 4;
    fifths += fifths >> 8;
    fifths += fifths >> 16;
    fifths += fifths >> 32;
    let quotient = fifths >> 3;
    let remainder = (value as u8).wrapping_sub((quotient as u8).wrapping_mul(10));
    if remainder > 9 {
        (quotient + 1, remainder - 10)
    } else {
        (quotient, remainder)
    }
}

#[cfg(test)]
#[test]
fn shifts_divide_exactly() {
    for step in 0..200_000u64 {
        for value in [
            step,
            u64::MAX - step,
            step.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (step % 64),
        ] {
            assert_eq!(
                divide_by_ten_with_shifts(value),
                (value / 10, (value % 10) as u8)
            );
        }
    }
}
