//! The two checks that take a Rust type's own code, and so wrap a derived schema's rules.

#![allow(
    clippy::result_large_err,
    reason = "there is no heap to box a reason on"
)]

use super::kinds::object::{DENIAL, open_with};
use super::node::{Fault, Finding, Rules, Schema, Shape};
use super::property::Property;
use super::violation::{write_excerpt, write_index};
use crate::json::de::Refusal;
use crate::json::{Value, Writer};
use serde::Deserialize;

/// An object whose absent members get values that only running code can tell. `PART` tells the
/// variants of one enum apart.
pub trait Defaults<const PART: usize> {
    /// The object's schema, without this check.
    const UNCHECKED: &'static Schema<'static>;

    /// Whether the default of the property `name` lies outside its `schema`.
    fn is_unfit(name: &str, schema: &Schema<'_>) -> bool;
}

/// The object of `T`, in which a property whose default does not fit is required.
pub const fn with_defaults<T: Defaults<PART> + ?Sized, const PART: usize>() -> Schema<'static> {
    let rules = &const {
        Rules {
            accepts: accepts_defaults::<T, PART>,
            open: open_defaults::<T, PART>,
            ..*T::UNCHECKED.rules
        }
    };
    Schema {
        rules,
        ..*T::UNCHECKED
    }
}

fn accepts_defaults<'v, T: Defaults<PART> + ?Sized, const PART: usize>(
    schema: &'v Schema<'v>,
    value: Value<'v>,
    finding: &mut Finding<'v>,
) -> bool {
    let is_missing = |property: &&Property<'_>| {
        T::is_unfit(property.name, property.schema) && value.member(property.name).is_null()
    };
    (T::UNCHECKED.rules.accepts)(schema, value, finding)
        && schema
            .properties()
            .iter()
            .find(is_missing)
            .is_none_or(|property| finding.blame(Fault::Missing, property.name, property.schema))
}

fn open_defaults<T: Defaults<PART> + ?Sized, const PART: usize>(
    schema: &Schema<'_>,
    w: &mut Writer<'_>,
) {
    let is_required =
        |property: &Property<'_>| property.required || T::is_unfit(property.name, property.schema);
    let properties = schema.properties();
    open_with(
        properties,
        properties.iter().any(is_required),
        is_required,
        w,
    );
    if let Shape::Object { closed: true, .. } = schema.shape {
        w.raw(DENIAL);
    }
}

/// A tool with an argument whose `Deserialize` may refuse what its schema admits.
pub trait Arguments<const PART: usize> {
    /// The tool's input schema, without this check.
    const UNCHECKED: &'static Schema<'static>;

    /// Reads those arguments, and drops them.
    fn try_read(arguments: Value<'_>) -> Result<(), Refusal>;
}

/// The input schema of `T`, which accepts only what deserializes. Reading here as well as in
/// `Tools::parse` takes longer, but refuses a call before any of the application sees it.
pub const fn with_reading<T: Arguments<PART>, const PART: usize>() -> Schema<'static> {
    let rules = &const {
        Rules {
            accepts: accepts_readable::<T, PART>,
            ..*T::UNCHECKED.rules
        }
    };
    Schema {
        rules,
        ..*T::UNCHECKED
    }
}

fn accepts_readable<'v, T: Arguments<PART>, const PART: usize>(
    schema: &'v Schema<'v>,
    value: Value<'v>,
    finding: &mut Finding<'v>,
) -> bool {
    let explain = |arguments: Value<'_>, w: &mut Writer<'_>| {
        if let Err(refusal) = T::try_read(arguments) {
            write_refusal(&refusal, arguments, w);
        }
    };
    (T::UNCHECKED.rules.accepts)(schema, value, finding)
        && (T::try_read(value).is_ok() || finding.blame(Fault::Refused(explain), "", schema))
}

/// Reads `value` as a `T`, and drops it.
pub fn try_read<'a, T: Deserialize<'a>>(value: Value<'a>) -> Result<(), Refusal> {
    value.decode::<T>().map(drop).map_err(|mut refusal| {
        refusal.locate(value.source().as_ptr().addr());
        refusal
    })
}

/// As [`try_read`], for the member `name` unless it is absent.
pub fn try_read_member<'a, T: Deserialize<'a>>(
    object: Value<'a>,
    name: &str,
) -> Result<(), Refusal> {
    let member = object.member(name);
    if member.is_null() {
        Ok(())
    } else {
        try_read::<T>(member)
    }
}

/// Writes such words as "`hosts[1].address`: invalid IPv4 address syntax".
fn write_refusal(refusal: &Refusal, mut value: Value<'_>, w: &mut Writer<'_>) {
    let holds_it = |part: Value<'_>| {
        refusal.place.wrapping_sub(part.source().as_ptr().addr()) < part.source().len()
    };
    let mut has_path = false;
    loop {
        let (mut members, elements) = (value.as_object(), value.as_array());
        if let Some((key, member)) = members
            .as_mut()
            .and_then(|all| all.find(|(_, part)| holds_it(*part)))
        {
            w.byte(if has_path { b'.' } else { b'`' });
            write_excerpt(w, key.as_bytes());
            value = member;
        } else if let Some((index, element)) =
            elements.and_then(|all| (0..).zip(all).find(|(_, part)| holds_it(*part)))
        {
            write_index(index, w);
            value = element;
        } else {
            break;
        }
        has_path = true;
    }
    w.raw(if has_path { "`: " } else { "" });
    w.escaped_bytes(refusal.reason());
    w.raw(if refusal.is_cut { "..." } else { "" });
}
