//! The schemas of types that need a heap.

use super::annotation::Annotation;
use super::describe::{Describe, never_absent, scalar, sequence};
use super::node::{Schema, Shape};
use crate::json::Kind;
use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;

scalar!(for String: Schema::string(), Annotation::default_text(""), |text| Annotation::default_text(text));
#[cfg(feature = "std")]
scalar!(for std::path::PathBuf: Schema::string(), Annotation::default_text(""));
#[cfg(feature = "std")]
scalar!(for std::path::Path: Schema::string(), Annotation::default_text(""));

sequence!([] for Vec<T>: |items| Schema::array(items), Annotation::DEFAULT_EMPTY_ARRAY);
sequence!([] for VecDeque<T>: |items| Schema::array(items), Annotation::DEFAULT_EMPTY_ARRAY);
sequence!([] for BTreeSet<T>: |items| Schema::array(items), Annotation::DEFAULT_EMPTY_ARRAY);
#[cfg(feature = "std")]
sequence!([S] for std::collections::HashSet<T, S>: |items| Schema::array(items), Annotation::DEFAULT_EMPTY_ARRAY);

/// An `Option` may be a map's value, as an entry that is `None` is left out.
macro_rules! map {
    ([$($generics:tt)*] for $type:ty) => {
        impl<K: Describe, V: Describe, $($generics)*> Describe for $type {
            const SCHEMA: &'static Schema<'static> = &Schema::map(key::<K>(K::SCHEMA), V::SCHEMA);
            const OUTPUT_SCHEMA: &'static Schema<'static> =
                &Schema::map(key::<K>(K::OUTPUT_SCHEMA), V::OUTPUT_SCHEMA);
            // A key such as `1.0` is a whole number, but does not parse as one.
            const __ALWAYS_READS: bool =
                K::__ALWAYS_READS && V::__ALWAYS_READS && matches!(K::SCHEMA.kind(), Some(Kind::String));
            const __NARROWS: bool = V::__NARROWS;

            fn __fits(&self, schema: &Schema<'_>) -> bool {
                matches!(schema.shape, Shape::Map { values, length, .. }
                    if length.admits(self.len()) && self.values().all(|value| value.__fits(values)))
            }
        }
    };
}

map!([] for BTreeMap<K, V>);
#[cfg(feature = "std")]
map!([S] for std::collections::HashMap<K, V, S>);

const fn key<K: Describe>(schema: &'static Schema<'static>) -> &'static Schema<'static> {
    assert!(
        matches!(
            schema.shape,
            Shape::String { .. } | Shape::Choice(_) | Shape::Integer { .. }
        ),
        "a map's keys must be strings, integers or unit variants"
    );
    never_absent::<K>(schema)
}

/// A pointer owns its target, so even a slice can be read into it.
macro_rules! pointer {
    ([$($bounds:tt)*] for $type:ty) => {
        impl<T: Describe + ?Sized $($bounds)*> Describe for $type {
            const SCHEMA: &'static Schema<'static> = &{
                let mut schema = *T::SCHEMA;
                if let Shape::Array { results_only, .. } = &mut schema.shape {
                    *results_only = false;
                }
                schema
            };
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
    };
}

pointer!([] for Box<T>);
pointer!([+ ToOwned] for Cow<'_, T>);

/// Its `Deserialize` refuses a number that overflows a double.
#[cfg(feature = "serde_json")]
impl Describe for serde_json::Value {
    const SCHEMA: &'static Schema<'static> = &Schema::any();
}

#[cfg(feature = "serde_json")]
impl Describe for serde_json::Map<String, serde_json::Value> {
    const SCHEMA: &'static Schema<'static> = BTreeMap::<String, serde_json::Value>::SCHEMA;
}
