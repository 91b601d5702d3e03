//! The schemas of Rust types.

use super::annotation::Annotation;
use super::node::{Schema, Shape};
use crate::json;
use core::net;

/// A type whose JSON, as serde reads and writes it, has a [`Schema`].
///
/// [Derive](macro@crate::Describe) it, or implement it for a type with serde code of its own:
///
/// ```
/// use picomcp::schema::{Describe, Schema};
///
/// struct MacAddress([u8; 6]);
///
/// impl Describe for MacAddress {
///     const SCHEMA: &'static Schema<'static> = &Schema::string().length(17..=17);
///     const DESCRIPTION: &'static str = "Six bytes in hexadecimal, joined by colons";
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no schema",
    label = "this type does not implement `Describe`",
    note = "on a struct or enum of your own, add `#[derive(picomcp::Describe)]`",
    note = "`String`, `Vec`, `Box` and `BTreeMap` need picomcp's feature `alloc`; those of heapless do not",
    note = "`HashMap`, `HashSet` and `PathBuf` need its feature `std`, and `serde_json::Value` `serde_json`"
)]
pub trait Describe {
    /// What the type is read from. A value that fits but does not deserialize is a bad argument too.
    const SCHEMA: &'static Schema<'static>;

    /// What the type is written as. Every value of the type must fit.
    const OUTPUT_SCHEMA: &'static Schema<'static> = Self::SCHEMA;

    /// Describes a field or tool of this type that has no description of its own.
    const DESCRIPTION: &'static str = "";

    /// Whether a field of this type may be absent.
    #[doc(hidden)]
    const OPTIONAL: bool = false;

    /// What `Default::default` gives, where that is known.
    #[doc(hidden)]
    const DEFAULT: Annotation<'static> = Annotation::NOTHING;

    /// Whether every value that fits the schema is known to deserialize.
    #[doc(hidden)]
    const __ALWAYS_READS: bool = false;

    /// Whether the type has values that its own schema excludes, by a `range` or a `length`.
    #[doc(hidden)]
    const __NARROWS: bool = false;

    /// Whether the value is within the ranges and lengths of `schema`, which is the type's own or
    /// narrower. Defaults are checked by this.
    #[doc(hidden)]
    fn __fits(&self, _schema: &Schema<'_>) -> bool {
        true
    }
}

/// Passes on the `schema` of a `T` in a place where `None` could only be written as `null`.
pub const fn never_absent<T: Describe + ?Sized>(
    schema: &'static Schema<'static>,
) -> &'static Schema<'static> {
    assert!(
        !T::OPTIONAL,
        "an `Option` can only be a named field, where `None` is left out: remove it, or wrap it in a struct"
    );
    schema
}

/// `$note` gives the value as an annotation, which is how a schema compares one with its bounds.
macro_rules! scalar {
    ($([$($generics:tt)*])? for $type:ty: $schema:expr, $default:expr $(, |$this:ident| $note:expr)?) => {
        impl<$($($generics)*)?> Describe for $type {
            const SCHEMA: &'static Schema<'static> = &$schema;
            const DEFAULT: Annotation<'static> = $default;
            const __ALWAYS_READS: bool = true;

            $(fn __fits(&self, schema: &Schema<'_>) -> bool {
                let $this = self;
                schema.admits($note.note)
            })?
        }
    };
}
#[cfg(feature = "alloc")]
pub(super) use scalar;

macro_rules! integers {
    ($($type:ty)*) => {$(
        scalar!(
            for $type: Schema::integer(<$type>::MIN as i128..=<$type>::MAX as i128),
            Annotation::default_integer(0),
            |number| Annotation::default_integer(*number as i128)
        );
    )*};
}

