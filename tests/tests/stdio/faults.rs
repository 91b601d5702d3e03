//! An ordinary mistake costs no more than its own call.

use crate::{Server, call, folder, gist, request};
use serde_json::{Value, json};
use std::process::Command;

const PANICKED: &str = "-32603 the work on this call panicked";

fn start() -> Server {
    Server::start(&mut Command::new(env!("CARGO_BIN_EXE_stdio-faults")))
}

/// Sends the calls together and ends the input. Gives the replies, whether the exit was clean, and stderr.
fn burst(names: &[&str]) -> (Vec<String>, bool, String) {
    let mut server = start();
    server.send(
        names
            .iter()
            .enumerate()
            .map(|(id, name)| call(id, name, json!({}))),
    );
    let (frames, is_clean, stderr) = server.finish();
    (frames.iter().map(gist).collect(), is_clean, stderr)
}

fn listed(server: &mut Server, name: &str) -> Value {
    let list = server.ask(request(0, "tools/list", json!({})));
    let tools = list["result"]["tools"].as_array().unwrap();
    tools
        .iter()
        .find(|tool| tool["name"] == name)
        .unwrap()
        .clone()
}

#[test]
fn text_in_an_err_is_a_failure() {
    assert_eq!(start().call("refuse", json!({})), "failure: no");
}

#[test]
fn a_finished_reply_does_not_wait_for_the_next_handler() {
    for more in 0..2 {
        let (mut server, until) = (start(), folder("slow").join("go"));
        let calls = [
            call(1, "quick", json!({})),
            call(2, "slow", json!({"until": until})),
            call(3, "quick", json!({})),
        ];
        server.send(calls.into_iter().take(2 + more));
        assert_eq!(gist(&server.receive().unwrap()), "quick");
        std::fs::write(until, "").unwrap();
        assert_eq!(gist(&server.receive().unwrap()), "slow");
    }
}

#[test]
fn a_panic_costs_its_own_call() {
    let (replies, is_clean, stderr) = burst(&["quick", "panic", "quick", "panic"]);
    let lost = "-32603 no handler finished a reply";
    assert_eq!(replies, ["quick", lost, "quick", lost]);
    assert!(is_clean && stderr.contains("as planned"));
}

#[test]
fn finished_replies_are_out_before_an_abort_or_an_exit() {
    let (replies, is_clean, _) = burst(&["quick", "quick", "abort", "quick"]);
    assert_eq!((replies, is_clean), (vec!["quick".to_owned(); 2], false));
    assert_eq!(burst(&["quick", "exit"]).0, ["quick", "bye"]);
}

#[test]
fn a_deferred_call_fails_alone_when_its_work_panics() {
    let mut server = start();
    server.send([call(1, "defer", json!({"then": "Waits"}))]);
    for then in [
        "HandlerPanics",
        "ThreadPanics",
        "ResumePanics",
        "WorkerPanics",
        "WorkerPanics",
    ] {
        let reply = server.ask(call(2, "defer", json!({"then": then})));
        assert_eq!(
            (&reply["id"], &*gist(&reply)),
            (&json!(2), PANICKED),
            "{then}"
        );
    }
    assert_eq!(server.call("quick", json!({})), "quick");
    assert_eq!(gist(&server.receive().unwrap()), "waited");
}

#[cfg(unix)]
#[test]
fn prints_go_to_stderr() {
    let (replies, _, stderr) = burst(&["print", "quick"]);
    assert_eq!(replies, ["printed", "quick"]);
    assert_eq!(stderr, "a line\nhalf a line");
}

#[test]
fn a_value_that_its_type_refuses_is_a_bad_argument() {
    let reply = start().call("ping", json!({"address": "10.0.0.256"}));
    assert_eq!(reply, "failure: `address`: invalid IPv4 address syntax");
}

#[test]
fn a_structured_result_may_pass_4_mib() {
    let reply = start().ask(call(1, "long", json!({"items": 4500})));
    let text = gist(&reply);
    assert!(text.len() > 4 << 20);
    assert_eq!(
        reply["result"]["structuredContent"],
        json!({"lines": vec!["é\n".repeat(250); 4500]})
    );
    assert_eq!(
        reply["result"]["structuredContent"],
        text.parse::<Value>().unwrap()
    );
}

#[test]
fn a_large_length_is_enforced_but_not_listed() {
    let mut server = start();
    assert_eq!(
        listed(&mut server, "note")["inputSchema"]["properties"]["text"],
        json!({"type": "string"})
    );
    assert_eq!(
        server.call("note", json!({"text": "x".repeat(16384)})),
        "16384"
    );
    assert!(
        server
            .call("note", json!({"text": "x".repeat(16385)}))
            .starts_with("failure: `text`")
    );
}

#[test]
fn no_result_goes_out_against_its_schema() {
    let mut server = start();
    assert_eq!(server.call("count", json!({"as_map": true})), "{}");
    let unfit = "-32603 the result does not fit the tool's outputSchema: ";
    assert_eq!(
        server.call("count", json!({"as_map": false})),
        format!("{unfit}`count`: expected an integer from 0 to 255, got null")
    );
    assert_eq!(
        server.call("raw", json!({})),
        format!("{unfit}expected an object, got an array")
    );
}

#[test]
fn no_default_is_outside_its_range() {
    let mut server = start();
    for name in ["defaults", "configure"] {
        assert_eq!(
            listed(&mut server, name)["inputSchema"]["required"],
            json!(["level"])
        );
        assert_eq!(
            server.call(name, json!({})),
            "failure: `level`: missing; expected an integer from 1 to 10"
        );
    }
    assert_eq!(server.call("defaults", json!({"level": 2})), "0 2");
}

#[test]
fn a_schemars_type_is_listed_and_validated_both_ways() {
    let mut server = start();
    let tool = listed(&mut server, "prune");
    let tree = json!({"name": "oak", "height": 2, "branches": [{"name": "low"}]});
    assert!(jsonschema::is_valid(&tool["inputSchema"], &tree));
    let pruned: Value = server.call("prune", tree).parse().unwrap();
    assert_eq!(pruned, json!({"name": "oak", "height": 1, "branches": []}));
    assert!(jsonschema::is_valid(&tool["outputSchema"], &pruned));

    let nested = server.call(
        "prune",
        json!({"name": "oak", "branches": [{"name": "Low"}]}),
    );
    assert_eq!(
        nested,
        r#"failure: `branches/0/name`: value does not match "^[a-z]+$""#
    );
    assert!(
        server
            .call("prune", json!({}))
            .contains(r#""name" is a required property"#)
    );
    assert!(
        server
            .call("prune", json!({"name": "a", "height": "3"}))
            .contains(r#""height":2"#)
    );
    assert!(
        server
            .call("prune", json!({"name": "a", "height": "0"}))
            .starts_with("failure: `height`")
    );
    assert!(
        server
            .call("prune", json!({"name": "a", "height": 1}))
            .starts_with("-32603")
    );
}
