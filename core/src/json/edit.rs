//! Changes scanned text in place, such that it stays scanned text of the same length.

use super::reader::Reader;
use super::value::Value;
use super::{scan, search, unescape};
use core::ops::Range;

/// The decoded content of `value`, if that is a string.
#[inline(always)]
pub(crate) fn content(value: &[u8]) -> Option<&[u8]> {
    match value {
        [b'"' | unescape::MARKED, content @ .., _] => Some(content),
        [unescape::COUNTED, counted @ .., _] => counted.get(unescape::LENGTH_BYTES..),
        _ => None,
    }
}

/// Whether it is plain, without a walk, that no edit here would change `value`.
#[inline(always)]
pub(crate) fn is_settled(value: &[u8]) -> bool {
    match value {
        [b'[' | b'{', ..] => false,
        _ => !matches!(
            content(value),
            Some([b'-' | b'0'..=b'9', ..] | b"true" | b"false")
        ),
    }
}

/// Blanks the quotes of the string `value`, if it spells exactly a boolean, or else a number.
pub(crate) fn unquote(value: &mut [u8], is_boolean: bool) {
    if let [open, content @ .., close] = value
        && let first = search::byte_at(content, 0)
        && matches!(*open, b'"' | unescape::MARKED)
        && first != b'n'
        && (first > b'9') == is_boolean
        && scan::scalar(content, 0, first) == Ok(content.len())
    {
        (*open, *close) = (b' ', b' ');
    }
}

/// Turns `value` into an empty object if it is an empty array, and says whether it was an object.
pub(crate) fn empty_array_to_object(value: &mut [u8]) -> bool {
    let is_empty = Reader::over(value, 1).span().end == value.len();
    match value {
        [open @ b'[', .., close] if is_empty => (*open, *close) = (b'{', b'}'),
        [b'{', ..] => return true,
        _ => {}
    }
    false
}

/// The name and the place of the value of the first member of `object` from `at` on.
pub(crate) fn member_after(object: &[u8], at: usize) -> Option<(&str, Range<usize>)> {
    let mut reader = Reader::over(object, at);
    let key = search::text_within(object, reader.span());
    Some((Value::scanned(key).as_str()?, reader.span()))
}

/// Calls `visit` with each element, if `value` is an array.
pub(crate) fn each_element(value: &mut [u8], mut visit: impl FnMut(&mut [u8])) {
    if search::byte_at(value, 0) != b'[' {
        return;
    }
    let mut reader = Reader::over(value, 1);
    while !matches!(reader.peek(), b']' | 0) {
        let span = reader.span();
        let end = span.end;
        visit(search::within_mut(value, span));
        reader = Reader::over(value, end);
    }
}
