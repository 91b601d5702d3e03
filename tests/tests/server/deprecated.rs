//! Roots, Sampling and Logging, where they are compiled in.

#![expect(deprecated)]

use crate::parking::respond;
use crate::rig::*;
use picomcp::wire::Revision::*;
use picomcp::wire::{
    self, CreateMessageRequestParams as Params, LoggingLevel, Role, SamplingMessage,
};
use picomcp::{Ask, Log, Question, Server, Structured};
use serde_json::{Value, json};

const LEVEL: &str = "io.modelcontextprotocol/logLevel";

fn able() -> Value {
    json!({"roots": {}, "sampling": {}})
}

fn warned(rig: &Rig) -> Vec<&str> {
    rig.warnings.iter().map(|row| row.feature()).collect()
}

fn roots_and_sample(reply: Reply<'_>) -> Sent {
    let request = reply.request();
    if let (Some(roots), Some(sample)) = (request.roots("r"), request.sample("s")) {
        let root = roots.roots.iter().next().unwrap();
        return reply.send(format_args!("{} {}", root.uri, sample.model));
    }
    let messages = [SamplingMessage::new(Role::User, "Hi.")];
    let preferences = wire::ModelPreferences::new().cost_priority(0.5);
    let params = Params::new(&messages, 9).model_preferences(preferences);
    reply.send(Ask::new(&[
        Question::roots("r"),
        Question::sample("s", &params),
    ]))
}

#[test]
fn roots_and_samples_are_input_requests_or_else_requests_and_each_warns_once() {
    let hi = json!({"type": "text", "text": "Hi."});
    let params = json!({"messages": [{"role": "user", "content": hi}], "maxTokens": 9, "modelPreferences": {"costPriority": 0.5}});
    let asked = [
        json!({"method": "roots/list", "params": {}}),
        json!({"method": "sampling/createMessage", "params": params}),
    ];
    let roots = json!({"roots": [{"uri": "file:///a"}]});
    let sample = json!({"role": "assistant", "content": hi, "model": "m"});
    for revision in REVISIONS {
        let mut rig = Rig::new(SERVER)
            .declaring(able())
            .on_call(roots_and_sample)
            .speaking(revision);
        for (roots, sample, expected) in [
            (&roots, &sample, text("file:///a m")),
            (&json!({"roots": [{}]}), &sample, error(-32602, ": r")),
            (&roots, &json!({"model": "m"}), error(-32602, ": s")),
        ] {
            let call = json!({"name": "custom"});
            let frames = rig.request("tools/call", call.clone());
            let frames = if revision.is_legacy() {
                let requests = asked
                    .clone()
                    .map(|asked| with(with(asked, "jsonrpc", "2.0"), "id", "*"));
                check(frames.clone(), json!(requests));
                respond(&mut rig, &frames[0], roots.clone());
                respond(&mut rig, &frames[1], sample.clone())
            } else {
                check(
                    rig.outcome(frames),
                    json!({"inputRequests": {"r": asked[0], "s": asked[1]}}),
                );
                rig.request(
                    "tools/call",
                    with(call, "inputResponses", json!({"r": roots, "s": sample})),
                )
            };
            check(rig.outcome(frames), expected);
            assert_eq!(warned(&rig), ["roots", "sampling"]);
            rig.reset();
            rig = rig.speaking(revision);
        }
    }
}

