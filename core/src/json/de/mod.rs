//! A serde deserializer that reads a parsed value in one pass.
//!
//! What is generic over a visitor is copied for each of the user's types, so it only dispatches.

#![allow(
    clippy::result_large_err,
    reason = "there is no heap to box a reason on"
)]

mod error;
mod key;
mod refusal;
mod whole;

pub use error::DecodeError;
pub use refusal::Refusal;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Visitor};

use self::DecodeError::{InvalidValue, WrongLength, WrongType};
use self::key::Key;
use self::whole::Whole;
use super::reader::Reader;
use super::{Number, Value};
use crate::tuning;

type Result<T, E = Refusal> = core::result::Result<T, E>;

/// The name of the newtype by which a [`Value`] asks for its text as scanned.
const VIEW: &str = "$picomcp::json::Value";

impl<'a> Value<'a> {
    /// Converts the value to a serde type. Every `&str` borrows from the parsed buffer, whether or
    /// not it was written with escapes.
    ///
    /// ```
    /// #[derive(serde::Deserialize)]
    /// struct Led<'a> {
    ///     name: &'a str,
    ///     brightness: Option<u8>,
    /// }
    ///
    /// let mut text = *br#"{"name": "caf\u00e9", "brightness": 5.0}"#;
    /// let led: Led = picomcp::json::parse(&mut text).unwrap().deserialize().unwrap();
    /// assert_eq!((led.name, led.brightness), ("café", Some(5)));
    /// ```
    ///
    /// # Errors
    /// If the value does not fit the type. Integers are read up to 64 bits.
    pub fn deserialize<T: Deserialize<'a>>(self) -> Result<T, DecodeError> {
        self.decode().map_err(|refusal| refusal.kind)
    }

    /// As [`deserialize`](Self::deserialize), with the place and reason of a refusal.
    #[inline]
    pub(crate) fn decode<T: Deserialize<'a>>(self) -> Result<T> {
        T::deserialize(Whole(self))
    }
}

/// Any value, unparsed. Only this crate's deserializer can lend one, and not through serde's
/// buffering, as for `flatten` or a tagged enum.
impl<'de: 'a, 'a> Deserialize<'de> for Value<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct View;

        impl<'de> Visitor<'de> for View {
            type Value = Value<'de>;

            fn expecting(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.write_str("JSON that picomcp has parsed")
            }

            fn visit_borrowed_bytes<E: de::Error>(self, text: &'de [u8]) -> Result<Value<'de>, E> {
                let unreadable = || E::invalid_type(de::Unexpected::Bytes(text), &self);
                super::search::text(text)
                    .map(Value::scanned)
                    .ok_or_else(unreadable)
            }
        }

        deserializer.deserialize_newtype_struct(VIEW, View)
    }
}

struct Decoder<'a> {
    reader: Reader<'a>,
    /// Where the value last offered to a visitor starts, to notice that it was left unread.
    offered: usize,
}

impl<'a> Decoder<'a> {
    fn new(value: Value<'a>) -> Self {
        Self {
            reader: Reader::new(value),
            offered: usize::MAX,
        }
    }

    /// Reads the member or element that is next, and blames it for a refusal.
    #[inline(always)]
    fn part<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let place = self.reader.address();
        let mut outcome = read(self);
        if let Err(refusal) = &mut outcome {
            refusal.locate(place);
        }
        outcome
    }
}

// Inlining these is faster on a host, but on a microcontroller it costs flash for every field.
impl<'a> Decoder<'a> {
    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    fn open(&mut self, bracket: u8) -> Result<(), DecodeError> {
        if self.reader.peek() != bracket {
            return Err(WrongType);
        }
        self.reader.bump();
        Ok(())
    }

    /// Whether the open array or object holds anything more.
    fn more(&mut self) -> bool {
        if self.reader.at == self.offered {
            self.reader.value();
        }
        !self.reader.at_close()
    }

