use crate::json::{Array, Kind, Value, edit, scan};
use crate::schema::limits::{Length, write_count};
use crate::schema::node::{Fault, Finding, Rules, Schema, Shape};
use crate::schema::violation::write_value;

static RULES: Rules = Rules {
    accepts,
    coerce: |schema, value| {
        if let Shape::Map { values, .. } = schema.shape
            && edit::empty_array_to_object(value)
        {
            let mut at = 1;
            while let Some((_, span)) = edit::member_after(value, at) {
                at = span.end;
                values.coerce(value.get_mut(span).unwrap_or_default());
            }
        }
    },
    open: |schema, w| {
        let Shape::Map {
            keys,
            values,
            length,
            ..
        } = schema.shape
        else {
            return;
        };
        // Some hosts refuse an object without `properties`.
        w.raw(r#"{"type":"object","properties":{},"additionalProperties":"#);
        values.write(w);
        match keys.shape {
            Shape::String {
                characters:
                    Length {
                        min: 0,
                        max: usize::MAX,
                    },
                ..
            } => {}
            Shape::Integer { .. } => w.raw(r#","propertyNames":{"pattern":"^-?[0-9]+$"}"#),
            _ => {
                w.raw(r#","propertyNames":"#);
                keys.write(w);
            }
        }
        length.write_keywords(w, "Properties");
    },
    expected: |schema, w| {
        w.raw("an object");
        if let Shape::Map { length, .. } = schema.shape {
            length.write_words(w, "member");
        }
    },
    got: |schema, value, w| match value.as_object() {
        Some(members) => write_count(w, members.count(), "member"),
        None => write_value(schema, value, w),
    },
};

impl<'a> Schema<'a> {
    /// An object with any members whose names fit `keys`, which are strings or integers.
    pub(in crate::schema) const fn map(keys: &'a Schema<'a>, values: &'a Schema<'a>) -> Self {
        Self {
            rules: &RULES,
            shape: Shape::Map {
                keys,
                values,
                length: Length::ANY,
                lists: Self::lists_around(&[keys, values]) - 1,
            },
        }
    }
}

fn accepts<'v>(schema: &'v Schema<'v>, value: Value<'v>, finding: &mut Finding<'v>) -> bool {
    let (
        Shape::Map {
            keys,
            values,
            length,
            ..
        },
        Some(members),
    ) = (schema.shape, value.as_object())
    else {
        return false;
    };
    // Walked as an array, an object gives its keys as values too.
    let mut parts = Array(members.0);
    let mut count = 0;
    while let (Some(mut key), Some(member)) = (parts.next(), parts.next()) {
        let name = key.as_str().unwrap_or_default();
        if keys.kind() == Some(Kind::Number) && scan::number(name.as_bytes(), 0) == Ok(name.len()) {
            key = Value::scanned(name);
        }
        if !(keys.rules.accepts)(keys, key, finding) {
            return finding.blame(Fault::Unknown, name, keys);
        }
        if !(values.rules.accepts)(values, member, finding) {
            finding.value = member;
            return finding.blame(Fault::Member, name, values);
        }
        count += 1;
    }
    length.admits(count)
}
