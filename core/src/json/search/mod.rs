//! The inner loops over string bytes: vectors for speed, words for size.
//!
//! Each search starts at `from` and returns an index, or the length if there is no match.

use crate::tuning;
use core::ops::Range;

#[cfg(any(target_feature = "sse2", target_feature = "neon"))]
#[allow(dead_code, reason = "unused when tuned for size")]
mod vector;
#[allow(dead_code, reason = "unused where vectors are used")]
mod word;

#[cfg(any(target_feature = "sse2", target_feature = "neon"))]
#[tuning::for_size(cfg(false))]
pub(crate) use vector::*;
#[tuning::for_speed(cfg(not(any(target_feature = "sse2", target_feature = "neon"))))]
pub(crate) use word::*;

/// Whether a JSON string cannot hold `byte` as it is.
#[inline]
pub(crate) const fn is_special(byte: u8) -> bool {
    byte < b' ' || byte == b'"' || byte == b'\\'
}

/// The byte at `at`, or 0 past the end.
#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
pub(crate) fn byte_at(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(0)
}

/// `span`, or an empty one if that is out of bounds. A slice of this needs no second way out.
#[inline(always)]
fn bounded(span: Range<usize>, length: usize) -> Range<usize> {
    let end = if span.end <= length { span.end } else { 0 };
    span.start.min(end)..end
}

/// The bytes in `span`, or none if it is out of bounds.
#[tuning::for_speed(inline)]
#[tuning::for_size(inline(never))]
pub(crate) fn within(bytes: &[u8], span: Range<usize>) -> &[u8] {
    if tuning::FOR_SPEED {
        return bytes.get(span).unwrap_or_default();
    }
    bytes.get(bounded(span, bytes.len())).unwrap_or_default()
}

/// As [`within`], with which it shares its flash.
#[tuning::for_speed(inline)]
#[tuning::for_size(inline(never))]
pub(crate) fn within_mut(bytes: &mut [u8], span: Range<usize>) -> &mut [u8] {
    let span = bounded(span, bytes.len());
    bytes.get_mut(span).unwrap_or_default()
}

/// The bytes from `at` on, if there are at least `count`. It may give no more than those.
#[inline(always)]
pub(crate) fn room(bytes: &mut [u8], at: usize, count: usize) -> Option<&mut [u8]> {
    match tuning::FOR_SPEED {
        true => bytes.get_mut(at..at.wrapping_add(count)),
        false => bytes.get_mut(at..).filter(|room| count <= room.len()),
    }
}

/// The text in `span`, or none if it is out of bounds or not UTF-8.
#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
pub(crate) fn text_within(bytes: &[u8], span: Range<usize>) -> &str {
    text(within(bytes, span)).unwrap_or_default()
}

/// What stands before the first `delimiter` and after it. Without one, all stands before.
pub(crate) fn split(text: &[u8], delimiter: u8) -> (&[u8], &[u8]) {
    let at = byte(text, 0, delimiter);
    (within(text, 0..at), within(text, at + 1..text.len()))
}

/// `a == b`, which on a microcontroller is far smaller as a call.
#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
pub(crate) fn same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && starts_with(a, b)
}

#[cfg(test)]
mod tests {
    use super::{is_special, word};

    #[test]
    fn words_and_vectors_find_every_byte_at_every_place() {
        for filler in [b' ', 0x80, 0xff] {
            for byte in 0..=u8::MAX {
                for place in (0..18).chain([32, 47, 48, 130, 303, 304, 329]) {
                    let mut bytes = [filler; 330];
                    bytes[place] = byte;
                    for from in [0, 1, 7, place, place + 1] {
                        let first = |matches: &dyn Fn(u8) -> bool| {
                            (from..330).find(|&at| matches(bytes[at])).unwrap_or(330)
                        };
                        assert_eq!(word::special(&bytes, from), first(&is_special));
                        assert_eq!(super::special(&bytes, from), first(&is_special));
                        assert_eq!(word::byte(&bytes, from, byte), first(&|b| b == byte));
                        assert_eq!(super::byte(&bytes, from, byte), first(&|b| b == byte));
                    }
                }
            }
        }
    }

    #[test]
    fn searches_reach_the_last_byte_of_any_length() {
        for length in 0..400 {
            for place in length.max(17) - 17..=length {
                let mut bytes = [b'a'; 401];
                bytes[place] = b'"';
                assert_eq!(super::special(&bytes[..length], 0), place);
                assert_eq!(super::byte(&bytes[..length], 0, b'"'), place);
                assert_eq!(super::byte(&bytes[..length], 0, 0), length);
            }
        }
    }

    #[test]
    fn escapes_are_decoded_at_every_place_in_a_block() {
        let escapes = [r"\n", r"\\", r#"\""#, r"\\\\\/", r"\b\f\r\t", r"\u00e9"];
        let decoded = ["\n", "\\", "\"", "\\\\/", "\x08\x0c\r\t", "é"];
        // Each of the first tabs widens the gap between reading and writing.
        for tabs in [0, 63, 64, 100] {
            for (escape, decoded) in escapes.iter().zip(decoded) {
                for place in 0..70 {
                    let spell = |tab: &str, escape| {
                        let (tabs, before, after) =
                            (tab.repeat(tabs), "a".repeat(place), "z".repeat(70));
                        std::format!("{tabs}{before}{escape}{after}{escape}")
                    };
                    let mut text =
                        std::format!(r#"["{}"{:64}]"#, spell(r"\t", *escape), "").into_bytes();
                    let string = crate::json::parse(&mut text)
                        .unwrap()
                        .as_array()
                        .unwrap()
                        .next();
                    assert_eq!(string.unwrap().as_str().unwrap(), spell("\t", decoded));
                }
            }
        }
    }

    #[test]
    fn words_move_and_copy_as_vectors_do() {
        for gap in 0..20 {
            let mut by_word =
                *b"....................plain text that runs past one block\"rest of the frame";
            let mut by_vector = by_word;
            assert_eq!(
                word::move_content(&mut by_word, 20, 20 - gap),
                (55, 55 - gap)
            );
            assert_eq!(
                super::move_content(&mut by_vector, 20, 20 - gap),
                (55, 55 - gap)
            );
            assert_eq!(by_word[..55 - gap], by_vector[..55 - gap]);
            assert_eq!(by_word[55..], by_vector[55..]);
        }
        let mut line = *b"..rest";
        word::move_down(&mut line, 2..6);
        assert_eq!(&line[..4], b"rest");
        let mut short = [0; 2];
        assert_eq!(word::copy(&mut short, b"abc"), 2);
        assert_eq!(
            word::delimiter(&line, 1, b's'),
            super::delimiter(&line, 1, b's')
        );
        for (prefix, expected) in [
            ("", true),
            ("res", true),
            ("ret", false),
            ("restst.", false),
        ] {
            assert_eq!(word::starts_with(&line, prefix.as_bytes()), expected);
        }
        assert_eq!(word::skip_spaces(&[b' '; 70], 1), 1);
        let skipped = if crate::tuning::FOR_SPEED { 65 } else { 1 };
        assert_eq!(super::skip_spaces(&[b' '; 70], 1), skipped);
        word::blank(&mut line, 1..7);
        assert_eq!(&line, b"r     ");
        assert_eq!(word::text(&short), Some("ab"));
        assert_eq!(word::text(b"\xc3"), None);
    }
}
