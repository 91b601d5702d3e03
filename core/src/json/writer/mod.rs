//! The resumable writer.
//!
//! An [`Encode`](super::Encode) is straight-line code that is run again for every buffer that it
//! fills. Each call on the writer is a numbered step. A [`Cursor`] holds the step at which the last
//! run stopped, and the place in each list around it, so the next run skips straight there.
//!
//! An encoder must make the same calls on every run. The code between its calls is run every time,
//! so work that takes more than constant time belongs in one of these places:
//!
//! | Work | Place | It is done |
//! | --- | --- | --- |
//! | A search of the request | Before encoding begins, or in a place of [`Writer::walk`] | Once |
//! | A loop over data | [`Writer::each`], [`Writer::walk`] | From the item where the last run stopped |
//! | Working out a short text | [`Writer::group`] | In the runs that write some of that text |
//!
//! A writer that has a [`Drain`] in place of a cursor empties the buffer there and goes on, so it needs
//! only one run.

use super::unescape::{self, COUNTED, MARKED};
use super::{Value, base64, decimal, search};
use crate::tuning;
use core::mem::take;

/// How deeply [`Writer::each`] and [`Writer::walk`] may nest.
pub(crate) const MAX_LISTS: usize = 12;

/// Where a run stopped.
#[repr(C)] // Small offsets make short instructions.
pub(crate) struct Cursor {
    /// [`Writer::track_item`]. See [`crate::hook`].
    track_item: fn(&mut Writer<'_>, usize) -> usize,
    /// How many lists this run has open.
    depth: usize,
    /// Inside a string of a [`Value`], where its content ends. Otherwise 0.
    string_end: usize,
    /// For each open list and then the unfinished step: its number, and the place in it.
    path: [(usize, usize); MAX_LISTS + 1],
}

impl Default for Cursor {
    fn default() -> Self {
        Self {
            track_item: |w, next| w.track_item(next).unwrap_or(END),
            depth: 0,
            string_end: 0,
            path: [(0, 0); _],
        }
    }
}

impl Cursor {
    /// Whether no run has stopped yet.
    pub(crate) fn is_fresh(&self) -> bool {
        self.path[0].0 == 0
    }
}

/// The place after a list's last item.
const END: usize = usize::MAX;

/// Stands for the first step to write once the buffer is full, so that every step is skipped.
const FULL: usize = usize::MAX;

/// The longest escape. A buffer of this size always takes something.
const LONGEST_ESCAPE: usize = 6;

/// Takes a full buffer in the middle of a run.
pub(crate) trait Drain {
    /// Whether all of `bytes` were taken. If not, the run stops and leaves them in the buffer.
    fn take(&mut self, bytes: &[u8]) -> bool;
}

/// What an [`Encode`](super::Encode) writes to. Only this crate can write to it.
pub struct Writer<'a> {
    out: &'a mut [u8],
    len: usize,
    cursor: Option<&'a mut Cursor>,
    step: usize,
    /// The first step to write in the innermost open list, and the place in that step.
    first: usize,
    place: usize,
    drain: Option<&'a mut dyn Drain>,
}

impl<'a> Writer<'a> {
    #[inline]
    pub(crate) fn new(out: &'a mut [u8], cursor: &'a mut Cursor) -> Self {
        Self::after(out, 0, cursor)
    }

    /// A writer that leaves the first `len` bytes of `out` as they are.
    #[inline]
    pub(crate) fn after(out: &'a mut [u8], len: usize, cursor: &'a mut Cursor) -> Self {
        let (first, place) = cursor.path[0];
        cursor.depth = 0;
        Self {
            cursor: Some(cursor),
            first,
            place,
            ..Self::once(out, len, None)
        }
    }

    /// As [`after`](Self::after), for a run that is never resumed.
    #[inline]
    pub(crate) fn once(out: &'a mut [u8], len: usize, drain: Option<&'a mut dyn Drain>) -> Self {
        Self {
            out,
            len,
            cursor: None,
            step: 0,
            first: 0,
            place: 0,
            drain,
        }
    }

    /// The bytes that the buffer now holds, and whether that was all.
    #[inline]
    pub(crate) fn finish(self) -> (usize, bool) {
        (self.len, !self.is_full())
    }

