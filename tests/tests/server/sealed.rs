//! Sealed `requestState`.

use crate::parking::respond;
use crate::questions::{ASKING, LOGIN, able, accept};
use crate::rig::*;
use picomcp::schema::Schema;
use picomcp::{Ask, Prompt, Request, Resource, Seal, Server};
use serde_json::{Value, json};

const KEY: &[u8; 32] = &[7; 32];
const ANYTHING: Schema = Schema::raw(r#"{"type":"object"}"#).unwrap();
const TWINS: Server = ASKING
    .tools(&[
        picomcp::Tool::new("p", &ANYTHING),
        picomcp::Tool::new("q", &ANYTHING),
    ])
    .prompts(&[Prompt::new("p")])
    .resources(&[Resource::new("a://1", "p"), Resource::new("a://2", "p")]);

/// A server, as if in a process of its own, that seals `step "1"` and answers with what it opens.
#[expect(clippy::result_large_err)]
fn process(key: &'static [u8; 32], now: u64) -> Rig {
    let mut seal = Seal::new(key).lifetime(60);
    let mut step = move |request: Request<'_>| match seal.open(&request, now)? {
        Some(state) => Ok(state.to_owned()),
        None => Err(seal.seal(&request, now, Ask::from(LOGIN).state("step \"1\""))),
    };
    Rig::new(TWINS).declaring(able()).on(move |event| {
        macro_rules! step {
            ($reply:ident) => {{
                let answer = step($reply.request());
                $reply.send(answer)
            }};
        }
        match event {
            Event::Call(reply) => step!(reply),
            Event::Prompt(reply) => step!(reply),
            Event::Read(reply) => step!(reply),
            _ => panic!("cannot ask"),
        }
    })
}

fn call() -> Value {
    json!({"name": "p", "arguments": {"a": [1, 2], "b": {"c": "é", "d": 0.5}}})
}

/// `params` with the state that they get at time 1000.
fn sealed(method: &str, params: Value) -> Value {
    let state = process(KEY, 1000).ask(method, params.clone())["requestState"].take();
    with(params, "requestState", state)
}

#[test]
fn a_state_opens_in_any_process_with_the_key_until_it_expires() {
    let retry = sealed("tools/call", call());
    for (key, now, expected) in [
        (KEY, 1000, text("step \"1\"")),
        (KEY, 1059, text("step \"1\"")),
        (KEY, 1060, error(-32602, "expired")),
        (&[8; 32], 1000, error(-32602, "key")),
    ] {
        let mut rig = process(key, now);
        check(rig.ask("tools/call", retry.clone()), expected.clone());
        check(rig.ask("tools/call", retry.clone()), expected);
    }
}

#[test]
fn states_that_release_574ffdc_sealed_still_open() {
    let arguments = json!({"a": [1, -2, null, true, [[[{"b": "\n"}]]]], "b": {"c": "é", "d": 0.5}});
    #[rustfmt::skip]
    let stored = [
        ("tools/call", json!({"name": "p", "arguments": arguments}), "AVs1G4f2XQBT8T6NXc+annSC1FiJrMa7YSW4PF00mPg9"),
        ("prompts/get", json!({"name": "p"}), "AmctOhYr9YN79QoAaI/uHR+ucAVKEvUuIuJn1lLJ84ys"),
        ("resources/read", json!({"uri": "a://1"}), "A8V8yRj7svaInl2I0cHdXBvbHv4ItkN7f1NSalqoNyA2"),
    ];
    let mut rig = process(KEY, 1059);
    rig.mcp.engine().set_principal("ada");
    for (method, params, header_end) in stored {
        let state = format!("AQAAAAAAAAQkAAAA{header_end}step \"1\"");
        let result = rig.ask(method, with(params, "requestState", state));
        let opened = ["/content/0", "/messages/0/content", "/contents/0"]
            .iter()
            .find_map(|path| result.pointer(path));
        assert_eq!(
            opened.map(|it| &it["text"]),
            Some(&json!("step \"1\"")),
            "{result}"
        );
    }
}

#[test]
fn the_spelling_of_the_arguments_makes_no_difference() {
    let mut rig = process(KEY, 1000);
    let retry = with(sealed("tools/call", call()), "arguments", "ARGUMENTS");
    let respelt = r#"{ "b": {"d": 0.5, "\u0063": "\u00e9"}, "a": [1.0, 2] }"#;
    let frame = rig.frame("tools/call", retry).to_string();
    let frames = rig.send(frame.replace("\"ARGUMENTS\"", respelt) + "\n");
    check(rig.outcome(frames), text("step \"1\""));
}

