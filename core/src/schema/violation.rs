//! What is wrong with a value, in words that a model can act on.

use super::node::{Fault, Finding, Schema};
use crate::json::index::Indexed;
use crate::json::{Encode, Value, Writer, encoder, search};
use crate::tuning;
use core::fmt;
use core::mem::replace;

/// How many bytes of the sender's own text a message repeats.
const ECHO_LIMIT: usize = 40;
/// More of the writer's steps than a message takes about the deepest value.
const MOST_STEPS: usize = 32 * crate::json::MAX_DEPTH;

/// Why a value does not fit a [`Schema`].
///
/// It displays as one line, such as "`steps[2].duty`: expected an integer from 0 to 100, got 150",
/// with quotes, backslashes and control characters escaped as in JSON.
#[derive(Clone, Copy)]
pub struct Violation<'a> {
    schema: &'a Schema<'a>,
    value: Value<'a>,
}

impl Schema<'_> {
    /// Checks `value`, and tells of the first thing wrong with it.
    ///
    /// Beyond what JSON Schema asks, it refuses a declared property given twice and whatever would
    /// overflow its Rust type, and takes `null` for an optional property as absent.
    pub fn validate<'v>(&'v self, value: Value<'v>) -> Result<(), Violation<'v>> {
        if self.accepts(value, Indexed::NONE) {
            Ok(())
        } else {
            Err(Violation::new(self, value))
        }
    }

    #[tuning::for_speed(inline(always))]
    #[tuning::for_size(inline(never))]
    pub(crate) fn accepts(&self, value: Value<'_>, indexed: Indexed<'_>) -> bool {
        let mut finding = Finding::mismatch(self, value);
        finding.indexed = indexed;
        (self.rules.accepts)(self, value, &mut finding)
    }
}

impl<'a> Violation<'a> {
    /// `value` must be known not to fit.
    pub(crate) fn new(schema: &'a Schema<'a>, value: Value<'a>) -> Self {
        Self { schema, value }
    }

    /// Writes the message as the inside of a JSON string. It opens one list.
    pub(crate) fn write_text(&self, w: &mut Writer<'_>) {
        // The fault is found by validating again, which the rest of a reply must not pay for.
        w.group(MOST_STEPS, |w| self.find_and_write(w));
    }

    fn find_and_write(&self, w: &mut Writer<'_>) {
        let mut finding = Finding::mismatch(self.schema, self.value);
        let mut has_path = false;
        let words = loop {
            finding.fault = Fault::Mismatch;
            (finding.schema.rules.accepts)(finding.schema, finding.value, &mut finding);
            match finding.fault {
                Fault::Mismatch => break "",
                Fault::Refused(write) => return write(finding.value, w),
                _ => {}
            }
            let follows = replace(&mut has_path, true);
            if !follows {
                w.byte(b'`');
            }
            if let Fault::Element(index, write_index) = finding.fault {
                write_index(index, w);
                continue;
            }
            if follows {
                w.byte(b'.');
            }
            write_excerpt(w, finding.key.as_bytes());
            match finding.fault {
                Fault::Missing => break "missing; ",
                Fault::Unknown => break "unknown name; ",
                Fault::Repeated => return w.raw("`: given twice"),
                _ => {}
            }
        };
        if has_path {
            w.raw("`: ");
        }
        w.raw(words);
        w.raw("expected ");
        let rules = finding.schema.rules;
        (rules.expected)(finding.schema, w);
        if let Fault::Mismatch = finding.fault {
            w.raw(", got ");
            (rules.got)(finding.schema, finding.value, w);
        }
    }
}

pub(super) fn write_excerpt(w: &mut Writer<'_>, bytes: &[u8]) {
    let mut end = bytes.len().min(ECHO_LIMIT);
    while search::byte_at(bytes, end) & 0xc0 == 0x80 {
        end -= 1;
    }
    w.escaped_bytes(search::within(bytes, 0..end));
    if end < bytes.len() {
        w.raw("...");
    }
}

pub(super) fn write_index(index: usize, w: &mut Writer<'_>) {
    w.byte(b'[');
    w.unsigned(index as u64);
    w.byte(b']');
}

/// Writes a name from the schema as one of a list.
pub(super) fn write_name(w: &mut Writer<'_>, name: &str) {
    w.raw(" `");
    w.escaped(name);
    w.byte(b'`');
}

pub(super) fn write_string(w: &mut Writer<'_>, text: &[u8]) {
    w.raw("the string `");
    write_excerpt(w, text);
    w.byte(b'`');
}

/// Says briefly what a value is.
pub(super) fn write_value(_: &Schema<'_>, value: Value<'_>, w: &mut Writer<'_>) {
    if let Some(text) = value.as_str() {
        return write_string(w, text.as_bytes());
    }
    write_excerpt(
        w,
        match value.source().as_bytes() {
            [b'[', ..] => "an array",
            [b'{', ..] => "an object",
            _ => value.source(),
        }
        .as_bytes(),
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
