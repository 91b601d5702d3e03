//! Finds a streamed argument in the start of a frame, which is compact and not yet scanned.

use crate::json::search::{byte_at, within};

/// Where the string that opens at `start` closes, if it has.
fn string_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        match *text.get(at)? {
            b'"' => return Some(at),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// Where the value of the member `name` begins, in the object that opens at `object`.
pub(super) fn member(text: &[u8], object: usize, name: &str) -> Option<usize> {
    let (mut at, mut depth) = (object, 0usize);
    (byte_at(text, at) == b'{').then_some(())?;
    loop {
        match *text.get(at)? {
            b'"' => {
                let end = string_end(text, at)?;
                if depth == 1
                    && byte_at(text, end + 1) == b':'
                    && within(text, at + 1..end) == name.as_bytes()
                {
                    return Some(end + 2);
                }
                at = end;
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return None,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// The content of the member `name`, if it is a string that has closed.
pub(super) fn string_member<'a>(text: &'a [u8], object: usize, name: &str) -> Option<&'a [u8]> {
    let start = member(text, object, name).filter(|&start| byte_at(text, start) == b'"')?;
    text.get(start + 1..string_end(text, start)?)
}

/// Where the whole characters of the string that opens at `start` end. A byte follows them.
pub(super) fn whole_characters(text: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    loop {
        let length = match *within(text, at..text.len()) {
            [] | [b'"', ..] => return at,
            [
                b'\\',
                b'u',
                b'd' | b'D',
                b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
                ..,
            ] => 12,
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            [lead, ..] => (lead.leading_ones() as usize).clamp(1, 4),
        };
        if at + length >= text.len() {
            return at;
        }
        at += length;
    }
}