    /// Leaves the open array or object, and says whether all of it had been read. This follows
    /// errors too, since a `Deserialize` may recover from one.
    fn close(&mut self) -> bool {
        let finished = !self.more();
        while !self.reader.at_close() {
            self.reader.value();
        }
        self.reader.bump();
        finished
    }

    /// The name of the open object's next member.
    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    fn key(&mut self) -> Option<&'a str> {
        if !self.more() {
            return None;
        }
        let key = self.string()?;
        self.reader.peek();
        self.offered = self.reader.at;
        Some(key)
    }

    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    fn string(&mut self) -> Option<&'a str> {
        (self.reader.peek() == b'"').then(|| self.reader.string())
    }

    /// Takes a `null`, if that is next.
    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    fn null(&mut self) -> bool {
        let found = self.reader.peek() == b'n';
        if found {
            self.reader.at += "null".len();
        }
        found
    }

    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    fn boolean(&mut self) -> Result<bool, DecodeError> {
        let value = match self.reader.peek() {
            b't' => true,
            b'f' => false,
            _ => return Err(WrongType),
        };
        self.reader.at += "false".len() - usize::from(value);
        Ok(value)
    }

    fn number(&mut self) -> Result<Number<'a>, DecodeError> {
        self.reader.value().as_number().ok_or(WrongType)
    }

    /// Takes up to nine plain digits, which is how nearly every integer is written. A
    /// microcontroller saves the flash instead.
    fn short_integer(&mut self) -> Option<u32> {
        if !tuning::FOR_SPEED {
            return None;
        }
        self.reader.peek();
        let mut value = 0;
        for (count, &byte) in self.reader.rest().iter().enumerate() {
            match byte {
                b'0'..=b'9' if count < 9 => value = value * 10 + u32::from(byte - b'0'),
                b',' | b'}' | b']' if count > 0 => {
                    self.reader.at += count;
                    return Some(value);
                }
                _ => break,
            }
        }
        None
    }

    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    fn signed(&mut self) -> Result<i64, DecodeError> {
        match self.short_integer() {
            Some(value) => Ok(value.into()),
            None => self.number()?.to_i64().ok_or(InvalidValue),
        }
    }

    #[tuning::for_speed(inline)]
    #[tuning::for_size(inline(never))]
    fn unsigned(&mut self) -> Result<u64, DecodeError> {
        match self.short_integer() {
            Some(value) => Ok(value.into()),
            None => self.number()?.to_u64().ok_or(InvalidValue),
        }
    }

    /// An enum is the name of a variant, or an object with that name as its one key.
    fn variant(&mut self) -> Result<(&'a str, bool), DecodeError> {
        if let Some(name) = self.string() {
            return Ok((name, false));
        }
        self.open(b'{')?;
        let Some(name) = self.key() else {
            self.close();
            return Err(WrongLength);
        };
        Ok((name, true))
    }
}

macro_rules! integers {
    ($($method:ident: $read:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.$read()?.try_into().map_err(|_| InvalidValue)?)
        }
    )*};
}

