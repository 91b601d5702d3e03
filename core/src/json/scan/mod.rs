//! The validating scanner: one pass, on a stack of fixed size.

mod objects;

use super::{Error, ErrorKind, MAX_DEPTH, Value, search, unescape};
use crate::tuning;
use core::hint::cold_path;
use core::ops::Range;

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

/// An [`Observer`]'s number for a member, which must be less than [`UNKNOWN`].
pub(crate) type Tag = usize;

/// The tag of an array's elements, and of a member that is not known.
pub(crate) const UNKNOWN: Tag = 60;
/// The tag of the whole text.
pub(crate) const ROOT: Tag = 61;

// A value's parent is the tag of an array, or one of these.
const NO_PARENT: usize = 62;
const TOO_DEEP: usize = 63;
/// Added to the tag of an object.
const OBJECT: usize = 64;

/// Is told of each member as it is scanned, so that none need be searched for afterwards.
pub(crate) trait Observer {
    /// The tags of a member of the root, and of two members of that. It need not hear of the
    /// members of any other object but the root.
    const PARENTS: Option<(Tag, [Tag; 2])> = None;

    /// A member of `parent` begins. If `rest` begins with a known name and `closer`, returns a tag
    /// and the name's length. Comparing it has validated it, so it is not scanned.
    fn name(&mut self, _parent: Tag, _rest: &[u8], _closer: u8) -> Option<(Tag, usize)> {
        None
    }

    /// Gives a tag to a member of `parent` whose name, which lies at `span`, is not known.
    fn other_name(&mut self, _parent: Tag, _span: Range<usize>) -> Tag {
        UNKNOWN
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
    let mut state = State {
        deferred_error: Ok(()),
        specials: search::Specials::START,
    };
    let mut scanner = Scanner {
        bytes,
        at: 0,
        state: &mut state,
    };
    let is_value = if tuning::FOR_SPEED {
        scanner.unrolled(observer).is_some()
    } else {
        scanner.value(0, observer).is_some()
    };
    let offset = scanner.at;
    let kind = match is_value {
        _ if offset < bytes.len() => ErrorKind::UnexpectedByte,
        false => ErrorKind::UnexpectedEnd,
        true => return state.deferred_error,
    };
    Err(Error { kind, offset })
}

/// A step that gives `None` leaves `at` on the byte to blame. Every step is inlined, so that `at`
/// stays in a register.
struct Scanner<'a> {
    bytes: &'a mut [u8],
    at: usize,
    state: &'a mut State,
}

/// What a [`Scanner`] keeps in memory.
struct State {
    /// An error that scanning goes on past, so that a request's id is still found after it.
    deferred_error: Result<(), Error>,
    specials: search::Specials,
}

