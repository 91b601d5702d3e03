//! Prompts and completion.

use crate::rig::*;
use picomcp::wire::Revision::*;
use picomcp::{Argument, Content, Failure, Message, Prompt, Server, Suggestions, Template};
use serde_json::{Value, json};

const TOPIC: Argument = Argument::required("topic")
    .title("Topic")
    .description("What about.");
const DESK: Server = SERVER
    .prompts(&[
        Prompt::new("explain")
            .description("Explains.")
            .arguments(&[TOPIC, Argument::optional("tone")]),
        Prompt::new("chat"),
        Prompt::new("broken"),
    ])
    .templates(&[Template::new("note://{key}", "note")])
    .completions();

fn desk() -> Rig {
    Rig::new(DESK).on(|event| match event {
        Event::Prompt(reply) => match reply.request().name() {
            "explain" => {
                let [topic, tone] = ["topic", "tone"].map(|name| reply.request().argument(name));
                reply.send(format_args!("{topic:?} {tone:?}"))
            }
            "chat" => reply.send([
                Message::user("a"),
                Message::assistant(Content::audio("x/y", b"b")),
            ]),
            _ => reply.send(Failure("no luck")),
        },
        Event::Complete(reply) => {
            let request = reply.request();
            let tone = request.argument("tone").unwrap_or("-");
            let numbers = Vec::from_iter((0..50_000).map(|number| number.to_string()));
            match request.completing() {
                ("key", _) => reply.send(Suggestions::matching(&numbers)),
                (name, typed) => reply.send(Suggestions::all(&[request.name(), name, typed, tone])),
            }
        }
        _ => panic!("neither a prompt nor a completion"),
    })
}

#[test]
fn prompts_are_listed_and_got_in_every_revision() {
    let says = |role, text| json!({"role": role, "content": {"type": "text", "text": text}});
    for revision in REVISIONS {
        let mut rig = desk().speaking(revision);
        let mut topic = json!({"name": "topic", "description": "What about.", "required": true});
        if revision >= V2025_06_18 {
            topic["title"] = "Topic".into();
        }
        let arguments = json!([topic, {"name": "tone", "required": false}]);
        let explain =
            json!({"name": "explain", "description": "Explains.", "arguments": arguments});
        let list = json!({"prompts": [explain, "*", "*"]});
        check(rig.ask("prompts/list", json!({})), uncached(revision, list));

        let sound = match revision {
            V2024_11_05 => says("assistant", "~audio"),
            _ => {
                json!({"role": "assistant", "content": {"type": "audio", "mimeType": "x/y", "data": "Yg=="}})
            }
        };
        #[rustfmt::skip]
        let cases = [
            ("explain", json!({"topic": "a", "x": 1}), json!({"messages": [says("user", r#"Some("a") None"#)]})),
            ("chat", json!(null), json!({"messages": [says("user", "a"), sound]})),
            ("explain", json!({"tone": "dry"}), error(-32602, "topic")),
            ("explain", json!({"topic": "a", "tone": 1}), error(-32602, "tone")),
            ("chat", json!([1]), error(-32602, "arguments")),
            ("other", json!({}), error(-32602, "other")),
            ("broken", json!({}), error(-32603, "no luck")),
        ];
        for (name, arguments, expected) in cases {
            let params = json!({"name": name, "arguments": arguments});
            check(rig.ask("prompts/get", params), expected);
        }
    }
}

#[test]
fn arguments_and_variables_are_completed_with_at_most_100_values() {
    let found = |values: Value, total: u32| json!({"completion": {"values": values, "total": total, "hasMore": total > 100}});
    let first_hundred = Vec::from_iter((0..100).map(|number| number.to_string()));
    let prompt = |name| json!({"type": "ref/prompt", "name": name});
    let template = |uri| json!({"type": "ref/resource", "uri": uri});
    #[rustfmt::skip]
    let cases = [
        (prompt("explain"), "topic", json!("\""), found(json!(["explain", "topic", "\"", "dry"]), 4)),
        (template("note://{key}"), "x", json!(""), found(json!(["note", "x", "", "dry"]), 4)),
        (template("note://{key}"), "key", json!(""), found(first_hundred.into(), 50_000)),
        (template("note://{key}"), "key", json!("9876"), found(json!(["9876"]), 1)),
        (template("note://{key}"), "key", json!("x"), found(json!([]), 0)),
        (prompt("other"), "topic", json!(""), error(-32602, "other")),
        (template("note://1"), "key", json!(""), error(-32602, "note://1")),
        (json!({"type": "ref/tool"}), "key", json!(""), error(-32602, "ref")),
        (prompt("explain"), "topic", json!(1), error(-32602, "argument")),
    ];
    for revision in ERAS {
        let mut rig = desk().speaking(revision);
        for (reference, name, typed, expected) in cases.clone() {
            let argument = json!({"name": name, "value": typed});
            let params = json!({"ref": reference, "argument": argument, "context": {"arguments": {"tone": "dry"}}});
            check(rig.ask("completion/complete", params), expected);
        }
    }
}

#[test]
fn a_prompt_with_a_tools_name_is_not_that_tool() {
    let server = SERVER.prompts(const { &[picomcp::Prompt::new("add")] });
    let mut rig = Rig::new(server).on(|event| match event {
        Event::Prompt(reply) => {
            let is_tool = reply.request().parse::<Tool>().is_some();
            reply.send(is_tool)
        }
        _ => panic!("not a prompt"),
    });
    let result = rig.ask(
        "prompts/get",
        json!({"name": "add", "arguments": {"a": 1, "b": 2}}),
    );
    assert_eq!(result["messages"][0]["content"]["text"], "false");
}
