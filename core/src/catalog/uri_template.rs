//! Matches URIs against templates, without backtracking.

use crate::json::search;

/// The text before and after the first `delimiter`.
fn split(text: &str, delimiter: u8) -> Option<(&str, &str)> {
    let at = search::byte(text.as_bytes(), 0, delimiter);
    Some((text.get(..at)?, text.get(at + 1..)?))
}

/// Whether `uri` fits `pattern`. Calls `found` with each variable's name and value on the way.
pub(crate) fn matches<'u>(
    pattern: &str,
    uri: &'u str,
    found: &mut dyn FnMut(&str, &'u [u8]),
) -> bool {
    let mut pattern = pattern;
    let mut rest = uri.as_bytes();
    while let Some((literal, after)) = split(pattern, b'{') {
        let (Some(from_value), Some((name, after))) =
            (rest.strip_prefix(literal.as_bytes()), split(after, b'}'))
        else {
            return false;
        };
        let length = match split(after, b'{') {
            Some((next, _)) => (1..from_value.len()).find(|&at| {
                from_value
                    .get(at..)
                    .is_some_and(|tail| tail.starts_with(next.as_bytes()))
            }),
            None => from_value.len().checked_sub(after.len()),
        };
        let Some((value @ [_, ..], tail)) =
            length.and_then(|length| from_value.split_at_checked(length))
        else {
            return false;
        };
        let reserved = name.strip_prefix("+");
        if reserved.is_none() && value.iter().any(|byte| matches!(byte, b'/' | b'?' | b'#')) {
            return false;
        }
        found(reserved.unwrap_or(name), value);
        (pattern, rest) = (after, tail);
    }
    rest == pattern.as_bytes()
}

/// Undoes percent-encoding. A `%` that begins no escape stands for itself.
pub(crate) fn decode<'v>(mut value: &[u8], buffer: &'v mut [u8]) -> Option<&'v str> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut length = 0;
    while let [first, after @ ..] = value {
        let mut byte = *first;
        value = after;
        if let (b'%', [high, low, after @ ..]) = (byte, after)
            && let (Some(high), Some(low)) = (digit(high), digit(low))
        {
            (byte, value) = ((high << 4 | low) as u8, after);
        }
        *buffer.get_mut(length)? = byte;
        length += 1;
    }
    search::text(buffer.get(..length)?)
}
