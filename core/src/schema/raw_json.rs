//! JSON that a program gives as text.
//!
//! The scanner of [`crate::json`] needs a buffer that it can change and is not `const`, so this
//! file has a small recognizer of its own.

use super::const_for::const_for;
use crate::json::{MAX_DEPTH, Writer};
use crate::texts::same;

/// `json` without a byte order mark and outer space, if it is one valid object.
pub(crate) const fn object(json: &str) -> Option<&str> {
    let json = match json.split_at_checked(3) {
        Some((mark, rest)) if same(mark.as_bytes(), "\u{feff}".as_bytes()) => rest,
        _ => json,
    };
    let text = skip_space(json.as_bytes());
    match (text, skip_value(text, MAX_DEPTH)) {
        ([b'{', ..], Some(rest)) if skip_space(rest).is_empty() => Some(json.trim_ascii()),
        _ => None,
    }
}

/// Writes JSON text with spaces for its line breaks and tabs.
pub(crate) fn write_on_one_line(w: &mut Writer<'_>, json: &[u8]) {
    w.walk(&mut |w, at| {
        let rest = json.get(at..).filter(|rest| !rest.is_empty())?;
        // Short pieces keep the search for line breaks linear when the writer resumes.
        let length = rest
            .iter()
            .take(64)
            .take_while(|&&byte| byte >= b' ')
            .count();
        w.bytes(if length == 0 {
            b" "
        } else {
            rest.get(..length)?
        });
        Some(at + length.max(1))
    });
}

/// The members of an object in valid JSON: each key with its quotes and escapes, and its value.
pub(super) struct Members<'a>(pub &'a [u8]);

impl<'a> Members<'a> {
    pub const fn next(&mut self) -> Option<(&'a [u8], &'a [u8])> {
        let [b'{' | b',', rest @ ..] = skip_space(self.0) else {
            return None;
        };
        let Some((key, rest)) = take_value(rest) else {
            return None;
        };
        let [b':', rest @ ..] = skip_space(rest) else {
            return None;
        };
        let Some((value, rest)) = take_value(rest) else {
            return None;
        };
        self.0 = rest;
        Some((key, value))
    }
}

/// The value of the member `name`, if `object` is one that has it.
pub(crate) const fn member<'a>(object: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let mut members = Members(object);
    while let Some((key, value)) = members.next() {
        if matches!(key, [_, key @ .., _] if same(key, name.as_bytes())) {
            return Some(value);
        }
    }
    None
}

const fn take_value(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = skip_space(text);
    match skip_value(text, MAX_DEPTH) {
        Some(rest) => text.split_at_checked(text.len() - rest.len()),
        None => None,
    }
}

const fn skip_space(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] = text {
        text = rest;
    }
    text
}

/// What follows the value that `text` begins with, if that is valid and nests at most `depth` deep.
const fn skip_value(text: &[u8], depth: usize) -> Option<&[u8]> {
    match skip_space(text) {
        [b'"', rest @ ..] => skip_string(rest),
        [b'{', rest @ ..] if depth > 0 => skip_container(rest, b'}', depth - 1),
        [b'[', rest @ ..] if depth > 0 => skip_container(rest, b']', depth - 1),
        [b't', b'r', b'u', b'e', rest @ ..]
        | [b'f', b'a', b'l', b's', b'e', rest @ ..]
        | [b'n', b'u', b'l', b'l', rest @ ..] => Some(rest),
        [b'-', rest @ ..] | rest => skip_unsigned(rest),
    }
}

const fn skip_container(mut text: &[u8], close: u8, depth: usize) -> Option<&[u8]> {
    if let [first, rest @ ..] = skip_space(text)
        && *first == close
    {
        return Some(rest);
    }
    loop {
        if close == b'}' {
            let [b'"', key @ ..] = skip_space(text) else {
                return None;
            };
            let Some(rest) = skip_string(key) else {
                return None;
            };
            let [b':', rest @ ..] = skip_space(rest) else {
                return None;
            };
            text = rest;
        }
        let Some(rest) = skip_value(text, depth) else {
            return None;
        };
        match skip_space(rest) {
            [b',', rest @ ..] => text = rest,
            [last, rest @ ..] if *last == close => return Some(rest),
            _ => return None,
        }
    }
}

/// Begins after the opening quote.
const fn skip_string(mut text: &[u8]) -> Option<&[u8]> {
    loop {
        text = match text {
            [b'"', rest @ ..] => return Some(rest),
            [
                b'\\',
                b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't',
                rest @ ..,
            ] => rest,
            [b'\\', ..] => match take_code_unit(text) {
                Some((0xd800..=0xdbff, rest)) => match take_code_unit(rest) {
                    Some((0xdc00..=0xdfff, rest)) => rest,
                    _ => return None,
                },
                Some((0xdc00..=0xdfff, _)) | None => return None,
                Some((_, rest)) => rest,
            },
            [b' '..=u8::MAX, rest @ ..] => rest,
            _ => return None,
        }
    }
}

const fn take_code_unit(text: &[u8]) -> Option<(u32, &[u8])> {
    let [b'\\', b'u', a, b, c, d, rest @ ..] = text else {
        return None;
    };
    let mut unit = 0;
    let digits = [*a, *b, *c, *d];
    const_for!(digit in &digits => {
        let Some(digit) = (*digit as char).to_digit(16) else { return None };
        unit = unit << 4 | digit;
    });
    Some((unit, rest))
}

const fn skip_unsigned(text: &[u8]) -> Option<&[u8]> {
    let mut rest = match text {
        [b'0', rest @ ..] => Some(rest),
        _ => skip_digits(text),
    };
    if let Some([b'.', fraction @ ..]) = rest {
        rest = skip_digits(fraction);
    }
    match rest {
        Some([b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..]) => {
            skip_digits(exponent)
        }
        _ => rest,
    }
}

/// Skips one digit or more.
const fn skip_digits(mut text: &[u8]) -> Option<&[u8]> {
    let mut after = None;
    while let [b'0'..=b'9', rest @ ..] = text {
        (text, after) = (rest, Some(rest));
    }
    after
}
