//! Matches URIs against the templates of RFC 6570, without backtracking.

use crate::json::search::{self, split};

/// Hears of each variable's name and value.
type Found<'f, 'u> = &'f mut dyn FnMut(&[u8], &'u [u8]);

/// Takes bytes from the front of `text` until one `ends` them.
fn take<'u>(text: &mut &'u [u8], ends: &dyn Fn(u8) -> bool) -> &'u [u8] {
    let length = text
        .iter()
        .position(|&byte| ends(byte))
        .unwrap_or(text.len());
    let taken;
    (taken, *text) = text.split_at_checked(length).unwrap_or_default();
    taken
}

/// The character with which the expression at the front of `pattern` expands, if it has one.
fn prefix(pattern: &[u8]) -> Option<u8> {
    match *pattern {
        [
            b'{',
            operator @ (b'#' | b'.' | b'/' | b';' | b'?' | b'&'),
            ..,
        ] => Some(operator),
        _ => None,
    }
}

/// Whether `uri` fits `pattern`. Calls `found` with each variable on the way.
pub(crate) fn matches<'u>(pattern: &str, uri: &'u str, found: Found<'_, 'u>) -> bool {
    let (mut pattern, mut uri) = (pattern.as_bytes(), uri.as_bytes());
    loop {
        let Some(rest) = uri.strip_prefix(take(&mut pattern, &|byte| byte == b'{')) else {
            return false;
        };
        // Expressions that stand side by side share the text up to the literal after them.
        let mut expressions = pattern;
        while let [b'{', ..] = pattern {
            (_, pattern) = split(pattern, b'}');
        }
        if expressions.is_empty() {
            return rest.is_empty();
        }
        let (literal, _) = split(pattern, b'{');
        let length = if literal.len() == pattern.len() {
            rest.len().checked_sub(literal.len())
        } else {
            let least = usize::from(prefix(expressions).is_none());
            (least..rest.len())
                .find(|&at| search::within(rest, at..rest.len()).starts_with(literal))
        };
        let Some((mut text, after)) = length.and_then(|length| rest.split_at_checked(length))
        else {
            return false;
        };
        while let [b'{', ..] = expressions {
            if expression(&mut expressions, &mut text, found).is_none() {
                return false;
            }
        }
        if !text.is_empty() {
            return false;
        }
        uri = after;
    }
}

/// Takes one expression from the front of `pattern`, and its expansion from that of `text`.
fn expression<'u>(pattern: &mut &[u8], text: &mut &'u [u8], found: Found<'_, 'u>) -> Option<()> {
    let operator = prefix(pattern);
    let is_reserved = matches!(**pattern, [_, b'+' | b'#', ..]);
    let skipped = 1 + usize::from(is_reserved || operator.is_some());
    let (mut variables, following) = split(pattern.get(skipped..)?, b'}');
    *pattern = following;
    // A value ends where it could not have been expanded, or where a neighbour's expansion begins.
    let ends = |byte| {
        let mut neighbours = following;
        while let [b'{', ..] = neighbours {
            if prefix(neighbours) == Some(byte) {
                return true;
            }
            (_, neighbours) = split(neighbours, b'}');
        }
        !is_reserved && matches!(byte, b'/' | b'?' | b'#')
    };
    let separator = match operator {
        None | Some(b'#') => b',',
        Some(b'?') => b'&',
        Some(operator) => operator,
    };
    if let Some(first @ (b';' | b'?' | b'&')) = operator {
        parameters(variables, first, separator, text, found);
        return Some(());
    }
    let mut lead = operator;
    while !variables.is_empty() {
        let variable;
        (variable, variables) = split(variables, b',');
        match (lead, *text) {
            (None, _) => {}
            (Some(lead), [first, rest @ ..]) if *first == lead => *text = rest,
            // The variables from here on are undefined.
            _ => break,
        }
        let (is_last, is_exploded) = (variables.is_empty(), variable.ends_with(b"*"));
        let value = if lead.is_none()
            && is_last
            && following.starts_with(b"{")
            && prefix(following).is_none()
        {
            // Nothing shows where `{a}{b}` divides, so the first takes the least.
            let value = text
                .split_at_checked(1)
                .filter(|(value, _)| !value.iter().any(|&byte| ends(byte)));
            let (value, rest) = value?;
            *text = rest;
            value
        } else {
            take(text, &|byte| {
                if byte == separator {
                    !is_exploded && (!is_last || ends(byte))
                } else {
                    ends(byte)
                }
            })
        };
        if lead.is_none() && value.is_empty() {
            return None;
        }
        found(name(variable), value);
        lead = Some(separator);
    }
    Some(())
}

/// Takes the `name=value` pairs of `variables`, in any order. An exploded one admits any name.
fn parameters<'u>(
    variables: &[u8],
    mut lead: u8,
    separator: u8,
    text: &mut &'u [u8],
    found: Found<'_, 'u>,
) {
    while let [first, rest @ ..] = *text
        && *first == lead
    {
        let mut rest = rest;
        let in_path = separator == b';';
        let ends =
            |byte| byte == separator || byte == b'#' || in_path && matches!(byte, b'/' | b'?');
        let (key, value) = split(take(&mut rest, &ends), b'=');
        let mut known = variables.split(|&byte| byte == b',');
        if !known.any(|variable| variable.ends_with(b"*") || name(variable) == key) {
            return;
        }
        found(key, value);
        (*text, lead) = (rest, separator);
    }
}

/// A variable without its modifier.
fn name(mut variable: &[u8]) -> &[u8] {
    take(&mut variable, &|byte| byte == b'*' || byte == b':')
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
