//! What real hosts send, though the specification has it otherwise.

use crate::rig::*;
use picomcp::Capability;
use picomcp::wire::Revision::*;
use serde_json::json;

#[test]
fn a_quoted_number_is_that_number() {
    for era in ERAS {
        let mut rig = Rig::new(SERVER).speaking(era);
        check(rig.call("add", json!({"a": "19", "b": "-23"})), text("-4"));
        check(rig.call("echo", json!({"text": "19"})), text("19"));
        for wrong in ["five", "1,5", "", "4294967296"] {
            check(
                rig.call("add", json!({"a": "1", "b": wrong})),
                failure("~`b`"),
            );
        }
    }
}

#[test]
fn an_empty_array_is_an_empty_object() {
    let mut rig = Rig::new(SERVER).declaring(json!([])).on_call(|reply| {
        let arguments = reply.request().arguments().to_string();
        reply.send(arguments)
    });
    check(rig.call("custom", json!([])), text("{}"));
    check(rig.call("custom", json!([1])), error(-32602, "arguments"));
    assert_eq!(
        rig.request("subscriptions/listen", json!({"notifications": []}))
            .len(),
        1
    );
    let mut rig = rig.speaking(V2025_03_26);
    assert!(rig.ask("tools/list", json!([]))["tools"].is_array());
    assert!(rig.ask("tools/list", json!({"_meta": []}))["tools"].is_array());
    check(rig.ask("tools/list", json!([0])), error(-32602, "params"));
}

#[test]
fn a_capability_that_is_false_is_not_declared() {
    for (elicitation, expected) in [
        (json!(false), "false false"),
        (json!([]), "true false"),
        (json!({"form": false, "url": []}), "false true"),
        (json!({"form": {}, "url": false}), "true false"),
    ] {
        for era in ERAS {
            let rig = Rig::new(SERVER)
                .declaring(json!({"elicitation": elicitation}))
                .on_call(|reply| {
                    let [form, url] = [Capability::Form, Capability::Url]
                        .map(|mode| reply.request().client_can(mode));
                    reply.send(format_args!("{form} {url}"))
                });
            check(rig.speaking(era).call("custom", json!({})), text(expected));
        }
    }
}

#[test]
fn a_legacy_session_may_repeat_its_own_version() {
    let mut rig = Rig::new(SERVER).speaking(V2025_06_18);
    let echo =
        |version| json!({"name": "echo", "arguments": {"text": "hi"}, "_meta": {VERSION: version}});
    let frames = rig.request("tools/call", echo("2025-06-18"));
    check(
        frames,
        json!([{"jsonrpc": "2.0", "id": rig.id, "result": with(text("hi"), "resultType", "complete")}]),
    );
    check(
        rig.ask("ping", json!({"_meta": {VERSION: "2025-06-18"}})),
        json!({}),
    );
    assert_eq!(rig.ask("tools/call", echo("2025-11-25"))["code"], -32022);
}
