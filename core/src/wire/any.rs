//! JSON whose shape the schema leaves open.

use super::view::Field;
use super::{Map, ParseError, View};
use crate::json::{Value, Writer};

/// How many levels of a caller's slices resume in place. The writer has room for few, and the
/// lists of the schema take up to seven.
const RESUMABLE_LEVELS: usize = 3;

/// An object with members of any type, such as a tool's arguments.
pub type Object<'a> = Map<'a, Json<'a>>;

/// Any JSON value, either parsed or built from the caller's data.
///
/// ```
/// use picomcp::wire::Json;
///
/// let pins = [4.into(), 5.into()];
/// let members = [("pins", Json::array(&pins)), ("level", "high".into())];
/// assert_eq!(Json::object(&members).to_string(), r#"{"pins":[4,5],"level":"high"}"#);
/// ```
#[derive(Clone, Copy)]
pub struct Json<'a>(Repr<'a>);

#[derive(Clone, Copy)]
enum Repr<'a> {
    Parsed(Value<'a>),
    Bool(bool),
    Integer(i64),
    Float(f64),
    String(&'a str),
    Array(&'a [Json<'a>]),
    Object(&'a [(&'a str, Json<'a>)]),
}

impl<'a> Json<'a> {
    /// `null`.
    pub const NULL: Self = Self(Repr::Parsed(Value::NULL));

    /// An array of `items`.
    pub const fn array(items: &'a [Self]) -> Self {
        Self(Repr::Array(items))
    }

    /// An object of `members`.
    pub const fn object(members: &'a [(&'a str, Self)]) -> Self {
        Self(Repr::Object(members))
    }

    /// The value, if it was parsed rather than built.
    pub fn as_value(self) -> Option<Value<'a>> {
        match self.0 {
            Repr::Parsed(value) => Some(value),
            _ => None,
        }
    }

    /// The text, if this is a string.
    pub fn as_str(self) -> Option<&'a str> {
        match self.0 {
            Repr::String(text) => Some(text),
            _ => self.as_value()?.as_str(),
        }
    }

    /// The value, if this is a boolean.
    pub fn as_bool(self) -> Option<bool> {
        match self.0 {
            Repr::Bool(flag) => Some(flag),
            _ => self.as_value()?.as_bool(),
        }
    }

    /// The value, if this is a whole number in range.
    pub fn as_i64(self) -> Option<i64> {
        match self.0 {
            Repr::Integer(number) => Some(number),
            Repr::Float(number) => {
                let whole = number as i64;
                (whole as f64 == number && whole < i64::MAX).then_some(whole)
            }
            _ => self.as_value()?.as_number()?.to_i64(),
        }
    }

    /// The nearest `f64`, if this is a number.
    pub fn as_f64(self) -> Option<f64> {
        match self.0 {
            Repr::Integer(number) => Some(number as f64),
            Repr::Float(number) => Some(number),
            _ => self.as_value()?.as_number()?.to_f64(),
        }
    }

    /// The first member named `key`, if this is an object that has one.
    pub fn get(self, key: &str) -> Option<Self> {
        match self.0 {
            Repr::Object(members) => Map::new(members).get(key),
            _ => self.as_value()?.get(key).map(Self::from),
        }
    }

    fn write_at(&self, level: usize, w: &mut Writer<'_>) {
        let inner = level.saturating_add(1);
        match self.0 {
            Repr::Parsed(value) => value.write(w),
            Repr::Bool(flag) => flag.write(w),
            Repr::Integer(number) => number.write(w),
            Repr::Float(number) => number.write(w),
            Repr::String(text) => text.write(w),
            Repr::Array(items) => {
                w.raw("[");
                each_at(level, w, items, |w, item| item.write_at(inner, w));
                w.raw("]");
            }
            Repr::Object(members) => {
                w.raw("{");
                each_at(level, w, members, |w, (key, value)| {
                    super::object::write_key(w, false, key);
                    value.write_at(inner, w);
                });
                w.raw("}");
            }
        }
    }
}

fn each_at<T>(level: usize, w: &mut Writer<'_>, items: &[T], write: impl Fn(&mut Writer<'_>, &T)) {
    if level < RESUMABLE_LEVELS {
        return w.each(items, write);
    }
    for (index, item) in items.iter().enumerate() {
        w.raw(if index == 0 { "" } else { "," });
        write(w, item);
    }
}

impl<'a> View<'a> for Json<'a> {
    fn parse(value: Value<'a>) -> Result<Self, ParseError> {
        Ok(value.into())
    }
}

impl Field for Json<'_> {
    fn write(&self, w: &mut Writer<'_>) {
        self.write_at(0, w);
    }
}

emits!(Json<'a>);

impl core::fmt::Debug for Json<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        core::fmt::Display::fmt(self, f)
    }
}

// A derive would bound the type by itself, which the compiler cannot always resolve.
#[cfg(feature = "defmt")]
impl defmt::Format for Json<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{}", defmt::Display2Format(self));
    }
}

macro_rules! conversions {
    ($($type:ty => $variant:ident),*) => {$(
        impl<'a> From<$type> for Json<'a> {
            fn from(value: $type) -> Self {
                Self(Repr::$variant(value.into()))
            }
        }
    )*};
}

conversions! {
    Value<'a> => Parsed, bool => Bool, i32 => Integer, u32 => Integer, i64 => Integer,
    f64 => Float, &'a str => String
}
