//! A node of the schema tree.

use super::Property;
use super::const_for::const_for;
use super::limits::{FloatRange, IntegerRange, Length};
use crate::json::index::Indexed;
use crate::json::writer::MAX_LISTS;
use crate::json::{Encode, Kind, Value, Writer, encoder};
use core::fmt;

/// What a JSON value must be. It displays as JSON Schema, with no `$ref` or type arrays.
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
    /// Rewrites the scanned text of one value. See [`Schema::coerce`].
    pub coerce: fn(&Schema<'_>, &mut [u8]),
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
    Streamed(Streaming),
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
    Any,
    Tuple {
        items: &'a [&'a Schema<'a>],
        lists: u8,
    },
    #[cfg_attr(not(feature = "alloc"), expect(dead_code))]
    Map {
        keys: &'a Schema<'a>,
        values: &'a Schema<'a>,
        length: Length,
        lists: u8,
    },
    /// With a `tag`, each variant is an object whose first property is that, with one choice.
    Union {
        variants: &'a [&'a Schema<'a>],
        tag: Option<&'a Property<'a>>,
        lists: u8,
    },
    Raw {
        json: &'a str,
        describes_object: bool,
        #[cfg(feature = "http")]
        headers: Option<VisitRaw>,
    },
}

/// How an argument that is handed on in pieces is encoded, and the most bytes that it may decode to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Streaming {
    pub(crate) is_base64: bool,
    pub(crate) capacity: usize,
}

/// Takes a header's name, that name as the schema spells it, and its argument.
#[cfg(feature = "http")]
pub(super) type Visit<'f, 's, 'v> = dyn FnMut(&str, &'s str, Value<'v>) + 'f;

/// Finds the headers in the text of a raw schema.
#[cfg(feature = "http")]
pub(super) type VisitRaw = for<'s, 'v> fn(&'s [u8], Value<'v>, &mut Visit<'_, 's, 'v>);

/// Which of its own parts a container blames. A message asks each container on the way down.
pub(super) struct Finding<'a> {
    pub fault: Fault,
    pub key: &'a str,
    pub schema: &'a Schema<'a>,
    pub value: Value<'a>,
    /// An object that need not be walked.
    pub indexed: Indexed<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Fault {
    /// The value itself does not fit the schema.
    Mismatch,
    /// The member `key` is that value, and does not fit that schema.
    Member,
    /// The same of the element at an index. Only arrays name the code that writes one.
    Element(usize, fn(usize, &mut Writer<'_>)),
    /// The property `key`, which has that schema, is required.
    Missing,
    /// The `key` is not among the schema's properties.
    Unknown,
    /// The `key` came before.
    Repeated,
    /// The arguments fit, but their Rust type refused them. This writes the whole message.
    Refused(fn(Value<'_>, &mut Writer<'_>)),
}

impl<'a> Finding<'a> {
    pub(super) fn mismatch(schema: &'a Schema<'a>, value: Value<'a>) -> Self {
        Self {
            fault: Fault::Mismatch,
            key: "",
            schema,
            value,
            indexed: Indexed::NONE,
        }
    }

    /// Blames the member `key`, and returns the verdict that follows from that.
    pub(super) fn blame(&mut self, fault: Fault, key: &'a str, schema: &'a Schema<'a>) -> bool {
        (self.fault, self.key, self.schema) = (fault, key, schema);
        false
    }
}

impl<'a> Schema<'a> {
    pub(super) const fn properties(&self) -> &'a [Property<'a>] {
        match self.shape {
            Shape::Object { properties, .. } => properties,
            _ => &[],
        }
    }

    /// Rewrites `value`, the scanned text of exactly one value, into what its sender meant: `"19"`
    /// becomes `19` where the schema wants a number, likewise for a boolean, and `[]` becomes `{}`
    /// where it wants an object. The text keeps its length, and is still to be validated.
    pub(crate) fn coerce(&self, value: &mut [u8]) {
        (self.rules.coerce)(self, value);
    }

    /// The JSON type of every value that fits, if they share one.
    pub(super) const fn kind(&self) -> Option<Kind> {
        Some(match self.shape {
            Shape::Boolean => Kind::Bool,
            Shape::Integer { .. } | Shape::Float { .. } => Kind::Number,
            Shape::String { .. } | Shape::Base64 { .. } | Shape::Streamed(_) | Shape::Choice(_) => {
                Kind::String
            }
            Shape::Array { .. } | Shape::Tuple { .. } => Kind::Array,
            Shape::Object { .. }
            | Shape::Map { .. }
            | Shape::Union { tag: Some(_), .. }
            | Shape::Raw {
                describes_object: true,
                ..
            } => Kind::Object,
            Shape::Any | Shape::Union { .. } | Shape::Raw { .. } => return None,
        })
    }

    /// The [`lists`](Self::lists) of a node that writes `parts` as a list.
    pub(super) const fn lists_around(parts: &[&Self]) -> u8 {
        let mut deepest = 0;
        const_for!(part in parts => {
            if part.lists() > deepest {
                deepest = part.lists();
            }
        });
        deepest.saturating_add(1)
    }

    pub(super) const fn lists(&self) -> u8 {
        match self.shape {
            Shape::Array { lists, .. }
            | Shape::Object { lists, .. }
            | Shape::Tuple { lists, .. }
            | Shape::Map { lists, .. }
            | Shape::Union { lists, .. } => lists,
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
