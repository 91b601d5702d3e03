//! A named member of an object.

use super::node::Shape;
use super::{Annotation, Schema};
use crate::json::Writer;

/// One member of [`Schema::object`].
///
/// A [raw](Schema::raw) schema is passed on as written, without the description and annotations.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)] // Small offsets make short instructions.
pub struct Property<'a> {
    pub(super) name: &'a str,
    pub(super) schema: &'a Schema<'a>,
    description: &'a str,
    pub(super) annotations: &'a [Annotation<'a>],
    pub(super) required: bool,
    /// Whether `null` counts as absent.
    pub(super) nullable: bool,
}

impl<'a> Property<'a> {
    /// A member that must be given.
    pub const fn required(name: &'a str, schema: &'a Schema<'a>) -> Self {
        Self {
            name,
            schema,
            description: "",
            annotations: &[],
            required: true,
            nullable: false,
        }
    }

    /// A member that may be absent or `null`.
    pub const fn optional(name: &'a str, schema: &'a Schema<'a>) -> Self {
        Self {
            required: false,
            nullable: true,
            ..Self::required(name, schema)
        }
    }

    /// Sets what the model is told about the member.
    pub const fn description(self, description: &'a str) -> Self {
        Self {
            description,
            ..self
        }
    }

    /// Sets its title, format, default or header.
    pub const fn annotations(self, annotations: &'a [Annotation<'a>]) -> Self {
        Self {
            annotations,
            ..self
        }
    }

    pub(super) fn write(&self, w: &mut Writer<'_>) {
        w.string(self.name);
        w.byte(b':');
        (self.schema.rules.open)(self.schema, w);
        if !matches!(self.schema.shape, Shape::Raw { .. }) {
            w.description(self.description);
            for annotation in self.annotations {
                annotation.write(w);
            }
        }
        w.byte(b'}');
    }
}
