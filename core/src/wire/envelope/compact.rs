//! Under the speed tuning, a first try at a frame that has no whitespace and no escapes.
//!
//! It is faster than the scanner, as it looks for no whitespace, keeps no tags and explains no
//! error. It changes nothing, so a frame that it cannot take goes to the scanner as it came.
//!
//! Each step takes the place where something begins, and gives the place after it.

use super::{Envelope, IN_META, IN_PARAMS, Member, NAMES, TOP};
use crate::json::{scan, search};
use core::ops::Range;

/// Holds the longest name, its closing quote and its colon.
const WINDOW: usize = 44;

/// Captures the members of `frame` in an empty `envelope`, and says whether all of it was valid.
#[inline(always)]
pub(super) fn capture(frame: &[u8], envelope: &mut Envelope) -> bool {
    top(frame, 0, envelope) == Some(frame.len())
}

/// Defines the step over an object with these `$members`. One of them may have its own step.
macro_rules! object {
    ($step:ident, $members:expr $(, $inner:expr => $inner_step:ident)?) => {
        #[inline(always)]
        fn $step(frame: &[u8], mut at: usize, envelope: &mut Envelope) -> Option<usize> {
            if !matches!(frame.get(at..)?, [b'{', b'"', ..]) {
                return any_value(frame, at);
            }
            at += 1;
            loop {
                if let Some((index, start)) = known_name(frame, at, $members) {
                    at = match index {
                        $(_ if index == $inner as usize => $inner_step(frame, start, envelope),)?
                        _ => value(frame, start),
                    }?;
                    let span = envelope.spans.get_mut(index).filter(|span| span.1 == 0)?;
                    *span = (start as u32, at as u32);
                } else {
                    at = value(frame, name(frame, at)?)?;
                }
                match frame.get(at..)? {
                    [b',', b'"', ..] => at += 1,
                    [b'}', ..] => return Some(at + 1),
                    _ => return None,
                }
            }
        }
    };
}

object!(top, TOP, Member::Params => params);
object!(params, IN_PARAMS, Member::Meta => meta);
object!(meta, IN_META);

/// Which of `members` has its opening quote at `at`, and where its value begins.
#[inline(always)]
fn known_name(frame: &[u8], at: usize, members: Range<usize>) -> Option<(usize, usize)> {
    let rest = frame.get(at + 1..)?;
    // Within a window of fixed size, the comparisons need no checks of length.
    let (index, length) = match rest.first_chunk::<WINDOW>() {
        Some(window) => find(members, window),
        None => find(members, rest),
    }?;
    Some((index, at + length + 3))
}

#[inline(always)]
fn find(members: Range<usize>, rest: &[u8]) -> Option<(usize, usize)> {
    for index in members {
        let name = NAMES.get(index)?.as_bytes();
        if rest.get(name.len()..name.len() + 2) == Some(b"\":") && search::starts_with(rest, name) {
            return Some((index, name.len()));
        }
    }
    None
}

/// From an opening quote to after the colon.
#[inline(always)]
fn name(frame: &[u8], at: usize) -> Option<usize> {
    let end = search::special(frame, at + 1);
    frame.get(end..)?.starts_with(b"\":").then_some(end + 2)
}

#[inline(always)]
fn string(frame: &[u8], at: usize) -> Option<usize> {
    let end = search::special(frame, at + 1);
    (*frame.get(end)? == b'"').then_some(end + 1)
}

#[inline(always)]
fn value(frame: &[u8], at: usize) -> Option<usize> {
    match *frame.get(at)? {
        b'"' => string(frame, at),
        b'0'..=b'9' => scan::number(frame, at).ok(),
        _ => any_value(frame, at),
    }
}

#[inline(never)]
fn any_value(frame: &[u8], mut at: usize) -> Option<usize> {
    // A 1, and then a bit for each open container, which is set for an array.
    let mut open = 1u32;
    loop {
        let first = *frame.get(at)?;
        if first == b'"' {
            at = string(frame, at)?;
        } else if first | 0x20 != b'{' {
            at = scan::scalar(frame, at, first).ok()?;
        } else {
            let second = *frame.get(at + 1)?;
            if first == b'{' && second == b'"' {
                open = open.checked_mul(2)?;
                at = name(frame, at + 1)?;
                continue;
            } else if second == first + 2 {
                at += 2;
            } else if first == b'[' {
                open = open.checked_mul(2)? | 1;
                at += 1;
                continue;
            } else {
                return None;
            }
        }
        loop {
            if open == 1 {
                return Some(at);
            }
            let next = *frame.get(at)?;
            at += 1;
            match (open & 1, next) {
                (0, b'}') | (1, b']') => open >>= 1,
                (0, b',') if frame.get(at) == Some(&b'"') => break at = name(frame, at)?,
                (1, b',') => break,
                _ => return None,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    extern crate std;
    use super::{Envelope, capture};
    use std::string::String;

    const FRAMES: [&str; 4] = [
        r#"{"jsonrpc":"2.0","id":10,"method":"m","params":{"name":"n","arguments":{"a":[-1.5e3,{"b":null},[]],"id":true},"_meta":{"io.modelcontextprotocol/protocolVersion":"v","io.modelcontextprotocol/clientCapabilities":{"a":{}},"progressToken":0}}}"#,
        r#"{"params":{"_meta":[{"progressToken":1}],"uri":"é","urn":false,"cursor":{}},"ie":1,"id":"a"}"#,
        r#"{"params":[{"name":1}],"result":{"id":1},"error":{},"_meta":{"progressToken":1}}"#,
        r#"[{"id":1},"",0]"#,
    ];

    /// Whether `frame` is captured. If so, the scanner must find the same.
    fn is_captured(frame: &[u8]) -> bool {
        let (mut quick, mut scanned) = (Envelope::default(), Envelope::default());
        if !capture(frame, &mut quick) {
            return false;
        }
        let (text, mut copy) = (String::from_utf8_lossy(frame), frame.to_vec());
        assert!(scanned.scan_any(&mut copy).is_ok(), "{text}");
        assert!(copy == frame && scanned.duplicate().is_none(), "{text}");
        assert_eq!(quick.spans, scanned.spans, "{text}");
        true
    }

    #[test]
    fn it_agrees_with_the_scanner_after_any_small_edit() {
        for frame in FRAMES.map(str::as_bytes) {
            assert!(is_captured(frame));
            for at in 0..frame.len() {
                let (before, after) = frame.split_at(at);
                assert!(!is_captured(before));
                is_captured(&[before, &after[1..]].concat());
                for byte in b"{}[]\":,\\ \t\x0001-.edi;=".chunks(1) {
                    is_captured(&[before, byte, after].concat());
                    is_captured(&[before, byte, &after[1..]].concat());
                }
            }
        }
    }

    #[test]
    fn it_leaves_deep_nesting_to_the_scanner() {
        for (open, close) in [("[", "]"), (r#"{"a":"#, "}")] {
            for depth in 0..70 {
                let (open, close) = (open.repeat(depth), close.repeat(depth));
                let frame = std::format!(r#"{{"params":{{"_meta":{{"a":{open}0{close}}}}}}}"#);
                assert_eq!(is_captured(frame.as_bytes()), depth < 32);
            }
        }
    }
}