impl Scanner<'_> {
    /// Scans a value at that `depth` and the whitespace around it, and says where it ends.
    #[tuning::for_speed(inline(always))]
    fn value(&mut self, mut depth: usize, observer: &mut impl Observer) -> Option<usize> {
        // The parents of the containers that are open.
        let mut parents = [0u8; MAX_DEPTH + 1];
        let (mut parent, mut tag) = (NO_PARENT, ROOT);
        loop {
            if parent >= OBJECT {
                tag = self.name(parent - OBJECT, observer)?;
            }
            let first = self.token();
            observer.start(tag, self.at);
            if first == b'"' {
                self.string()?;
            } else if first | 0x20 == b'{' {
                let mut inner = tag + if first == b'{' { OBJECT } else { 0 };
                if depth >= MAX_DEPTH {
                    cold_path();
                    inner = TOO_DEEP;
                    self.state.deferred_error = Err(Error {
                        kind: ErrorKind::TooDeep,
                        offset: self.at,
                    });
                }
                self.at += 1;
                // `[` differs from `{` by one bit, and each closing bracket is two above its opener.
                if self.token() != first + 2 {
                    if let Some(slot) = parents.get_mut(depth) {
                        *slot = parent as u8;
                    }
                    (depth, parent, tag) = (depth + 1, inner, UNKNOWN);
                    continue;
                }
                self.at += 1;
            } else {
                self.go_to(scalar(self.bytes, self.at, first))?;
            }
            loop {
                let end = self.at;
                let next = self.token();
                let is_allowed = match parent {
                    OBJECT.. => next == b'}' || next == b',',
                    NO_PARENT => return Some(end),
                    // What lies too deep is refused anyway, so there only the brackets count.
                    TOO_DEEP => next != 0,
                    _ => next == b']' || next == b',',
                };
                is_allowed.then_some(())?;
                observer.end(tag, end);
                self.at += 1;
                // A comma or a colon leads to another value. A bracket closes this container.
                if next < b']' {
                    break;
                }
                depth -= 1;
                tag = parent % OBJECT;
                parent = parents.get(depth).map_or(TOO_DEEP, |&outer| outer.into());
            }
        }
    }

    /// Scans a member's name and its colon.
    #[tuning::for_speed(inline(always))]
    fn name(&mut self, parent: Tag, observer: &mut impl Observer) -> Option<Tag> {
        self.expect(b'"')?;
        let start = self.at + 1;
        let tag = match observer.name(parent, self.bytes.get(start..)?, b'"') {
            Some((tag, length)) => {
                self.at = start + length + 1;
                tag
            }
            None if self.string()? => decoded_name(self.bytes, start, parent, observer),
            None => observer.other_name(parent, start..self.at - 1),
        };
        self.expect(b':')?;
        self.at += 1;
        Some(tag)
    }

    /// Skips whitespace as far as `wanted`.
    #[inline(always)]
    fn expect(&mut self, wanted: u8) -> Option<()> {
        if self.bytes.get(self.at) == Some(&wanted) {
            return Some(());
        }
        (self.after_whitespace() == wanted).then_some(())
    }

    /// Skips whitespace and returns the byte after it, or 0 at the end.
    #[inline(always)]
    fn token(&mut self) -> u8 {
        match self.bytes.get(self.at) {
            Some(&byte) if byte > b' ' => byte,
            _ => self.after_whitespace(),
        }
    }

    #[inline(always)]
    fn after_whitespace(&mut self) -> u8 {
        // Where a line has whitespace at all, it has one space.
        if tuning::FOR_SPEED
            && self.bytes.get(self.at) == Some(&b' ')
            && let Some(&byte) = self.bytes.get(self.at + 1)
            && byte > b' '
        {
            self.at += 1;
            return byte;
        }
        let byte;
        (self.at, byte) = skip_whitespace(self.bytes, self.at);
        byte
    }

    /// Scans a string from its opening quote, and says whether it had escapes. The spaces that
    /// decoding those leaves are then skipped as whitespace.
    #[inline(always)]
    fn string(&mut self) -> Option<bool> {
        let start = self.at + 1;
        let stop = self.state.specials.next(self.bytes, start);
        if self.bytes.get(stop) == Some(&b'"') {
            self.at = stop + 1;
            return Some(false);
        }
        cold_path();
        let decoded = unescape::decode(self.bytes, start..stop, &mut self.state.deferred_error);
        self.go_to(decoded).and(Some(true))
    }

    /// Moves to the end of what was `scanned`, or else to the byte to blame.
    #[inline(always)]
    fn go_to(&mut self, scanned: Result<usize, usize>) -> Option<()> {
        let (Ok(stop) | Err(stop)) = scanned;
        self.at = stop;
        scanned.ok().map(drop)
    }
}

/// The tag of the name at `start`, which decoding may have made a known one.
#[tuning::for_speed(inline(never))]
#[tuning::for_size(inline(always))]
fn decoded_name(bytes: &[u8], start: usize, parent: Tag, observer: &mut impl Observer) -> Tag {
    match observer.name(
        parent,
        bytes.get(start..).unwrap_or_default(),
        unescape::MARKED,
    ) {
        Some((tag, _)) => tag,
        None if tuning::FOR_SPEED => {
            observer.other_name(parent, unescape::content(bytes, start - 1))
        }
        None => UNKNOWN,
    }
}

#[cold]
#[inline(never)]
fn skip_whitespace(bytes: &[u8], mut at: usize) -> (usize, u8) {
    if tuning::FOR_SPEED && search::byte_at(bytes, at + 31) == b' ' {
        at = search::skip_spaces(bytes, at);
    }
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
    if tuning::FOR_SPEED && matches!(byte(at), b',' | b'}') {
        return Ok(at);
    }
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
    let at = search::digits_end(bytes, start);
    if at == start { Err(at) } else { Ok(at) }
}
