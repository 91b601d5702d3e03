//! Lists and maps, over either parsed JSON or a caller's slice.

use super::items::write_items;
use super::object::write_key;
use super::view::Field;
use super::{ParseError, View};
use crate::json::{Value, Writer};
use core::fmt;

#[derive(Clone, Copy)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
enum Source<'a, T> {
    Slice(&'a [T]),
    /// Every item is known to parse.
    Parsed(Value<'a>),
}

/// An array of `T`. Make one from a slice or an array with `into`.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct List<'a, T>(Source<'a, T>);

/// An object whose members are all `T`. Make one from a slice or an array of pairs with `into`.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Map<'a, T>(Source<'a, (&'a str, T)>);

macro_rules! collection {
    ($name:ident of $item:ty, $debug:ident) => {
        impl<'a, T> $name<'a, T> {
            /// A view of `items`.
            pub const fn new(items: &'a [$item]) -> Self {
                Self(Source::Slice(items))
            }

            /// The JSON under the view, if it was parsed rather than built.
            pub fn as_value(&self) -> Option<Value<'a>> {
                match self.0 {
                    Source::Parsed(value) => Some(value),
                    Source::Slice(_) => None,
                }
            }

            pub(super) fn slice(&self) -> &'a [$item] {
                match self.0 {
                    Source::Slice(items) => items,
                    Source::Parsed(_) => &[],
                }
            }
        }

        impl<T> Default for $name<'_, T> {
            fn default() -> Self {
                Self::new(&[])
            }
        }

        impl<'a, T> From<&'a [$item]> for $name<'a, T> {
            fn from(items: &'a [$item]) -> Self {
                Self::new(items)
            }
        }

        impl<'a, T, const N: usize> From<&'a [$item; N]> for $name<'a, T> {
            fn from(items: &'a [$item; N]) -> Self {
                Self::new(items)
            }
        }

        impl<'a, T: View<'a> + fmt::Debug> fmt::Debug for $name<'a, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.$debug().entries(self.iter()).finish()
            }
        }

        emits!($name<'a, T>);
    };
}

collection!(List of T, debug_list);
collection!(Map of (&'a str, T), debug_map);

impl<'a, T: View<'a>> List<'a, T> {
    /// The items, in order.
    pub fn iter(&self) -> impl Iterator<Item = T> + use<'a, T> {
        let parsed = self
            .as_value()
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        self.slice()
            .iter()
            .copied()
            .chain(parsed.filter_map(|item| T::parse(item).ok()))
    }
}

impl<'a, T: View<'a>> View<'a> for List<'a, T> {
    fn parse(value: Value<'a>) -> Result<Self, ParseError> {
        let items = value
            .as_array()
            .ok_or_else(|| ParseError::expected("an array"))?;
        for (index, item) in items.enumerate() {
            T::parse(item).map_err(|error| error.in_element(index))?;
        }
        Ok(Self(Source::Parsed(value)))
    }
}

impl<'a, T: View<'a>> Field for List<'a, T> {
    fn write(&self, w: &mut Writer<'_>) {
        w.raw("[");
        match self.0 {
            Source::Slice(items) => w.each(items, |w, item| item.write(w)),
            Source::Parsed(array) => write_items(w, array, false, &|_| true, rewrite::<T>),
        }
        w.raw("]");
    }
}

impl<'a, T: View<'a>> Map<'a, T> {
    /// The names and values, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, T)> + use<'a, T> {
        let parsed = self
            .as_value()
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        let parsed = parsed.filter_map(|(key, value)| Some((key, T::parse(value).ok()?)));
        self.slice().iter().copied().chain(parsed)
    }

    /// The first member named `key`. Takes linear time.
    pub fn get(&self, key: &str) -> Option<T> {
        match self.0 {
            Source::Slice(members) => Some(members.iter().find(|(name, _)| *name == key)?.1),
            Source::Parsed(object) => T::parse(object.get(key)?).ok(),
        }
    }

    /// A view of an object whose members are known to parse.
    pub(super) fn checked(object: Value<'a>) -> Self {
        Self(Source::Parsed(object))
    }
}

impl<'a, T: View<'a>> View<'a> for Map<'a, T> {
    fn parse(value: Value<'a>) -> Result<Self, ParseError> {
        for (key, member) in super::object::members(value)? {
            T::parse(member).map_err(|error| error.in_member(key))?;
        }
        Ok(Self::checked(value))
    }
}

impl<'a, T: View<'a>> Field for Map<'a, T> {
    fn write(&self, w: &mut Writer<'_>) {
        w.raw("{");
        match self.0 {
            Source::Slice(members) => w.each(members, |w, (key, value)| {
                write_key(w, false, key);
                value.write(w);
            }),
            Source::Parsed(object) => write_items(w, object, false, &|_| true, rewrite::<T>),
        }
        w.raw("}");
    }
}

/// Writes a checked item through its type.
pub(super) fn rewrite<'a, T: View<'a>>(item: Value<'a>, w: &mut Writer<'_>) {
    if let Ok(view) = T::parse(item) {
        view.write(w);
    }
}
