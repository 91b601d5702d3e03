//! The notes, and `wait`.

use crate::{Server, call, request, text};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::time::Instant;

fn set(server: &mut Server, key: &str, value: &str) -> Value {
    server.ask(call(1, "note_set", json!({"key": key, "value": value})))
}

fn read(server: &mut Server, uri: &str) -> Value {
    server.ask(request(2, "resources/read", json!({"uri": uri})))
}

fn clear(response: Value) -> Value {
    let params = json!({"name": "note_clear", "inputResponses": {"Delete every note?": response}});
    request(3, "tools/call", params)
}

fn confirm(yes: bool) -> Value {
    json!({"action": "accept", "content": {"confirm": yes}})
}

fn wait(id: u32, ms: u32) -> Value {
    let params = json!({"name": "wait", "arguments": {"ms": ms}, "_meta": {"progressToken": id}});
    request(id, "tools/call", params)
}

#[test]
fn a_note_is_a_resource_a_prompt_and_a_completion() {
    let mut server = Server::start(&[]);
    for (key, value) in [("b", "old"), ("a~1", ""), ("b", "\"new\"\n")] {
        assert_eq!(
            text(&set(&mut server, key, value)),
            format!("Stored at note://{key}.")
        );
    }
    let contents = json!({"uri": "note://b", "mimeType": "text/plain", "text": "\"new\"\n"});
    assert_eq!(
        read(&mut server, "note://b")["result"]["contents"],
        json!([contents])
    );
    assert_eq!(
        read(&mut server, "note://a%7E1")["result"]["contents"][0]["text"],
        ""
    );
    assert_eq!(read(&mut server, "note://c")["error"]["code"], -32602);

    let prompt = |key| json!({"name": "summarize_note", "arguments": {"key": key}});
    let completing = json!({"ref": {"type": "ref/prompt", "name": "summarize_note"}, "argument": {"name": "key", "value": "a"}});
    #[rustfmt::skip]
    let cases = [
        ("resources/list", json!({}), "/result/resources/0/uri", json!("note://a~1")),
        ("resources/templates/list", json!({}), "/result/resourceTemplates/0/uriTemplate", json!("note://{key}")),
        ("prompts/get", prompt("b"), "/result/messages/1/content/resource", contents),
        ("prompts/get", prompt("c"), "/error/code", json!(-32602)),
        ("completion/complete", completing, "/result/completion/values", json!(["a~1"])),
    ];
    for (method, params, place, expected) in cases {
        let reply = server.ask(request(4, method, params));
        assert_eq!(reply.pointer(place), Some(&expected), "{reply}");
    }
}

#[test]
fn a_note_past_a_limit_is_refused_with_the_cause() {
    let mut server = Server::start(&[]);
    let long = "é".repeat(16385);
    for key in 0..256 {
        set(&mut server, &format!("{key:064}"), "");
    }
    for (key, value, cause) in [
        ("", "", "`key`"),
        ("a/b", "", "'/'"),
        (&"k".repeat(65), "", "64"),
        ("a", &long, "16384"),
        ("a", "", "full at 256"),
    ] {
        let reply = set(&mut server, key, value);
        assert!(
            reply["result"]["isError"] == true && text(&reply).contains(cause),
            "{reply}"
        );
    }
    assert!(text(&set(&mut server, &"0".repeat(64), &long[2..])).starts_with("Stored"));
}

#[test]
fn only_a_confirmation_clears_the_notes() {
    let mut server = Server::start(&[]);
    set(&mut server, "a", "kept");
    let asked = server.ask(call(3, "note_clear", json!({})));
    let schema =
        &asked["result"]["inputRequests"]["Delete every note?"]["params"]["requestedSchema"];
    assert_eq!(schema["properties"]["confirm"]["type"], "boolean");
    for no in [
        confirm(false),
        json!({"action": "decline"}),
        json!({"action": "cancel"}),
    ] {
        assert_eq!(text(&server.ask(clear(no))), "Nothing was deleted.");
    }
    assert_eq!(text(&server.ask(clear(confirm(true)))), "Notes deleted: 1.");
    assert_eq!(read(&mut server, "note://a")["error"]["code"], -32602);
}

#[test]
#[cfg(feature = "legacy")]
fn a_legacy_client_confirms_too() {
    let mut server = Server::start(&[]);
    let legacy =
        |method, params| json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}});
    server.ask(legacy("initialize", hello));
    let question = server.ask(legacy("tools/call", json!({"name": "note_clear"})));
    let reply =
        server.ask(json!({"jsonrpc": "2.0", "id": question["id"], "result": confirm(true)}));
    assert_eq!(text(&reply), "Notes deleted: 0.");
}

#[test]
fn changes_reach_a_silent_subscriber_until_a_graceful_end() {
    let mut server = Server::start(&[]);
    let filter = json!({"resourcesListChanged": true, "resourceSubscriptions": ["note://a"]});
    server.ask(request(
        9,
        "subscriptions/listen",
        json!({"notifications": filter}),
    ));
    for change in [
        call(1, "note_set", json!({"key": "a", "value": ""})),
        clear(confirm(true)),
    ] {
        server.send(change);
        let methods = [(); 3].map(|()| {
            server.receive().unwrap()["method"]
                .as_str()
                .unwrap_or("")
                .to_owned()
        });
        let expected = [
            "",
            "notifications/resources/list_changed",
            "notifications/resources/updated",
        ];
        assert!(BTreeSet::from(methods).iter().eq(expected));
    }
    let [result, cancellation] = server.finish().0.try_into().unwrap();
    assert_eq!(
        result["result"]["_meta"]["io.modelcontextprotocol/subscriptionId"],
        9
    );
    assert_eq!(cancellation["params"]["requestId"], 9);
}

#[test]
fn a_wait_reports_progress_and_is_finished_after_the_end_of_input() {
    let (mut server, start) = (Server::start(&[]), Instant::now());
    server.send(wait(1, 200));
    let (mut frames, _) = server.finish();
    assert!(start.elapsed().as_millis() >= 200);
    assert_eq!(text(&frames.pop().unwrap()), "Waited 200 ms.");
    let steps =
        (1..=10).map(|step| json!({"progressToken": 1, "progress": step * 20, "total": 200}));
    assert!(frames.iter().map(|frame| frame["params"].clone()).eq(steps));
}

#[test]
fn waits_leave_the_server_free_and_can_be_cancelled() {
    let mut server = Server::start(&[]);
    assert!(text(&server.ask(wait(99, 60_001))).contains("60000"));
    for id in 0..64 {
        server.send(call(id, "wait", json!({"ms": 60_000})));
    }
    assert_eq!(server.ask(wait(64, 0))["error"]["code"], -32603);
    assert_eq!(
        text(&server.ask(call(65, "echo", json!({"text": "free"})))),
        "free"
    );
    for id in 0..64 {
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}));
    }
    assert_eq!(
        text(&server.ask(call(66, "wait", json!({"ms": 0})))),
        "Waited 0 ms."
    );
    assert_eq!(server.finish(), (vec![], String::new()));
}
