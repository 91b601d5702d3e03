//! Why a text is not JSON.

use core::fmt;

/// How deeply arrays and objects may nest.
pub const MAX_DEPTH: usize = 64;

/// A text that [`parse`](super::parse) refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) offset: usize,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ErrorKind {
    /// A byte that the grammar does not allow there.
    UnexpectedByte,
    /// The text ends inside a value.
    UnexpectedEnd,
    /// An unknown escape, or half of a surrogate pair.
    InvalidEscape,
    /// The text is not UTF-8.
    InvalidUtf8,
    /// Arrays and objects nest deeper than [`MAX_DEPTH`].
    TooDeep,
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The byte at which scanning stopped. UTF-8 is checked last, so that fault is at the end.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.kind {
            ErrorKind::UnexpectedByte => "unexpected byte",
            ErrorKind::UnexpectedEnd => "unexpected end",
            ErrorKind::InvalidEscape => "invalid escape",
            ErrorKind::InvalidUtf8 => return f.write_str("invalid UTF-8"),
            ErrorKind::TooDeep => return write!(f, "nested deeper than {MAX_DEPTH}"),
        };
        write!(f, "{cause} at offset {}", self.offset)
    }
}

impl core::error::Error for Error {}
