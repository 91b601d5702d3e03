//! The validating scanner: one pass, no recursion.

use super::{Error, ErrorKind, Value, search};
use core::ops::Range;

/// How deeply arrays and objects may nest.
pub const MAX_DEPTH: usize = 64;

/// Validates `text` as one JSON value and returns a view of it.
///
/// Escapes are decoded in place, so every string can be borrowed, and `text` is no longer JSON
/// afterwards. To keep the original, parse a copy.
pub fn parse(text: &mut [u8]) -> Result<Value<'_>, Error> {
    let mut scanner = Scanner::new(text);
    let mut span = 0..0;
    let outcome = scanner.value(0).map(|found| span = found);
    let text = scanner.finish(outcome).1?;
    Ok(Value::scanned(text.get(span).unwrap_or_default()))
}

pub(crate) type Scan<T = ()> = Result<T, ErrorKind>;

pub(crate) struct Scanner<'a> {
    pub(crate) bytes: &'a mut [u8],
    pub(crate) at: usize,
    /// A fault that scanning goes on past, so that the caller can still learn what follows it.
    pub(super) flaw: Option<Error>,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(bytes: &'a mut [u8]) -> Self {
        Self {
            bytes,
            at: 0,
            flaw: None,
        }
    }

    /// Checks that nothing follows, and that all of it was UTF-8.
    ///
    /// Checking after decoding is sound, as escapes decode to whole characters, and it lets every
    /// later view be a slice of one `str`.
    pub(crate) fn finish(mut self, outcome: Scan) -> (&'a [u8], Result<&'a str, Error>) {
        self.token();
        let ended = self.at >= self.bytes.len();
        let bytes = &*self.bytes;
        let kind = match (outcome, ended, self.flaw) {
            (Err(_), true, _) => ErrorKind::UnexpectedEnd,
            (Err(kind), false, _) => kind,
            (Ok(()), false, _) => ErrorKind::UnexpectedByte,
            (Ok(()), true, Some(flaw)) => return (bytes, Err(flaw)),
            (Ok(()), true, None) => match search::text(bytes) {
                Some(text) => return (bytes, Ok(text)),
                None => ErrorKind::InvalidUtf8,
            },
        };
        (
            bytes,
            Err(Error {
                kind,
                offset: self.at,
            }),
        )
    }

    /// The current byte, or 0 at the end.
    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    /// Skips whitespace and returns the byte after it.
    pub(crate) fn token(&mut self) -> u8 {
        loop {
            let byte = self.peek();
            if byte > b' ' || !matches!(byte, b' ' | b'\t' | b'\n' | b'\r') {
                return byte;
            }
            self.at += 1;
        }
    }

    /// Consumes the next token if it is `wanted`.
    pub(crate) fn eat(&mut self, wanted: u8) -> bool {
        let found = self.token() == wanted;
        self.at += usize::from(found);
        found
    }

    /// Scans a member's name and its colon, and returns where the decoded name lies.
    pub(crate) fn key(&mut self) -> Scan<Range<usize>> {
        if self.token() != b'"' {
            return Err(ErrorKind::UnexpectedByte);
        }
        let name = self.string()?;
        if self.eat(b':') {
            Ok(name)
        } else {
            Err(ErrorKind::UnexpectedByte)
        }
    }

    /// Scans a string from its opening quote, and returns where its decoded content lies.
    pub(crate) fn string(&mut self) -> Scan<Range<usize>> {
        let start = self.at + 1;
        let end = search::special(self.bytes, start);
        if self.bytes.get(end) == Some(&b'"') {
            self.at = end + 1;
            return Ok(start..end);
        }
        self.at = end;
        self.unescape(start)
    }

    /// Scans any value that lies inside `depth` containers, and returns where it lies.
    pub(crate) fn value(&mut self, depth: usize) -> Scan<Range<usize>> {
        let first = self.token();
        let start = self.at;
        if first == b'"' {
            return Ok(start..self.string()?.end + 1);
        }
        self.nested_value(depth)?;
        Ok(start..self.at)
    }

    fn nested_value(&mut self, outer_depth: usize) -> Scan {
        // One bit for each open container, set for an object.
        let mut objects = 0u64;
        let mut depth = outer_depth;
        loop {
            match self.token() {
                b'"' => _ = self.string()?,
                b'{' | b'[' if depth >= MAX_DEPTH => self.skip_too_deep()?,
                opener @ (b'{' | b'[') => {
                    self.at += 1;
                    if !self.eat(opener + 2) {
                        depth += 1;
                        objects = objects << 1 | u64::from(opener == b'{');
                        if opener == b'{' {
                            self.key()?;
                        }
                        continue;
                    }
                }
                b't' => self.word(b"true")?,
                b'f' => self.word(b"false")?,
                b'n' => self.word(b"null")?,
                _ => self.number()?,
            }
            loop {
                if depth == outer_depth {
                    return Ok(());
                }
                let in_object = objects & 1 == 1;
                if self.eat(b',') {
                    if in_object {
                        self.key()?;
                    }
                    break;
                }
                if !self.eat(if in_object { b'}' } else { b']' }) {
                    return Err(ErrorKind::UnexpectedByte);
                }
                depth -= 1;
                objects >>= 1;
            }
        }
    }

    /// Counts brackets to the end of a container that is refused anyway.
    #[cold]
    fn skip_too_deep(&mut self) -> Scan {
        self.flaw = Some(Error {
            kind: ErrorKind::TooDeep,
            offset: self.at,
        });
        let mut open = 0usize;
        loop {
            match self.peek() {
                0 => return Err(ErrorKind::UnexpectedByte),
                b'"' => {
                    self.string()?;
                    continue;
                }
                b'{' | b'[' => open += 1,
                b'}' | b']' => open -= 1,
                _ => {}
            }
            self.at += 1;
            if open == 0 {
                return Ok(());
            }
        }
    }

    fn word(&mut self, word: &[u8]) -> Scan {
        for &letter in word {
            if !self.eat_adjacent(letter) {
                return Err(ErrorKind::UnexpectedByte);
            }
        }
        Ok(())
    }

    fn number(&mut self) -> Scan {
        self.eat_adjacent(b'-');
        if !self.eat_adjacent(b'0') {
            self.digits()?;
        }
        if self.eat_adjacent(b'.') {
            self.digits()?;
        }
        if matches!(self.peek(), b'e' | b'E') {
            self.at += 1;
            self.at += usize::from(matches!(self.peek(), b'+' | b'-'));
            self.digits()?;
        }
        Ok(())
    }

    fn digits(&mut self) -> Scan {
        let start = self.at;
        while self.peek().is_ascii_digit() {
            self.at += 1;
        }
        if self.at == start {
            Err(ErrorKind::UnexpectedByte)
        } else {
            Ok(())
        }
    }

    pub(super) fn eat_adjacent(&mut self, wanted: u8) -> bool {
        let found = self.peek() == wanted;
        self.at += usize::from(found);
        found
    }
}
