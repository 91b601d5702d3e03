//! What every view can do, and the scalars.

use super::{ErrorCode, ParseError};
use crate::json::float::Printed;
use crate::json::{Number, Value, Writer};

/// A type that is read from parsed JSON, borrowing from it, and can be written again.
///
/// It is sealed. Read what this crate has no type for as a [`Value`].
pub trait View<'a>: Field + Copy + 'a {
    /// Checks all of `value` against the type, so that nothing fails later.
    fn parse(value: Value<'a>) -> Result<Self, ParseError>;
}

/// Writing, kept apart from `Encode` so that scalars have it and users cannot name it.
pub trait Field {
    fn write(&self, w: &mut Writer<'_>);
}

macro_rules! scalars {
    ($($type:ty, $expected:literal, $read:expr, |$this:ident, $w:ident| $write:expr;)*) => {$(
        impl<'a> View<'a> for $type {
            fn parse(value: Value<'a>) -> Result<Self, ParseError> {
                $read(value).ok_or_else(|| ParseError::expected($expected))
            }
        }

        #[allow(clippy::extra_unused_lifetimes, clippy::needless_lifetimes)]
        impl<'a> Field for $type {
            fn write(&self, $w: &mut Writer<'_>) {
                let $this = *self;
                $write
            }
        }
    )*};
}

scalars! {
    &'a str, "a string", Value::as_str, |text, w| w.string(text);
    bool, "a boolean", Value::as_bool, |flag, w| w.boolean(flag);
    i64, "an integer", read_integer, |number, w| w.integer(number);
    f64, "a number", read_float, |number, w| write_float(number, w);
    Value<'a>, "a value", Some, |value, w| w.value(value);
    ErrorCode, "a 32-bit integer", read_code, |code, w| w.integer(code.0.into());
    RequestId<'a>, "a string or an integer", read_id, |id, w| match id {
        RequestId::Integer(number) => w.integer(number),
        RequestId::String(text) => w.string(text),
    };
}

fn read_integer(value: Value<'_>) -> Option<i64> {
    value.as_number().and_then(Number::to_i64)
}

fn read_float(value: Value<'_>) -> Option<f64> {
    value.as_number().and_then(Number::to_f64)
}

fn read_code(value: Value<'_>) -> Option<ErrorCode> {
    read_integer(value)?.try_into().ok().map(ErrorCode)
}

fn read_id(value: Value<'_>) -> Option<RequestId<'_>> {
    let text = value.as_str().map(RequestId::String);
    text.or_else(|| read_integer(value).map(RequestId::Integer))
}

/// Whole numbers get no fraction, so that `50` comes out as it went in.
fn write_float(number: f64, w: &mut Writer<'_>) {
    const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;
    let whole = number as i64;
    if whole as f64 == number && whole.unsigned_abs() <= EXACT {
        w.integer(whole);
    } else {
        w.group(1, |w| {
            let printed = Printed::from_f64(number);
            w.raw(printed.as_ref().map_or("null", Printed::as_str));
        });
    }
}

/// What pairs a request with its response.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RequestId<'a> {
    /// A number.
    Integer(i64),
    /// A string, which never equals a number.
    String(&'a str),
}

/// What pairs a request with its progress notifications.
pub type ProgressToken<'a> = RequestId<'a>;

impl From<i64> for RequestId<'_> {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl<'a> From<&'a str> for RequestId<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text)
    }
}
