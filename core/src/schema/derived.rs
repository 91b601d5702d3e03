//! What the derives' output calls. It is no part of the public API.
//!
//! The `const` functions run at compile time, where a panic is a compile error.

use super::annotation::Note;
use super::const_for::const_for;
use super::node::Shape;
use super::{Annotation, Describe, Property, Schema};
use crate::json::DecodeError;
pub use crate::tuning::{for_size, for_speed};
use core::marker::PhantomData;
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{Deserialize, Deserializer, Visitor};

pub use super::describe::never_absent;
pub use super::fields::{Fields, read};
pub use super::kinds::raw::{Generated, generated};
pub use super::typed::{
    Arguments, Defaults, try_read, try_read_member, with_defaults, with_reading,
};
pub use crate::json::de::Refusal;
pub use crate::json::index::Indexed;

type Node = &'static Schema<'static>;

/// A constant from an attribute, cast to an integer and to a float.
type Number = (i128, f64);

#[inline(always)]
pub fn is_named(name: &str, tool: &str) -> bool {
    crate::json::same(name, tool)
}

/// The string, choice or bytes that `#[schema(default = "text")]` stands for.
pub fn from_text<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    T::deserialize(Text(text)).ok()
}

/// serde's own deserializer of a string cannot fill a newtype or an `Option`.
struct Text<'a>(&'a str);

type Decoded<'a, V> = Result<<V as Visitor<'a>>::Value, DecodeError>;

impl<'a> Deserializer<'a> for Text<'a> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Decoded<'a, V> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Decoded<'a, V> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Decoded<'a, V> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Decoded<'a, V> {
        visitor.visit_enum(BorrowedStrDeserializer::new(self.0))
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map struct identifier ignored_any
    }
}

/// Panics with these words joined, as a `const fn` cannot format them.
pub(crate) const fn fail(words: &[&str]) -> ! {
    let mut buffer = [b' '; 512];
    let mut free = buffer.as_mut_slice();
    const_for!(word in words => {
        if word.len() <= free.len() {
            let place;
            (place, free) = free.split_at_mut(word.len());
            place.copy_from_slice(word.as_bytes());
        }
    });
    match str::from_utf8(&buffer) {
        Ok(message) => panic!("{}", message.trim_ascii_end()),
        Err(_) => unreachable!(),
    }
}

pub const fn property(
    name: &'static str,
    schema: Node,
    optional: bool,
    nullable: bool,
    description: &'static str,
    annotations: &'static [Annotation<'static>],
) -> Property<'static> {
    let mut property = Property::required(name, schema)
        .description(description)
        .annotations(annotations);
    property.required = !optional;
    property.nullable = optional && nullable;
    if let Err(advice) = property.check_annotations() {
        fail(&["`", name, "`: ", advice]);
    }
    property
}

pub const fn tuple(items: &'static [Node]) -> Schema<'static> {
    Schema::tuple(items)
}

pub const fn one_member(properties: &'static [Property<'static>]) -> Schema<'static> {
    Schema::one_member(properties)
}

pub const fn union(
    variants: &'static [Node],
    tag: Option<&'static Property<'static>>,
) -> Schema<'static> {
    Schema::union(variants, tag)
}

/// How many properties a struct has once a tag is put before them.
pub const fn count_with_tag(object: Node) -> usize {
    assert!(
        matches!(object.shape, Shape::Object { .. }),
        "with `#[serde(tag)]` alone, a variant can wrap only a struct: add `content`, or name the field"
    );
    object.properties().len() + 1
}

pub const fn properties_with_tag<const N: usize>(
    tag: Property<'static>,
    object: Node,
) -> [Property<'static>; N] {
    let mut all = [tag; N];
    all.split_at_mut(1).1.copy_from_slice(object.properties());
    all
}

/// `object` with other `properties`. It keeps its rules.
pub const fn with_properties(
    object: Node,
    properties: &'static [Property<'static>],
) -> Schema<'static> {
    let mut schema = Schema::object(properties);
    if let Shape::Object { closed: true, .. } = object.shape {
        schema = schema.deny_unknown();
    }
    Schema {
        rules: object.rules,
        ..schema
    }
}

/// Asks whether `T` has a default, which serde demands only of what it deserializes. A path finds
/// the inherent items if it has, and those of [`NoDefault`] otherwise.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: Default> Probe<T> {
    pub const HAS_DEFAULT: bool = true;

    pub fn value() -> Option<T> {
        Some(T::default())
    }

    pub fn test(test: impl FnOnce(&T) -> bool) -> bool {
        test(&T::default())
    }
}

pub trait NoDefault<T: ?Sized> {
    const HAS_DEFAULT: bool = false;

    fn value() -> Option<T>
    where
        T: Sized,
    {
        None
    }

