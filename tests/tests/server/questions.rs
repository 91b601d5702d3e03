//! Multi round-trip requests, as a modern client sees them.

use crate::rig::*;
use picomcp::schema::{Property, Schema};
use picomcp::{Ask, Describe, Elicited, Prompt, Question, Resource, Server};
use serde::Deserialize;
use serde_json::{Value, json};

pub const ASKING: Server = SERVER
    .prompts(&[Prompt::new("p")])
    .resources(&[Resource::new("a://b", "b")]);
pub const LOGIN: Question = Question::url("login", "Log in.", "https://example.com/\"");
const SETUP: Question = Question::form::<Setup>("setup", "Set \"it\" up.");

#[derive(Debug, Describe, Deserialize)]
struct Setup<'a> {
    /// What to call it.
    name: &'a str,
    #[schema(range = 1..=9)]
    speed: Option<u8>,
}

pub fn able() -> Value {
    json!({"elicitation": {"form": {}, "url": {}}})
}

pub fn accept(content: Value) -> Value {
    json!({"action": "accept", "content": content})
}

/// Asks for a confirmation in a tool, a prompt or a resource.
pub fn confirming() -> Rig {
    macro_rules! confirm {
        ($reply:ident) => {{
            let confirmed = $reply.request().confirm("Sure?");
            $reply.send(confirmed.map(|yes| if yes { "switched" } else { "unchanged" }))
        }};
    }
    Rig::new(ASKING).declaring(able()).on(|event| match event {
        Event::Call(reply) => confirm!(reply),
        Event::Prompt(reply) => confirm!(reply),
        Event::Read(reply) => confirm!(reply),
        _ => panic!("cannot ask"),
    })
}

/// Asks for a form and a URL at once, and for a confirmation in a second round.
pub fn wizard(reply: Reply<'_>) -> Sent {
    let request = reply.request();
    if let Some(name) = request.state() {
        let confirmed = request.confirm("Sure?").map_err(|ask| ask.state(name));
        return reply.send(confirmed.map(|yes| format!("{name}: {yes}")));
    }
    match (request.form::<Setup>("setup"), request.visit("login")) {
        (Some(Elicited::Accepted(Setup { name, speed })), Some(Elicited::Accepted(()))) => {
            let state = format!("{name} at {}", speed.unwrap_or(1));
            reply.send(request.confirm("Sure?").unwrap_err().state(&state))
        }
        (Some(setup), Some(login)) => reply.send(format_args!("{setup:?} {login:?}")),
        _ => reply.send(Ask::new(&[SETUP, LOGIN])),
    }
}

