use crate::json::{Value, Writer};
use crate::schema::const_for::const_for;
use crate::schema::limits::{Length, write_count};
use crate::schema::node::{Rules, Schema, Shape};
use crate::schema::violation::write_value;

const OPEN: &str = r#"{"type":"string""#;

static ANY: Rules = Rules {
    accepts: |_, value, _| value.as_str().is_some(),
    coerce: |_, _| {},
    open: |_, w| w.raw(OPEN),
    expected: |_, w| w.raw("a string"),
    got: write_value,
};

pub(super) static LIMITED: Rules = Rules {
    accepts: |schema, value, _| {
        value
            .as_str()
            .is_some_and(|text| schema.admits_string(text))
    },
    coerce: |_, _| {},
    open: |schema, w| {
        w.raw(OPEN);
        limits(schema).0.write_keywords(w, "Length");
    },
    expected: |schema, w| {
        w.raw("a string");
        limits(schema).0.write_words(w, "character");
    },
    got,
};

impl Schema<'_> {
    /// Any string. [`length`](Self::length) limits it.
    pub const fn string() -> Self {
        Self {
            rules: &ANY,
            shape: Shape::String {
                characters: Length::ANY,
                capacity: usize::MAX,
            },
        }
    }

    /// A string of at most `capacity` bytes of UTF-8.
    ///
    /// JSON Schema counts only characters, so it shows as a `maxLength` that ASCII alone can reach.
    pub const fn string_within(capacity: usize) -> Self {
        Self {
            rules: &LIMITED,
            shape: Shape::String {
                characters: Length {
                    min: 0,
                    max: capacity,
                },
                capacity,
            },
        }
    }

    pub(in crate::schema) const fn admits_string(&self, text: &str) -> bool {
        let (characters, capacity) = limits(self);
        // A character is one to four bytes, which mostly settles it without a count.
        let surely = text.len() / 4 >= characters.min && text.len() <= characters.max;
        text.len() <= capacity && (surely || characters.admits(count_characters(text)))
    }
}

const fn limits(schema: &Schema<'_>) -> (Length, usize) {
    match schema.shape {
        Shape::String {
            characters,
            capacity,
        } => (characters, capacity),
        _ => (Length::ANY, usize::MAX),
    }
}

/// `chars().count()` is not `const`, and takes far more flash.
const fn count_characters(text: &str) -> usize {
    let mut count = 0;
    const_for!(byte in text.as_bytes() => {
        count += (*byte & 0xc0 != 0x80) as usize;
    });
    count
}

fn got(schema: &Schema<'_>, value: Value<'_>, w: &mut Writer<'_>) {
    let Some(text) = value.as_str() else {
        return write_value(schema, value, w);
    };
    let (characters, capacity) = limits(schema);
    let count = count_characters(text);
    write_count(w, count, "character");
    if characters.admits(count) {
        w.raw(" in ");
        write_count(w, text.len(), "byte");
        w.raw(" of UTF-8, with room for only ");
        write_count(w, capacity, "byte");
    }
}
