//! Finds the arguments that `x-mcp-header` mirrors into HTTP headers.

use super::Schema;
use super::annotation::Note;
use super::node::{Shape, Visit, VisitRaw};
use super::raw_json::{Members, member};
use crate::json::{self, Value};
use crate::texts::same;

const KEYWORD: &str = "x-mcp-header";
/// The longest key with escapes, as written in a raw schema, that can be looked up.
const ESCAPED_KEY_LIMIT: usize = 256;

impl<'s> Schema<'s> {
    /// Calls `visit` with each header's name (without `Mcp-Param-`), that name as the schema spells
    /// it, and its argument or `null`. Nested objects and raw schemas are searched too.
    pub(crate) fn visit_headers<'v>(&self, arguments: Value<'v>, visit: &mut Visit<'_, 's, 'v>) {
        if let Shape::Raw {
            json,
            headers: Some(visit_raw),
            ..
        } = self.shape
        {
            return visit_raw(json.as_bytes(), arguments, visit);
        }
        for property in self.properties() {
            let argument = || arguments.get(property.name).unwrap_or(Value::NULL);
            for annotation in property.annotations {
                if let Note::Header(name) = annotation.note {
                    visit(name, name, argument());
                }
            }
            if let Shape::Object { .. } | Shape::Raw { .. } = property.schema.shape {
                property.schema.visit_headers(argument(), visit);
            }
        }
    }
}

/// Only a raw schema that names a header links the code that searches one.
pub(super) const fn visitor_of(mut schema: &[u8]) -> Option<VisitRaw> {
    while let (Some((start, _)), [_, rest @ ..]) = (schema.split_at_checked(KEYWORD.len()), schema)
    {
        if same(start, KEYWORD.as_bytes()) {
            return Some(visit_raw);
        }
        schema = rest;
    }
    None
}

fn visit_raw<'s, 'v>(schema: &'s [u8], argument: Value<'v>, visit: &mut Visit<'_, 's, 'v>) {
    if let Some(string @ [_, spelling @ .., _]) = member(schema, KEYWORD) {
        let spelling = str::from_utf8(spelling).unwrap_or_default();
        with_text(string, &mut |name| visit(name, spelling, argument));
    }
    let mut properties = Members(member(schema, "properties").unwrap_or_default());
    while let Some((key, schema)) = properties.next() {
        let mut part = None;
        with_text(key, &mut |key| part = argument.get(key));
        visit_raw(schema, part.unwrap_or(Value::NULL), visit);
    }
}

/// Calls `read` with the text of a JSON string, if `string` is one.
#[inline(never)]
fn with_text(string: &[u8], read: &mut dyn FnMut(&str)) {
    let mut buffer = [0; ESCAPED_KEY_LIMIT];
    let text = match string {
        [b'"', plain @ .., b'"'] if !plain.contains(&b'\\') => str::from_utf8(plain).ok(),
        _ => buffer.get_mut(..string.len()).and_then(|copy| {
            copy.copy_from_slice(string);
            json::parse(copy).ok()?.as_str()
        }),
    };
    if let Some(text) = text {
        read(text);
    }
}
