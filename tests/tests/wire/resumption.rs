//! Long and deep values through small buffers.

use crate::{emitted, parsed};
use picomcp::wire::*;
use serde_json::json;

#[test]
fn long_items_and_members_come_out_whole() {
    // The lengths straddle the point at which an item is copied rather than read again.
    for length in (2000..2060).step_by(20).chain([50_000]) {
        let long = "é\n".repeat(length / 4);
        let block = |text: &str| json!({"type": "text", "text": text, "x": [text]});
        let result = json!({
            "a": long, "b": 1, "c": {"long": long}, long.clone(): 2,
            "content": [block(&long), block("short"), block(&long[..length / 4 / 2 * 3]), block(&long)],
            "structuredContent": [long],
        });
        for text in [result.to_string(), format!("{result:#}")] {
            assert_eq!(
                emitted(&CallToolResult::parse(parsed(&text)).unwrap()),
                result
            );
            assert_eq!(emitted(&Object::parse(parsed(&text)).unwrap()), result);
        }
    }
}

#[test]
fn slices_nest_deeper_than_the_writer_keeps_places() {
    let (mut value, mut expected) = (Json::NULL, json!(null));
    for _ in 0..20 {
        let items = vec![1.into(), value, "two".into()].leak();
        value = Json::object(vec![("key", Json::array(items)), ("last", true.into())].leak());
        expected = json!({"key": [1, expected, "two"], "last": true});
    }
    assert_eq!(emitted(&value), expected);
}
