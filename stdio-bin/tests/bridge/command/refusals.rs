//! What is sent again, and what is not.

use serde_json::{Value, json};

use super::{Engine, connected};
use crate::frames::*;

const CODEX: &str = include_str!("../host-frames/codex-0.177.3.jsonl");
const CLAUDE_CODE: &str = include_str!("../host-frames/claude-code-2.1.358.jsonl");

fn with_meta(mut request: Value, key: &str, length: usize) -> Value {
    request["params"]["_meta"][key] = json!("m".repeat(length));
    request
}

#[test]
fn real_hosts_can_call_an_engine_with_a_1_kib_frame() {
    for frames in [CODEX, CLAUDE_CODE] {
        let (_engine, mut host) = Engine::start();
        host.write(frames);
        let [discovery, list, sum] = [host.next(), host.next(), host.next()];
        assert!(discovery["result"]["supportedVersions"].is_array());
        assert!(list["result"]["tools"].is_array(), "{list}");
        assert_eq!(sum["result"]["content"][0]["text"], "5", "{sum}");
        assert!(host.close().success());
    }
}

#[test]
fn only_foreign_meta_is_dropped_only_where_needed_and_the_limit_is_remembered() {
    let (device, mut host, _) = connected(&[]);
    device.board().frame_limit = Some(1024);
    for (id, length) in [(1, 2000), (2, 2000), (3, 10)] {
        let request = with_meta(call(id, "echo", 0), "com.example.mcp/turn", length);
        let request = with_meta(with_meta(request, "traceparent", 5), "dev.mcp/x", 5);
        assert_ran(&host.ask(request), id);
    }
    let calls = device.board().received("tools/call");
    let has = |key: &str| {
        Vec::from_iter(
            calls[1..]
                .iter()
                .map(|call| !call["params"]["_meta"][key].is_null()),
        )
    };
    assert_eq!(has("com.example.mcp/turn"), [true, false, false, true]);
    for key in [REVISION, "traceparent", "dev.mcp/x", "progressToken"] {
        assert_eq!(has(key), [true; 4], "{key}");
    }
    assert_eq!(device.board().runs, [0, 1, 2, 3]);
}

#[test]
fn a_request_that_still_does_not_fit_is_told_which_arguments_are_too_long() {
    let (_engine, mut host) = Engine::start();
    let request = |arguments| {
        let params = json!({"name": "echo", "arguments": arguments});
        with_meta(modern(legacy(1, "tools/call", params)), "turn", 5000)
    };
    let long = |length| "x".repeat(length);
    let reply = host.ask(request(
        json!({"a": 1, "text": long(2000), "more": long(1500)}),
    ));
    assert_failed(&reply, "tooLong", false);
    assert_eq!(reply["error"]["code"], -32600);
    let message = reply["error"]["message"].as_str().unwrap();
    let named = "takes 1024. Shorten these arguments: `text` (2002 bytes), `more` (1502 bytes).";
    assert!(message.contains(named), "{message}");

    let reply = host.ask(modern(legacy(
        2,
        "resources/read",
        json!({"uri": long(2000)}),
    )));
    assert!(
        reply
            .to_string()
            .contains("parameters: `uri` (2002 bytes)."),
        "{reply}"
    );
    let reply = host.ask(request(json!({"text": "short"})));
    assert_eq!(reply["result"]["content"][0]["text"], "short");
}

#[test]
fn the_bridges_own_progress_token_never_makes_a_request_too_long() {
    let (device, mut host, _) = connected(&[]);
    let mut sent = call(1, "echo", 0);
    sent["id"] = json!(100_000_000);
    device.board().frame_limit = Some(sent.to_string().len());
    assert_ran(&host.ask(call(1, "echo", 0)), 1);
}

#[test]
fn a_handler_that_imitates_a_refusal_runs_once_and_its_error_is_the_reply() {
    let (device, mut host, _) = connected(&[]);
    host.send(handshake());
    host.next();
    let errors = [
        json!({"code": -32700, "message": "invalid JSON at offset 40"}),
        json!({"code": -32602, "message": "no", "data": {"handshake": "missing"}}),
        too_long(1024),
        too_long(3),
        too_long(usize::MAX),
    ];
    for (id, error) in (1..).zip(errors) {
        let request = with_argument(legacy_call(id, "refuse", 0), "error", error.clone());
        assert_eq!(host.ask(with_meta(request, "turn", 2000))["error"], error);
        assert_eq!(device.board().runs, Vec::from_iter(0..=id));
    }
    assert_eq!(device.board().count("initialize"), 1);
}
