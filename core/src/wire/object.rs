//! Reads and writes an object with named members. Every view shares this code.

use super::items::write_items;
use super::list::rewrite;
use super::view::Field;
use super::{Cause, Json, Object, ParseError, View};
use crate::json::{self, Value, Writer};
use core::fmt;

/// The members of an object that its type has no field for. They are emitted after the fields.
///
/// Make one from a slice or an array of pairs with `into`. A field that is set wins over a pair
/// of the same name.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Extra<'a> {
    members: Object<'a>,
    /// The members that parsing took into fields.
    taken: &'static [&'static str],
}

impl<'a> Extra<'a> {
    /// The names and values, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, Json<'a>)> + use<'a> {
        let taken = self.taken;
        self.members
            .iter()
            .filter(move |(key, _)| !taken.contains(key))
    }

    /// The member named `key`, as it was received. This finds one that has a field too, so a
    /// call keeps working when a feature or a later release gives the member a type.
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        self.members.get(key)
    }
}

impl<'a, T: Into<Object<'a>>> From<T> for Extra<'a> {
    fn from(members: T) -> Self {
        Self {
            members: members.into(),
            taken: &[],
        }
    }
}

impl fmt::Debug for Extra<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

pub(super) fn members(value: Value<'_>) -> Result<json::Object<'_>, ParseError> {
    value
        .as_object()
        .ok_or_else(|| ParseError::expected("an object"))
}

/// A member that a type names, and its value if it is present.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot<'a> {
    name: &'static str,
    pub(super) value: Option<Value<'a>>,
}

impl<'a> Slot<'a> {
    #[inline(never)]
    pub(super) fn required<T: View<'a>>(self) -> Result<T, ParseError> {
        let value = self.value.ok_or_else(|| ParseError::missing(self.name))?;
        T::parse(value).map_err(|error| error.in_member(self.name))
    }

    /// Many peers write `null` for an absent member, so it reads as one unless `T` can hold it.
    #[inline(never)]
    pub(super) fn optional<T: View<'a>>(self) -> Result<Option<T>, ParseError> {
        let Some(value) = self.value else {
            return Ok(None);
        };
        match T::parse(value) {
            Ok(view) => Ok(Some(view)),
            Err(_) if value.is_null() => Ok(None),
            Err(error) => Err(error.in_member(self.name)),
        }
    }

    /// Checks a member that has only one right value.
    #[inline(never)]
    pub(super) fn constant(self, text: &'static str) -> Result<(), ParseError> {
        if self.required::<&str>()? == text {
            return Ok(());
        }
        Err(ParseError::expected(text).in_member(self.name))
    }
}

/// The member `name` of `object`.
pub(super) fn member<'a>(object: Value<'a>, name: &'static str) -> Slot<'a> {
    Slot {
        name,
        value: object.get(name),
    }
}

/// The `type` of an object, which tells the variants of most unions apart.
pub(super) fn type_member(object: Value<'_>) -> Result<&str, ParseError> {
    member(object, "type").required()
}

/// Fills a slot for each of `names` in one pass, and returns the other members.
pub(super) fn read<'a>(
    object: Value<'a>,
    names: &'static [&'static str],
    slots: &mut [Slot<'a>],
) -> Result<Extra<'a>, ParseError> {
    for (slot, name) in slots.iter_mut().zip(names) {
        slot.name = name;
    }
    for (key, value) in members(object)? {
        if let Some(slot) = slots.iter_mut().find(|slot| slot.name == key)
            && slot.value.replace(value).is_some()
        {
            return Err(ParseError::new(Cause::Duplicate).in_member(key));
        }
    }
    Ok(Extra {
        members: Object::checked(object),
        taken: names,
    })
}

pub(super) fn if_set<T: Field>(field: &Option<T>) -> Option<&dyn Field> {
    field.as_ref().map(|field| field as _)
}

/// Writes the `fields` that are set, each under its name, and then `extra`.
pub(super) fn write(
    w: &mut Writer<'_>,
    names: &[&str],
    fields: &[Option<&dyn Field>],
    extra: &Extra<'_>,
) {
    let set = || {
        names
            .iter()
            .zip(fields)
            .filter_map(|(name, field)| Some((*name, (*field)?)))
    };
    let mut comma = false;
    w.raw("{");
    for (name, field) in set() {
        write_key(w, comma, name);
        field.write(w);
        comma = true;
    }
    let keep = |key: &str| !extra.taken.contains(&key) && set().all(|(name, _)| name != key);
    match extra.members.as_value() {
        Some(object) => write_items(w, object, comma, &keep, rewrite::<Value<'_>>),
        None => write_pairs(w, extra.members.slice(), comma, &keep),
    }
    w.raw("}");
}

fn write_pairs(
    w: &mut Writer<'_>,
    pairs: &[(&str, Json<'_>)],
    comma: bool,
    keep: &dyn Fn(&str) -> bool,
) {
    let first = pairs.iter().position(|(key, _)| keep(key));
    w.walk(&mut |w, index| {
        let (key, value) = pairs.get(index)?;
        if keep(key) {
            write_key(w, comma || Some(index) != first, key);
            value.write(w);
        }
        index.checked_add(1)
    });
}

pub(super) fn write_key(w: &mut Writer<'_>, comma: bool, key: &str) {
    w.raw(if comma { ",\"" } else { "\"" });
    w.escaped(key);
    w.raw("\":");
}

/// The first of `names` that `object` has, other than as `null`, or else an empty name.
pub(super) fn first_given(object: Value<'_>, names: &[&'static str]) -> &'static str {
    let given = |name: &&str| object.get(name).is_some_and(|value| !value.is_null());
    names.iter().copied().find(given).unwrap_or_default()
}
