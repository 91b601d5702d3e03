//! The error that travels through a type's `Deserialize`: what was refused, and why.

use core::fmt::{self, Write};

use serde::de::{self, Expected, Unexpected};

use super::error::DecodeError;
use crate::tuning;

/// The bytes kept of a reason. Each level of a nested type has this on its stack.
const ROOM: usize = if tuning::FOR_SPEED { 200 } else { 72 };

/// A [`DecodeError`] with its place and the type's own words.
#[derive(Debug)]
pub struct Refusal {
    pub(crate) kind: DecodeError,
    /// The address of the innermost value that was refused, or 0.
    pub(crate) place: usize,
    pub(crate) is_cut: bool,
    reason: heapless::Vec<u8, ROOM, u8>,
}

impl Refusal {
    pub(crate) fn reason(&self) -> &[u8] {
        match self.reason.as_slice() {
            [] => self.kind.message().as_bytes(),
            reason => reason,
        }
    }

    /// Notes that it concerns the value at `place`, unless one inside that is known.
    pub(crate) fn locate(&mut self, place: usize) {
        if self.place == 0 {
            self.place = place;
        }
    }

    #[inline(never)]
    fn naming(kind: DecodeError, name: &str) -> Self {
        let mut refusal = Self::from(kind);
        for part in [kind.message(), ": ", name] {
            _ = refusal.write_str(part);
        }
        refusal
    }

    #[inline(never)]
    fn formatted(kind: DecodeError, reason: fmt::Arguments<'_>) -> Self {
        let mut refusal = Self::from(kind);
        _ = refusal.write_fmt(reason);
        refusal
    }
}

impl From<DecodeError> for Refusal {
    #[inline]
    fn from(kind: DecodeError) -> Self {
        Self {
            kind,
            place: 0,
            is_cut: false,
            reason: heapless::Vec::new(),
        }
    }
}

impl Write for Refusal {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            // A character begins only where all of it is sure to fit.
            self.is_cut |= byte & 0xc0 != 0x80 && self.reason.len() + 4 > ROOM;
            if self.is_cut {
                return Err(fmt::Error);
            }
            _ = self.reason.push(byte);
        }
        Ok(())
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.kind, f)
    }
}

impl core::error::Error for Refusal {}

/// Derived code calls neither `custom` nor `invalid_value`, so only types with words of their own
/// link formatting. Inlining the others lets the linker drop their arguments.
impl de::Error for Refusal {
    fn custom<T: fmt::Display>(reason: T) -> Self {
        Self::formatted(DecodeError::Custom, format_args!("{reason}"))
    }

    fn invalid_value(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::formatted(
            DecodeError::InvalidValue,
            format_args!("expected {expected}"),
        )
    }

    #[inline(always)]
    fn invalid_type(_: Unexpected<'_>, _: &dyn Expected) -> Self {
        DecodeError::WrongType.into()
    }

    #[inline(always)]
    fn invalid_length(_: usize, _: &dyn Expected) -> Self {
        DecodeError::WrongLength.into()
    }

    #[inline(always)]
    fn unknown_variant(_: &str, _: &'static [&'static str]) -> Self {
        DecodeError::UnknownVariant.into()
    }

    #[inline(always)]
    fn unknown_field(_: &str, _: &'static [&'static str]) -> Self {
        DecodeError::UnknownField.into()
    }

    fn missing_field(name: &'static str) -> Self {
        Self::naming(DecodeError::MissingField, name)
    }

    #[inline(always)]
    fn duplicate_field(_: &'static str) -> Self {
        DecodeError::DuplicateField.into()
    }
}
