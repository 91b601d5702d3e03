use super::{Sim, TIMEOUT};
use crate::frames::*;

#[test]
fn a_silent_call_times_out_and_is_cancelled() {
    let mut sim = Sim::new();
    sim.send(silent(call(1, "defer", 2 * TIMEOUT)));
    sim.run(TIMEOUT - 100);
    assert!(sim.stdout.is_empty());
    sim.run(300);
    assert_failed(sim.reply(1), "timeout", true);
    assert!(sim.board.state.client.deferred.is_empty());
}

#[test]
fn a_late_reply_is_not_taken_for_that_of_a_reused_id() {
    let mut sim = Sim::new();
    sim.send(silent(call(1, "block", TIMEOUT + 15_000)));
    sim.run(TIMEOUT + 100);
    assert_failed(sim.reply(1), "timeout", true);
    sim.stdout.clear();
    sim.send(call(1, "echo", 7));
    sim.run(TIMEOUT);
    assert_eq!(sim.reply(1)["result"]["amount"], 7);
}

#[test]
fn progress_extends_the_timeout_of_the_call_and_of_those_behind_it() {
    for tool in ["block", "defer"] {
        let mut sim = Sim::new();
        sim.send_all([
            with_progress(call(1, tool, 3 * TIMEOUT)),
            call(2, "echo", 0),
        ]);
        sim.run(3 * TIMEOUT + 1000);
        sim.assert_ran_once(1);
        sim.assert_ran_once(2);
        let progress = sim.received("notifications/progress");
        assert_eq!(progress[0]["params"]["progressToken"], "token");
        assert_eq!(sim.board.overflows, 0);
    }
}

#[test]
fn arriving_bytes_extend_the_timeout_of_every_call() {
    let mut sim = Sim::new();
    sim.send_all([
        call(1, "defer", 5000),
        call(2, "image", 400_000),
        call(3, "echo", 0),
    ]);
    sim.run(TIMEOUT + 1000);
    assert!(sim.stdout.is_empty());
    sim.run(10_000);
    (1..=3).for_each(|id| sim.assert_ran_once(id));
    assert_eq!(sim.board.overflows, 0);
}

#[test]
fn logs_and_events_do_not_keep_a_lost_call_waiting() {
    let mut sim = Sim::new();
    sim.send_all([listen("a"), silent(call(1, "defer", 9 * TIMEOUT))]);
    for _ in 0..TIMEOUT / 100 + 10 {
        sim.board.output.extend(b"tick\n");
        sim.events();
    }
    assert_failed(sim.reply(1), "timeout", true);
    assert!(sim.replies("a").is_empty());
}

#[test]
fn a_pending_confirmation_spares_its_own_call_only() {
    let mut sim = Sim::legacy();
    sim.send_all([
        silent(legacy_call(1, "defer", 9 * TIMEOUT)),
        legacy_call(2, "confirm", 0),
    ]);
    sim.run(3 * TIMEOUT);
    assert_failed(sim.reply(1), "timeout", true);
    sim.exchange(legacy_call(3, "echo", 0));
    sim.assert_ran_once(3);
    sim.exchange(accept(&sim.received("elicitation/create")[0]));
    sim.assert_ran_once(2);
}

#[test]
fn requests_for_a_dead_board_fail_unsent() {
    let mut sim = Sim::new();
    sim.board.boot_time = 9 * TIMEOUT;
    sim.board.reset();
    sim.send_all([call(1, "echo", 0), call(2, "echo", 0)]);
    sim.run(TIMEOUT + 100);
    assert_failed(sim.reply(1), "timeout", true);
    assert_failed(sim.reply(2), "unreachable", false);
}
