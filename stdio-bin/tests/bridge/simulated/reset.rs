use serde_json::json;

use super::{KEEPALIVE, Sim, TIMEOUT};
use crate::frames::*;
use crate::machine::Input;

#[test]
fn a_reset_at_any_byte_of_a_reply_gives_one_reply_and_one_run() {
    const ID_END: u64 = r#"{"jsonrpc":"2.0","id":100000001"#.len() as u64;
    const WHOLE: u64 = ID_END + r#","result":{"a":{},"text":"{\"}\\"}}"#.len() as u64;
    for boot_log in [&b""[..], b"\0booting {\"v\":1}\r\n"] {
        for cut in 0..=WHOLE {
            let mut sim = Sim::new();
            (sim.board.boot_time, sim.board.boot_log) = (300, boot_log);
            sim.send_all([call(1, "snap", cut), call(2, "echo", 0)]);
            sim.run(4000);
            match cut {
                WHOLE if boot_log.is_empty() => assert!(sim.reply(1)["result"].is_object()),
                ID_END.. => assert_failed(sim.reply(1), "cut", true),
                _ => sim.run(TIMEOUT),
            }
            assert_eq!(sim.replies(1).len(), 1);
            sim.assert_ran_once(2);
            assert_eq!(sim.board.runs, [1, 2]);
        }
    }
}

#[test]
fn the_boards_own_error_for_a_cut_reply_is_the_one_reply() {
    let mut sim = Sim::new();
    sim.send_all([call(1, "fail", 50), call(2, "echo", 0)]);
    sim.run(2 * TIMEOUT);
    assert_eq!(sim.reply(1)["error"]["code"], -32603);
    sim.assert_ran_once(2);
}

#[test]
fn a_crash_in_a_handler_is_reported_well_before_the_timeout() {
    let mut sim = Sim::new();
    sim.send_all([call(1, "crash", 500), call(2, "echo", 0)]);
    sim.run(3000);
    assert_failed(sim.reply(1), "reset", true);
    assert_eq!(sim.board.runs, [1, 2]);
}

#[test]
fn a_list_that_the_board_could_not_parse_is_sent_again_but_not_forever() {
    let mut sim = Sim::new();
    sim.send(modern(legacy(1, "tools/list", json!({}))));
    for _ in 0..3 {
        let sent: Vec<_> = sim.wire.drain(..).collect();
        let sent: serde_json::Value = serde_json::from_slice(&sent).unwrap();
        let error = json!({"code": -32700, "message": "bad"});
        let reply = json!({"jsonrpc": "2.0", "id": sent["id"], "error": error});
        sim.input(Input::Board(format!("{reply}\n").into()));
    }
    assert_eq!(sim.reply(1)["error"]["code"], -32700);
    assert!(sim.wire.is_empty());
}

#[test]
fn a_request_about_a_task_is_sent_again_after_a_replugging() {
    for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
        let mut sim = Sim::new();
        sim.send(modern(legacy(1, method, json!({"taskId": "a"}))));
        assert!(!sim.wire.is_empty());
        sim.unplug();
        assert!(sim.replies(1).is_empty());
        sim.plug();
        sim.run(TIMEOUT);
        let reply = sim.reply(1).to_string();
        assert!(!reply.contains("picomcp bridge"), "{reply}");
    }
}

#[test]
fn unplugging_fails_what_was_sent_and_keeps_what_was_not() {
    let mut sim = Sim::new();
    sim.send_all([
        call(1, "defer", 5000),
        call(2, "block", 5000),
        call(3, "echo", 0),
    ]);
    sim.run(1000);
    sim.unplug();
    assert_failed(sim.reply(1), "disconnected", true);
    assert_failed(sim.reply(2), "disconnected", true);
    sim.run(1000);
    sim.plug();
    sim.run(TIMEOUT);
    assert_eq!((sim.stdout.len(), &sim.board.runs[..]), (3, &[1, 2, 3][..]));
    sim.assert_ran_once(3);
}

#[test]
fn a_request_while_unplugged_fails_with_the_cause() {
    let mut sim = Sim::new();
    sim.unplug();
    sim.send(call(1, "echo", 0));
    sim.run(TIMEOUT + 100);
    assert_failed(sim.reply(1), "unreachable", false);
    assert!(sim.reply(1).to_string().contains("unplugged"));
}

#[test]
fn a_forgotten_handshake_is_replayed_unseen_by_the_host() {
    let mut sim = Sim::legacy();
    sim.exchange(legacy_call(1, "defer", 20_000));
    sim.board.reset();
    sim.exchange(legacy_call(2, "echo", 0));
    assert_failed(sim.reply(1), "reset", true);
    sim.assert_ran_once(2);
    assert_eq!(sim.stdout.len(), 2);
    assert_eq!(sim.board.count("notifications/initialized"), 2);
}

#[test]
fn a_host_that_never_shook_hands_gets_the_boards_error() {
    let mut sim = Sim::new();
    sim.exchange(legacy_call(1, "echo", 0));
    assert_eq!(sim.reply(1)["error"]["data"]["handshake"], "missing");
}

#[test]
fn a_second_initialize_ends_the_first_session() {
    let mut sim = Sim::legacy();
    sim.send_all([subscribe("pin://0"), legacy_call(1, "confirm", 0)]);
    sim.send_all(handshake());
    sim.run(1000);
    assert_failed(sim.reply(1), "reset", true);
    sim.board.reset();
    sim.exchange(legacy_call(2, "echo", 0));
    sim.assert_ran_once(2);
    assert!(sim.board.state.client.uris.is_empty());
}

#[test]
fn an_answer_from_before_a_reset_never_reaches_the_board() {
    for asks_again_first in [false, true] {
        let mut sim = Sim::legacy();
        sim.exchange(legacy_call(1, "confirm", 0));
        sim.board.reset();
        if asks_again_first {
            sim.exchange(legacy_call(2, "confirm", 0));
        }
        let questions = sim.received("elicitation/create");
        sim.exchange(accept(&questions[0]));
        assert!(sim.board.answers.is_empty());
        assert_failed(sim.reply(1), "reset", true);
        if asks_again_first {
            sim.exchange(accept(&questions[1]));
            sim.assert_ran_once(2);
        }
    }
}

#[test]
fn a_reset_withdraws_the_question_that_a_person_is_looking_at() {
    let mut sim = Sim::legacy();
    sim.exchange(legacy_call(1, "confirm", 0));
    sim.board.reset();
    sim.run(KEEPALIVE);
    assert_failed(sim.reply(1), "reset", true);
    let question = sim.received("elicitation/create")[0]["id"].clone();
    assert_eq!(sim.received("notifications/cancelled"), [cancel(question)]);
}

#[test]
fn a_boot_log_gives_away_a_late_crash() {
    let mut sim = Sim::new();
    sim.board.boot_log = b"panic\nbooting\n";
    sim.send(call(1, "crash", 10_000));
    sim.run(12_000);
    assert_failed(sim.reply(1), "reset", true);
}

#[test]
fn a_garbled_answer_is_repeated() {
    let mut sim = Sim::legacy();
    sim.exchange(legacy_call(1, "confirm", 0));
    sim.send(accept(&sim.received("elicitation/create")[0]));
    while sim.board.count("tools/list") == 0 {
        sim.run(1);
    }
    sim.board.uart_errors = 1;
    sim.run(1000);
    assert_eq!((sim.board.uart_errors, sim.board.answers.len()), (0, 1));
    sim.assert_ran_once(1);
}
