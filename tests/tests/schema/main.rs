//! Schemas, their validator and the derives.

mod built;
mod compile_errors;
mod defaults;
mod derive;
mod messages;
mod oracle;
mod results;
mod sizes;
mod tools;
mod types;

use picomcp::json::{self, Encode, Encoder};
use picomcp::schema::Schema;

/// The schema's JSON, which must be the same through a buffer of any size.
fn emitted(schema: &Schema) -> serde_json::Value {
    let whole = schema.to_string();
    for size in [6, 7, 64] {
        assert_eq!(
            encode(schema, size),
            whole.as_bytes(),
            "through {size} bytes"
        );
    }
    serde_json::from_str(&whole).unwrap_or_else(|error| panic!("{error} in {whole}"))
}

fn encode(value: &dyn Encode, size: usize) -> Vec<u8> {
    let (mut encoder, mut buffer, mut all) = (Encoder::new(value), vec![0; size], Vec::new());
    while let Some(chunk) = encoder.next_chunk(&mut buffer).unwrap() {
        all.extend_from_slice(chunk);
    }
    all
}

/// Parses `text` into a buffer that lives as long as the test.
fn parsed(text: &str) -> json::Value<'static> {
    json::parse(text.as_bytes().to_vec().leak()).unwrap()
}

fn verdict(schema: &Schema, text: &str) -> Result<(), String> {
    schema
        .validate(parsed(text))
        .map_err(|violation| violation.to_string())
}
