use crate::json::{Value, Writer, base64};
use crate::schema::limits::{Length, write_count};
use crate::schema::node::{Rules, Schema, Shape};
use crate::schema::violation::write_value;

static RULES: Rules = Rules {
    accepts: |schema, value, _| {
        decoded_length(value).is_some_and(|length| bytes(schema).admits(length))
    },
    coerce: |_, _| {},
    open: |schema, w| {
        w.raw(r#"{"type":"string","contentEncoding":"base64""#);
        Length {
            min: 0,
            max: bytes(schema).max.div_ceil(3).saturating_mul(4),
        }
        .write_keywords(w, "Length");
    },
    expected: |schema, w| {
        w.raw("padded standard Base64");
        bytes(schema).write_words(w, "byte");
    },
    got,
};

impl Schema<'_> {
    /// At most `capacity` bytes, as a string of standard Base64 with padding.
    pub const fn base64(capacity: usize) -> Self {
        Self {
            rules: &RULES,
            shape: Shape::Base64 { capacity },
        }
    }
}

fn bytes(schema: &Schema<'_>) -> Length {
    match schema.shape {
        Shape::Base64 { capacity } => Length {
            min: 0,
            max: capacity,
        },
        _ => Length::ANY,
    }
}

fn decoded_length(value: Value<'_>) -> Option<usize> {
    base64::decode(value.as_str()?.as_bytes(), &mut [])
}

fn got(schema: &Schema<'_>, value: Value<'_>, w: &mut Writer<'_>) {
    match decoded_length(value) {
        Some(length) => write_count(w, length, "byte"),
        None => write_value(schema, value, w),
    }
}
