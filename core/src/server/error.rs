//! Why a connection cannot go on.

use core::fmt;
use embedded_io::ErrorKind;

/// A failure of the connection itself. A client's mistakes are answered, and never come here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// Reading failed.
    Read(ErrorKind),
    /// Writing failed. Carry on to try again, or [reset](crate::Engine::reset) to give up.
    Write(ErrorKind),
    /// The output buffer is shorter than six bytes.
    OutputTooSmall,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(kind) => write!(f, "reading failed: {kind}"),
            Self::Write(kind) => write!(f, "writing failed: {kind}"),
            Self::OutputTooSmall => f.write_str("the output buffer is shorter than six bytes"),
        }
    }
}

impl core::error::Error for Error {}

impl embedded_io::Error for Error {
    fn kind(&self) -> ErrorKind {
        match *self {
            Self::Read(kind) | Self::Write(kind) => kind,
            Self::OutputTooSmall => ErrorKind::OutOfMemory,
        }
    }
}
