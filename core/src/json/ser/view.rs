//! Parsed JSON as a serde value.

use crate::json::Value;
use serde::ser::{Error, Serialize, Serializer};

/// A number is written as a 64-bit integer if it is spelt as one, and otherwise as a double.
impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(text) = self.as_str() {
            serializer.serialize_str(text)
        } else if let Some(members) = self.as_object() {
            serializer.collect_map(members)
        } else if let Some(elements) = self.as_array() {
            serializer.collect_seq(elements)
        } else if let Some(flag) = self.as_bool() {
            serializer.serialize_bool(flag)
        } else if let Some(number) = self.as_number() {
            let is_integer = number
                .as_str()
                .bytes()
                .all(|byte| matches!(byte, b'-' | b'0'..=b'9'));
            match (is_integer, number.to_u64(), number.to_i64()) {
                (true, Some(value), _) => serializer.serialize_u64(value),
                (true, _, Some(value)) => serializer.serialize_i64(value),
                _ => {
                    let overflow = || S::Error::custom("a number overflows a double");
                    serializer.serialize_f64(number.to_f64().ok_or_else(overflow)?)
                }
            }
        } else {
            serializer.serialize_unit()
        }
    }
}
