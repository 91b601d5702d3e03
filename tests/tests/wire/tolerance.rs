//! What peers add, and what they leave out.

use crate::types::trip;
use crate::{emitted, parsed};
use picomcp::wire::*;
use serde_json::json;

#[test]
fn unknown_members_are_reachable_and_survive_an_edit() {
    let mut frame = json!({"jsonrpc": "2.0", "id": 1, "hop": 2, "method": "tools/call", "params": {
        "name": "old", "task": {"ttl": 5}, "_meta": {"traceparent": "00-ab", "progressToken": "p"},
    }});
    let mut request = Request::parse(parsed(&frame)).unwrap();
    let RequestParams::CallTool(call) = &mut request.params else {
        panic!("{request:?}")
    };
    assert_eq!(
        Vec::from_iter(call.extra.iter().map(|(key, _)| key)),
        ["task"]
    );
    let meta = call.meta.as_mut().unwrap();
    assert_eq!(
        meta.extra.get("traceparent").unwrap().as_str(),
        Some("00-ab")
    );

    meta.progress_token = None;
    call.name = "new";
    request.id = 8.into();
    frame["id"] = json!(8);
    frame["params"]["name"] = json!("new");
    frame["params"]["_meta"] = json!({"traceparent": "00-ab"});
    assert_eq!(emitted(&request), frame);
}

#[test]
fn unknown_methods_content_names_and_result_types_survive() {
    type Call = Outcome<'static, CallToolResult<'static>>;
    let task = json!({"resultType": "task", "taskId": "t"});
    let video = json!({"content": [{"type": "video", "url": "v"}]});
    let robot = json!({"audience": ["user", "robot"]});
    let get = json!({"jsonrpc": "2.0", "id": 1, "method": "tasks/get", "params": {"taskId": "t"}});
    for (trip, value) in [
        (trip::<Call>(&task.to_string()), task),
        (trip::<Call>(&video.to_string()), video),
        (trip::<Annotations>(&robot.to_string()), robot),
        (trip::<Message>(&get.to_string()), get),
    ] {
        assert_eq!(trip.emitted, value);
        assert_eq!(trip.untyped, ["Other"]);
    }
    assert_eq!(Role::Other("user"), Role::User);
}

#[test]
fn a_legacy_result_is_complete_and_gains_nothing() {
    let outcome = Outcome::<ReadResourceResult>::parse(parsed(r#"{"contents":[]}"#)).unwrap();
    let Outcome::Complete(result) = outcome else {
        panic!("{outcome:?}")
    };
    assert_eq!(result.result_type.unwrap_or_default(), ResultType::Complete);
    assert_eq!(result.to_string(), r#"{"contents":[]}"#);
}

/// The changes inside the list also show that its items are written from their fields.
#[test]
fn null_is_absent_unless_it_is_a_value() {
    let text = r#"{"isError":null,"structuredContent":null,"content":[{"text":"a","_meta":null,"type":"text"}]}"#;
    assert_eq!(
        CallToolResult::parse(parsed(text)).unwrap().to_string(),
        r#"{"content":[{"type":"text","text":"a"}],"structuredContent":null}"#
    );
}

#[test]
fn absent_params_stay_absent_until_something_is_set() {
    let text = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;
    let mut request = Request::parse(parsed(text)).unwrap();
    assert_eq!(request.to_string(), text);
    request.params = RequestParams::ListTools(PaginatedRequestParams::new().cursor("2"));
    assert_eq!(emitted(&request)["params"], json!({"cursor": "2"}));
}

#[test]
fn frames_are_classified() {
    let frame =
        |members| Message::parse(parsed(format!(r#"{{"jsonrpc":"2.0",{members}}}"#))).unwrap();
    assert!(
        matches!(frame(r#""method":"ping","id":0"#), Message::Request(r) if r.params.method() == "ping")
    );
    assert!(matches!(
        frame(r#""method":"ping""#),
        Message::Notification(_)
    ));
    assert!(
        matches!(frame(r#""id":"0","result":{},"error":null"#), Message::Result(r) if r.id == "0".into())
    );
    let Message::Error(response) =
        frame(r#""id":null,"error":{"code":-32022,"message":"m","data":5}"#)
    else {
        panic!("not an error");
    };
    assert_eq!(response.id, None);
    assert!(
        matches!(response.error.data, Some(ErrorData::Other(data)) if data.as_i64() == Some(5))
    );
}

#[test]
fn deprecated_content_is_reachable_with_or_without_its_feature() {
    let capabilities = ClientCapabilities::parse(parsed(r#"{"roots":{}}"#)).unwrap();
    assert!(capabilities.extra.get("roots").is_some());
    assert_eq!(
        capabilities.extra.iter().count(),
        usize::from(!cfg!(feature = "deprecated"))
    );
    assert_eq!(capabilities.to_string(), r#"{"roots":{}}"#);
}
