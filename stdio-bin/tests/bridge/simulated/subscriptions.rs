use serde_json::{Value, json};

use super::{KEEPALIVE, Sim, TIMEOUT};
use crate::frames::*;

fn listening() -> Sim {
    let mut sim = Sim::new();
    sim.exchange(listen("listen:0"));
    sim
}

#[track_caller]
fn assert_one_open_stream(sim: &mut Sim) {
    let event = json!({"uri": "pin://0", "_meta": {SUBSCRIPTION: "listen:0"}});
    assert_eq!(sim.events(), [event]);
    assert_eq!(sim.board.state.client.listens.len(), 1);
    let acknowledgements = sim.received("notifications/subscriptions/acknowledged");
    assert_eq!(acknowledgements.len(), 1);
    assert_eq!(
        acknowledgements[0]["params"]["_meta"][SUBSCRIPTION],
        "listen:0"
    );
    assert!(sim.replies("listen:0").is_empty());
}

#[test]
fn a_stream_outlives_the_timeout_and_a_silent_reset_even_with_one_slot() {
    for slots in [1, 4] {
        let mut sim = listening();
        sim.board.max_subscriptions = Some(slots);
        sim.run(3 * TIMEOUT);
        assert_one_open_stream(&mut sim);
        sim.board.reset();
        sim.run(KEEPALIVE + 500);
        assert_one_open_stream(&mut sim);
    }
}

#[test]
fn no_event_is_lost_at_any_moment_of_a_renewal() {
    for moment in 0..120 {
        let mut sim = listening();
        sim.run(KEEPALIVE - 1000 + moment);
        assert!(!sim.events().is_empty(), "{moment}");
        sim.run(200);
        assert_one_open_stream(&mut sim);
    }
}

#[test]
fn a_cancellation_at_any_moment_of_a_renewal_leaves_nothing_open() {
    for moment in 0..120 {
        let mut sim = listening();
        sim.run(KEEPALIVE - 1000 + moment);
        sim.exchange(cancel("listen:0"));
        assert!(sim.board.state.client.listens.is_empty(), "{moment}");
        assert_eq!(sim.stdout.len(), 1);
    }
}

#[test]
fn a_stream_is_restored_after_unplugging() {
    for ignores_reset in [false, true] {
        let mut sim = listening();
        sim.board.ignores_reset_notification = ignores_reset;
        sim.unplug();
        sim.run(2 * TIMEOUT);
        sim.plug();
        sim.run(300);
        assert_one_open_stream(&mut sim);
    }
}

#[test]
fn a_stream_that_cannot_be_restored_ends_with_the_boards_error() {
    let mut sim = listening();
    sim.unplug();
    sim.board.max_subscriptions = Some(0);
    sim.plug();
    sim.run(TIMEOUT);
    assert_eq!(sim.reply("listen:0")["error"]["code"], -32603);
}

#[test]
fn a_stream_that_the_board_closes_stays_closed() {
    let closing = |id: Value| {
        let complete = json!({"resultType": "complete", "_meta": {SUBSCRIPTION: id}});
        let ended = json!({"requestId": id, "_meta": {SUBSCRIPTION: id}});
        [result(&id, complete), notification("cancelled", ended)]
    };
    for order in [[0, 1], [1, 0]] {
        let mut sim = listening();
        let frames = closing(sim.board.state.client.listens.remove(0));
        order
            .iter()
            .for_each(|&index| sim.board.write(&frames[index]));
        sim.run(TIMEOUT);
        assert_eq!(sim.stdout[1..], closing(json!("listen:0")));
        assert!(sim.board.state.client.listens.is_empty());
    }
}

#[test]
fn legacy_subscriptions_are_restored_after_a_silent_reset() {
    let mut sim = Sim::legacy();
    sim.send_all([subscribe("pin://0"), subscribe("pin://1")]);
    sim.exchange(legacy(
        1,
        "resources/unsubscribe",
        json!({"uri": "pin://0"}),
    ));
    sim.board.reset();
    sim.run(KEEPALIVE);
    assert_eq!(sim.events(), [json!({"uri": "pin://1"})]);
    assert_eq!(sim.stdout.len(), 4);
}

#[test]
fn an_idle_link_carries_nothing() {
    let mut sim = Sim::legacy();
    sim.board.methods.clear();
    sim.run(TIMEOUT);
    assert_eq!((sim.board.methods.len(), sim.wake_at), (0, None));
}

#[test]
fn a_stream_is_restored_soon_after_a_slow_boot() {
    let mut sim = listening();
    sim.board.boot_time = 12_000;
    sim.board.reset();
    sim.run(15_000);
    assert_one_open_stream(&mut sim);
}
