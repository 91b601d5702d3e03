use crate::json::edit;
use crate::json::{Value, Writer};
use crate::schema::limits::{Length, write_count};
use crate::schema::node::{Fault, Finding, Rules, Schema, Shape};
use crate::schema::violation::{write_index, write_value};

static RULES: Rules = Rules {
    accepts,
    coerce: |schema, value| {
        if let Shape::Array { items, .. } = schema.shape {
            edit::each_element(value, |element| items.coerce(element));
        }
    },
    open: |schema, w| {
        let Shape::Array { items, length, .. } = schema.shape else {
            return;
        };
        w.raw(r#"{"type":"array","items":"#);
        (items.rules.open)(items, w);
        w.raw("}");
        length.write_keywords(w, "Items");
    },
    expected: |schema, w| {
        let Shape::Array { length, .. } = schema.shape else {
            return;
        };
        w.raw("an array");
        length.write_words(w, "item");
    },
    got,
};

impl<'a> Schema<'a> {
    /// An array whose every element fits `items`. [`length`](Self::length) limits it.
    pub const fn array(items: &'a Schema<'a>) -> Self {
        Self {
            rules: &RULES,
            shape: Shape::Array {
                items,
                length: Length::ANY,
                lists: items.lists(),
                results_only: false,
            },
        }
    }

    /// An array for a slice, which can be written but has nowhere to be read into.
    pub(in crate::schema) const fn slice(items: &'a Schema<'a>) -> Self {
        let mut array = Self::array(items);
        if let Shape::Array { results_only, .. } = &mut array.shape {
            *results_only = true;
        }
        array
    }
}

fn accepts<'v>(schema: &'v Schema<'v>, value: Value<'v>, finding: &mut Finding<'v>) -> bool {
    let (Shape::Array { items, length, .. }, Some(elements)) = (schema.shape, value.as_array())
    else {
        return false;
    };
    let mut count = 0;
    for element in elements {
        count += 1;
        if count > length.max {
            break;
        }
        if !admits(items, count - 1, element, finding) {
            return false;
        }
    }
    length.admits(count)
}

pub(super) fn got(schema: &Schema<'_>, value: Value<'_>, w: &mut Writer<'_>) {
    match value.as_array() {
        Some(elements) => write_count(w, elements.count(), "item"),
        None => write_value(schema, value, w),
    }
}

/// Whether `element`, at `index` of its array, fits `schema`. If not, it is blamed.
pub(super) fn admits<'v>(
    schema: &'v Schema<'v>,
    index: usize,
    element: Value<'v>,
    finding: &mut Finding<'v>,
) -> bool {
    let fits = (schema.rules.accepts)(schema, element, finding);
    if !fits {
        *finding = Finding {
            fault: Fault::Element(index, write_index),
            ..Finding::mismatch(schema, element)
        };
    }
    fits
}
