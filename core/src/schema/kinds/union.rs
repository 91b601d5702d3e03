use crate::json::{Kind, Value, edit, search};
use crate::schema::Property;
use crate::schema::node::{Fault, Finding, Rules, Schema, Shape};
use crate::schema::violation::write_value;

static RULES: Rules = Rules {
    accepts,
    coerce,
    open: |schema, w| {
        w.raw(match schema.kind() {
            Some(Kind::Object) => r#"{"type":"object","properties":{},"anyOf":["#,
            _ => r#"{"anyOf":["#,
        });
        w.each(variants(schema), |w, variant| variant.write(w));
        w.byte(b']');
    },
    expected: |schema, w| {
        if schema.kind().is_some() {
            return w.raw("an object");
        }
        for (index, variant) in variants(schema).iter().enumerate() {
            w.raw(if index == 0 { "" } else { ", or " });
            (variant.rules.expected)(variant, w);
        }
    },
    got: write_value,
};

/// The variants that a value may be.
pub(in crate::schema) enum Candidates<'a> {
    None,
    One(&'a Schema<'a>),
    Several,
}

impl<'a> Schema<'a> {
    /// Any of `variants`. With a `tag`, each is an object whose first property has that name and
    /// one of its choices.
    pub(in crate::schema) const fn union(
        variants: &'a [&'a Schema<'a>],
        tag: Option<&'a Property<'a>>,
    ) -> Self {
        Self {
            rules: &RULES,
            shape: Shape::Union {
                variants,
                tag,
                lists: Self::lists_around(variants),
            },
        }
    }

    /// The variants of a union that take values of this JSON type.
    pub(in crate::schema) fn candidates(&self, kind: Kind) -> Candidates<'a> {
        let mut found = variants(self)
            .iter()
            .filter(|variant| variant.kind().is_none_or(|taken| taken == kind));
        match (found.next(), found.next()) {
            (None, _) => Candidates::None,
            (Some(only), None) => Candidates::One(only),
            _ => Candidates::Several,
        }
    }

    /// The variant of a tagged union whose name passes `is_wanted`.
    pub(in crate::schema) fn variant(&self, is_wanted: impl Fn(&str) -> bool) -> Option<&'a Self> {
        variants(self).iter().copied().find(|variant| {
            let tag = variant.properties().first().map(|tag| tag.schema.shape);
            matches!(tag, Some(Shape::Choice([name])) if is_wanted(name))
        })
    }
}

fn variants<'a>(schema: &Schema<'a>) -> &'a [&'a Schema<'a>] {
    match schema.shape {
        Shape::Union { variants, .. } => variants,
        _ => &[],
    }
}

/// The variant that the sender must have meant. Its faults say more than the union's own.
fn meant<'a>(schema: &Schema<'a>, value: Value<'_>) -> Option<&'a Schema<'a>> {
    match (schema.shape, schema.candidates(value.kind())) {
        (Shape::Union { tag: Some(tag), .. }, _) => {
            let given = value.get(tag.name)?.as_str()?;
            schema.variant(|name| name == given)
        }
        (_, Candidates::One(only)) => Some(only),
        _ => None,
    }
}

fn accepts<'v>(schema: &'v Schema<'v>, value: Value<'v>, finding: &mut Finding<'v>) -> bool {
    if let Some(variant) = meant(schema, value) {
        return (variant.rules.accepts)(variant, value, finding);
    }
    let Shape::Union { tag: Some(tag), .. } = schema.shape else {
        return variants(schema)
            .iter()
            .any(|variant| variant.validate(value).is_ok());
    };
    match value.get(tag.name) {
        Some(given) => {
            finding.value = given;
            finding.blame(Fault::Member, tag.name, tag.schema)
        }
        None => value.is_object() && finding.blame(Fault::Missing, tag.name, tag.schema),
    }
}

/// A value that fits as it stands is left alone, so a string stays one wherever it may be one.
fn coerce(schema: &Schema<'_>, bytes: &mut [u8]) {
    let Some(value) = search::text(bytes).map(Value::scanned) else {
        return;
    };
    if schema.validate(value).is_ok() {
        return;
    }
    if let Some(variant) = meant(schema, value).filter(|_| value.kind() != Kind::String) {
        variant.coerce(bytes);
    } else if value.kind() == Kind::String {
        variants(schema)
            .iter()
            .for_each(|variant| variant.coerce(bytes));
    } else if !matches!(schema.candidates(Kind::Object), Candidates::None) {
        edit::empty_array_to_object(bytes);
    }
}
