use serde_json::{Value, json};

use super::Sim;
use crate::frames::*;
use crate::machine::{Input, STDIO};

#[test]
fn bad_lines_are_refused_with_their_id_and_the_next_is_served() {
    let late_id = |params: String| {
        format!(r#"{{"jsonrpc":"2.0","method":"m","params":{{"id":0,"a":{params}}},"id":"x,}}"}}"#)
    };
    let cases = [
        ("hello".to_owned(), -32700, Value::Null),
        (r#"{"id":4,"method":"#.to_owned(), -32700, json!(4)),
        (r#"{"id":4"#.to_owned(), -32700, Value::Null),
        (
            r#"[{"id":4,"method":"ping"}]"#.to_owned(),
            -32600,
            Value::Null,
        ),
        (r#"{"id":4,"method":"ping"}"#.to_owned(), -32600, json!(4)),
        (
            r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#.to_owned(),
            -32600,
            Value::Null,
        ),
        (
            late_id("[".repeat(99) + &"]".repeat(99)),
            -32600,
            json!("x,}"),
        ),
        (
            late_id(format!(r#""\"{}""#, "}".repeat(4 << 20))),
            -32600,
            json!("x,}"),
        ),
    ];
    for (line, code, id) in cases {
        let mut sim = Sim::new();
        for chunk in (line + "\n").as_bytes().chunks(8192) {
            sim.input(Input::Host(STDIO, chunk.into()));
        }
        sim.exchange(call(1, "echo", 0));
        assert_eq!(sim.stdout[0]["error"]["code"], code);
        assert_eq!(
            sim.stdout[0].get("id"),
            Some(&id).filter(|id| !id.is_null())
        );
        sim.assert_ran_once(1);
    }
}

#[test]
fn input_as_people_save_it_is_served() {
    let mut sim = Sim::new();
    let text = format!(
        "\u{feff}{}\r\n\r\n  \n{}",
        call(1, "echo", 0),
        call(2, "echo", 0)
    );
    text.bytes()
        .for_each(|byte| sim.input(Input::Host(STDIO, vec![byte])));
    sim.input(Input::StdinClosed);
    sim.run(200);
    assert_eq!((sim.stdout.len(), &sim.board.runs[..]), (2, &[1, 2][..]));
}

#[test]
fn an_id_too_long_for_the_board_never_gets_there() {
    let mut sim = Sim::new();
    let id = "\"é\n".repeat(40);
    sim.exchange(listen(&id));
    assert!(sim.board.state.client.listens[0].is_u64());
    assert_eq!(sim.events()[0]["_meta"][SUBSCRIPTION], id);
}

#[test]
fn the_end_of_input_finishes_calls_and_closes_the_rest() {
    let mut sim = Sim::legacy();
    sim.send_all([
        listen("a"),
        call(1, "defer", 2000),
        legacy_call(2, "confirm", 0),
    ]);
    sim.input(Input::StdinClosed);
    sim.run(1000);
    assert!(!sim.bridge.is_finished());
    sim.run(2000);
    assert!(sim.bridge.is_finished());
    sim.assert_ran_once(1);
    assert_failed(sim.reply(2), "hostClosed", true);
    assert_eq!(sim.reply("a")["result"]["resultType"], "complete");
    assert!(sim.board.state.client.listens.is_empty());
}

#[test]
fn a_port_that_never_opens_fails_every_request() {
    let mut sim = Sim::unopened(Default::default());
    sim.send_all(handshake());
    sim.input(Input::StdinClosed);
    sim.input(Input::Abandoned("no such port".into()));
    assert_failed(sim.reply("init"), "unreachable", false);
    assert!(sim.bridge.is_finished());
}
