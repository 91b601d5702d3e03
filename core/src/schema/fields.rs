//! Reads the arguments of a derived tool.

use super::search::{Hashed, InOrder, Search, WALKS_ONCE};
use super::{Property, Schema};
use crate::json::de::Refusal;
use crate::json::index::Indexed;
use crate::json::{Value, search};
use crate::tuning;
use serde::Deserialize;

/// The arguments of a tool whose schema has `N` properties.
pub struct Fields<'r, 'a, const N: usize> {
    properties: &'r [Property<'r>],
    arguments: &'r Value<'a>,
    gathered: [Value<'a>; N],
}

impl<'r, 'a, const N: usize> Fields<'r, 'a, N> {
    /// `schema` is that of an object.
    #[inline(always)]
    pub fn new(schema: &'r Schema<'r>, arguments: &'r Value<'a>, indexed: Indexed<'a>) -> Self {
        let (properties, mut gathered) = (schema.properties(), [Value::NULL; N]);
        if let Some(members) = indexed.members(*arguments) {
            for (key, value) in members {
                // The names are constants, so this unrolls into comparisons with them.
                for (property, field) in properties.iter().zip(&mut gathered) {
                    if search::same(key, property.name.as_bytes()) {
                        *field = value;
                    }
                }
            }
        } else if WALKS_ONCE {
            gather(properties, *arguments, &mut gathered);
        }
        Self {
            properties,
            arguments,
            gathered,
        }
    }

    /// The field for the property at `index`. An absent one is read from `null`.
    #[inline(always)]
    pub fn read<T: Deserialize<'a>>(&self, index: usize) -> Option<T> {
        if WALKS_ONCE {
            read(self.gathered.get(index)?)
        } else if size_of::<T>() > size_of::<Refusal>() {
            read_large_member(self.arguments, self.properties.get(index)?).ok()
        } else {
            read_member(self.arguments, self.properties.get(index)?)
        }
    }
}

#[inline(never)]
fn gather<'a>(properties: &[Property<'_>], arguments: Value<'a>, values: &mut [Value<'a>]) {
    if Hashed::suits(properties) {
        Hashed::lend(properties, |search| {
            fill(properties, arguments, values, search)
        });
    } else {
        fill(properties, arguments, values, &mut InOrder::default());
    }
}

#[inline(always)]
fn fill<'a>(
    properties: &[Property<'_>],
    arguments: Value<'a>,
    values: &mut [Value<'a>],
    search: &mut impl Search,
) -> Option<()> {
    for (key, value) in arguments.as_object()? {
        if let Some((index, _)) = search.find(properties, key) {
            *values.get_mut(index)? = value;
        }
    }
    Some(())
}

/// All fields of one type share this.
#[inline(never)]
fn read_member<'a, T: Deserialize<'a>>(object: &Value<'a>, property: &Property<'_>) -> Option<T> {
    read(&object.member(property.name))
}

/// Making an `Option` here would take a second copy of the value on the stack.
#[inline(never)]
#[allow(clippy::result_large_err, reason = "the value is larger")]
fn read_large_member<'a, T: Deserialize<'a>>(
    object: &Value<'a>,
    property: &Property<'_>,
) -> Result<T, Refusal> {
    object.member(property.name).decode()
}

/// Reads a whole value.
#[tuning::for_speed(inline(always))]
#[tuning::for_size(inline)]
pub fn read<'a, T: Deserialize<'a>>(value: &Value<'a>) -> Option<T> {
    value.deserialize().ok()
}
