//! A value of the wrong type gives an error that names the member.

use crate::parsed;
use picomcp::wire::*;
use serde_json::json;

#[test]
fn errors_in_frames_name_the_member() {
    for (members, expected) in [
        (r#""id":1,"method":"tools/call""#, "params.name: missing"),
        (
            r#""id":1,"method":"tools/call","params":{"name":5}"#,
            "params.name: expected a string",
        ),
        (
            r#""id":1,"method":"tools/call","params":{"name":"a","name":"b"}"#,
            "params.name: given twice",
        ),
        (
            r#""id":1,"method":"x","params":[]"#,
            "params: expected an object",
        ),
        (
            r#""id":null,"method":"x""#,
            "id: expected a string or an integer",
        ),
        (r#""id":1,"method":7"#, "method: expected a string"),
        (r#""id":1,"result":7"#, "result: expected an object"),
        (r#""result":{}"#, "id: missing"),
        (
            r#""id":1"#,
            "expected exactly one of method, result and error",
        ),
        (
            r#""id":1,"result":{},"error":{}"#,
            "expected exactly one of method, result and error",
        ),
        (
            r#""error":{"code":1e10,"message":""}"#,
            "error.code: expected a 32-bit integer",
        ),
        (
            r#""id":1,"method":"prompts/get","params":{"name":"a","arguments":{"x\u001b":1}}"#,
            r"params.arguments.x\u{1b}: expected a string",
        ),
    ] {
        let frame = parsed(format!(r#"{{"jsonrpc":"2.0",{members}}}"#));
        assert_eq!(Message::parse(frame).unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_refused_frame_still_gives_its_id() {
    let frame = parsed(r#"{"jsonrpc":"1.0","method":"x","id":4}"#);
    assert_eq!(
        Message::parse(frame).unwrap_err().to_string(),
        "jsonrpc: expected 2.0"
    );
    assert_eq!(RequestId::of(frame), Some(4.into()));
}

#[test]
fn an_item_is_checked_with_its_list() {
    let mut content = vec![json!({"type": "text", "text": ""}); 12];
    content.push(json!({"type": "image", "data": ""}));
    let error = CallToolResult::parse(parsed(json!({"content": content}))).unwrap_err();
    assert_eq!(
        (error.path(), error.cause()),
        ("content[12].mimeType", Cause::Missing)
    );
}

#[test]
fn a_long_path_keeps_its_inner_names() {
    let error_under = |key: &str| {
        let value = json!({key: {key: {"flag": 1}}});
        Map::<Map<Map<bool>>>::parse(parsed(value))
            .unwrap_err()
            .to_string()
    };
    let key = "é".repeat(24);
    assert_eq!(
        error_under(&key),
        format!("...{key}.flag: expected a boolean")
    );
    assert_eq!(error_under(&key.repeat(9)), "*.*.flag: expected a boolean");
}
