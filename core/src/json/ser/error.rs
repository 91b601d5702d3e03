//! The serializer's error, which links no formatting.

use core::fmt;

use serde::ser;

/// Why a value could not be written as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum EncodeError {
    /// The JSON is longer than the buffer.
    BufferTooSmall,
    /// A float is NaN or infinite, which JSON cannot express.
    NotFinite,
    /// A map key cannot be written as a string, or an integer needs more than 64 bits.
    Unsupported,
    /// The value's own `Serialize` or `Display` failed.
    Custom,
}

impl EncodeError {
    /// The cause, in words.
    pub const fn message(self) -> &'static str {
        match self {
            Self::BufferTooSmall => "the buffer is too small for the value",
            Self::NotFinite => "a number is NaN or infinite",
            Self::Unsupported => "unsupported map key or 128-bit integer",
            Self::Custom => "the value failed to serialize",
        }
    }
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl core::error::Error for EncodeError {}

impl ser::Error for EncodeError {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::Custom
    }
}
