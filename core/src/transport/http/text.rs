//! The comparisons that header lines need.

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

/// What stands before the first `separator` and after it. Without one, all stands before.
pub(crate) fn split(text: &[u8], separator: u8) -> (&[u8], &[u8]) {
    let at = crate::json::search::byte(text, 0, separator);
    (
        text.get(..at).unwrap_or_default(),
        text.get(at + 1..).unwrap_or_default(),
    )
}
