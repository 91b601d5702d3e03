use super::{Sim, TIMEOUT};
use crate::board::Board;
use crate::frames::*;

#[test]
fn a_booting_board_is_waited_for() {
    for boot_time in (0..30).chain([1500, 20_000]) {
        let mut board = Board {
            boot_time,
            boot_log: b"ready\n",
            ..Board::default()
        };
        board.reset();
        let mut sim = Sim::with(board);
        sim.send(call(1, "echo", 0));
        sim.run(boot_time + 2500);
        sim.assert_ran_once(1);
        assert_eq!(sim.stdout.len(), 1);
    }
}

#[test]
fn an_earlier_hosts_half_line_never_runs() {
    let line = call(9, "echo", 0).to_string();
    for length in 0..=line.len() {
        let mut board = Board::default();
        line.bytes()
            .take(length)
            .for_each(|byte| board.receive(byte));
        let mut sim = Sim::with(board);
        sim.send(call(1, "echo", 0));
        sim.run(200);
        assert_eq!((sim.stdout.len(), &sim.board.runs[..]), (1, &[1][..]));
    }
}

#[test]
fn nothing_of_an_earlier_host_reaches_the_next_even_under_the_same_ids() {
    for ignores_reset in [false, true] {
        let mut earlier = Sim::legacy();
        earlier.board.ignores_reset_notification = ignores_reset;
        earlier.send_all([subscribe("pin://9"), listen("listen:0")]);
        earlier.send_all([
            with_progress(call(1, "defer", 9000)),
            call(2, "block", 6000),
        ]);
        earlier.run(1000);

        let mut sim = Sim::with(earlier.board);
        sim.send_all([with_progress(call(1, "echo", 7)), call(2, "echo", 7)]);
        sim.run(TIMEOUT);
        assert!(sim.events().is_empty());
        assert!(sim.board.state.client.listens.is_empty());
        let amounts: Vec<_> = sim
            .stdout
            .iter()
            .map(|frame| &frame["result"]["amount"])
            .collect();
        assert_eq!(amounts, [7, 7]);
    }
}
