//! A node of the schema tree.

use super::Property;
use super::kinds::{FloatRange, IntegerRange, Length};
use super::violation::{Finding, Violation};
use crate::json::writer::MAX_LISTS;
use crate::json::{Encode, Value, Writer, encoder};
use core::fmt;

/// What a JSON value must be. It displays as JSON Schema, with no `$ref`, `anyOf` or type arrays.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    pub(super) rules: &'static Rules,
    pub(super) shape: Shape<'a>,
}

/// The code for one kind of schema. Only that kind's constructor names it, so a program links
/// the kinds that it uses and no others.
pub(super) struct Rules {
    /// Whether the value fits. A container that blames something inside it says so in the finding.
    pub accepts: for<'v> fn(&'v Schema<'v>, Value<'v>, &mut Finding<'v>) -> bool,
    /// Writes the JSON Schema up to, but not including, its closing brace.
    pub open: fn(&Schema<'_>, &mut Writer<'_>),
    /// Writes what follows "expected " in a message.
    pub expected: fn(&Schema<'_>, &mut Writer<'_>),
    /// Writes what follows "got ".
    pub got: fn(&Schema<'_>, Value<'_>, &mut Writer<'_>),
}

/// The data for each kind. `lists` is how many lists the writer nests to encode the node.
#[derive(Clone, Copy)]
pub(super) enum Shape<'a> {
    Boolean,
    Integer {
        range: IntegerRange,
        signed: bool,
    },
    Float {
        range: FloatRange,
        single: bool,
    },
    String {
        characters: Length,
        capacity: usize,
    },
    Base64 {
        capacity: usize,
    },
    Choice(&'a [&'a str]),
    Array {
        items: &'a Schema<'a>,
        length: Length,
        lists: u8,
        results_only: bool,
    },
    Object {
        properties: &'a [Property<'a>],
        required: usize,
        lists: u8,
        closed: bool,
    },
    Raw {
        json: &'a str,
        describes_object: bool,
        #[cfg(feature = "http")]
        headers: Option<super::headers::VisitRaw>,
    },
}

impl Schema<'_> {
    /// Checks `value`, and tells of the first thing wrong with it.
    ///
    /// Beyond what JSON Schema asks, it refuses a declared property given twice and whatever would
    /// overflow its Rust type, and takes `null` for an optional property as absent.
    pub fn validate<'v>(&'v self, value: Value<'v>) -> Result<(), Violation<'v>> {
        let mut finding = Finding::mismatch(self, value);
        if (self.rules.accepts)(self, value, &mut finding) {
            Ok(())
        } else {
            Err(Violation::new(self, value))
        }
    }

    pub(super) const fn lists(&self) -> u8 {
        match self.shape {
            Shape::Array { lists, .. } | Shape::Object { lists, .. } => lists,
            Shape::Choice(_) | Shape::Raw { .. } => 1,
            _ => 0,
        }
    }

    /// Encodes a schema that is known to [fit](Self::fits_encoder).
    pub(crate) fn write(&self, w: &mut Writer<'_>) {
        (self.rules.open)(self, w);
        w.byte(b'}');
    }

    /// Whether a writer that is already inside this many lists can encode the schema.
    pub(crate) const fn fits_encoder(&self, lists_already_open: usize) -> bool {
        self.lists() as usize + lists_already_open <= MAX_LISTS
    }
}

/// A schema too deep for the writer, which [`Schema::check`] reports, is written as `{}`.
impl Encode for Schema<'_> {
    fn encode(&self, w: &mut Writer<'_>) {
        if self.fits_encoder(0) {
            self.write(w);
        } else {
            w.raw("{}");
        }
    }
}

impl fmt::Display for Schema<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        encoder::display(self, f)
    }
}

impl fmt::Debug for Schema<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        encoder::display(self, f)
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Schema<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{}", defmt::Display2Format(self));
    }
}