/// A request of each method that may ask.
pub fn askers() -> [(&'static str, Value); 3] {
    [
        ("tools/call", json!({"name": "custom"})),
        ("prompts/get", json!({"name": "p"})),
        ("resources/read", json!({"uri": "a://b"})),
    ]
}

fn retry(rig: &mut Rig, responses: Value, state: Value) -> Value {
    let params = json!({"name": "custom", "inputResponses": responses, "requestState": state});
    rig.ask("tools/call", params)
}

#[test]
fn tools_prompts_and_resources_can_ask_for_a_confirmation() {
    let schema = json!({"type": "object", "properties": {"confirm": {"type": "boolean"}}, "required": ["confirm"]});
    let params = json!({"mode": "form", "message": "Sure?", "requestedSchema": schema});
    let question =
        json!({"inputRequests": {"Sure?": {"method": "elicitation/create", "params": params}}});
    let mut rig = confirming();
    for (method, params) in askers() {
        check(rig.ask(method, params.clone()), question.clone());
        for (response, expected) in [
            (accept(json!({"confirm": true, "extra": 1})), "switched"),
            (accept(json!({"confirm": false})), "unchanged"),
            (
                json!({"action": "decline", "content": {"confirm": true}}),
                "unchanged",
            ),
            (json!({"action": "cancel"}), "unchanged"),
            (accept(json!({"confirm": "true"})), "-32602"),
            (json!({"action": "accept"}), "-32602"),
            (json!({"action": "yes"}), "-32602"),
            (json!(true), "-32602"),
        ] {
            let params = with(params.clone(), "inputResponses", json!({"Sure?": response}));
            check(
                rig.ask(method, params).to_string(),
                format!("~{expected}").into(),
            );
        }
    }
}

#[test]
fn a_yes_counts_only_for_its_own_message() {
    let yes = json!({"Really?": accept(json!({"confirm": true}))});
    let call = json!({"name": "custom", "inputResponses": yes});
    check(
        confirming().ask("tools/call", call),
        json!({"inputRequests": {"Sure?": "*"}}),
    );
}

#[test]
fn a_round_may_have_several_questions_and_a_call_several_rounds() {
    let mut rig = Rig::new(SERVER).declaring(able()).on_call(wizard);
    let speed = json!({"type": "integer", "minimum": 1, "maximum": 9});
    let fields =
        json!({"name": {"type": "string", "description": "What to call it."}, "speed": speed});
    let schema = json!({"type": "object", "properties": fields, "required": ["name"]});
    let elicit = |params| json!({"method": "elicitation/create", "params": params});
    let first = json!({"inputRequests": {
        "setup": elicit(json!({"mode": "form", "message": "Set \"it\" up.", "requestedSchema": schema})),
        "login": elicit(json!({"mode": "url", "message": "Log in.", "url": "https://example.com/\""})),
    }});
    let second = json!({"inputRequests": {"Sure?": "*"}, "requestState": "fan\"\n at 3"});
    let (setup, login) = (
        accept(json!({"name": "fan\"\n", "speed": 3})),
        json!({"action": "accept"}),
    );
    #[rustfmt::skip]
    let cases = [
        (json!(null), json!(null), first.clone()),
        (json!({"setup": setup}), json!(null), first),
        (json!({"setup": setup, "login": login, "extra": [1]}), json!(null), second.clone()),
        (json!({}), second["requestState"].clone(), second),
        (json!({"Sure?": accept(json!({"confirm": true}))}), json!("fan"), text("fan: true")),
        (json!({"setup": {"action": "decline"}, "login": {"action": "cancel"}}), json!(null), text("Declined Cancelled")),
        (json!({"setup": accept(json!({"name": "a", "speed": 10}))}), json!(null), error(-32602, "`speed`: expected an integer from 1 to 9, got 10")),
        (json!({"setup": setup, "login": {}}), json!(null), error(-32602, "login")),
        (json!([1]), json!(null), error(-32602, "inputResponses")),
    ];
    for (responses, state, expected) in cases {
        check(retry(&mut rig, responses, state), expected);
    }
}

#[test]
fn a_client_is_asked_only_what_it_declared() {
    for (declared, missing) in [
        (json!({}), json!({"form": {}, "url": {}})),
        (json!({"elicitation": null}), json!({"form": {}, "url": {}})),
        (json!({"elicitation": {}}), json!({"url": {}})),
        (json!({"elicitation": {"form": {}}}), json!({"url": {}})),
        (json!({"elicitation": {"url": {}}}), json!({"form": {}})),
    ] {
        for revision in ERAS {
            let mut rig = Rig::new(SERVER)
                .declaring(declared.clone())
                .on_call(wizard)
                .speaking(revision);
            let data = json!({"requiredCapabilities": {"elicitation": missing}});
            check(
                rig.call("custom", json!({})),
                with(error(-32021, "elicitation"), "data", data),
            );
        }
    }
}

#[test]
fn a_round_needs_a_state_or_questions_that_can_be_asked() {
    const NESTED: Schema = Schema::object(&[Property::required("a", &Schema::object(&[]))]);
    #[rustfmt::skip]
    let cases: [(Handler, _); 4] = [
        (|r| r.send(Ask::new(&[]).state("")), json!({"inputRequests": {}, "requestState": ""})),
        (|r| r.send(Ask::new(&[])), error(-32603, "no question")),
        (|r| r.send(Ask::new(&[LOGIN, SETUP, LOGIN])), error(-32603, "login")),
        (|r| r.send(Question::form_of("nested", "", &NESTED)), error(-32603, "nested")),
    ];
    for (handler, expected) in cases {
        let mut rig = Rig::new(SERVER).declaring(able()).on_call(handler);
        check(rig.call("custom", json!({})), expected);
    }
}
