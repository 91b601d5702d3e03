//! serde's data model as JSON tokens.

use core::fmt;
use core::mem::replace;

use serde::ser::{self, Serialize};

use super::error::EncodeError;
use super::output::{Output, Token};
use crate::json::decimal;
use crate::json::float::Printed;

type Result<T = (), E = EncodeError> = core::result::Result<T, E>;

/// What the next value is to its container.
#[derive(Clone, Copy)]
enum Place {
    Value,
    Key,
    /// The name is held back until the value proves not to be `None`.
    Field(&'static str),
    /// Nothing is written, and every value but `None` fails at once.
    Probe,
}

pub(crate) struct Serializer<'b> {
    place: Place,
    /// Whether an entry of a map is written as `null` if it is `None`, or left out as a field is.
    pub(super) keeps_none_entries: bool,
    pub(super) output: Output<'b>,
}

/// Tells a full buffer from a failing `Display`, and notices one that carries on regardless.
struct Formatted<'s, 'b> {
    output: &'s mut Output<'b>,
    outcome: Result,
}

impl fmt::Write for Formatted<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.outcome = self.outcome.and_then(|()| self.output.text(text));
        self.outcome.map_err(|_| fmt::Error)
    }
}

impl<'b> Serializer<'b> {
    pub(super) fn new(output: Output<'b>) -> Self {
        Self {
            place: Place::Value,
            keeps_none_entries: false,
            output,
        }
    }

    fn quoted(&mut self, text: &str) -> Result {
        self.output.write(b"\"")?;
        self.output.text(text)?;
        self.output.token(Token::EndOfText, b"\"")
    }

    fn literal(&mut self, text: &[u8]) -> Result {
        self.output.token(Token::Literal(text), text)
    }

    fn colon(&mut self) -> Result {
        self.output.replace_comma(false);
        self.output.write(b":")
    }

    /// Writes what precedes a value, and says whether the value is a key.
    fn begin(&mut self) -> Result<bool> {
        if let Place::Probe = self.place {
            return Err(EncodeError::Unsupported);
        }
        if self.output.replace_comma(true) {
            self.output.write(b",")?;
        }
        match replace(&mut self.place, Place::Value) {
            Place::Field(name) => {
                self.quoted(name)?;
                self.output.write(b":").and(Ok(false))
            }
            place => Ok(matches!(place, Place::Key)),
        }
    }

    /// Writes what precedes a value that cannot be a key.
    fn begin_value(&mut self) -> Result {
        if self.begin()? {
            Err(EncodeError::Unsupported)
        } else {
            Ok(())
        }
    }

    /// Writes an integer or a boolean, in quotes if it is a key.
    fn scalar(&mut self, text: &[u8]) -> Result {
        if !self.begin()? {
            return self.literal(text);
        }
        self.output.write(b"\"")?;
        self.output.token(Token::Text(text), text)?;
        self.output.token(Token::EndOfText, b"\"")
    }

    fn signed(&mut self, value: i64) -> Result {
        let mut buffer = [b'-'; 20];
        // The magnitude has at most 19 digits, so a minus is left before it.
        let length =
            decimal::digits(value.unsigned_abs(), &mut buffer).len() + usize::from(value < 0);
        self.scalar(
            buffer
                .get(buffer.len().wrapping_sub(length)..)
                .unwrap_or_default(),
        )
    }

    fn unsigned(&mut self, value: u64) -> Result {
        self.scalar(decimal::digits(value, &mut [0; 20]))
    }

    fn formatted(&mut self, text: fmt::Arguments<'_>) -> Result {
        self.begin()?;
        self.output.write(b"\"")?;
        let mut formatted = Formatted {
            output: &mut self.output,
            outcome: Ok(()),
        };
        let written = fmt::write(&mut formatted, text);
        formatted.outcome?;
        written.map_err(|_| EncodeError::Custom)?;
        self.output.token(Token::EndOfText, b"\"")
    }

    fn open(&mut self, bracket: u8) -> Result<&mut Self> {
        self.begin_value()?;
        self.output.token(Token::Open(bracket), &[bracket])?;
        self.output.replace_comma(false);
        Ok(self)
    }

    fn open_variant(&mut self, variant: &str) -> Result<&mut Self> {
        self.open(b'{')?.quoted(variant)?;
        self.colon().and(Ok(self))
    }

    fn close(&mut self, brackets: &[u8]) -> Result {
        self.output.replace_comma(true);
        brackets
            .iter()
            .try_for_each(|bracket| self.output.token(Token::Close, &[*bracket]))
    }