    /// Numbers a step, and returns the place in it to start from, unless it is to be skipped.
    #[inline]
    fn enter(&mut self) -> Option<usize> {
        self.step += 1;
        (self.step >= self.first).then(|| take(&mut self.place))
    }

    /// Empties the buffer and says so, or else stops at `place`.
    #[cold]
    #[inline(never)]
    fn make_room(&mut self, place: usize) -> bool {
        if let Some(drain) = &mut self.drain
            && self.out.len() >= LONGEST_ESCAPE
            && drain.take(self.out.get(..self.len).unwrap_or(self.out))
        {
            self.len = 0;
            return true;
        }
        self.first = FULL;
        if let Some(cursor) = &mut self.cursor
            && let Some(level) = cursor.path.get_mut(cursor.depth)
        {
            *level = (self.step, place);
        }
        false
    }

    /// Writes `bytes` from `at` on, and returns how far it got.
    #[inline(always)]
    fn put(&mut self, bytes: &[u8], at: usize) -> usize {
        let (Some(room), Some(rest)) = (self.out.get_mut(self.len..), bytes.get(at..)) else {
            return at;
        };
        let count = search::copy(room, rest);
        self.len += count;
        at + count
    }

    /// Writes `byte` if it fits.
    fn put_byte(&mut self, byte: u8) -> bool {
        let Some(slot) = self.out.get_mut(self.len) else {
            return false;
        };
        *slot = byte;
        self.len += 1;
        true
    }

    fn room(&self) -> usize {
        self.out.len() - self.len
    }

    /// As [`put`](Self::put), but only as far as a special byte.
    #[inline(always)]
    fn put_plain(&mut self, bytes: &[u8], at: usize) -> usize {
        if tuning::FOR_SPEED {
            // Searching no further than can be written keeps a long string linear.
            let reach = bytes.get(..at + self.room()).unwrap_or(bytes);
            return self.put(reach.get(..search::special(reach, at)).unwrap_or(reach), at);
        }
        let (Some(room), Some(rest)) = (self.out.get_mut(self.len..), bytes.get(at..)) else {
            return at;
        };
        let count = copy_plain(room, rest);
        self.len += count;
        at + count
    }

    /// Writes `bytes` escaped from `at` on, and returns how far it got.
    #[tuning::for_size(inline(always))]
    fn put_escaped(&mut self, bytes: &[u8], mut at: usize) -> usize {
        loop {
            at = self.put_plain(bytes, at);
            let slots = self
                .out
                .get_mut(self.len..)
                .and_then(<[u8]>::first_chunk_mut);
            // With bytes and room both left, the next byte is a special one.
            let (Some(&byte), Some(slots)) = (bytes.get(at), slots) else {
                return at;
            };
            self.len += write_escape(byte, slots);
            at += 1;
        }
    }

    /// Writes JSON syntax as it is.
    #[tuning::for_speed(inline(always))]
    #[tuning::for_size(inline)]
    pub(crate) fn raw(&mut self, syntax: &str) {
        self.bytes(syntax.as_bytes());
    }

    /// Writes one byte of syntax. A call of this takes less flash than one of [`raw`](Self::raw).
    #[tuning::for_speed(inline(always))]
    #[tuning::for_size(inline(never))]
    pub(crate) fn byte(&mut self, syntax: u8) {
        self.step += 1;
        if self.step >= self.first {
            while !self.put_byte(syntax) && self.make_room(0) {}
        }
    }

