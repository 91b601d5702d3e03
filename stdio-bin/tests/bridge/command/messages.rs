//! How messages are rewritten on their way.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Engine, FOREVER, connected, connected_by_tcp};
use crate::frames::*;

#[test]
fn no_damaged_digit_makes_one_id_into_another() {
    let (device, mut host) = connected_by_tcp(&[]);
    host.send((1..200).map(|id| call(id, "echo", 0)));
    (1..200).for_each(|id| assert_ran(&host.next(), id));
    let calls = device.board().received("tools/call");
    let ids = BTreeSet::from_iter(calls.iter().map(|call| call["id"].to_string()));
    assert_eq!(ids.len(), 200);
    for id in &ids {
        assert_eq!(id.len(), 9);
        for other in ids.iter().filter(|other| *other != id) {
            let differing = id.bytes().zip(other.bytes()).filter(|(a, b)| a != b);
            assert!(differing.count() >= 2, "{id} and {other}");
        }
    }
}

#[test]
fn what_the_engine_accepts_is_served_under_the_hosts_own_spelling() {
    let (_engine, mut host) = Engine::start();
    let meta = modern(json!({}))["params"].to_string();
    for id in [
        "1.0",
        "1e2",
        "-0",
        "10e-1",
        "1e30",
        "123456789012345678901234567890",
    ] {
        host.write(&format!(
            "{{\"jsonrpc\":\"2\\u002e0\",\"id\":{id},\"method\":\"tools/list\",\"params\":{meta}}}\n"
        ));
        let reply = host.stdout.recv_timeout(super::PATIENCE).unwrap();
        assert!(reply.contains(&format!(r#""id":{id},"result""#)), "{reply}");
    }
}

#[test]
fn what_the_engine_refuses_gets_its_code_and_never_reaches_the_board() {
    let (device, mut host, _) = connected(&[]);
    for (members, code, id) in [
        (r#""id":1,"id":2,"method":"m""#, -32600, Value::Null),
        (r#""id":1,"method":"m","method":"m""#, -32600, json!(1)),
        (r#""id":1,"method":"m","params":[1]"#, -32602, json!(1)),
        (
            r#""id":1,"method":"m","params":[],"params":[]"#,
            -32600,
            json!(1),
        ),
    ] {
        host.write(&format!("{{\"jsonrpc\":\"2.0\",{members}}}\n"));
        let reply = host.next();
        assert_eq!(
            (&reply["error"]["code"], &reply["id"]),
            (&json!(code), &id),
            "{members}"
        );
    }
    assert_eq!(device.board().count("m"), 0);
}

#[test]
fn null_and_an_empty_array_stand_for_no_params() {
    let (device, mut host, _) = connected(&[]);
    host.send(handshake());
    host.next();
    for params in [Value::Null, json!([])] {
        let reply = host.ask(legacy(1, "tools/list", params));
        assert_eq!(reply["result"], json!({"tools": []}), "{reply}");
    }
    // A released board refuses the array.
    assert_eq!(
        device.board().received("tools/list")[1]["params"],
        json!({})
    );
}

#[test]
fn a_cancellation_may_spell_the_id_another_way() {
    let (device, mut host, _) = connected(&["--timeout=600"]);
    host.send([silent(call(1, "defer", FOREVER))]);
    device.wait_until(|board| !board.state.client.deferred.is_empty());
    host.send([cancel(1.0)]);
    device.wait_until(|board| board.state.client.deferred.is_empty());
}

#[test]
fn the_name_of_a_tool_goes_before_its_arguments() {
    let (device, _host, _) = connected(&[]);
    let sent = call(0, "echo", 0).to_string();
    assert!(sent.find("\"arguments\"") < sent.find("\"name\":\"echo\""));
    device.wait_until(|board| {
        (board.lines.iter()).any(|line| line.contains(r#""params":{"name":"echo","#))
    });
}

#[test]
fn the_cancellation_that_ends_a_stream_names_the_subscription() {
    let (_device, mut host, _) = connected(&[]);
    host.ask(listen("a"));
    host.child.stdin = None;
    assert_eq!(host.next()["result"]["_meta"][SUBSCRIPTION], "a");
    let ended = json!({"requestId": "a", "_meta": {SUBSCRIPTION: "a"}});
    assert_eq!(host.next(), notification("cancelled", ended));
}