    /// Writes an element or a member, unless an earlier window has all of it.
    #[inline(always)]
    fn part(&mut self, write: impl FnOnce(&mut Self) -> Result) -> Result {
        if self.output.enter() {
            write(self)?;
            self.output.leave();
        }
        Ok(())
    }

    fn write<T: Serialize + ?Sized>(&mut self, place: Place, value: &T) -> Result {
        self.part(|this| {
            this.place = place;
            value.serialize(this)
        })
    }
}

macro_rules! integers {
    ($($method:ident($type:ty))* => $write:ident) => {$(
        fn $method(self, value: $type) -> Result {
            self.$write(value.try_into().map_err(|_| EncodeError::Unsupported)?)
        }
    )*};
}

impl ser::Serializer for &mut Serializer<'_> {
    type Ok = ();
    type Error = EncodeError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    integers! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128) => signed
    }

    integers! {
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128) => unsigned
    }

    fn serialize_bool(self, value: bool) -> Result {
        self.scalar(if value { b"true" } else { b"false" })
    }

    fn serialize_f32(self, value: f32) -> Result {
        self.begin_value()?;
        self.literal(
            Printed::from_f32(value)
                .ok_or(EncodeError::NotFinite)?
                .as_bytes(),
        )
    }

    fn serialize_f64(self, value: f64) -> Result {
        self.begin_value()?;
        self.literal(
            Printed::from_f64(value)
                .ok_or(EncodeError::NotFinite)?
                .as_bytes(),
        )
    }

    fn serialize_char(self, value: char) -> Result {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Result {
        self.begin()?;
        self.quoted(value)
    }

    fn collect_str<T: fmt::Display + ?Sized>(self, value: &T) -> Result {
        self.formatted(format_args!("{value}"))
    }

    fn serialize_bytes(self, value: &[u8]) -> Result {
        self.collect_seq(value)
    }

    fn serialize_none(self) -> Result {
        match self.place {
            Place::Field(_) | Place::Probe => Ok(()),
            _ => self.serialize_unit(),
        }
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result {
        self.begin_value()?;
        self.literal(b"null")
    }

    fn serialize_unit_struct(self, _: &str) -> Result {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, name: &'static str, value: &T) -> Result
    where
        T: Serialize + ?Sized,
    {
        // The name is written at once: it must stay even if the value is `None`.
        self.open_variant(name)?.write(Place::Value, value)?;
        self.close(b"}")
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self> {
        self.open(b'[')
    }

    fn serialize_tuple(self, _: usize) -> Result<Self> {
        self.open(b'[')
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self> {
        self.open(b'[')
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self> {
        self.open_variant(name)?.open(b'[')
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        self.open(b'{')
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self> {
        self.open(b'{')
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self> {
        self.open_variant(name)?.open(b'{')
    }
}

macro_rules! containers {
    ($($container:ident::$method:ident($($name:ident)?) is $place:expr, ends $end:literal;)*) => {$(
        impl ser::$container for &mut Serializer<'_> {
            type Ok = ();
            type Error = EncodeError;

            fn $method<T>(&mut self, $($name: &'static str,)? value: &T) -> Result
            where
                T: Serialize + ?Sized,
            {
                self.write($place, value)
            }

            fn end(self) -> Result {
                self.close($end)
            }
        }
    )*};
}

containers! {
    SerializeSeq::serialize_element() is Place::Value, ends b"]";
    SerializeTuple::serialize_element() is Place::Value, ends b"]";
    SerializeTupleStruct::serialize_field() is Place::Value, ends b"]";
    SerializeTupleVariant::serialize_field() is Place::Value, ends b"]}";
    SerializeStruct::serialize_field(name) is Place::Field(name), ends b"}";
    SerializeStructVariant::serialize_field(name) is Place::Field(name), ends b"}}";
}

impl ser::SerializeMap for &mut Serializer<'_> {
    type Ok = ();
    type Error = EncodeError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        self.write(Place::Key, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.colon()?;
        self.write(Place::Value, value)
    }

    fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Result
    where
        K: Serialize + ?Sized,
        V: Serialize + ?Sized,
    {
        self.part(|this| {
            this.place = Place::Probe;
            if !this.keeps_none_entries && value.serialize(&mut *this).is_ok() {
                return Ok(());
            }
            this.place = Place::Key;
            key.serialize(&mut *this)?;
            this.colon()?;
            value.serialize(this)
        })
    }

    fn end(self) -> Result {
        self.close(b"}")
    }
}