#[test]
fn a_sample_is_asked_only_of_a_client_that_can_give_it() {
    let asks = |revision, declared: &Value, params: Params<'static>| {
        let rig = Rig::new(SERVER)
            .declaring(declared.clone())
            .speaking(revision);
        let mut rig = rig.on_call(move |reply| reply.send(Question::sample("k", &params)));
        rig.request("tools/call", json!({"name": "custom"}))[0]["error"].take()
    };
    let saying = |content: wire::SamplingContent<'static>| {
        Params::new(&*leak([SamplingMessage::new(Role::User, content)]), 9)
    };
    let plain = saying("a".into());
    let tools = plain.tool_choice(wire::ToolChoice::new());
    let context = plain.include_context(wire::IncludeContext::ThisServer);
    let sound = saying(wire::AudioContent::new("AA==", "x/y").into());
    let several = saying((&*leak(["a".into(), "b".into()])).into());
    let lacks = |sampling| {
        with(
            error(-32021, "sampling"),
            "data",
            json!({"requiredCapabilities": {"sampling": sampling}}),
        )
    };
    let all = json!({"sampling": {"tools": {}, "context": {}}});
    for (revision, declared, params, expected) in [
        (MODERN, &json!({"roots": {}}), plain, lacks(json!({}))),
        (MODERN, &able(), tools, lacks(json!({"tools": {}}))),
        (MODERN, &able(), context, lacks(json!({"context": {}}))),
        (
            MODERN,
            &all,
            tools.include_context(wire::IncludeContext::AllServers),
            Value::Null,
        ),
        (V2025_11_25, &all, tools, Value::Null),
        (V2025_06_18, &all, tools, lacks(json!({"tools": {}}))),
        (V2025_06_18, &able(), context, Value::Null),
        (V2025_03_26, &able(), sound, Value::Null),
        (V2024_11_05, &able(), sound, error(-32603, "revision")),
        (V2025_11_25, &able(), several, Value::Null),
        (V2025_06_18, &able(), several, error(-32603, "revision")),
    ] {
        check(asks(revision, declared, params), expected);
    }
    let mut rig = Rig::new(SERVER).declaring(all).on_call(roots_and_sample);
    let data = json!({"requiredCapabilities": {"roots": {}}});
    check(
        rig.call("custom", json!({})),
        with(error(-32021, "roots"), "data", data),
    );
}

fn logging(server: Server<'static>) -> Rig {
    Rig::new(server).on_call(|mut reply| {
        reply.notify(Log::new(LoggingLevel::Debug, format_args!("{:200}", 1.0)))?;
        reply.notify(Log::new(LoggingLevel::Info, "\"a\"").logger("l"))?;
        reply.notify(Log::new(LoggingLevel::Error, Structured([1])))?;
        reply.send("done")
    })
}

/// Asserts that a call with `meta` brings the last `count` messages, and then its result.
#[track_caller]
fn logs(rig: &mut Rig, meta: Value, count: usize) {
    let messages = [
        json!({"level": "debug", "data": "~scratch"}),
        json!({"level": "info", "logger": "l", "data": "\"a\""}),
        json!({"level": "error", "data": [1]}),
    ];
    let mut frames = rig.request("tools/call", json!({"name": "custom", "_meta": meta}));
    check(
        rig.outcome(frames.split_off(frames.len() - 1)),
        text("done"),
    );
    let messages = messages.map(|params| notification("message", params));
    check(frames, json!(messages[3 - count..]));
    assert_eq!(warned(rig), ["logging"]);
}

#[test]
fn a_modern_request_gets_the_log_level_that_it_asks_for() {
    let mut rig = logging(SERVER);
    for (level, count) in [("debug", 3), ("info", 2), ("warning", 1), ("emergency", 0)] {
        logs(&mut rig, json!({LEVEL: level}), count);
        logs(&mut rig, json!({}), 0);
    }
    let params = json!({"name": "custom", "_meta": {LEVEL: "loud"}});
    check(rig.ask("tools/call", params), error(-32602, "level"));
}

#[test]
fn a_legacy_client_sets_its_log_level_for_the_session() {
    for revision in &REVISIONS[..4] {
        let mut rig = logging(SERVER).speaking(*revision);
        for (level, outcome, count) in [
            ("debug", json!({}), 3),
            ("error", json!({}), 1),
            ("loud", error(-32602, "level"), 1),
        ] {
            check(
                rig.ask("logging/setLevel", json!({"level": level})),
                outcome,
            );
            assert_eq!(warned(&rig), ["logging"]);
            logs(&mut rig, json!({}), count);
        }
        let mut rig = rig.speaking(*revision);
        logs(&mut rig, json!({}), 2);
        rig.revision = MODERN;
        logs(&mut rig, json!({}), 0);
    }
    logs(
        &mut logging(SERVER.log_level(LoggingLevel::Error)).speaking(ERAS[0]),
        json!({}),
        1,
    );
}
