//! Checks an object's members against its properties.
//!
//! A host walks the members once. A microcontroller walks them once for each property, which costs
//! little time for the few that it has, and half the flash.

use crate::json::{Object, Value, edit, same, search};
use crate::schema::Property;
use crate::schema::node::{Fault, Finding, Schema, Shape};
use crate::schema::search::{Hashed, InOrder, Search, WALKS_ONCE};
use core::mem::replace;

/// Whether `object` fits. Members that are not declared are ignored.
pub(super) fn fit<'v>(
    schema: &'v Schema<'v>,
    object: Value<'v>,
    finding: &mut Finding<'v>,
) -> bool {
    if WALKS_ONCE {
        by_member(schema, object, finding)
    } else {
        by_property(schema, object, finding)
    }
}

/// Whether `object` fits, and has only members that are declared.
pub(super) fn fit_exactly<'v>(
    schema: &'v Schema<'v>,
    object: Value<'v>,
    finding: &mut Finding<'v>,
) -> bool {
    (WALKS_ONCE || are_declared(schema, object, finding)) && fit(schema, object, finding)
}

pub(super) fn coerce(schema: &Schema<'_>, object: &mut [u8]) {
    let Shape::Object { properties, .. } = schema.shape else {
        return;
    };
    if !edit::empty_array_to_object(object) {
        return;
    }
    let mut at = 1;
    while let Some((key, span)) = edit::member_after(object, at) {
        at = span.end;
        if let Some(property) = properties.iter().find(|property| same(property.name, key)) {
            property.schema.coerce(search::within_mut(object, span));
        }
    }
}

#[inline(always)]
fn by_member<'v>(schema: &'v Schema<'v>, object: Value<'v>, finding: &mut Finding<'v>) -> bool {
    fit_by_index(schema, object, finding).is_some() || by_member_of_text(schema, object, finding)
}

/// `Some` if the scanner has found the members of `object`, and they fit. It blames nothing.
#[inline(always)]
fn fit_by_index<'v>(
    schema: &Schema<'v>,
    object: Value<'v>,
    finding: &mut Finding<'v>,
) -> Option<()> {
    let Shape::Object {
        properties,
        required,
        closed,
        ..
    } = &schema.shape
    else {
        return None;
    };
    let members = finding
        .indexed
        .members(object)
        .filter(|_| properties.len() <= 64)?;
    let (mut seen, mut missing) = (0u64, *required);
    'members: for (key, value) in members {
        let mut bit = 1;
        for property in *properties {
            if search::same(property.name.as_bytes(), key) {
                (seen & bit == 0).then_some(())?;
                (seen, missing) = (seen | bit, missing.wrapping_sub(property.required.into()));
                admits(property, value, finding).then_some(())?;
                continue 'members;
            }
            bit <<= 1;
        }
        (!closed).then_some(())?;
    }
    (missing == 0).then_some(())
}

#[inline(never)]
fn by_member_of_text<'v>(
    schema: &'v Schema<'v>,
    object: Value<'v>,
    finding: &mut Finding<'v>,
) -> bool {
    if Hashed::suits(schema.properties()) {
        return Hashed::lend(schema.properties(), |search| {
            walk(schema, object, finding, search)
        });
    }
    walk(schema, object, finding, &mut InOrder::default())
}

#[inline(always)]
fn walk<'v>(
    schema: &'v Schema<'v>,
    object: Value<'v>,
    finding: &mut Finding<'v>,
    search: &mut impl Search,
) -> bool {
    let (
        &Shape::Object {
            properties,
            mut required,
            closed,
            ..
        },
        Some(members),
    ) = (&schema.shape, object.as_object())
    else {
        return false;
    };
    for (key, value) in members {
        let Some((index, property)) = search.find(properties, key) else {
            if closed {
                return finding.blame(Fault::Unknown, key, schema);
            }
            continue;
        };
        if search.may_repeat(index)
            && object.member(key).source().as_ptr() != value.source().as_ptr()
        {
            return finding.blame(Fault::Repeated, key, schema);
        }
        required = required.wrapping_sub(usize::from(property.required));
        if !admits(property, value, finding) {
            return finding.blame(Fault::Member, key, property.schema);
        }
    }
    if required == 0 {
        return true;
    }
    let mut needed = (0..)
        .zip(properties)
        .filter(|(_, property)| property.required);
    // A search that only suspects may know of none that is missing.
    let missing = needed.clone().find(|&(index, _)| !search.may_repeat(index));
    missing
        .or_else(|| needed.find(|(_, property)| object.get(property.name).is_none()))
        .is_some_and(|(_, property)| finding.blame(Fault::Missing, property.name, property.schema))
}

fn by_property<'v>(schema: &'v Schema<'v>, object: Value<'v>, finding: &mut Finding<'v>) -> bool {
    let (Shape::Object { properties, .. }, Some(members)) = (&schema.shape, object.as_object())
    else {
        return false;
    };
    for property in *properties {
        if let Some(fault) = inspect(property, members.clone(), finding) {
            return finding.blame(fault, property.name, property.schema);
        }
    }
    true
}

fn inspect<'v>(
    property: &Property<'v>,
    members: Object<'v>,
    finding: &mut Finding<'v>,
) -> Option<Fault> {
    let mut is_given = false;
    for (key, value) in members {
        if !same(key, property.name) {
            continue;
        } else if replace(&mut is_given, true) {
            return Some(Fault::Repeated);
        } else if !admits(property, value, finding) {
            return Some(Fault::Member);
        }
    }
    (property.required && !is_given).then_some(Fault::Missing)
}

fn are_declared<'v>(schema: &'v Schema<'v>, object: Value<'v>, finding: &mut Finding<'v>) -> bool {
    object.as_object().into_iter().flatten().all(|(key, _)| {
        schema
            .properties()
            .iter()
            .any(|property| same(property.name, key))
            || finding.blame(Fault::Unknown, key, schema)
    })
}

/// Whether `value` will do for `property`. If not, it is the value to blame.
#[inline(always)]
fn admits<'v>(property: &Property<'v>, value: Value<'v>, finding: &mut Finding<'v>) -> bool {
    let is_absent = property.nullable && value.is_null();
    let fits = is_absent || (property.schema.rules.accepts)(property.schema, value, finding);
    if !fits {
        finding.value = value;
    }
    fits
}

#[cfg(test)]
#[test]
fn both_walks_give_one_verdict() {
    extern crate std;
    const PROPERTIES: &[Property<'_>] = &[
        Property::required("a", &Schema::boolean()),
        Property::optional("b", &Schema::integer(0..=9)),
    ];
    let members = [
        r#""a":true"#,
        r#""a":null"#,
        r#""b":9"#,
        r#""b":10"#,
        r#""b":null"#,
        r#""c":{"a":1}"#,
    ];
    let open = Schema::object(PROPERTIES);
    let mut fitting = 0;
    for (schema, is_closed) in [(&open, false), (&open.deny_unknown(), true)] {
        for digits in 0..7usize.pow(3) {
            let chosen = [1, 7, 49].map(|place| members.get(digits / place % 7).copied());
            let chosen: std::vec::Vec<_> = chosen.into_iter().flatten().collect();
            let text = std::format!("{{{}}}", chosen.join(","));
            let object = Value::scanned(&text);
            let finding = &mut Finding::mismatch(schema, object);
            let fits = (!is_closed || are_declared(schema, object, finding))
                && by_property(schema, object, finding);
            assert_eq!(fits, by_member(schema, object, finding), "{text}");
            fitting += usize::from(fits);
        }
    }
    assert!((1..2 * 343).contains(&fitting));
}
