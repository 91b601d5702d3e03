use super::members;
use crate::json::Writer;
use crate::schema::Property;
use crate::schema::const_for::const_for;
use crate::schema::node::{Rules, Schema, Shape};
use crate::schema::violation::{write_name, write_value};

pub(in crate::schema) const DENIAL: &str = r#","additionalProperties":false"#;

static OPEN: Rules = Rules {
    accepts: members::fit,
    coerce: members::coerce,
    open,
    expected: |_, w| w.raw("an object"),
    got: write_value,
};

static CLOSED: Rules = Rules {
    accepts: members::fit_exactly,
    coerce: members::coerce,
    open: |schema, w| {
        open(schema, w);
        w.raw(DENIAL);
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

/// An enum as serde tags it by default: the one member's name is the variant's.
static ONE_MEMBER: Rules = Rules {
    accepts: |schema, value, finding| {
        members::fit_exactly(schema, value, finding)
            && value
                .as_object()
                .is_some_and(|members| members.count() == 1)
    },
    open: |schema, w| {
        (CLOSED.open)(schema, w);
        w.raw(r#","minProperties":1,"maxProperties":1"#);
    },
    expected: |schema, w| {
        w.raw("an object with exactly one of");
        w.each(schema.properties(), |w, property| {
            write_name(w, property.name)
        });
    },
    ..CLOSED
};

impl<'a> Schema<'a> {
    /// An object with exactly one of these optional members.
    pub(in crate::schema) const fn one_member(properties: &'a [Property<'a>]) -> Self {
        Self {
            rules: &ONE_MEMBER,
            ..Self::object(properties).deny_unknown()
        }
    }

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
    if let Shape::Object {
        properties,
        required,
        ..
    } = schema.shape
    {
        open_with(properties, required != 0, |property| property.required, w);
    }
}

pub(in crate::schema) fn open_with(
    properties: &[Property<'_>],
    has_required: bool,
    is_required: impl Fn(&Property<'_>) -> bool,
    w: &mut Writer<'_>,
) {
    w.raw(r#"{"type":"object","properties":{"#);
    w.each(properties, |w, property| property.write(w));
    if !has_required {
        return w.byte(b'}');
    }
    w.raw(r#"},"required":["#);
    w.walk(&mut |w, from| {
        let mut index = from;
        while !is_required(properties.get(index)?) {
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
