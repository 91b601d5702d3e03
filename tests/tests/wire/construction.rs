//! Messages built from slices and strings.

use crate::emitted;
use picomcp::wire::*;
use serde_json::json;

#[test]
fn a_call_with_answers_and_a_trace() {
    let pins = [4.into(), 2.5.into(), Json::NULL];
    let arguments = [("pins", Json::array(&pins)), ("say \"", "a\nb".into())];
    let form = [("confirm", true.into())];
    let answers = [(
        "sure",
        ElicitResult::new(ElicitAction::Accept)
            .content(&form)
            .into(),
    )];
    let trace = [("traceparent", "00-ab-cd-01".into())];
    let meta =
        RequestMeta::modern(ClientCapabilities::new().elicitation(ElicitationCapability::new()));
    let call = CallToolRequestParams::new("set")
        .arguments(&arguments)
        .input_responses(&answers)
        .meta(meta.progress_token(9).extra(&trace));
    assert_eq!(
        emitted(&Request::new("a", RequestParams::CallTool(call))),
        json!({"jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": {
            "name": "set",
            "arguments": {"pins": [4, 2.5, null], "say \"": "a\nb"},
            "inputResponses": {"sure": {"action": "accept", "content": {"confirm": true}}},
            "_meta": {
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
                "progressToken": 9,
                "traceparent": "00-ab-cd-01",
            },
        }})
    );
}

#[test]
fn a_new_result_has_what_the_schema_requires() {
    let schema = [("type", "object".into())];
    let tools = [Tool::new("reboot", &schema).description("Restarts")];
    assert_eq!(
        emitted(&ResultResponse::new(3, ListToolsResult::new(&tools))),
        json!({"jsonrpc": "2.0", "id": 3, "result": {
            "resultType": "complete", "ttlMs": 0, "cacheScope": "private",
            "tools": [{"name": "reboot", "description": "Restarts", "inputSchema": {"type": "object"}}],
        }})
    );
}

#[test]
fn a_question_with_a_form() {
    let fields = [(
        "speed",
        SingleSelectEnumSchema::new()
            .values(&["low", "high"])
            .into(),
    )];
    let form = ElicitRequestFormParams::new(
        "How fast?",
        RequestedSchema::new(&fields).required(&["speed"]),
    );
    let questions = [("fan", InputRequest::new(RequestParams::Elicit(form.into())))];
    assert_eq!(
        emitted(&InputRequiredResult::new().input_requests(&questions)),
        json!({"resultType": "input_required", "inputRequests": {"fan": {
            "method": "elicitation/create",
            "params": {"mode": "form", "message": "How fast?", "requestedSchema": {
                "type": "object",
                "properties": {"speed": {"type": "string", "enum": ["low", "high"]}},
                "required": ["speed"],
            }},
        }}})
    );
}

#[test]
fn an_error_with_data() {
    let data = ErrorData::UnsupportedVersion(UnsupportedVersionData::new(&["2026-07-28"], "1"));
    let error = Error::new(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION, "No").data(data);
    assert_eq!(
        emitted(&ErrorResponse::new(error).id(1)),
        json!({"jsonrpc": "2.0", "id": 1, "error": {
            "code": -32022, "message": "No", "data": {"supported": ["2026-07-28"], "requested": "1"},
        }})
    );
}

#[test]
fn a_field_that_is_set_wins_over_an_extra_member() {
    let extra = [
        ("name", "old".into()),
        ("title", "T".into()),
        ("x", 1.into()),
    ];
    let argument = PromptArgument::new("new").extra(&extra);
    assert_eq!(argument.to_string(), r#"{"name":"new","title":"T","x":1}"#);
    assert_eq!(
        Annotations::new().extra(&extra[1..]).to_string(),
        r#"{"title":"T","x":1}"#
    );
}

#[test]
fn numbers_are_always_json() {
    for (number, text) in [
        (50.0, "50"),
        (-0.25, "-0.25"),
        (1e300, "1e300"),
        (f64::NAN, "null"),
    ] {
        assert_eq!(Json::from(number).to_string(), text);
    }
}

#[test]
fn built_values_read_like_parsed_ones() {
    let members = [("n", 2.0.into()), ("s", "x".into()), ("b", true.into())];
    let built = Json::object(&members);
    for value in [built, crate::parsed(built).into()] {
        let member = |key| value.get(key).unwrap();
        assert_eq!(
            (member("n").as_i64(), member("n").as_f64()),
            (Some(2), Some(2.0))
        );
        assert_eq!(
            (member("s").as_str(), member("s").as_i64()),
            (Some("x"), None)
        );
        assert_eq!(member("b").as_bool(), Some(true));
        assert!(value.get("absent").is_none());
    }
}
