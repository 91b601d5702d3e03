//! One promise of the link at a time.

use std::time::Duration;

use serde_json::{Value, json};

use crate::board::{self, Firmware, LONG, LONG_URI};
use crate::line::{BYTE_TIME, Fault};
use crate::machine::{Input, Peer, STDIO};
use crate::sim::{self, ERAS, Era, Sim};

const SECOND: Duration = Duration::from_secs(1);
const PING: &str = r#"{"jsonrpc":"2.0","id":7,"method":"ping"}"#;

fn checked(era: Era) -> Sim {
    let sim = Sim::new(Firmware::Checked, era, 1);
    assert_eq!(sim.stderr, "the link is checked");
    sim
}

fn add(sim: &mut Sim) {
    sim.call(1, "add", json!({"a": 2, "b": 3}));
}

fn read_long(sim: &mut Sim) {
    sim.request(1, "resources/read", &format!(r#""uri":"{LONG_URI}""#));
}

/// What the board writes for these bytes, with no bridge between.
fn directly(sim: &mut Sim, bytes: &[u8]) -> Vec<u8> {
    sim.board.uart().ring.extend(bytes);
    while sim.board.step(sim.now, &mut sim.runs).is_some() {}
    std::mem::take(&mut sim.board.uart().output)
}

#[track_caller]
fn assert_failed(reply: &Value, reason: &str, may_have_run: bool) {
    let data = json!({"reason": reason, "mayHaveRun": may_have_run});
    assert_eq!(reply["error"]["data"], data, "{reply}");
}

#[test]
fn a_call_and_its_reply_take_190_bytes_at_most() {
    for era in ERAS {
        let mut sim = checked(era);
        let before = sim.traffic();
        add(&mut sim);
        assert_eq!(sim.answer(20), "5");
        sim.pass(SECOND);
        println!("{era:?}: {} bytes", sim.traffic() - before);
        assert!(sim.traffic() - before <= 190);
    }
}

#[test]
fn more_memory_keeps_a_talkative_host_within_190_bytes() {
    let frames = include_str!("../bridge/host-frames/claude-code-2.1.358.jsonl");
    let call = frames.lines().last().unwrap();
    let traffic = [Firmware::Plain, Firmware::Checked, Firmware::Roomy(128)].map(|firmware| {
        let mut sim = Sim::unopened(firmware, Era::Modern, 1);
        sim.input(Input::Opened(Peer::Board));
        for frame in frames.lines() {
            sim.send(frame);
            sim.pass(SECOND);
        }
        sim.stdout.clear();
        let before = sim.traffic();
        sim.send(&call.replace("Ab3dE6gHi1k", "Zy8xW5vUt2s"));
        assert_eq!(sim.answer(100), "5");
        sim.pass(SECOND);
        sim.traffic() - before
    });
    println!("plain, checked, with more memory: {traffic:?}");
    assert!(traffic[1] < traffic[0] && traffic[2] <= 190, "{traffic:?}");
}

#[test]
fn the_host_sees_what_it_would_on_a_plain_link() {
    for era in ERAS {
        let [plain, checked, roomy] = [Firmware::Plain, Firmware::Checked, Firmware::Roomy(32)]
            .map(|firmware| {
                let mut sim = Sim::new(Firmware::Plain, era, 1);
                sim.firmware = firmware;
                sim.reset(Duration::ZERO);
                sim.input(Input::Closed("replaced".into()));
                sim.input(Input::Opened(Peer::Board));
                sim.request(1, "tools/list", r#""a":1"#);
                sim.request(2, "unknown", r#""a":1"#);
                sim.call(3, "add", json!({"a": "x"}));
                (0..200).for_each(|length| drop(sim.count(4 + length as u32, length, length)));
                sim.pass(SECOND * 60);
                sim.stdout
            });
        assert_eq!(plain.len(), 203);
        assert_eq!(plain, checked);
        assert_eq!(plain, roomy);
    }
}

#[test]
fn one_fault_anywhere_is_mended_at_once() {
    let faults = (0..8)
        .map(Fault::Flip)
        .chain([Fault::Double, Fault::Lose(1)]);
    for (era, is_inward) in [
        (Era::Modern, true),
        (Era::Modern, false),
        (Era::Legacy, true),
        (Era::Legacy, false),
    ] {
        let mut sim = checked(era);
        let mut tags = 1..;
        for (fault, place) in faults
            .clone()
            .flat_map(|fault| (0..130).map(move |place| (fault, place)))
        {
            let line = if is_inward {
                &mut sim.to_board
            } else {
                &mut sim.to_bridge
            };
            line.make_clean();
            line.plan(place, fault);
            let tag = tags.next().unwrap();
            let answer = sim.count(tag, 20, 40);
            assert_eq!(sim.answer(120), answer, "{fault:?} at {place}");
            sim.pass(SECOND / 4);
            assert_eq!(sim.runs_of(tag), 1);
        }
        assert!(sim.to_board.faults + sim.to_bridge.faults > 900);
        assert!(!sim.stderr.contains("reset"), "{}", sim.stderr);
        assert_eq!(sim.overflows, 0);
    }
}

#[test]
fn a_small_receive_buffer_takes_a_long_request_and_a_long_reply_survives_errors() {
    for era in ERAS {
        let mut sim = checked(era);
        for place in 1..60 {
            let fault = [Fault::Flip(3), Fault::Lose(1), Fault::Double][place % 3];
            sim.to_bridge.plan(place * 1301, fault);
        }
        sim.to_board.plan(500, Fault::Lose(1));
        let answer = sim.count(1, 1024, LONG);
        assert!(sim.answer(9000) == answer);
        assert_eq!((sim.runs_of(1), sim.overflows), (1, 0));
        assert_eq!((sim.to_board.faults, sim.to_bridge.faults), (1, 59));
        let report = sim.bridge.link_report().unwrap();
        assert!(
            report.contains("resent 2,") && report.ends_with("repair 0"),
            "{report}"
        );
    }
}

#[test]
fn past_repair_a_read_is_repeated_and_a_call_fails_at_once() {
    let mut sim = checked(Era::Modern);
    sim.to_bridge.plan(30_000, Fault::Lose(400));
    read_long(&mut sim);
    assert!(sim.answer(18_000) == board::text(0, LONG));

    // The second loss takes the whole reply, and the report before it.
    for (tag, place) in [(2, 200), (3, 0)] {
        sim.pass(SECOND);
        sim.to_bridge.plan(place, Fault::Lose(400));
        let began = sim.now;
        sim.count(tag, 0, 260 + 2 * place);
        assert_failed(&sim.reply(), "cut", true);
        assert!(sim.now - began < SECOND);
        assert_eq!(sim.runs_of(tag), 1);
    }
}

#[test]
fn a_deferred_reply_that_leaves_no_trace_is_recovered() {
    let mut sim = checked(Era::Modern);
    sim.call(1, "defer", json!({"tag": 1, "ms": 5000}));
    sim.pass(Duration::from_millis(4990));
    sim.to_bridge.plan(0, Fault::Lose(40));
    assert_eq!(sim.answer(3000), "done");
}

#[test]
fn nothing_overflows_while_a_handler_blocks() {
    let mut sim = checked(Era::Modern);
    sim.call(1, "block", json!({"tag": 1, "ms": 29_000}));
    let answer = sim.count(2, 1000, 0);
    assert_eq!(sim.answer(29_100), "done");
    assert_eq!(sim.answer(500), answer);
    assert_eq!(sim.overflows, 0);

    sim.call(3, "block", json!({"tag": 3, "ms": 100_000}));
    assert_failed(&sim.reply(), "timeout", true);
    sim.pass(SECOND * 72);
    add(&mut sim);
    assert_eq!(sim.answer(100), "5");
}

#[test]
fn a_request_after_a_silent_reset_is_refused_and_sent_again() {
    for era in ERAS {
        let mut sim = checked(era);
        sim.reset(Duration::ZERO);
        let answer = sim.count(1, 0, 0);
        assert_eq!(sim.answer(300), answer);
        assert_eq!(sim.runs_of(1), 1);
        assert!(sim.stderr.contains("the board was reset"));
    }
}

#[test]
fn a_reset_fails_a_running_call_at_once() {
    let mut sim = checked(Era::Modern);
    sim.call(1, "defer", json!({"tag": 1, "ms": 20_000}));
    sim.pass(SECOND * 5);
    sim.reset(Duration::ZERO);
    sim.pass(SECOND * 11 / 10);
    assert_eq!(sim.stdout.len(), 1);
    assert_failed(&sim.reply(), "reset", true);
    assert_eq!(sim.runs_of(1), 1);
}

#[test]
fn a_request_that_is_cancelled_half_sent_does_not_run() {
    let mut sim = checked(Era::Modern);
    sim.count(1, 1000, 0);
    sim.pass(BYTE_TIME * 500);
    sim.send(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#);
    let answer = sim.count(2, 100, 0);
    assert_eq!(sim.answer(200), answer);
    assert_eq!((sim.runs_of(1), sim.runs_of(2)), (0, 1));
}

#[test]
fn log_text_between_pieces_reaches_stderr() {
    let mut sim = checked(Era::Modern);
    sim.log(&format!("température: 21\r\n{PING}\nprompt> "));
    add(&mut sim);
    assert_eq!(sim.answer(30), "5");
    sim.log("$ ");
    sim.pass(SECOND * 2);
    assert_eq!(
        sim.stderr,
        format!("the link is checkedtempérature: 21{PING}prompt>$")
    );
    assert!(sim.stdout.is_empty());
}

#[test]
fn a_plain_client_is_served_wherever_a_session_broke_off() {
    let long = PING.replace(',', &format!(",{:60}", ""));
    for micros in (0..40_000).step_by(1500) {
        for ping in [PING, &long] {
            let mut sim = checked(Era::Legacy);
            sim.count(1, 200, 0);
            sim.pass(Duration::from_micros(micros));
            let cut_short = sim.to_board.read(sim.now + SECOND).unwrap_or_default();
            directly(&mut sim, &cut_short[..cut_short.len() / 3]);
            let output = directly(&mut sim, format!("\u{feff} {ping}\r\n").as_bytes());
            let last = str::from_utf8(&output).unwrap().lines().last();
            assert_eq!(last, Some(r#"{"jsonrpc":"2.0","id":7,"result":{}}"#));
        }
    }
}

#[test]
fn a_second_bridge_starts_its_own_session() {
    let mut sim = checked(Era::Modern);
    sim.count(1, 1000, 0);
    sim.pass(BYTE_TIME * 500);
    sim.bridge = sim::bridge(2, true);
    sim.input(Input::Opened(Peer::Board));
    let answer = sim.count(2, 10, 10);
    assert_eq!(sim.answer(600), answer);
    assert_eq!(sim.runs_of(1), 0);
}

#[test]
fn a_board_that_boots_during_the_greeting_is_still_found_to_be_checked() {
    for missed in 0..120 {
        let mut sim = Sim::unopened(Firmware::Checked, Era::Modern, 1);
        sim.to_board.plan(0, Fault::Lose(missed));
        sim.input(Input::Opened(Peer::Board));
        sim.pass(SECOND * 2);
        assert!(sim.stderr.ends_with("the link is checked"), "{missed}");
    }
}

#[test]
fn a_board_that_is_flashed_with_plain_firmware_is_served_plainly() {
    let mut sim = checked(Era::Modern);
    (sim.firmware, sim.ring) = (Firmware::Plain, 1024);
    sim.reset(Duration::ZERO);
    sim.request(1, "tools/list", r#""a":1"#);
    assert!(sim.reply()["result"]["tools"].is_array());
    assert!(sim.now < SECOND * 2 && sim.stderr.ends_with("the link is plain"));
}

#[test]
fn requiring_the_link_refuses_a_plain_board() {
    let mut sim = Sim::unopened(Firmware::Plain, Era::Modern, 1);
    sim.bridge = sim::bridge(1, true);
    sim.input(Input::Opened(Peer::Board));
    sim.count(1, 0, 0);
    let reply = sim.reply();
    assert_failed(&reply, "unreachable", false);
    assert!(reply.to_string().contains("--require-checked"));
    assert!(sim.bridge.has_failed() && sim.runs_of(1) == 0);
}

#[test]
fn requiring_the_link_holds_through_an_earlier_bridge() {
    for (firmware, is_refused) in [(Firmware::Plain, true), (Firmware::Checked, false)] {
        let mut first = Sim::unopened(firmware, Era::Modern, 1);
        first.input(Input::Opened(Peer::Board));
        first.pass(SECOND);
        first.input(Input::Joined(1));
        let description = first.stdout.pop_back().unwrap() + "\n";

        let mut later = Sim::unopened(firmware, Era::Modern, 2);
        later.bridge = sim::bridge(2, true);
        later.input(Input::Opened(Peer::Bridge));
        later.input(Input::Host(STDIO, format!("{PING}\n").into()));
        assert_eq!(later.to_board.written, 0);
        later.input(Input::Board(description.into()));
        assert_eq!(later.bridge.has_failed(), is_refused);
        assert_eq!(later.to_board.written == 0, is_refused);
    }
}
