use crate::schema::node::{Rules, Schema, Shape};
use crate::schema::violation::{write_name, write_value};

static RULES: Rules = Rules {
    accepts: |schema, value, _| {
        value
            .as_str()
            .is_some_and(|text| names(schema).contains(&text))
    },
    coerce: |_, _| {},
    open: |schema, w| {
        w.raw(r#"{"type":"string","enum":["#);
        w.each(names(schema), |w, name| w.string(name));
        w.raw("]");
    },
    expected: |schema, w| {
        w.raw("one of");
        w.each(names(schema), |w, name| write_name(w, name));
    },
    got: write_value,
};

impl<'a> Schema<'a> {
    /// One of these strings.
    pub const fn choice(names: &'a [&'a str]) -> Self {
        Self {
            rules: &RULES,
            shape: Shape::Choice(names),
        }
    }
}

fn names<'a>(schema: &Schema<'a>) -> &'a [&'a str] {
    match schema.shape {
        Shape::Choice(names) => names,
        _ => &[],
    }
}
