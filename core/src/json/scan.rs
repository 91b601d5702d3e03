//! The validating scanner: one pass, no recursion.

use super::unescape::{self, Decoded};
use super::{Error, ErrorKind, MAX_DEPTH, Value, search};
use crate::tuning;
use core::num::NonZeroUsize;

/// Validates `text` as one JSON value and returns a view of it.
///
/// Escapes are decoded in place, so every string can be borrowed, and `text` is no longer JSON
/// afterwards. To keep the original, parse a copy.
pub fn parse(text: &mut [u8]) -> Result<Value<'_>, Error> {
    scan(text, &mut ())?;
    let text = search::text(text).ok_or(Error {
        kind: ErrorKind::InvalidUtf8,
        offset: text.len(),
    })?;
    Ok(Value::scanned(text.trim_ascii()))
}

/// An [`Observer`]'s number for a member. The scanner keeps one for each open container.
pub(crate) type Tag = u8;

/// The tag of the whole text, of an array's elements, and of a member that is not known.
pub(crate) const ROOT: Tag = 0;
const ELEMENT: Tag = 1;
pub(crate) const UNKNOWN: Tag = 2;

/// Is told of each member as it is scanned, so that none need be searched for afterwards.
pub(crate) trait Observer {
    /// A member of `parent` begins. If `rest` begins with a known name and `closer`, returns a tag
    /// and the name's length. Comparing it has validated it, so it is not scanned.
    fn name(&mut self, _parent: Tag, _rest: &[u8], _closer: u8) -> Option<(Tag, usize)> {
        None
    }

    /// A value starts at `start`.
    fn start(&mut self, _tag: Tag, _start: usize) {}

    /// A member or an element ends at `end`, and what follows shows that it was not cut short.
    fn end(&mut self, _tag: Tag, _end: usize) {}
}

impl Observer for () {}

/// Validates all but the UTF-8 of `bytes`.
///
/// Checking that afterwards is sound, as escapes decode to whole characters, and it lets every
/// later view be a slice of one `str`.
pub(crate) fn scan(bytes: &mut [u8], observer: &mut impl Observer) -> Result<(), Error> {
    let mut deferred_error = Ok(());
    let mut scanner = Scanner {
        bytes,
        at: 0,
        deferred_error: &mut deferred_error,
    };
    let is_value = scanner.value(observer).is_some();
    let offset = scanner.at;
    let kind = match is_value {
        _ if offset < bytes.len() => ErrorKind::UnexpectedByte,
        false => ErrorKind::UnexpectedEnd,
        true => return deferred_error,
    };
    Err(Error { kind, offset })
}

/// A step that gives `None` leaves `at` on the byte to blame. Every step is inlined, so that `at`
/// stays in a register.
struct Scanner<'a> {
    bytes: &'a mut [u8],
    at: usize,
    /// An error that scanning goes on past, so that a request's id is still found after it.
    deferred_error: &'a mut Result<(), Error>,
}

