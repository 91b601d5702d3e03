//! Walks text that the scanner has accepted, so it checks nothing.

use super::unescape::{self, COUNTED, MARKED};
use super::value::{Value, part};
use super::{scan, search};
use crate::tuning;
use core::ops::Range;

#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct Reader<'a, Text: ?Sized = str> {
    text: &'a Text,
    /// May be saved and restored, to resume a walk.
    pub(crate) at: usize,
}

impl<'a> Reader<'a> {
    /// A reader before the first byte of `value`.
    pub(crate) fn new(value: Value<'a>) -> Self {
        Self {
            text: value.source(),
            at: 0,
        }
    }

    /// Steps over the bracket that [`peek`](Self::peek) returned.
    pub(crate) fn bump(&mut self) {
        self.at += 1;
    }

    /// Where in memory the text not yet read begins.
    pub(super) fn address(&self) -> usize {
        self.text.as_ptr().addr().wrapping_add(self.at)
    }

    /// The text not yet read.
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// Whether the enclosing array or object has nothing more.
    #[inline]
    pub(crate) fn at_close(&mut self) -> bool {
        matches!(self.peek(), b']' | b'}' | 0)
    }

    /// Takes the string that [`peek`](Self::peek) found.
    #[tuning::for_speed(inline(always))]
    pub(crate) fn string(&mut self) -> &'a str {
        let content = unescape::content(self.text.as_bytes(), self.at);
        self.at = content.end + 1;
        part(self.text, content)
    }

    /// Takes the next value, whatever it holds.
    #[tuning::for_speed(inline(always))]
    pub(crate) fn value(&mut self) -> Value<'a> {
        if tuning::FOR_SPEED && self.peek() == b'"' {
            let start = self.at;
            let end = unescape::content(self.text.as_bytes(), start).end + 1;
            self.at = end;
            if self.text.as_bytes().get(end) == Some(&b' ') {
                self.at = search::skip_spaces(self.text.as_bytes(), end);
            }
            return Value::within(self.text, start..end);
        }
        if tuning::FOR_SPEED && self.peek().is_ascii_digit() {
            let start = self.at;
            let (Ok(end) | Err(end)) = scan::number(self.text.as_bytes(), start);
            self.at = end;
            return Value::within(self.text, start..end);
        }
        self.any_value()
    }

    fn any_value(&mut self) -> Value<'a> {
        let span = self.span();
        Value::within(self.text, span)
    }
}

impl Clone for Reader<'_> {
    fn clone(&self) -> Self {
        *self
    }
}

impl Copy for Reader<'_> {}

/// Text that is being [edited](super::edit) is walked as bytes.
impl<'a, Text: AsRef<[u8]> + ?Sized> Reader<'a, Text> {
    pub(super) fn over(text: &'a Text, at: usize) -> Self {
        Self { text, at }
    }

    /// Skips whitespace, commas and colons, and returns the first byte of the next token: a quote
    /// for any string, and 0 at the end.
    #[tuning::for_speed(inline(always))]
    pub(crate) fn peek(&mut self) -> u8 {
        loop {
            match self.text.as_ref().get(self.at) {
                None => return 0,
                Some(&(MARKED | COUNTED)) => return b'"',
                Some(&(..=b' ' | b',' | b':')) => self.at += 1,
                Some(&byte) => return byte,
            }
        }
    }

    /// Steps over the next value, and says where it lies.
    #[tuning::for_speed(inline(always))]
    #[tuning::for_size(inline(never))]
    pub(super) fn span(&mut self) -> Range<usize> {
        self.peek();
        let start = self.at;
        let bytes = self.text.as_ref();
        let mut open = 0usize;
        loop {
            // Square brackets differ from curly ones by one bit.
            match self.peek() | 0x20 {
                b' ' => break,
                b'"' => self.at = unescape::content(bytes, self.at).end,
                b'{' => open += 1,
                b'}' => open = open.saturating_sub(1),
                _ => {
                    while let Some(&byte) = bytes.get(self.at + 1)
                        && byte > b' '
                        && byte != b','
                        && byte | 0x20 != b'}'
                    {
                        self.at += 1;
                    }
                }
            }
            self.at += 1;
            if open == 0 {
                break;
            }
        }
        start..self.at
    }
}
