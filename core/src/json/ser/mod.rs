//! Users' values to JSON in a fixed buffer.
//!
//! serde-json-core writes strings, integers and punctuation. Its own structs, maps and enums are
//! not used: they copy names unescaped, accept any value as a key, and panic on tuple variants.

mod error;

pub use error::EncodeError;

use core::cell::Cell;
use core::fmt;

use serde::ser::{self, Serialize, Serializer};

use super::float::Printed;

/// Writes `value` as JSON at the start of `buffer`, and returns the length.
///
/// A struct field that is `None` is left out. Bytes become an array of numbers; for a string, use
/// [`Base64`](super::Base64). Map keys must be strings, integers, booleans or unit variants.
///
/// ```
/// #[derive(serde::Serialize)]
/// struct Reading {
///     volts: f32,
///     note: Option<&'static str>,
/// }
///
/// let mut buffer = [0; 32];
/// let len = picomcp::json::to_slice(&Reading { volts: 3.3, note: None }, &mut buffer)?;
/// assert_eq!(&buffer[..len], br#"{"volts":3.3}"#);
/// # Ok::<(), picomcp::json::EncodeError>(())
/// ```
///
/// # Errors
/// See [`EncodeError`]. The buffer then holds nothing of use.
pub fn to_slice<T: Serialize + ?Sized>(value: &T, buffer: &mut [u8]) -> Result<usize> {
    let mut guard = Guard {
        json: serde_json_core::ser::Serializer::new(buffer),
        place: Place::Value,
        comma: false,
    };
    value.serialize(&mut guard)?;
    Ok(guard.json.end())
}

type Result<T = (), E = EncodeError> = core::result::Result<T, E>;

/// What the next value is to its container.
#[derive(Clone, Copy)]
enum Place {
    Value,
    Key,
    /// The name is held back until the value proves not to be `None`.
    Field(&'static str),
}

struct Guard<'b> {
    json: serde_json_core::ser::Serializer<'b>,
    place: Place,
    /// Whether a comma is due before the next value.
    comma: bool,
}

fn fits(written: serde_json_core::ser::Result<()>) -> Result {
    written.map_err(|_| EncodeError::BufferTooSmall)
}

/// Tells a full buffer from a failing `Display`, and notices one that carries on regardless.
struct Watch<'a, 'f> {
    f: &'a mut fmt::Formatter<'f>,
    full: bool,
}

impl fmt::Write for Watch<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.f.write_str(text).inspect_err(|_| self.full = true)
    }
}

impl Guard<'_> {
    fn raw(&mut self, syntax: &[u8]) -> Result {
        fits(self.json.serialize_bytes(syntax))
    }

    fn quoted(&mut self, text: &str) -> Result {
        fits(self.json.serialize_str(text))
    }

    /// Writes what precedes a value, and says whether the value is a key.
    fn begin(&mut self) -> Result<bool> {
        if core::mem::replace(&mut self.comma, true) {
            self.raw(b",")?;
        }
        match core::mem::replace(&mut self.place, Place::Value) {
            Place::Value => Ok(false),
            Place::Key => Ok(true),
            Place::Field(name) => {
                self.quoted(name)?;
                self.raw(b":").and(Ok(false))
            }
        }
    }

    /// Writes the start of a value that cannot be a key.
    fn token(&mut self, text: &[u8]) -> Result {
        if self.begin()? {
            return Err(EncodeError::Unsupported);
        }
        self.raw(text)
    }

    /// Writes an integer or a boolean, in quotes if it is a key.
    fn scalar(&mut self, value: impl Serialize) -> Result {
        let quote: &[u8] = if self.begin()? { b"\"" } else { b"" };
        self.raw(quote)?;
        fits(value.serialize(&mut self.json))?;
        self.raw(quote)
    }

    fn formatted(&mut self, text: fmt::Arguments<'_>) -> Result {
        self.begin()?;
        let outcome = Cell::new(Ok(()));
        let watched = fmt::from_fn(|f| {
            let mut watch = Watch { f, full: false };
            let written = fmt::write(&mut watch, text).map_err(|_| EncodeError::Custom);
            outcome.set(if watch.full {
                Err(EncodeError::BufferTooSmall)
            } else {
                written
            });
            Ok(())
        });
        fits(self.json.collect_str(&watched))?;
        outcome.get()
    }

    fn open(&mut self, bracket: &[u8]) -> Result<&mut Self> {
        self.token(bracket)?;
        self.comma = false;
        Ok(self)
    }

    fn open_variant(&mut self, variant: &'static str, bracket: &[u8]) -> Result<&mut Self> {
        self.open(b"{")?.place = Place::Field(variant);
        self.open(bracket)
    }

    fn close(&mut self, brackets: &[u8]) -> Result {
        self.comma = true;
        self.raw(brackets)
    }

    fn write<T: Serialize + ?Sized>(&mut self, place: Place, value: &T) -> Result {
        self.place = place;
        value.serialize(self)
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty) as $written:ty,)*) => {$(
        fn $method(self, value: $type) -> Result {
            self.scalar(<$written>::try_from(value).map_err(|_| EncodeError::Unsupported)?)
        }
    )*};
}

impl Serializer for &mut Guard<'_> {
    type Ok = ();
    type Error = EncodeError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    // Narrow integers share the code of the 32-bit ones.
    scalars! {
        serialize_bool(bool) as bool,
        serialize_i8(i8) as i32,
        serialize_i16(i16) as i32,
        serialize_i32(i32) as i32,
        serialize_i64(i64) as i64,
        serialize_i128(i128) as i64,
        serialize_u8(u8) as u32,
        serialize_u16(u16) as u32,
        serialize_u32(u32) as u32,
        serialize_u64(u64) as u64,
        serialize_u128(u128) as u64,
    }

    fn serialize_f32(self, value: f32) -> Result {
        self.token(
            Printed::from_f32(value)
                .ok_or(EncodeError::NotFinite)?
                .as_bytes(),
        )
    }

    fn serialize_f64(self, value: f64) -> Result {
        self.token(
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
            Place::Field(_) => Ok(()),
            _ => self.serialize_unit(),
        }
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result {
        self.token(b"null")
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
        self.open_variant(name, b"")?.write(Place::Value, value)?;
        self.close(b"}")
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self> {
        self.open(b"[")
    }

    fn serialize_tuple(self, _: usize) -> Result<Self> {
        self.open(b"[")
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self> {
        self.open(b"[")
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self> {
        self.open_variant(name, b"[")
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        self.open(b"{")
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self> {
        self.open(b"{")
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self> {
        self.open_variant(name, b"{")
    }
}

macro_rules! containers {
    ($($container:ident::$method:ident($($name:ident)?) is $place:expr, ends $end:literal;)*) => {$(
        impl ser::$container for &mut Guard<'_> {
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

impl ser::SerializeMap for &mut Guard<'_> {
    type Ok = ();
    type Error = EncodeError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        self.write(Place::Key, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.raw(b":")?;
        self.comma = false;
        self.write(Place::Value, value)
    }

    fn end(self) -> Result {
        self.close(b"}")
    }
}
