//! Reads a scalar straight from its view, as most arguments are. That takes less flash and time
//! than a walk, which is left for containers.

use serde::de::{Deserializer, Visitor};

use super::DecodeError::{InvalidValue, WrongType};
use super::{Decoder, Refusal, Result};
use crate::json::Value;
use crate::tuning;

pub(super) struct Whole<'a>(pub(super) Value<'a>);

macro_rules! integers {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            match self.0.to_narrow().map(TryInto::try_into) {
                Some(Ok(value)) => visitor.$visit(value),
                _ => Err(self.0.as_number().map_or(WrongType, |_| InvalidValue).into()),
            }
        }
    )*};
}

/// A board reads these by a walk, which it shares with the same numbers inside containers.
macro_rules! wide_numbers {
    ($($method:ident: $read:ident => $visit:ident,)*) => {$(
        #[tuning::for_speed(inline)]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            if !tuning::FOR_SPEED {
                return Decoder::new(self.0).$method(visitor);
            }
            visitor.$visit(self.0.as_number().ok_or(WrongType)?.$read().ok_or(InvalidValue)?)
        }
    )*};
}

macro_rules! walked {
    ($($method:ident($($name:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'a>>(self, $($name: $type,)* visitor: V) -> Result<V::Value> {
            Decoder::new(self.0).$method($($name,)* visitor)
        }
    )*};
}

type Names = &'static [&'static str];

impl<'a> Deserializer<'a> for Whole<'a> {
    type Error = Refusal;

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.0.as_bool().ok_or(WrongType)?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.0.as_str().ok_or(WrongType)?)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    integers! {
        deserialize_i8 => visit_i8,
        deserialize_i16 => visit_i16,
        deserialize_i32 => visit_i32,
        deserialize_u8 => visit_u8,
        deserialize_u16 => visit_u16,
        deserialize_u32 => visit_u32,
    }

    wide_numbers! {
        deserialize_i64: to_i64 => visit_i64,
        deserialize_u64: to_u64 => visit_u64,
        deserialize_f32: to_f32 => visit_f32,
        deserialize_f64: to_f64 => visit_f64,
    }

    walked! {
        deserialize_any() deserialize_ignored_any() deserialize_identifier()
        deserialize_i128() deserialize_u128()
        deserialize_char() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str)
        deserialize_tuple(length: usize)
        deserialize_tuple_struct(name: &'static str, length: usize)
        deserialize_struct(name: &'static str, fields: Names)
        deserialize_enum(name: &'static str, variants: Names)
    }
}
