//! The validating scanner: one pass, no recursion.

use super::{Error, ErrorKind, Value, search, unescape};

/// How deeply arrays and objects may nest.
pub const MAX_DEPTH: usize = 64;

/// Validates `text` as one JSON value and returns a view of it.
///
/// Escapes are decoded in place, so every string can be borrowed, and `text` is no longer JSON
/// afterwards. To keep the original, parse a copy.
pub fn parse(text: &mut [u8]) -> Result<Value<'_>, Error> {
    scan(text, &mut ())
        .1
        .map(|text| Value::scanned(text.trim_ascii()))
}

/// Hears of the members that pass, so that they need not be looked for again.
///
/// A `depth` counts the containers around a member or an element.
pub(crate) trait Observer {
    /// A member is named `name`.
    fn name(&mut self, _depth: usize, _name: &[u8]) {}

    /// A value starts at `start`.
    fn start(&mut self, _depth: usize, _start: usize) {}

    /// A member or an element ends at `end`, and what follows shows that it was not cut short.
    fn end(&mut self, _depth: usize, _end: usize) {}

    /// May recognise a name and its colon at the front of `rest`. It then stands in for
    /// [`name`](Self::name), and returns their length.
    fn guess(&mut self, _depth: usize, _rest: &[u8]) -> Option<usize> {
        None
    }
}

impl Observer for () {}

/// Validates `bytes`, and gives them back as they are now.
///
/// Checking UTF-8 after decoding is sound, as escapes decode to whole characters, and it lets
/// every later view be a slice of one `str`.
#[inline(always)]
pub(crate) fn scan<'a>(
    bytes: &'a mut [u8],
    observer: &mut impl Observer,
) -> (&'a [u8], Result<&'a str, Error>) {
    let mut flaw = None;
    let mut scanner = Scanner {
        bytes,
        at: 0,
        flaw: &mut flaw,
    };
    let is_value = scanner.value(observer).is_some();
    let at = scanner.at;
    let kind = match (is_value, at >= bytes.len(), flaw) {
        (_, false, _) => ErrorKind::UnexpectedByte,
        (false, true, _) => ErrorKind::UnexpectedEnd,
        (true, true, Some(flaw)) => return (bytes, Err(flaw)),
        (true, true, None) => match search::text(bytes) {
            Some(text) => return (bytes, Ok(text)),
            None => ErrorKind::InvalidUtf8,
        },
    };
    (bytes, Err(Error { kind, offset: at }))
}

/// A step that gives `None` leaves `at` on the byte to blame. Every step is inlined, so that `at`
/// stays in a register.
struct Scanner<'a> {
    bytes: &'a mut [u8],
    at: usize,
    /// A fault that scanning goes on past, so that the observer still hears what follows it.
    flaw: &'a mut Option<Error>,
}

impl Scanner<'_> {
    /// Scans a value and the whitespace around it.
    #[inline(always)]
    fn value(&mut self, observer: &mut impl Observer) -> Option<()> {
        // One bit for each open container, set for an object.
        let mut objects = 0u64;
        let mut depth = 0;
        let mut wants_name = false;
        loop {
            if wants_name {
                self.name(depth, observer)?;
            }
            let first = self.token();
            observer.start(depth, self.at);
            let mut end = if first == b'"' {
                self.string()? + 1
            } else if first | 0x20 == b'{' {
                if depth == MAX_DEPTH {
                    *self.flaw = Some(Error {
                        kind: ErrorKind::TooDeep,
                        offset: self.at,
                    });
                }
                self.at += 1;
                if self.token() != first + 2 {
                    depth += 1;
                    wants_name = first == b'{' && depth <= MAX_DEPTH;
                    if depth <= MAX_DEPTH {
                        objects = objects << 1 | u64::from(wants_name);
                    }
                    continue;
                }
                self.at += 1;
                self.at
            } else {
                let scanned = scalar(self.bytes, self.at, first);
                let (Ok(at) | Err(at)) = scanned;
                self.at = at;
                scanned.ok()?;
                self.at
            };
            loop {
                let next = self.token();
                if depth == 0 {
                    return Some(());
                }
                // What lies too deep is refused anyway, so there only the brackets are counted.
                let is_checked = depth <= MAX_DEPTH;
                wants_name = is_checked && objects & 1 == 1;
                let closes = next == if wants_name { b'}' } else { b']' };
                let closes = closes || !is_checked && next == b'}';
                if !closes && next != b',' && (is_checked || next != b':') {
                    return None;
                }
                observer.end(depth, end);
                self.at += 1;
                if !closes {
                    break;
                }
                end = self.at;
                depth -= 1;
                if is_checked {
                    objects >>= 1;
                }
            }
        }
    }

    /// Scans a member's name and its colon.
    #[inline(always)]
    fn name(&mut self, depth: usize, observer: &mut impl Observer) -> Option<()> {
        if let Some(length) = observer.guess(depth, self.bytes.get(self.at..)?) {
            self.at += length;
            return Some(());
        }
        if self.token() != b'"' {
            return None;
        }
        let start = self.at + 1;
        let end = self.string()?;
        observer.name(depth, self.bytes.get(start..end)?);
        if self.token() != b':' {
            return None;
        }
        self.at += 1;
        Some(())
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
        let start = self.at + 1;
        let mut end = search::special(self.bytes, start);
        self.at = end;
        if self.bytes.get(end) != Some(&b'"') {
            let decoded = unescape::decode(self.bytes, start..end, self.flaw);
            self.at = decoded.stop;
            end = decoded.end?.get();
        }
        self.at += 1;
        Some(end)
    }
}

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
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn scalar(bytes: &[u8], mut at: usize, first: u8) -> Result<usize, usize> {
    let word: &[u8] = match first {
        b't' => b"true",
        b'f' => b"false",
        b'n' => b"null",
        _ => return number(bytes, at),
    };
    for letter in word {
        if bytes.get(at) != Some(letter) {
            return Err(at);
        }
        at += 1;
    }
    Ok(at)
}

/// Takes a run of digits for each of the whole part, the fraction and the exponent.
#[inline(always)]
fn number(bytes: &[u8], mut at: usize) -> Result<usize, usize> {
    const WHOLE: u8 = 0;
    let mut part = WHOLE;
    loop {
        match (bytes.get(at), part) {
            (Some(b'-'), WHOLE | b'e') | (Some(b'+'), b'e') => at += 1,
            _ => {}
        }
        let start = at;
        while let Some(&digit @ b'0'..=b'9') = bytes.get(at) {
            at += 1;
            if digit == b'0' && part == WHOLE && at == start + 1 {
                break;
            }
        }
        part = match (bytes.get(at), part) {
            _ if at == start => return Err(at),
            (Some(b'.'), WHOLE) => b'.',
            (Some(b'e' | b'E'), WHOLE | b'.') => b'e',
            _ => return Ok(at),
        };
        at += 1;
    }
}