/// Unlike serde's `forward_to_deserialize_any`, this links only what the type needs.
macro_rules! forward {
    ($($method:ident($($unused:ty),*) => $target:ident,)*) => {$(
        fn $method<V: Visitor<'a>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for &mut Decoder<'a> {
    type Error = Refusal;

    integers! {
        deserialize_i8: signed => visit_i8,
        deserialize_i16: signed => visit_i16,
        deserialize_i32: signed => visit_i32,
        deserialize_i64: signed => visit_i64,
        deserialize_u8: signed => visit_u8,
        deserialize_u16: signed => visit_u16,
        deserialize_u32: signed => visit_u32,
        deserialize_u64: unsigned => visit_u64,
    }

    forward! {
        deserialize_i128() => deserialize_i64,
        deserialize_u128() => deserialize_u64,
        deserialize_char() => deserialize_str,
        deserialize_string() => deserialize_str,
        deserialize_identifier() => deserialize_str,
        deserialize_byte_buf() => deserialize_bytes,
        deserialize_unit_struct(&'static str) => deserialize_unit,
        deserialize_tuple(usize) => deserialize_seq,
        deserialize_tuple_struct(&'static str, usize) => deserialize_seq,
        deserialize_struct(&'static str, &'static [&'static str]) => deserialize_map,
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.reader.peek() {
            b'"' => self.deserialize_str(visitor),
            b'[' => self.deserialize_seq(visitor),
            b'{' => self.deserialize_map(visitor),
            b't' | b'f' => self.deserialize_bool(visitor),
            b'n' => self.deserialize_unit(visitor),
            _ => {
                // With no type to go by, the spelling says whether a number is a float.
                let number = self.number()?;
                let plain = number
                    .as_str()
                    .bytes()
                    .all(|b| !matches!(b, b'.' | b'e' | b'E'));
                match (plain, number.to_u64(), number.to_i64()) {
                    (true, Some(value), _) if !number.is_negative() => visitor.visit_u64(value),
                    (true, _, Some(value @ ..0)) => visitor.visit_i64(value),
                    _ => visitor.visit_f64(number.to_f64().ok_or(InvalidValue)?),
                }
            }
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.reader.value();
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.boolean()?)
    }

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f32(self.number()?.to_f32().ok_or(InvalidValue)?)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(self.number()?.to_f64().ok_or(InvalidValue)?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.string().ok_or(WrongType)?)
    }

    fn deserialize_bytes<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.string() {
            Some(text) => visitor.visit_borrowed_bytes(text.as_bytes()),
            None => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.null() {
            visitor.visit_unit()
        } else {
            Err(WrongType.into())
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value> {
        if name == VIEW {
            return visitor.visit_borrowed_bytes(self.reader.value().source().as_bytes());
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.open(b'[')?;
        let value = visitor.visit_seq(&mut *self);
        if self.close() {
            value
        } else {
            value.and(Err(WrongLength.into()))
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.open(b'{')?;
        let value = visitor.visit_map(&mut *self);
        self.close();
        value
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        let (name, in_object) = self.variant()?;
        let content = in_object.then_some(&mut *self);
        let value = visitor.visit_enum(Variant { name, content });
        if !in_object || self.close() {
            value
        } else {
            value.and(Err(WrongLength.into()))
        }
    }
}

impl<'a> de::SeqAccess<'a> for Decoder<'a> {
    type Error = Refusal;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        if !self.more() {
            return Ok(None);
        }
        self.offered = self.reader.at;
        self.part(|decoder| seed.deserialize(decoder).map(Some))
    }
}

impl<'a> de::MapAccess<'a> for Decoder<'a> {
    type Error = Refusal;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        match self.key() {
            Some(key) => self.part(|_| seed.deserialize(Key(key)).map(Some)),
            None => Ok(None),
        }
    }

    fn next_value_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<T::Value> {
        self.part(|decoder| seed.deserialize(decoder))
    }
}

struct Variant<'d, 'a> {
    name: &'a str,
    content: Option<&'d mut Decoder<'a>>,
}

impl<'a> de::EnumAccess<'a> for Variant<'_, 'a> {
    type Error = Refusal;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'a>>(self, seed: T) -> Result<(T::Value, Self)> {
        Ok((seed.deserialize(Key(self.name))?, self))
    }
}

impl<'a> de::VariantAccess<'a> for Variant<'_, 'a> {
    type Error = Refusal;

    fn unit_variant(self) -> Result<()> {
        self.content.map_or(Ok(()), <()>::deserialize)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'a>>(self, seed: T) -> Result<T::Value> {
        seed.deserialize(self.content.ok_or(WrongType)?)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.content.ok_or(WrongType)?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        self.content.ok_or(WrongType)?.deserialize_map(visitor)
    }
}