    /// Writes bytes as they are.
    #[tuning::for_speed(inline(always))]
    #[tuning::for_size(inline(never))]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        // Most steps are written whole, which takes half the instructions of the general case.
        if self.step >= self.first
            && let Some(room) = search::room(self.out, self.len, bytes.len())
        {
            self.step += 1;
            self.len += bytes.len();
            search::copy(room, bytes);
        } else {
            self.bytes_in_parts(bytes);
        }
    }

    #[tuning::for_speed(cold)]
    #[inline(never)]
    fn bytes_in_parts(&mut self, bytes: &[u8]) {
        let Some(mut at) = self.enter() else {
            return;
        };
        loop {
            at = self.put(bytes, at);
            if at >= bytes.len() || !self.make_room(at) {
                return;
            }
        }
    }

    /// Writes one byte of syntax, but only into a buffer that has `room` for so many more.
    pub(crate) fn byte_with_room(&mut self, syntax: u8, room: usize) {
        self.step += 1;
        if self.step >= self.first && (self.room() > room || self.make_room(0)) {
            self.put_byte(syntax);
        }
    }

    /// Writes the inside of a string.
    #[inline]
    pub(crate) fn escaped(&mut self, text: &str) {
        self.escaped_bytes(text.as_bytes());
    }

    /// Writes the inside of a string, from bytes known to be UTF-8.
    pub(crate) fn escaped_bytes(&mut self, text: &[u8]) {
        if tuning::FOR_SPEED
            && self.step >= self.first
            && let Some(room) = self.out.get_mut(self.len..)
            && search::copy_if_plain(room, text)
        {
            self.step += 1;
            self.len += text.len();
        } else {
            self.escaped_in_parts(text);
        }
    }

    #[tuning::for_speed(inline(never))]
    #[tuning::for_size(inline(always))]
    fn escaped_in_parts(&mut self, text: &[u8]) {
        let Some(mut at) = self.enter() else {
            return;
        };
        loop {
            at = self.put_escaped(text, at);
            if at >= text.len() || !self.make_room(at) {
                return;
            }
        }
    }

    /// Writes a string with its quotes.
    #[inline(never)]
    pub(crate) fn string(&mut self, text: &str) {
        self.byte(b'"');
        self.escaped(text);
        self.byte(b'"');
    }

    /// Writes `opening`, which ends in a quote, and then the rest of a string.
    #[tuning::for_size(inline(never))]
    pub(crate) fn quoted(&mut self, opening: &str, text: &str) {
        self.raw(opening);
        self.escaped(text);
        self.byte(b'"');
    }

    /// Writes `prefix` (such as `,"title":`) and a string, unless `text` is empty.
    pub(crate) fn optional(&mut self, prefix: &str, text: &str) {
        if !text.is_empty() {
            self.raw(prefix);
            self.string(text);
        }
    }

    /// Writes a `description` member, unless `text` is empty.
    #[tuning::for_size(inline(never))]
    pub(crate) fn description(&mut self, text: &str) {
        if !text.is_empty() {
            self.quoted(r#","description":""#, text);
        }
    }

    pub(crate) fn boolean(&mut self, value: bool) {
        self.raw(if value { "true" } else { "false" });
    }

    #[inline]
    pub(crate) fn integer(&mut self, value: i64) {
        self.number(true, value as u64);
    }

    #[inline]
    pub(crate) fn unsigned(&mut self, value: u64) {
        self.number(false, value);
    }

    /// Numbers lie deepest in a reply, so both kinds take only this one stack frame.
    fn number(&mut self, is_signed: bool, mut bits: u64) {
        if is_signed && (bits as i64) < 0 {
            self.byte(b'-');
            bits = bits.wrapping_neg();
        }
        if self.step + 1 < self.first {
            self.step += 1;
        } else {
            self.bytes(decimal::digits(bits, &mut [0; _]));
        }
    }

    /// Writes the inside of a Base64 string.
    pub(crate) fn base64(&mut self, data: &[u8]) {
        let Some(mut at) = self.enter() else {
            return;
        };
        loop {
            let room = self.out.get_mut(self.len..).unwrap_or_default();
            let (taken, written) = base64::encode(data.get(at..).unwrap_or_default(), room);
            at += taken;
            self.len += written;
            if at >= data.len() || !self.make_room(at) {
                return;
            }
        }
    }

    /// Writes a parsed string, number or word. This links less than [`value`](Self::value).
    #[tuning::for_speed(inline(always))]
    pub(crate) fn scalar(&mut self, value: Value<'_>) {
        match value.as_str() {
            Some(text) => self.string(text),
            None => self.raw(value.source()),
        }
    }

    /// Writes a parsed value as compact JSON.
    pub(crate) fn value(&mut self, value: Value<'_>) {
        let Some(mut at) = self.enter() else {
            return;
        };
        let bytes = value.source().as_bytes();
        let cursor = self.cursor.as_mut();
        let mut string_end = cursor.map_or(0, |cursor| take(&mut cursor.string_end));
        while let Some(&byte) = bytes.get(at) {
            let (mut syntax, mut next, mut next_string_end) = (b'"', at + 1, 0);
            if string_end != 0 {
                at = self.put_escaped(search::within(bytes, 0..string_end), at);
                next = at + 1;
            } else if matches!(byte, b'"' | MARKED | COUNTED) {
                let content = unescape::content(bytes, at);
                (next, next_string_end) = (content.start, content.end);
            } else {
                syntax = byte;
            }
            if at >= string_end && (syntax <= b' ' || self.put_byte(syntax)) {
                (at, string_end) = (next, next_string_end);
            } else if !self.make_room(at) {
                break;
            }
        }
        if let Some(cursor) = &mut self.cursor {
            cursor.string_end = string_end;
        }
    }

    /// Whether this run can write no more, so that the rest of an encoder may be left out.
    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.first == FULL
    }

    /// Runs `write`, which takes at most so many `steps`, unless this run would skip them all.
    #[inline]
    pub(crate) fn group(&mut self, steps: usize, write: impl FnOnce(&mut Self)) {
        let last = self.step + steps;
        if last >= self.first {
            write(self);
            debug_assert!(self.is_full() || self.step <= last, "too many steps");
        }
        self.step = last;
    }

    /// Runs `item` from place 0, and again from each later place that it returns, until it returns `None`.
    #[inline(always)]
    pub(crate) fn walk(&mut self, item: &mut impl FnMut(&mut Self, usize) -> Option<usize>) {
        let mut place = 0;
        loop {
            place = self.next_item(place);
            if place == END {
                return;
            }
            place = item(self, place).unwrap_or(END);
        }
    }

    /// The place at which a list goes on, which is `next` unless a run is resumed or stopped.
    #[tuning::for_size(inline(never))]
    fn next_item(&mut self, next: usize) -> usize {
        match &self.cursor {
            Some(_) if tuning::FOR_SPEED => self.track_item(next).unwrap_or(END),
            Some(cursor) => (cursor.track_item)(self, next),
            None => next,
        }
    }

    /// Opens a list if `next` is 0. Otherwise moves on to the item there, or out of the list.
    #[inline]
    fn track_item(&mut self, next: usize) -> Option<usize> {
        if next == 0 {
            let place = self.enter()?;
            let Cursor { depth, path, .. } = self.cursor.as_mut()?;
            debug_assert!(
                *depth < MAX_LISTS,
                "callers check nesting before they encode"
            );
            let [list, inner] = path.get_mut(*depth..)?.first_chunk_mut()?;
            *list = (take(&mut self.step), place);
            // Only the list that the last run stopped in finds anything here.
            (self.first, self.place) = take(inner);
            *depth += 1;
            return Some(place);
        }
        if self.is_full() {
            return None;
        }
        let Cursor { depth, path, .. } = self.cursor.as_mut()?;
        let list = path.get_mut(*depth - 1)?;
        (self.first, self.step, list.1) = (0, 0, next);
        if next == END {
            (self.step, *depth) = (take(list).0, *depth - 1);
        }
        Some(next)
    }

    /// Writes `items` with commas between them, and no brackets.
    pub(crate) fn each<T>(&mut self, items: &[T], item: impl Fn(&mut Self, &T)) {
        self.walk(&mut |w, index| {
            let next = items.get(index)?;
            if index > 0 {
                w.byte(b',');
            }
            item(w, next);
            Some(index + 1)
        });
    }
}

/// Copies as much of `source` as fits and comes before a special byte, and counts it.
#[inline(never)] // On its own, the loop has the registers that it needs.
fn copy_plain(target: &mut [u8], source: &[u8]) -> usize {
    let mut count = 0;
    while count < target.len().min(source.len())
        && let (Some(slot), Some(&byte)) = (target.get_mut(count), source.get(count))
        // Small letters lie above every special byte, so most bytes take one comparison.
        && (byte > b'\\' || !search::is_special(byte))
    {
        *slot = byte;
        count += 1;
    }
    count
}

/// Writes the escape of a special byte, and returns its length.
fn write_escape(byte: u8, slots: &mut [u8; LONGEST_ESCAPE]) -> usize {
    slots[0] = b'\\';
    slots[1] = byte;
    if byte >= b' ' {
        return 2;
    }
    slots[1] = b'n';
    if byte == b'\n' {
        return 2;
    }
    slots[1] = b't';
    if byte == b'\t' {
        return 2;
    }
    let low = byte & 0xf;
    let low = low + if low < 10 { b'0' } else { b'a' - 10 };
    *slots = [b'\\', b'u', b'0', b'0', b'0' + (byte >> 4), low];
    6
}

#[cfg(test)]
mod tests;
