//! Borrowed views of parsed JSON.

use super::reader::Reader;
use super::unescape::{COUNTED, LENGTH_BYTES, MARKED};
use super::{Encode, Number, Writer, encoder, search};
use crate::tuning;
use core::fmt;
use core::ops::Range;

/// A JSON value inside a buffer that [`parse`](super::parse) accepted. It displays as compact JSON.
#[derive(Clone, Copy)]
pub struct Value<'a>(&'a str);

/// The type of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[allow(missing_docs)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl<'a> Value<'a> {
    /// `null`.
    pub const NULL: Self = Self("null");
    /// `{}`.
    pub const EMPTY_OBJECT: Self = Self("{}");

    /// A view of exactly one value, in the form that the scanner leaves it.
    pub(crate) const fn scanned(text: &'a str) -> Self {
        Self(text)
    }

    /// The value at `span` of a scanned `text`, or `null` if there is no such span.
    #[inline]
    pub(crate) fn within(text: &'a str, span: Range<usize>) -> Self {
        Self(part(text, span))
    }

    /// The text under the view, in the form that the scanner leaves it.
    pub(crate) const fn source(self) -> &'a str {
        self.0
    }

    /// The value's type.
    #[inline]
    pub fn kind(self) -> Kind {
        match self.0.as_bytes().first() {
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::Array,
            Some(&(b'"' | MARKED | COUNTED)) => Kind::String,
            Some(b't' | b'f') => Kind::Bool,
            Some(b'n') | None => Kind::Null,
            Some(_) => Kind::Number,
        }
    }

    /// Whether this is `null`.
    pub fn is_null(self) -> bool {
        matches!(self.0.as_bytes(), [] | [b'n', ..])
    }

    pub(crate) fn is_object(self) -> bool {
        matches!(self.0.as_bytes(), [b'{', ..])
    }

    /// Whether this is an object, or `[]`, which is how PHP writes an empty one.
    #[inline(never)]
    pub(crate) fn is_object_like(self) -> bool {
        match self.0.as_bytes() {
            [b'[', inside @ .., _] => inside.iter().all(|&byte| byte <= b' '),
            _ => self.is_object(),
        }
    }

    /// The value, if it is a boolean.
    pub fn as_bool(self) -> Option<bool> {
        matches!(self.0.as_bytes(), [b't' | b'f', ..]).then_some(self.0.len() == "true".len())
    }

    /// The value, if it is a number.
    pub fn as_number(self) -> Option<Number<'a>> {
        matches!(self.0.as_bytes(), [b'-'..=b'9', ..]).then_some(Number(self.0))
    }

    /// The value, if it is a whole number whose magnitude fits 32 bits.
    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    pub(crate) fn to_narrow(self) -> Option<i64> {
        self.as_number()?.to_narrow()
    }

    /// The decoded text, if the value is a string.
    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    pub fn as_str(self) -> Option<&'a str> {
        // This takes no check for the boundaries of characters.
        if tuning::FOR_SPEED
            && let Some(rest) = self.0.strip_prefix("\"")
        {
            return rest.strip_suffix("\"");
        }
        Self::text_within(self.0, 0..self.0.len())
    }

    /// The decoded text of the value at `span` of a scanned `text`, if that is a string.
    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    pub(crate) fn text_within(text: &'a str, span: Range<usize>) -> Option<&'a str> {
        let opener = match *text.as_bytes().get(span.start)? {
            b'"' | MARKED => 1,
            COUNTED => 1 + LENGTH_BYTES,
            _ => return None,
        };
        (!span.is_empty()).then(|| part(text, span.start + opener..span.end - 1))
    }

    /// The elements, if the value is an array.
    pub fn as_array(self) -> Option<Array<'a>> {
        (self.kind() == Kind::Array).then(|| Array(self.inside()))
    }

    /// The members, if the value is an object.
    #[inline]
    pub fn as_object(self) -> Option<Object<'a>> {
        self.is_object().then(|| Object(self.inside()))
    }

    /// The first member named `key`, if the value is an object that has one. Takes linear time.
    pub fn get(self, key: &str) -> Option<Value<'a>> {
        Some(self.member(key)).filter(|value| !value.0.is_empty())
    }

    /// As [`get`](Self::get), but what is absent reads as `null` and has no source.
    #[tuning::for_size(inline(never))]
    pub(crate) fn member(self, key: &str) -> Value<'a> {
        if let Some(members) = self.as_object() {
            for (name, value) in members {
                if same(name, key) {
                    return value;
                }
            }
        }
        Value("")
    }

    fn inside(self) -> Reader<'a> {
        let mut reader = Reader::new(self);
        reader.bump();
        reader
    }
}

/// [`search::same`] for texts.
#[inline(always)]
pub(crate) fn same(a: &str, b: &str) -> bool {
    search::same(a.as_bytes(), b.as_bytes())
}

/// The text in `span`, or none. Boards share this one copy of the checks that slicing takes.
#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
pub(super) fn part(text: &str, span: Range<usize>) -> &str {
    text.get(span).unwrap_or_default()
}

impl Encode for Value<'_> {
    fn encode(&self, w: &mut Writer<'_>) {
        w.value(*self);
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        encoder::display(self, f)
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        encoder::display(self, f)
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Value<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{}", defmt::Display2Format(self));
    }
}

/// The elements of an array, in order.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Array<'a>(pub(crate) Reader<'a>);

impl<'a> Iterator for Array<'a> {
    type Item = Value<'a>;

    #[tuning::for_speed(inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        (!self.0.at_close()).then(|| self.0.value())
    }
}

/// The names and values of an object's members, in order, duplicates included.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Object<'a>(pub(crate) Reader<'a>);

impl<'a> Iterator for Object<'a> {
    type Item = (&'a str, Value<'a>);

    #[tuning::for_speed(inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        if self.0.at_close() {
            return None;
        }
        Some((self.0.string(), self.0.value()))
    }
}
