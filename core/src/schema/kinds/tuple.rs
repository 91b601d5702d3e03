use super::array;
use crate::json::{Value, edit};
use crate::schema::limits::Length;
use crate::schema::node::{Finding, Rules, Schema, Shape};

static RULES: Rules = Rules {
    accepts,
    coerce: |schema, value| {
        let mut items = items(schema).iter();
        edit::each_element(value, |element| {
            if let Some(item) = items.next() {
                item.coerce(element);
            }
        });
    },
    open: |schema, w| {
        w.raw(r#"{"type":"array","prefixItems":["#);
        w.each(items(schema), |w, item| item.write(w));
        // Some hosts refuse an array without `items`.
        w.raw(r#"],"items":{}"#);
        length(schema).write_keywords(w, "Items");
    },
    expected: |schema, w| {
        w.raw("an array");
        length(schema).write_words(w, "item");
    },
    got: array::got,
};

impl<'a> Schema<'a> {
    /// An array with one element for each of `items`.
    pub(in crate::schema) const fn tuple(items: &'a [&'a Schema<'a>]) -> Self {
        Self {
            rules: &RULES,
            shape: Shape::Tuple {
                items,
                lists: Self::lists_around(items),
            },
        }
    }
}

fn items<'a>(schema: &Schema<'a>) -> &'a [&'a Schema<'a>] {
    match schema.shape {
        Shape::Tuple { items, .. } => items,
        _ => &[],
    }
}

fn length(schema: &Schema<'_>) -> Length {
    let count = items(schema).len();
    Length {
        min: count,
        max: count,
    }
}

fn accepts<'v>(schema: &'v Schema<'v>, value: Value<'v>, finding: &mut Finding<'v>) -> bool {
    value.as_array().is_some_and(|elements| {
        elements.clone().count() == items(schema).len()
            && (0..)
                .zip(items(schema))
                .zip(elements)
                .all(|((index, item), element)| array::admits(item, index, element, finding))
    })
}
