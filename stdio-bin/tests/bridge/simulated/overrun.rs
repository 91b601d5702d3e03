use serde_json::json;

use super::{Sim, TIMEOUT};
use crate::frames::*;

#[test]
fn a_burst_of_1000_requests_fits_a_256_byte_ring() {
    let mut sim = Sim::new();
    assert!(call(0, "echo", 0).to_string().len() > 256);
    let tools = [("echo", 0), ("block", 80), ("image", 600), ("defer", 0)];
    for (id, (tool, amount)) in (0..1000).zip(tools.into_iter().cycle()) {
        sim.send(call(id, tool, amount));
    }
    sim.run(TIMEOUT);
    assert!(sim.stdout.len() < 1000, "the burst outlasts the timeout");
    sim.run(2 * TIMEOUT);
    assert_eq!(sim.board.overflows, 0);
    assert_eq!(sim.board.runs, Vec::from_iter(0..1000));
    assert_eq!(sim.stdout.len(), 1000);
    (0..)
        .zip(&sim.stdout)
        .for_each(|(id, reply)| assert_ran(reply, id));
}

#[test]
fn the_board_overflows_when_nothing_paces_it() {
    let mut sim = Sim::new();
    for id in 0..3 {
        sim.wire
            .extend(format!("{}\n", call(id, "block", 80)).bytes());
    }
    sim.run(1000);
    assert!(sim.board.overflows > 0);
}

#[test]
fn probes_for_a_working_board_fit_a_128_byte_ring() {
    let mut sim = Sim::new();
    sim.board.ring_size = Some(128);
    sim.send_all([call(1, "block", TIMEOUT - 1000), call(2, "echo", 0)]);
    sim.run(TIMEOUT);
    assert_eq!(sim.board.overflows, 0);
    sim.assert_ran_once(1);
    sim.assert_ran_once(2);
}

#[test]
fn a_burst_of_notifications_is_paced_too() {
    let mut sim = Sim::new();
    sim.send(call(1, "block", 500));
    sim.send_all((0..100).map(|n| notification("tick", json!({"n": n}))));
    sim.run(5000);
    assert_eq!(
        (sim.board.count("notifications/tick"), sim.board.overflows),
        (100, 0)
    );
}

#[test]
fn requests_and_cancellations_pass_a_deferred_call_and_a_subscription() {
    let mut sim = Sim::new();
    sim.send_all([
        listen("listen:0"),
        call(1, "defer", 20_000),
        call(2, "echo", 0),
    ]);
    sim.run(300);
    sim.assert_ran_once(2);
    sim.send_all((3..100).map(|id| call(id, "echo", 0)));
    sim.send_all([cancel(1), cancel("listen:0"), cancel(99)]);
    sim.run(150);
    let client = &sim.board.state.client;
    assert!(client.deferred.is_empty() && client.listens.is_empty());
    sim.run(2 * TIMEOUT);
    assert!(sim.replies(1).is_empty() && sim.replies("listen:0").is_empty());
    assert!(sim.replies(99).is_empty());
    assert_eq!(sim.board.runs, Vec::from_iter(1..99));
}

#[test]
fn nothing_is_sent_while_the_board_writes_a_long_reply() {
    let mut sim = Sim::new();
    let mut request = call(1, "defer", 1000);
    request["params"]["arguments"]["text"] = json!("x".repeat(5000));
    sim.send(request);
    sim.run(1500);
    assert!(!sim.board.output.is_empty());
    sim.exchange(call(2, "echo", 0));
    assert_eq!(sim.board.overflows, 0);
    sim.assert_ran_once(2);
}

#[test]
fn the_queue_is_bounded_and_a_full_one_takes_cancellations() {
    let mut sim = Sim::new();
    sim.unplug();
    sim.send_all((0..=4096).map(|id| legacy(id, "tools/list", json!({}))));
    assert_eq!(sim.stdout.len(), 1);
    assert_failed(sim.reply(4096), "queueFull", false);
    sim.send_all([cancel(0), call(5000, "echo", 0)]);
    assert_eq!(sim.stdout.len(), 1);
}

#[test]
fn queued_bytes_are_bounded() {
    let mut sim = Sim::new();
    sim.unplug();
    let params = json!({"cursor": "x".repeat(3 << 20)});
    sim.send_all((0..3).map(|id| legacy(id, "tools/list", params.clone())));
    assert_eq!(sim.stdout.len(), 1);
    assert_failed(sim.reply(2), "queueFull", false);
}

#[test]
fn a_garbled_call_fails_at_once_but_a_garbled_list_or_cancellation_is_repeated() {
    let mut sim = Sim::new();
    sim.exchange(call(0, "defer", 20_000));
    for frame in [
        call(1, "echo", 0),
        modern(legacy(2, "tools/list", json!({}))),
        cancel(0),
    ] {
        sim.board.uart_errors = 1;
        sim.exchange(frame);
    }
    assert_failed(sim.reply(1), "garbled", true);
    assert_eq!(sim.reply(2)["result"], json!({"tools": []}));
    assert!(sim.board.state.client.deferred.is_empty());
    assert_eq!(sim.board.runs, [0]);
}

#[test]
fn a_garbled_probe_does_not_make_a_deferred_call_run_twice() {
    let mut sim = Sim::new();
    sim.send(call(1, "defer", 5000));
    sim.run(40);
    sim.board.uart_errors = 1;
    sim.run(TIMEOUT * 2);
    assert_eq!((sim.replies(1).len(), &sim.board.runs[..]), (1, &[1][..]));
}

#[test]
fn a_burst_does_not_overflow_a_board_that_writes_unasked() {
    let mut sim = Sim::new();
    sim.board.ring_size = Some(128);
    sim.exchange(listen("a"));
    for id in 0..200 {
        let mut request = with_progress(call(id, "defer", id * 37 % 500));
        request["params"]["arguments"]["text"] = json!("x".repeat(400));
        sim.send(request);
    }
    for _ in 0..300 {
        sim.board.announce();
        sim.run(173);
    }
    assert_eq!(sim.board.overflows, 0);
    (0..200).for_each(|id| sim.assert_ran_once(id));
}

#[test]
fn a_call_cancelled_half_way_out_does_not_run() {
    let mut sim = Sim::new();
    sim.exchange(listen("a"));
    sim.send(call(1, "echo", 0));
    sim.run(10);
    sim.send(cancel(1));
    sim.exchange(call(2, "echo", 0));
    assert_eq!(sim.board.runs, [2]);
    sim.assert_ran_once(2);
}