#[test]
fn a_state_that_was_tampered_with_is_refused() {
    let mut rig = process(KEY, 1000);
    let state = sealed("tools/call", call())["requestState"].take();
    let state = state.as_str().unwrap();
    let mut forgeries = vec![json!(format!("{state} ")), json!("é".repeat(40)), json!(1)];
    for at in 0..state.len() {
        let (before, after) = state.split_at(at);
        let other = if after.starts_with('A') { 'B' } else { 'A' };
        forgeries.extend([
            json!(before),
            json!(format!("{before}{other}{}", &after[1..])),
        ]);
    }
    for forgery in forgeries {
        let outcome = rig.ask("tools/call", with(call(), "requestState", forgery));
        check(outcome, error(-32602, "changed"));
    }
}

#[test]
fn a_state_that_was_transplanted_is_refused() {
    let retry = sealed("tools/call", call());
    let arguments = |arguments| with(retry.clone(), "arguments", arguments);
    let read = sealed("resources/read", json!({"uri": "a://1"}));
    let mut rig = process(KEY, 1000);
    assert!(rig.ask("resources/read", read.clone())["contents"].is_array());
    #[rustfmt::skip]
    let cases = [
        ("tools/call", with(retry.clone(), "name", "q")),
        ("prompts/get", retry.clone()),
        ("resources/read", with(read, "uri", "a://2")),
        ("tools/call", arguments(json!({"a": [2, 1], "b": {"c": "é", "d": 0.5}}))),
        ("tools/call", arguments(json!({"a": [1, "2"], "b": {"c": "é", "d": 0.5}}))),
        ("tools/call", arguments(json!({"a": [1, 2], "b": {"d": "é", "c": 0.5}}))),
        ("tools/call", arguments(json!({"a": [1, 2], "b": {"c": "é"}, "d": 0.5}))),
        ("tools/call", arguments(json!({}))),
    ];
    for (method, params) in cases {
        check(rig.ask(method, params), error(-32602, "another request"));
    }
    let deep = |leaf| json!({"a": [[[[[[leaf]]]]]]});
    let deep_retry = sealed("tools/call", with(call(), "arguments", deep(1)));
    assert_eq!(
        rig.ask("tools/call", with(deep_retry, "arguments", deep(2)))["code"],
        -32602
    );
    rig.mcp.engine().set_principal("guest");
    check(rig.ask("tools/call", retry), error(-32602, "caller"));
}

fn relay() -> Rig {
    let mut seal = Seal::new(KEY).single_use::<2>();
    Rig::new(SERVER).declaring(able()).on_call(move |reply| {
        let confirmed = seal.confirm(&reply.request(), 0, "Sure?");
        reply.send(confirmed)
    })
}

#[test]
fn a_single_use_state_confirms_once_and_only_where_it_was_issued() {
    let mut rig = relay();
    let yes =
        json!({"name": "custom", "inputResponses": {"Sure?": accept(json!({"confirm": true}))}});
    // A yes without a state is only asked again.
    let [evicted, older, newer] = [(); 3].map(|()| {
        let state = rig.ask("tools/call", yes.clone())["requestState"].take();
        with(yes.clone(), "requestState", state)
    });
    let spent = error(-32602, "used already");
    check(relay().ask("tools/call", newer.clone()), spent.clone());
    check(rig.ask("tools/call", evicted), spent.clone());
    for retry in [newer, older] {
        check(rig.ask("tools/call", retry.clone()), text("true"));
        check(rig.ask("tools/call", retry), spent.clone());
    }
}

#[test]
fn the_state_of_another_question_confirms_nothing() {
    let (mut seal, mut messages) = (Seal::new(KEY), ["Open?", "Close?"].into_iter());
    let mut rig = Rig::new(SERVER).declaring(able()).on_call(move |reply| {
        let confirmed = seal.confirm(&reply.request(), 0, messages.next().unwrap());
        reply.send(confirmed)
    });
    let state = rig.ask("tools/call", json!({"name": "custom"}))["requestState"].take();
    let yes = json!({"Close?": accept(json!({"confirm": true}))});
    let retry = json!({"name": "custom", "requestState": state, "inputResponses": yes});
    check(
        rig.ask("tools/call", retry),
        json!({"inputRequests": {"Close?": "*"}, "requestState": "~Close?"}),
    );
}

#[test]
fn a_sealed_confirmation_also_serves_a_legacy_client() {
    let mut rig = relay().speaking(ERAS[0]);
    let asked = rig.request(
        "tools/call",
        json!({"name": "custom", "arguments": {"a": "\n"}}),
    );
    let frames = respond(&mut rig, &asked[0], accept(json!({"confirm": true})));
    check(rig.outcome(frames), text("true"));
}
