//! The rules for ids and progress tokens.

use crate::json::Value;
use crate::tuning;

/// Whether `value` can be an id or a progress token: a string, or a whole number of any size.
#[tuning::for_speed(inline)]
pub fn is_id(value: Value<'_>) -> bool {
    match value.as_number() {
        Some(number) => number.is_whole(),
        None => value.as_str().is_some(),
    }
}

/// Whether two ids name the same request, however each was spelt.
pub fn same_id(a: Value<'_>, b: Value<'_>) -> bool {
    match (a.as_number(), b.as_number()) {
        (Some(a), Some(b)) => {
            a.as_str() == b.as_str() || a.to_i64().is_some_and(|a| Some(a) == b.to_i64())
        }
        _ => a.as_str().is_some_and(|a| Some(a) == b.as_str()),
    }
}