/// `$array` makes the array's schema from that of its `$items`.
macro_rules! sequence {
    ([$($generics:tt)*] for $type:ty: |$items:ident| $array:expr, $default:expr) => {
        impl<T: Describe, $($generics)*> Describe for $type {
            const SCHEMA: &'static Schema<'static> = &{
                let $items = never_absent::<T>(T::SCHEMA);
                $array
            };
            const OUTPUT_SCHEMA: &'static Schema<'static> = &{
                let $items = never_absent::<T>(T::OUTPUT_SCHEMA);
                $array
            };
            const DESCRIPTION: &'static str = T::DESCRIPTION;
            const DEFAULT: Annotation<'static> = $default;
            const __ALWAYS_READS: bool = T::__ALWAYS_READS;
            const __NARROWS: bool = T::__NARROWS;

            fn __fits(&self, schema: &Schema<'_>) -> bool {
                matches!(schema.shape, Shape::Array { items, length, .. }
                    if length.admits(self.len()) && self.iter().all(|item| item.__fits(items)))
            }
        }
    };
}
#[cfg(feature = "alloc")]
pub(super) use sequence;

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        tuples!(@ $first $($rest)*);
        tuples!($($rest)*);
    };
    (@ $($item:ident)*) => {
        impl<$($item: Describe),*> Describe for ($($item,)*) {
            const SCHEMA: &'static Schema<'static> =
                &Schema::tuple(&const { [$(never_absent::<$item>($item::SCHEMA)),*] });
            const OUTPUT_SCHEMA: &'static Schema<'static> =
                &Schema::tuple(&const { [$(never_absent::<$item>($item::OUTPUT_SCHEMA)),*] });
            const __ALWAYS_READS: bool = $($item::__ALWAYS_READS)&*;
            const __NARROWS: bool = $($item::__NARROWS)|*;

            #[expect(non_snake_case, reason = "each value is named after its type")]
            fn __fits(&self, _: &Schema<'_>) -> bool {
                let ($($item,)*) = self;
                $($item.__fits($item::SCHEMA))&&*
            }
        }
    };
}

/// Their `Deserialize` checks the text.
macro_rules! addresses {
    ($($type:ident: $longest:literal, $description:literal;)*) => {$(
        impl Describe for net::$type {
            const SCHEMA: &'static Schema<'static> = &Schema::string_within($longest);
            const DESCRIPTION: &'static str = $description;
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
scalar!(for bool: Schema::boolean(), Annotation::default_boolean(false));
scalar!(for f32: Schema::f32(f32::NEG_INFINITY..=f32::INFINITY), Annotation::default_f32(0.0), |number| Annotation::default_f32(*number));
scalar!(for f64: Schema::f64(f64::NEG_INFINITY..=f64::INFINITY), Annotation::default_f64(0.0), |number| Annotation::default_f64(*number));
scalar!(for char: Schema::string().length(1..=1), Annotation::NOTHING);
scalar!(for str: Schema::string(), Annotation::default_text(""), |text| Annotation::default_text(text));
scalar!([const N: usize, L: heapless::LenType] for heapless::String<N, L>: Schema::string_within(N), Annotation::default_text(""), |text| Annotation::default_text(text));
scalar!([const N: usize] for json::Base64<N>: Schema::base64(N), Annotation::default_text(""));
scalar!(for json::Value<'_>: Schema::any(), Annotation::NOTHING);

sequence!([] for [T]: |items| Schema::slice(items), Annotation::DEFAULT_EMPTY_ARRAY);
sequence!([const N: usize] for [T; N]: |items| Schema::array(items).length(N..=N), Annotation::NOTHING);
sequence!([const N: usize, L: heapless::LenType] for heapless::Vec<T, N, L>: |items| Schema::array(items).length(0..=N), Annotation::DEFAULT_EMPTY_ARRAY);
tuples!(A B C D E F G H);

addresses! {
    Ipv4Addr: 15, "An IPv4 address";
    Ipv6Addr: 45, "An IPv6 address";
    IpAddr: 45, "An IPv4 or IPv6 address";
}

impl<T: Describe> Describe for Option<T> {
    const SCHEMA: &'static Schema<'static> = never_absent::<T>(T::SCHEMA);
    const OUTPUT_SCHEMA: &'static Schema<'static> = never_absent::<T>(T::OUTPUT_SCHEMA);
    const DESCRIPTION: &'static str = T::DESCRIPTION;
    const OPTIONAL: bool = true;
    const __ALWAYS_READS: bool = T::__ALWAYS_READS;
    const __NARROWS: bool = T::__NARROWS;

    fn __fits(&self, schema: &Schema<'_>) -> bool {
        self.as_ref().is_none_or(|value| value.__fits(schema))
    }
}

impl<T: Describe + ?Sized> Describe for &T {
    const SCHEMA: &'static Schema<'static> = T::SCHEMA;
    const OUTPUT_SCHEMA: &'static Schema<'static> = T::OUTPUT_SCHEMA;
    const DESCRIPTION: &'static str = T::DESCRIPTION;
    const OPTIONAL: bool = T::OPTIONAL;
    const DEFAULT: Annotation<'static> = T::DEFAULT;
    const __ALWAYS_READS: bool = T::__ALWAYS_READS;
    const __NARROWS: bool = T::__NARROWS;

    fn __fits(&self, schema: &Schema<'_>) -> bool {
        T::__fits(self, schema)
    }
}