impl Scanner<'_> {
    /// Scans a value and the whitespace around it.
    fn value(&mut self, observer: &mut impl Observer) -> Option<()> {
        // At each depth, the tag of the value that is being scanned.
        let mut tags = [ROOT; MAX_DEPTH + 1];
        let mut depth = 0usize;
        loop {
            let mut tag = ELEMENT;
            if tags.get(depth).is_some_and(|&tag| tag >= UNKNOWN) {
                tag = self.name(*tags.get(depth - 1)?, observer)?;
                *tags.get_mut(depth)? = tag;
            }
            let first = self.token();
            observer.start(tag, self.at);
            let mut end = self.at;
            if first == b'"' {
                end = self.string()? + 1;
            } else if first | 0x20 == b'{' {
                // `[` differs from `{` by that one bit, and each closing bracket is two above its opener.
                depth += 1;
                match tags.get_mut(depth) {
                    Some(tag) => *tag = if first == b'{' { UNKNOWN } else { ELEMENT },
                    None => {
                        *self.deferred_error = Err(Error {
                            kind: ErrorKind::TooDeep,
                            offset: self.at,
                        })
                    }
                }
                self.at += 1;
                if self.token() != first + 2 {
                    continue;
                }
            } else {
                let scanned = scalar(self.bytes, self.at, first);
                let (Ok(stop) | Err(stop)) = scanned;
                (self.at, end) = (stop, stop);
                scanned.ok()?;
            }
            loop {
                let next = self.token();
                if depth == 0 {
                    return Some(());
                }
                match tags.get(depth) {
                    Some(&tag)
                        if next == b',' || next == if tag == ELEMENT { b']' } else { b'}' } =>
                    {
                        observer.end(tag, end)
                    }
                    // What lies too deep is refused anyway, so there only the brackets count.
                    None if next != 0 => {}
                    _ => return None,
                }
                self.at += 1;
                // A comma or a colon leads to another value. A bracket closes this container.
                if next < b']' {
                    break;
                }
                end = self.at;
                depth -= 1;
            }
        }
    }

    /// Scans a member's name and its colon.
    fn name(&mut self, parent: Tag, observer: &mut impl Observer) -> Option<Tag> {
        self.expect(b'"')?;
        let start = self.at + 1;
        let mut known = observer.name(parent, self.bytes.get(start..)?, b'"');
        if let Some((_, length)) = known {
            self.at += length + 2;
        } else if self.string()? + 1 != self.at {
            // Decoding has shortened it, and may have made it a known one.
            known = observer.name(parent, self.bytes.get(start..)?, unescape::MARKED);
        }
        self.expect(b':')?;
        self.at += 1;
        Some(known.map_or(UNKNOWN, |(tag, _)| tag))
    }

    /// Skips whitespace as far as `wanted`.
    #[inline(always)]
    fn expect(&mut self, wanted: u8) -> Option<()> {
        if self.bytes.get(self.at) == Some(&wanted) {
            return Some(());
        }
        let found;
        (self.at, found) = skip_whitespace(self.bytes, self.at);
        (found == wanted).then_some(())
    }

    /// Skips whitespace and returns the byte after it, or 0 at the end.
    #[inline(always)]
    fn token(&mut self) -> u8 {
        let byte;
        (self.at, byte) = match self.bytes.get(self.at) {
            Some(&byte) if byte > b' ' => return byte,
            _ => skip_whitespace(self.bytes, self.at),
        };
        byte
    }

    /// Scans a string from its opening quote, and returns where its decoded content ends.
    #[inline(always)]
    fn string(&mut self) -> Option<usize> {
        let Decoded { end, stop } = string(self.bytes, self.at + 1, self.deferred_error);
        self.at = stop;
        let end = end?.get();
        self.at += 1;
        Some(end)
    }
}

#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
fn string(bytes: &mut [u8], start: usize, deferred_error: &mut Result<(), Error>) -> Decoded {
    let stop = search::special(bytes, start);
    match bytes.get(stop) {
        Some(b'"') => Decoded {
            end: NonZeroUsize::new(stop),
            stop,
        },
        _ => unescape::decode(bytes, start..stop, deferred_error),
    }
}

#[cold]
#[inline(never)]
fn skip_whitespace(bytes: &[u8], mut at: usize) -> (usize, u8) {
    loop {
        match bytes.get(at) {
            Some(b' ' | b'\t' | b'\n' | b'\r') => at += 1,
            Some(&byte) => return (at, byte),
            None => return (at, 0),
        }
    }
}

/// Where the word or number that begins with `first` ends, or else the byte to blame.
#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
pub(crate) fn scalar(bytes: &[u8], mut at: usize, first: u8) -> Result<usize, usize> {
    let byte = |at| search::byte_at(bytes, at);
    let word = match first {
        b't' => "true",
        b'f' => "false",
        b'n' => "null",
        _ => return number(bytes, at),
    };
    for expected in word.bytes() {
        if byte(at) != expected {
            return Err(at);
        }
        at += 1;
    }
    Ok(at)
}

#[inline(always)]
pub(crate) fn number(bytes: &[u8], mut at: usize) -> Result<usize, usize> {
    let byte = |at| search::byte_at(bytes, at);
    at += usize::from(byte(at) == b'-');
    at = if byte(at) == b'0' {
        at + 1
    } else {
        digits(bytes, at)?
    };
    if byte(at) == b'.' {
        at = digits(bytes, at + 1)?;
    }
    if byte(at) | 0x20 == b'e' {
        at = digits(
            bytes,
            at + if matches!(byte(at + 1), b'+' | b'-') {
                2
            } else {
                1
            },
        )?;
    }
    Ok(at)
}

#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline(never))]
fn digits(bytes: &[u8], start: usize) -> Result<usize, usize> {
    let mut at = start;
    while bytes.get(at).is_some_and(u8::is_ascii_digit) {
        at += 1;
    }
    if at == start { Err(at) } else { Ok(at) }
}
