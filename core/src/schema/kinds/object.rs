use crate::json::{Value, Writer};
use crate::schema::node::{Rules, Schema, Shape};
use crate::schema::search::{Hashed, InOrder, Search};
use crate::schema::violation::{Fault, Finding, write_name, write_value};
use crate::schema::{Property, const_for};

static OPEN: Rules = Rules {
    accepts,
    open,
    expected: |_, w| w.raw("an object"),
    got: write_value,
};

static CLOSED: Rules = Rules {
    accepts,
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

    pub(in crate::schema) const fn properties(&self) -> &'a [Property<'a>] {
        match self.shape {
            Shape::Object { properties, .. } => properties,
            _ => &[],
        }
    }

    pub(in crate::schema) fn first_missing(&self, object: Value<'_>) -> Option<&'a Property<'a>> {
        self.properties()
            .iter()
            .find(|property| property.required && object.get(property.name).is_none())
    }
}

fn accepts<'v>(schema: &'v Schema<'v>, object: Value<'v>, finding: &mut Finding<'v>) -> bool {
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
                *finding = Finding {
                    fault: Fault::Unknown,
                    schema,
                    value,
                };
                return false;
            }
            continue;
        };
        if search.may_repeat(index)
            && object.member(key).source().as_ptr() != value.source().as_ptr()
        {
            *finding = Finding {
                fault: Fault::Repeated,
                schema,
                value,
            };
            return false;
        }
        required = required.wrapping_sub(usize::from(property.required));
        let absent = property.nullable && value.is_null();
        if !absent && !finding.descend(property.schema, value) {
            return false;
        }
    }
    *finding = Finding {
        fault: Fault::Missing,
        schema,
        value: object,
    };
    required == 0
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
    w.walk(&mut |w, from| {
        let mut index = from;
        while !properties.get(index)?.required {
            index += 1;
        }
        w.raw(if from == 0 { r#"},"required":["# } else { "," });
        w.string(properties.get(index)?.name);
        Some(index + 1)
    });
    w.byte(b']');
}
