//! The deserializer's error, which links no formatting.

use core::fmt;

use serde::de::{self, Expected, Unexpected};

/// Why a [`Value`](crate::json::Value) does not fit a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum DecodeError {
    /// A value is of another JSON type.
    WrongType,
    /// A value is of the right JSON type, but out of range, fractional or malformed.
    InvalidValue,
    /// A string, array or object is too long or too short.
    WrongLength,
    /// An enum has no variant of that name.
    UnknownVariant,
    /// A struct that denies unknown fields was given one.
    UnknownField,
    /// A required field is absent.
    MissingField,
    /// A field is given twice.
    DuplicateField,
    /// The type's own `Deserialize` refused the value.
    Custom,
}

impl DecodeError {
    /// The cause, in words.
    pub const fn message(self) -> &'static str {
        match self {
            Self::WrongType => "a value has the wrong type",
            Self::InvalidValue => "a value is out of range or malformed",
            Self::WrongLength => "a value has the wrong length",
            Self::UnknownVariant => "unknown variant",
            Self::UnknownField => "unknown field",
            Self::MissingField => "a field is missing",
            Self::DuplicateField => "a field is given twice",
            Self::Custom => "a value was refused",
        }
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl core::error::Error for DecodeError {}

/// serde's defaults format their arguments. Inlining lets the linker drop the arguments too.
macro_rules! constructors {
    ($($name:ident($($argument:ty),*) => $variant:ident,)*) => {$(
        #[inline(always)]
        fn $name($(_: $argument),*) -> Self {
            Self::$variant
        }
    )*};
}

impl de::Error for DecodeError {
    #[inline(always)]
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::Custom
    }

    constructors! {
        invalid_type(Unexpected<'_>, &dyn Expected) => WrongType,
        invalid_value(Unexpected<'_>, &dyn Expected) => InvalidValue,
        invalid_length(usize, &dyn Expected) => WrongLength,
        unknown_variant(&str, &'static [&'static str]) => UnknownVariant,
        unknown_field(&str, &'static [&'static str]) => UnknownField,
        missing_field(&'static str) => MissingField,
        duplicate_field(&'static str) => DuplicateField,
    }
}