    fn test(_: impl FnOnce(&T) -> bool) -> bool {
        false
    }
}

impl<T: ?Sized> NoDefault<T> for Probe<T> {}

/// Whether `T::default()` is `None`, or is listed and so was checked at compile time.
pub const fn default_is_known<T: Describe + ?Sized>() -> bool {
    T::OPTIONAL || !matches!(T::DEFAULT.note, Note::Nothing)
}

pub fn property_schema<'a>(object: &Schema<'a>, name: &str) -> Option<&'a Schema<'a>> {
    let mut properties = object.properties().iter();
    Some(
        properties
            .find(|property| is_named(property.name, name))?
            .schema,
    )
}

const fn whole(number: Number) -> i128 {
    assert!(number.0 as f64 == number.1, "expected a whole number here");
    number.0
}

/// The inclusive ends of a range, which must lie within `limits`.
const fn narrow(
    limits: (i128, i128),
    start: Option<Number>,
    end: Option<Number>,
    inclusive: bool,
) -> (i128, i128) {
    let min = if let Some(start) = start {
        whole(start)
    } else {
        limits.0
    };
    let max = if let Some(end) = end {
        whole(end) - !inclusive as i128
    } else {
        limits.1
    };
    assert!(
        limits.0 <= min && max <= limits.1,
        "this goes past what the type holds: narrow it, or use a larger type"
    );
    assert!(min <= max, "this range is empty: put the lower end first");
    (min, max)
}

pub const fn range(
    schema: Node,
    start: Option<Number>,
    end: Option<Number>,
    inclusive: bool,
) -> Schema<'static> {
    match schema.shape {
        Shape::Integer { range, signed } => {
            let (min, max) = narrow(range.bounds(signed), start, end, inclusive);
            Schema::integer(min..=max)
        }
        Shape::Float { range, single } => {
            assert!(
                inclusive || end.is_none(),
                "a range of floats must include its end: write `..=`"
            );
            let limits = range.bounds(single);
            let min = if let Some(start) = start {
                start.1
            } else {
                limits.0
            };
            let max = if let Some(end) = end { end.1 } else { limits.1 };
            let narrowed = if single {
                Schema::f32(min as f32..=max as f32)
            } else {
                Schema::f64(min..=max)
            };
            assert!(
                !narrowed.is_empty(),
                "this range is empty: put the lower end first"
            );
            if let Shape::Float { range, .. } = narrowed.shape {
                let (min, max) = range.bounds(single);
                assert!(
                    limits.0 <= min && max <= limits.1,
                    "this goes past the type's own range: narrow it"
                );
            }
            narrowed
        }
        _ => panic!(
            "`range` is for numbers: use `length` for a string or an array, or `items(range = ..)`"
        ),
    }
}

pub const fn length(
    schema: Node,
    start: Option<Number>,
    end: Option<Number>,
    inclusive: bool,
) -> Schema<'static> {
    let (Shape::String {
        characters: length, ..
    }
    | Shape::Array { length, .. }
    | Shape::Map { length, .. }) = schema.shape
    else {
        panic!("`length` is for strings, arrays and maps: use `range` for a number");
    };
    let (min, max) = narrow(
        (length.min as i128, length.max as i128),
        start,
        end,
        inclusive,
    );
    schema.length(min as usize..=max as usize)
}

pub const fn items(schema: Node) -> Node {
    match schema.shape {
        Shape::Array { items, .. } => items,
        _ => panic!("`items` is for arrays and vectors: use `range` or `length` directly"),
    }
}

pub const fn with_items(schema: Node, narrowed: Node) -> Schema<'static> {
    let mut schema = *schema;
    if let Shape::Array { items, .. } = &mut schema.shape {
        *items = narrowed;
    }
    schema
}

pub const fn default_number(schema: Node, number: Number) -> Annotation<'static> {
    match schema.shape {
        Shape::Float { single: true, .. } => Annotation::default_f32(number.1 as f32),
        Shape::Float { single: false, .. } => Annotation::default_f64(number.1),
        _ => Annotation::default_integer(whole(number)),
    }
}

/// The value of `input_schema`, which may be JSON text or a schema.
pub struct Given<T>(pub T);

impl Given<&'static str> {
    pub const fn schema(self) -> Schema<'static> {
        match Schema::raw(self.0) {
            Some(schema) => schema,
            None => panic!(
                "a raw schema must be one valid JSON object: look for a stray comma, quote or brace"
            ),
        }
    }
}

impl Given<Schema<'static>> {
    pub const fn schema(self) -> Schema<'static> {
        self.0
    }
}

impl Given<Node> {
    pub const fn schema(self) -> Schema<'static> {
        *self.0
    }
}
