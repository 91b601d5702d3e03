//! Why a JSON value is not the message that was expected.

use core::fmt;

const PATH_BYTES: usize = 90;
/// A longer name would crowd its parents out of the path, so it shows as `*`.
const NAME_BYTES: usize = 48;

/// A value that does not fit its type. It displays as `params.name: expected a string`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ParseError {
    cause: Cause,
    /// Filled from the end, as the error travels outwards.
    path: [u8; PATH_BYTES],
    start: u8,
    shortened: bool,
}

/// What is wrong with the member that a [`ParseError`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Cause {
    /// It is required, and absent.
    Missing,
    /// It is given twice, so peers could disagree on its value.
    Duplicate,
    /// It is not what this describes, such as `a string`.
    Expected(&'static str),
}

impl ParseError {
    /// What is wrong.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// The member at fault, such as `content[1].text`, or nothing for the value as a whole.
    /// A path of about 90 bytes or more loses its outer names.
    pub fn path(&self) -> &str {
        let bytes = self.path.get(self.start.into()..).unwrap_or_default();
        let path = str::from_utf8(bytes).unwrap_or_default();
        path.strip_prefix('.').unwrap_or(path)
    }

    #[inline(never)]
    pub(super) fn new(cause: Cause) -> Self {
        Self {
            cause,
            path: [0; PATH_BYTES],
            start: PATH_BYTES as u8,
            shortened: false,
        }
    }

    #[inline(never)]
    pub(super) fn expected(what: &'static str) -> Self {
        Self::new(Cause::Expected(what))
    }

    #[inline(never)]
    pub(super) fn missing(name: &str) -> Self {
        Self::new(Cause::Missing).in_member(name)
    }

    #[inline(never)]
    pub(super) fn in_member(self, name: &str) -> Self {
        let name = if name.len() > NAME_BYTES { "*" } else { name };
        self.prepend(name.bytes().rev().chain(*b"."))
    }

    #[inline(never)]
    pub(super) fn in_element(self, index: usize) -> Self {
        let shifted = core::iter::successors(Some(index), |rest| (*rest > 9).then_some(rest / 10));
        let digits = shifted.map(|rest| b'0' + (rest % 10) as u8);
        self.prepend(b"]".iter().copied().chain(digits).chain(*b"["))
    }

    /// Adds a whole segment, given last byte first, or none of it.
    fn prepend(mut self, reversed: impl Iterator<Item = u8>) -> Self {
        let mut start = self.start;
        let mut free = self.path.iter_mut().take(start.into()).rev();
        for byte in reversed {
            match free.next() {
                Some(slot) if !self.shortened => *slot = byte,
                _ => {
                    return Self {
                        shortened: true,
                        ..self
                    };
                }
            }
            start = start.saturating_sub(1);
        }
        Self { start, ..self }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path().is_empty() {
            let lead = if self.shortened { "..." } else { "" };
            // The keys of a map are the peer's text.
            write!(f, "{lead}{}: ", self.path().escape_debug())?;
        }
        match self.cause {
            Cause::Missing => f.write_str("missing"),
            Cause::Duplicate => f.write_str("given twice"),
            Cause::Expected(what) => write!(f, "expected {what}"),
        }
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for ParseError {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{=str:?}: {}", self.path(), self.cause);
    }
}

impl core::error::Error for ParseError {}
