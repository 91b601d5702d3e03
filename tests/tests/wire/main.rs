//! The typed views of `picomcp::wire`.

mod construction;
#[cfg(feature = "deprecated")]
mod deprecated;
mod errors;
mod official;
mod resumption;
mod sample;
mod tolerance;
mod types;

use picomcp::json::{self, Encode, Encoder, Value};

/// Parses a copy of `text` that lives as long as the test.
fn parsed(text: impl ToString) -> Value<'static> {
    json::parse(text.to_string().into_bytes().leak()).unwrap()
}

fn emitted_through(size: usize, view: &dyn Encode) -> String {
    let (mut encoder, mut buffer, mut text) = (Encoder::new(view), vec![0; size], Vec::new());
    while let Some(chunk) = encoder.next_chunk(&mut buffer).unwrap() {
        text.extend_from_slice(chunk);
    }
    String::from_utf8(text).unwrap()
}

/// What `view` writes through a 64-byte buffer, which other sizes must agree with.
fn emitted(view: &dyn Encode) -> serde_json::Value {
    let text = emitted_through(64, view);
    for size in [6, 7, 1 << 16] {
        assert_eq!(emitted_through(size, view), text, "through {size} bytes");
    }
    serde_json::from_str(&text).unwrap()
}
