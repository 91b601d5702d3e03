//! What is wrong with a value, in words that a model can act on.

use super::Schema;
use crate::json::reader::Reader;
use crate::json::{Encode, Kind, Value, Writer, encoder};
use core::fmt;

/// How many bytes of the sender's own text a message repeats.
const ECHO_LIMIT: usize = 40;

/// Why a value does not fit a [`Schema`].
///
/// It displays as one line, such as "`steps[2].duty`: expected an integer from 0 to 100, got 150",
/// with quotes, backslashes and control characters escaped as in JSON.
#[derive(Clone, Copy)]
pub struct Violation<'a> {
    root: Value<'a>,
    finding: Finding<'a>,
}

/// The value to blame. Its path is not kept, since its place in the buffer gives it away.
#[derive(Clone, Copy)]
pub(super) struct Finding<'a> {
    pub fault: Fault,
    pub schema: &'a Schema<'a>,
    pub value: Value<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    /// The value does not fit the schema.
    Mismatch,
    /// The value is an object without a property that the schema requires.
    Missing,
    /// The value's key is not among the schema's properties.
    Unknown,
    /// The value's key came before.
    Repeated,
}

impl<'a> Finding<'a> {
    pub(super) fn mismatch(schema: &'a Schema<'a>, value: Value<'a>) -> Self {
        Self {
            fault: Fault::Mismatch,
            schema,
            value,
        }
    }

    /// Checks a part of a container, which takes the blame if it does not fit.
    pub(super) fn descend(&mut self, schema: &'a Schema<'a>, value: Value<'a>) -> bool {
        *self = Self::mismatch(schema, value);
        (schema.rules.accepts)(schema, value, self)
    }
}

impl<'a> Violation<'a> {
    pub(super) fn new(root: Value<'a>, finding: Finding<'a>) -> Self {
        Self { root, finding }
    }

    /// Writes the message as the inside of a JSON string. It opens one list.
    pub(crate) fn write_text(&self, w: &mut Writer<'_>) {
        let Finding {
            fault,
            mut schema,
            value,
        } = self.finding;
        let mut named = self.write_path(w);
        if fault == Fault::Missing
            && let Some(property) = schema.first_missing(value)
        {
            write_key(w, named, property.name);
            (schema, named) = (property.schema, true);
        }
        w.raw(if named { "`: " } else { "" });
        w.raw(match fault {
            Fault::Mismatch => "",
            Fault::Missing => "missing; ",
            Fault::Unknown => "unknown name; ",
            Fault::Repeated => return w.raw("given twice"),
        });
        w.raw("expected ");
        (schema.rules.expected)(schema, w);
        if fault == Fault::Mismatch {
            w.raw(", got ");
            (schema.rules.got)(schema, value, w);
        }
    }

    /// Writes a backtick and the way from the root to the value, unless they are the same.
    fn write_path(&self, w: &mut Writer<'_>) -> bool {
        let target = self.finding.value.source().as_ptr();
        let mut container = self.root;
        let mut named = false;
        while container.source().as_ptr() != target {
            let keyed = container.kind() == Kind::Object;
            let mut reader = Reader::new(container);
            reader.bump();
            let mut index = 0usize;
            let key = loop {
                let key = keyed.then(|| reader.value());
                container = reader.value();
                let span = container.source().as_bytes().as_ptr_range();
                if span.is_empty() {
                    return named;
                } else if target < span.end {
                    break key.and_then(Value::as_str);
                }
                index += 1;
            };
            if let Some(key) = key {
                write_key(w, named, key);
            } else {
                w.raw(if named { "[" } else { "`[" });
                w.unsigned(index as u64);
                w.raw("]");
            }
            named = true;
        }
        named
    }
}

fn write_key(w: &mut Writer<'_>, after_another: bool, key: &str) {
    w.raw(if after_another { "." } else { "`" });
    write_excerpt(w, key);
}

fn write_excerpt(w: &mut Writer<'_>, text: &str) {
    let end = text.floor_char_boundary(ECHO_LIMIT);
    w.escaped_bytes(text.as_bytes().get(..end).unwrap_or_default());
    w.raw(if end < text.len() { "..." } else { "" });
}

/// Writes a name from the schema as one of a list.
pub(super) fn write_name(w: &mut Writer<'_>, name: &str) {
    w.raw(" `");
    w.escaped(name);
    w.raw("`");
}

/// Says briefly what a value is.
pub(super) fn write_value(_: &Schema<'_>, value: Value<'_>, w: &mut Writer<'_>) {
    if let Some(text) = value.as_str() {
        w.raw("the string `");
        write_excerpt(w, text);
        return w.raw("`");
    }
    write_excerpt(
        w,
        match value.kind() {
            Kind::Array => "an array",
            Kind::Object => "an object",
            _ => value.source(),
        },
    );
}

struct Text<'a>(Violation<'a>);

impl Encode for Text<'_> {
    fn encode(&self, w: &mut Writer<'_>) {
        self.0.write_text(w);
    }
}

impl fmt::Display for Violation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        encoder::display(&Text(*self), f)
    }
}

impl fmt::Debug for Violation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Violation<'_> {}

#[cfg(feature = "defmt")]
impl defmt::Format for Violation<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "{}", defmt::Display2Format(self));
    }
}
