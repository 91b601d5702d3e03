//! The comparisons and numbers that header lines need.

use crate::json::search::split;

/// What follows `prefix`, in whatever case that is written.
pub(crate) fn after<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    is(start, prefix).then_some(rest)
}

/// Whether `text` is `word`, in whatever case. One copy serves every name, to save flash.
#[inline(never)]
pub(crate) fn is(text: &[u8], word: &str) -> bool {
    text.eq_ignore_ascii_case(word.as_bytes())
}

/// Calls `visit` with the name and the value of each of the header `lines`.
pub(crate) fn each_header<'a>(mut lines: &'a [u8], visit: &mut dyn FnMut(&[u8], &'a [u8])) {
    while !lines.is_empty() {
        let line;
        (line, lines) = split(lines, b'\n');
        let (name, value) = split(line, b':');
        visit(name, value);
    }
}

/// One that is too large to hold reads as the largest.
pub(super) fn decimal(digits: &[u8]) -> Option<usize> {
    digits.first()?;
    digits.iter().try_fold(0, |number: usize, digit| {
        digit.is_ascii_digit().then(|| match number {
            ..LARGEST_TENTH => number * 10 + usize::from(digit - b'0'),
            _ => usize::MAX,
        })
    })
}

const LARGEST_TENTH: usize = usize::MAX / 10;
