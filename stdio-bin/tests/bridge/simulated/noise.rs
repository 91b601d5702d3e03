use serde_json::json;

use super::Sim;
use crate::frames::*;
use crate::machine::Input;

#[test]
fn a_frame_arrives_whatever_is_stuck_to_its_front() {
    let junk: [&[u8]; 7] = [
        b"ets Jun  8 2016\r\nrst:0x1\r\n",
        b"\xff\xfe\0\x1b[0m",
        b"\xef\xbb\xbf",
        b"{{{\"",
        b"}\"\\",
        br#"config {"a":1} "#,
        br#"{"jsonrpc":"2.0","id":7,"result":{"text":"cut"#,
    ];
    for junk in junk {
        let mut sim = Sim::new();
        sim.board.junk = junk;
        let mut request = call(1, "echo", 0);
        let text = json!("}{\"\\\" \\\\ é\n\\");
        request["params"]["arguments"]["text"] = text.clone();
        sim.exchange(request);
        sim.assert_ran_once(1);
        assert_eq!(sim.reply(1)["result"]["text"], text);
        assert_eq!(sim.stdout.len(), 1);
        assert!(sim.stderr.starts_with(&junk[..3]));
    }
}

#[test]
fn only_valid_messages_reach_the_host() {
    let mut sim = Sim::legacy();
    for line in [
        r#"{"temperature":21}"#,
        r#"[{"jsonrpc":"2.0"}]"#,
        r#"{"jsonrpc":"1.0","method":"notifications/message"}"#,
        r#"{"jsonrpc":"2.0","method":7}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/message","params":[]}"#,
        r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#,
        r#"{"jsonrpc":"2.0","id":5,"result":{}}"#,
        r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"bad"}}"#,
    ] {
        sim.input(Input::Board(format!("{line}\n").into()));
        assert!(sim.logged(line), "{line}");
    }
    assert!(sim.stdout.is_empty(), "{:?}", sim.stdout);
}

#[test]
fn frames_that_lost_their_newline_still_arrive() {
    let mut sim = Sim::new();
    let frames = [1, 2].map(|n| notification("message", json!({"level": "info", "data": n})));
    let line = format!("{}boot{}rst:0x1\n", frames[0], frames[1]);
    sim.input(Input::Board(line.into()));
    assert_eq!(sim.stdout, frames);
    assert_eq!(sim.stderr, b"bootrst:0x1");
}

#[test]
fn a_prompt_without_a_newline_is_shown() {
    let mut sim = Sim::new();
    sim.board.output.extend(b">>> ");
    sim.run(1100);
    assert_eq!(sim.stderr, b">>>");
}

#[test]
fn an_echo_of_a_request_is_neither_a_question_nor_a_cut_reply() {
    let mut sim = Sim::legacy();
    sim.send(legacy_call(1, "defer", 2000));
    let sent: Vec<_> = sim.wire.iter().copied().collect();
    sim.run(500);
    sim.board.output.extend(&sent);
    sim.board.output.extend(&sent[..60]);
    sim.board.output.push_back(b'\n');
    sim.run(2000);
    sim.assert_ran_once(1);
    assert_eq!(sim.stdout.len(), 1);
}

#[test]
fn a_megabyte_of_braces_does_not_hide_the_frame_after_it() {
    let mut sim = Sim::new();
    let frame = notification("message", json!({"level": "info", "data": 1}));
    let line = format!("{}{frame}\n", r#"{"a":"#.repeat(200_000));
    sim.input(Input::Board(line.into()));
    assert_eq!(sim.stdout, [frame]);
}

#[test]
fn an_endless_line_is_let_go() {
    let mut sim = Sim::new();
    sim.input(Input::Board(b"{\"".into()));
    sim.input(Input::Board(vec![b'x'; 16 << 20]));
    assert!(sim.stderr.len() > 16 << 20);
}
