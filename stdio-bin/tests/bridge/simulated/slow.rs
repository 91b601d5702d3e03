use super::Sim;
use crate::board::Board;
use crate::frames::*;

/// Shorter than any frame takes at the slowest speed.
const TIMEOUT: u64 = 1000;

#[test]
fn every_timer_holds_at_every_speed() {
    for baud in [300, 1200, 9600, 115_200] {
        let board = Board {
            ring_size: Some(128),
            ..Board::default()
        };
        let mut sim = Sim::at_speed(board, baud / 10, TIMEOUT);
        let time_for = |bytes: u64| bytes * 10_000 / baud;
        sim.plug();
        sim.send_all(handshake());
        sim.send_all([subscribe("pin://0"), listen("a"), legacy_call(1, "echo", 0)]);
        sim.send_all([silent(call(2, "defer", 500)), call(3, "image", 600)]);
        sim.send_all([silent(call(4, "block", 500)), call(5, "echo", 0)]);
        sim.run(time_for(8000) + 2000);
        (1..=5).for_each(|id| sim.assert_ran_once(id));
        assert_eq!(sim.board.overflows, 0, "{baud}");
        assert_eq!(sim.board.count("notifications/picomcp/reset"), 1, "{baud}");

        sim.send(silent(call(6, "defer", 100_000_000)));
        sim.run(time_for(2000) + 2 * TIMEOUT);
        assert_failed(sim.reply(6), "timeout", true);

        sim.board.reset();
        sim.run(time_for(8000) + super::KEEPALIVE + 1000);
        let client = &sim.board.state.client;
        assert!(
            !client.uris.is_empty() && !client.listens.is_empty(),
            "{baud}"
        );
    }
}

#[test]
fn a_reply_that_trickles_for_ever_times_out() {
    let mut sim = Sim::at_speed(Board::default(), 11_520, TIMEOUT);
    sim.plug();
    sim.send(silent(call(1, "block", 100_000_000)));
    sim.run(200);
    sim.board
        .output
        .extend(br#"{"jsonrpc":"2.0","result":{"a":""#);
    for _ in 0..20 {
        sim.board.output.push_back(b'x');
        sim.run(TIMEOUT / 2);
    }
    assert_failed(sim.reply(1), "timeout", true);
    assert!(sim.reply(1).to_string().contains("no line ending"));
}
