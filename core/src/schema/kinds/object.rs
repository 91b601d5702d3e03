use super::members;
use crate::json::Writer;
use crate::schema::Property;
use crate::schema::const_for::const_for;
use crate::schema::node::{Rules, Schema, Shape};
use crate::schema::violation::{write_name, write_value};

static OPEN: Rules = Rules {
    accepts: members::fit,
    open,
    expected: |_, w| w.raw("an object"),
    got: write_value,
};

static CLOSED: Rules = Rules {
    accepts: members::fit_exactly,
    open: |schema, w| {
        open(schema, w);
        w.raw(r#","additionalProperties":false"#);
    },
    expected: |schema, w| {
        w.raw(if schema.properties().is_empty() {
            "an empty object"
        } else {
            "an object with only"
        });
        w.each(schema.properties(), |w, property| {
            write_name(w, property.name)
        });
    },
    got: write_value,
};

impl<'a> Schema<'a> {
    /// An object with these members. Others are ignored, unless [denied](Self::deny_unknown).
    pub const fn object(properties: &'a [Property<'a>]) -> Self {
        let (mut required, mut deepest) = (0, 0);
        const_for!(property in properties => {
            required += property.required as usize;
            if property.schema.lists() > deepest {
                deepest = property.schema.lists();
            }
        });
        Self {
            rules: &OPEN,
            shape: Shape::Object {
                properties,
                required,
                lists: deepest.saturating_add(1),
                closed: false,
            },
        }
    }

    /// Makes an [object](Self::object) refuse undeclared members. Other schemas are left as they are.
    pub const fn deny_unknown(mut self) -> Self {
        if let Shape::Object { closed, .. } = &mut self.shape {
            *closed = true;
            self.rules = &CLOSED;
        }
        self
    }
}

fn open(schema: &Schema<'_>, w: &mut Writer<'_>) {
    let Shape::Object {
        properties,
        required,
        ..
    } = schema.shape
    else {
        return;
    };
    w.raw(r#"{"type":"object","properties":{"#);
    w.each(properties, |w, property| property.write(w));
    if required == 0 {
        return w.byte(b'}');
    }
    w.raw(r#"},"required":["#);
    w.walk(&mut |w, from| {
        let mut index = from;
        while !properties.get(index)?.required {
            index += 1;
        }
        if from != 0 {
            w.byte(b',');
        }
        w.string(properties.get(index)?.name);
        Some(index + 1)
    });
    w.byte(b']');
}
