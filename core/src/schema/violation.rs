//! What is wrong with a value, in words that a model can act on.

use super::Schema;
use crate::json::reader::Reader;
use crate::json::{Encode, Value, Writer, encoder, search};
use core::fmt;
use core::mem::replace;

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
        let missing = (fault == Fault::Missing)
            .then(|| schema.first_missing(value))
            .flatten();
        // What goes before the next key.
        let mut lead = "`";
        self.write_path(&mut lead, w);
        if let Some(property) = missing {
            write_key(w, &mut lead, property.name);
            schema = property.schema;
        }
        if lead != "`" {
            w.raw("`: ");
        }
        if fault == Fault::Repeated {
            return w.raw("given twice");
        }
        if fault != Fault::Mismatch {
            w.raw(if missing.is_some() {
                "missing; "
            } else {
                "unknown name; "
            });
        }
        w.raw("expected ");
        (schema.rules.expected)(schema, w);
        if fault == Fault::Mismatch {
            w.raw(", got ");
            (schema.rules.got)(schema, value, w);
        }
    }

    /// Writes the way from the root to the value.
    fn write_path(&self, lead: &mut &str, w: &mut Writer<'_>) {
        let target = self.finding.value.source().as_ptr();
        let mut container = self.root;
        while container.source().as_ptr() != target {
            let keyed = container.is_object();
            let mut reader = Reader::new(container);
            reader.bump();
            let mut index = 0usize;
            let mut previous;
            // An object's keys count as its parts here.
            loop {
                (previous, container) = (container, reader.value());
                let span = container.source().as_bytes().as_ptr_range();
                if span.is_empty() {
                    return;
                } else if target < span.end {
                    break;
                }
                index += 1;
            }
            if keyed {
                write_key(w, lead, previous.as_str().unwrap_or_default());
            } else {
                w.raw(if replace(lead, ".") == "`" { "`[" } else { "[" });
                w.unsigned(index as u64);
                w.byte(b']');
            }
        }
    }
}

fn write_key(w: &mut Writer<'_>, lead: &mut &str, key: &str) {
    w.raw(replace(lead, "."));
    write_excerpt(w, key);
}

fn write_excerpt(w: &mut Writer<'_>, text: &str) {
    let bytes = text.as_bytes();
    if bytes.len() <= ECHO_LIMIT {
        return w.escaped_bytes(bytes);
    }
    let mut end = ECHO_LIMIT;
    while search::byte_at(bytes, end) & 0xc0 == 0x80 {
        end -= 1;
    }
    w.escaped_bytes(search::within(bytes, 0..end));
    w.raw("...");
}

/// Writes a name from the schema as one of a list.
pub(super) fn write_name(w: &mut Writer<'_>, name: &str) {
    w.raw(" `");
    w.escaped(name);
    w.byte(b'`');
}

/// Says briefly what a value is.
pub(super) fn write_value(_: &Schema<'_>, value: Value<'_>, w: &mut Writer<'_>) {
    if let Some(text) = value.as_str() {
        w.raw("the string `");
        write_excerpt(w, text);
        return w.byte(b'`');
    }
    write_excerpt(
        w,
        match value.source().as_bytes() {
            [b'[', ..] => "an array",
            [b'{', ..] => "an object",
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
