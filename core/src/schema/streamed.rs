//! Arguments that reach a handler in pieces.

use crate::schema::describe::Describe;
use crate::schema::limits::Length;
use crate::schema::node::{Rules, Schema, Shape, Streaming};
use crate::schema::violation::write_value;
use serde::de::{Deserialize, Deserializer, Error};

static RULES: Rules = Rules {
    // Only the last piece is still in the frame. The engine checks the content as it passes.
    accepts: |_, value, _| value.as_str().is_some(),
    coerce: |_, _| {},
    open: |schema, w| {
        w.raw(r#"{"type":"string""#);
        if let Shape::Streamed(Streaming {
            is_base64,
            capacity,
        }) = schema.shape
        {
            w.raw(if is_base64 {
                r#","contentEncoding":"base64""#
            } else {
                ""
            });
            let max = if is_base64 {
                capacity.div_ceil(3).saturating_mul(4)
            } else {
                capacity
            };
            Length { min: 0, max }.write_keywords(w, "Length");
        }
    },
    expected: |_, w| w.raw("a string"),
    got: write_value,
};

impl<'a> Schema<'a> {
    /// The schema of [`StreamedBytes`], for tools that are built at run time.
    pub const fn streamed_bytes(capacity: usize) -> Self {
        Self::streamed(true, capacity)
    }

    /// The schema of [`StreamedText`], for tools that are built at run time.
    pub const fn streamed_text(capacity: usize) -> Self {
        Self::streamed(false, capacity)
    }

    const fn streamed(is_base64: bool, capacity: usize) -> Self {
        Self {
            rules: &RULES,
            shape: Shape::Streamed(Streaming {
                is_base64,
                capacity,
            }),
        }
    }

    /// The name of this object's streamed property, if it has one, and how it is streamed.
    pub(crate) fn streamed_property(&self) -> Option<(&'a str, Streaming)> {
        self.properties()
            .iter()
            .find_map(|property| match property.schema.shape {
                Shape::Streamed(streaming) => Some((property.name, streaming)),
                _ => None,
            })
    }
}

macro_rules! streamed {
    ($(#[$doc:meta])* $name:ident, $schema:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub struct $name<const MAX: usize>;

        impl<const MAX: usize> Describe for $name<MAX> {
            const SCHEMA: &'static Schema<'static> = &Schema::$schema(MAX);
            const __ALWAYS_READS: bool = true;
        }

        impl<'de, const MAX: usize> Deserialize<'de> for $name<MAX> {
            /// The engine leaves an empty string once it has handed on the content. Any other has
            /// not been handed on, so its call must not run.
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match <&str>::deserialize(deserializer)? {
                    "" => Ok(Self),
                    _ => Err(D::Error::custom("it was not streamed: see `Engine::uploads`")),
                }
            }
        }
    };
}

streamed! {
    /// An argument of up to `MAX` bytes, sent as Base64, that need not fit in memory. It holds
    /// nothing: the bytes come as [uploads](crate::Uploads) before the call does.
    StreamedBytes, streamed_bytes
}

streamed! {
    /// Like [`StreamedBytes`], for up to `MAX` bytes of text. No piece ends inside a character.
    StreamedText, streamed_text
}
