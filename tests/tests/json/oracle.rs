//! Comparison with serde_json.

use picomcp::json::{self, Kind, Value};
use serde_json::Value as Tree;

/// Reads a value through its accessors alone.
fn walk(value: Value<'_>) -> Tree {
    match value.kind() {
        Kind::Null => Tree::Null,
        Kind::Bool => value.as_bool().unwrap().into(),
        Kind::Number => value.as_number().unwrap().as_str().parse().unwrap(),
        Kind::String => value.as_str().unwrap().into(),
        Kind::Array => value.as_array().unwrap().map(walk).collect(),
        Kind::Object => value
            .as_object()
            .unwrap()
            .map(|(k, v)| (k, walk(v)))
            .collect(),
    }
}

/// Checks that both parsers refuse `text` or read the same from it, and says whether they read it.
pub fn agree(text: &[u8]) -> bool {
    agree_at(text, 0)
}

/// As [`agree`], with the text `offset` bytes into its allocation.
pub fn agree_at(text: &[u8], offset: usize) -> bool {
    let mut buffer = [&vec![b'"'; offset], text].concat();
    let shown = text.escape_ascii();
    match (
        json::parse(&mut buffer[offset..]),
        serde_json::from_slice::<Tree>(text),
    ) {
        (Ok(ours), Ok(theirs)) => {
            assert_eq!(walk(ours), theirs, "{shown}");
            assert_eq!(ours.deserialize::<Tree>().as_ref(), Ok(&theirs), "{shown}");
            assert_eq!(ours.to_string().parse::<Tree>().unwrap(), theirs, "{shown}");
            true
        }
        (Err(error), Err(_)) => {
            assert!(error.offset() <= text.len(), "{shown}");
            false
        }
        // serde_json refuses numbers beyond an `f64` as it parses, and we as we convert.
        (Ok(ours), Err(error)) if error.to_string().starts_with("number out of range") => {
            assert!(ours.deserialize::<Tree>().is_err(), "{shown}");
            false
        }
        (ours, theirs) => panic!("{shown}: we say {ours:?}, serde_json {theirs:?}"),
    }
}
