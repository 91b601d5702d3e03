//! The schemas of Rust types.

use super::derived::never_absent;
use super::{Annotation, Schema};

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
    note = "on a struct or unit enum of your own, add `#[derive(picomcp::Describe)]`",
    note = "for `char` use a string, for a tuple a struct or an array, and for a map a vector of structs",
    note = "`String` and `Vec` need picomcp's feature `alloc`; those of heapless do not"
)]
pub trait Describe {
    /// What the type is read from. Every value that fits must deserialize.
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
}

macro_rules! scalar {
    ($([$($generics:tt)*])? for $type:ty: $schema:expr, $default:expr) => {
        impl<$($($generics)*)?> Describe for $type {
            const SCHEMA: &'static Schema<'static> = &$schema;
            const DEFAULT: Annotation<'static> = $default;
        }
    };
}

macro_rules! integers {
    ($($type:ty)*) => {
        $(scalar!(for $type: Schema::integer(<$type>::MIN as i128..=<$type>::MAX as i128), Annotation::default_integer(0));)*
    };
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
        }
    };
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
scalar!(for bool: Schema::boolean(), Annotation::default_boolean(false));
scalar!(for f32: Schema::f32(f32::NEG_INFINITY..=f32::INFINITY), Annotation::default_f32(0.0));
scalar!(for f64: Schema::f64(f64::NEG_INFINITY..=f64::INFINITY), Annotation::default_f64(0.0));
scalar!(for str: Schema::string(), Annotation::default_text(""));
scalar!([const N: usize, L: heapless::LenType] for heapless::String<N, L>: Schema::string_within(N), Annotation::default_text(""));
scalar!([const N: usize] for crate::json::Base64<N>: Schema::base64(N), Annotation::default_text(""));
#[cfg(feature = "alloc")]
scalar!(for alloc::string::String: Schema::string(), Annotation::default_text(""));

sequence!([] for [T]: |items| Schema::slice(items), Annotation::DEFAULT_EMPTY_ARRAY);
sequence!([const N: usize] for [T; N]: |items| Schema::array(items).length(N..=N), Annotation::NOTHING);
sequence!([const N: usize, L: heapless::LenType] for heapless::Vec<T, N, L>: |items| Schema::array(items).length(0..=N), Annotation::DEFAULT_EMPTY_ARRAY);
#[cfg(feature = "alloc")]
sequence!([] for alloc::vec::Vec<T>: |items| Schema::array(items), Annotation::DEFAULT_EMPTY_ARRAY);

impl<T: Describe> Describe for Option<T> {
    const SCHEMA: &'static Schema<'static> = never_absent::<T>(T::SCHEMA);
    const OUTPUT_SCHEMA: &'static Schema<'static> = never_absent::<T>(T::OUTPUT_SCHEMA);
    const DESCRIPTION: &'static str = T::DESCRIPTION;
    const OPTIONAL: bool = true;
}

impl<T: Describe + ?Sized> Describe for &T {
    const SCHEMA: &'static Schema<'static> = T::SCHEMA;
    const OUTPUT_SCHEMA: &'static Schema<'static> = T::OUTPUT_SCHEMA;
    const DESCRIPTION: &'static str = T::DESCRIPTION;
    const OPTIONAL: bool = T::OPTIONAL;
    const DEFAULT: Annotation<'static> = T::DEFAULT;
}
