use std::net::TcpListener;

use super::{Device, FOREVER, Host, POLL, connected, port_name};
use crate::board::Board;
use crate::frames::*;

#[test]
fn noise_goes_to_stderr_escaped_and_the_frame_arrives() {
    let (device, mut host, _) = connected(&[]);
    device.board().junk = b"boot\r\n\x1b[2J\xff{\"";
    assert_ran(&host.ask(call(1, "echo", 0)), 1);
    assert_eq!(host.logged("boot"), "board: boot");
    assert_eq!(host.logged("2J"), r#"board: \u{1b}[2J\xff{""#);
    assert!(host.close().success());
}

#[test]
fn a_burst_of_1000_requests_passes_a_subscription_and_a_deferred_call() {
    let (device, mut host, _) = connected(&["--keepalive=0", "--timeout=600", "--baud=4000000"]);
    host.ask(listen("listen:0"));
    host.send([silent(call(1, "defer", FOREVER))]);
    device.wait_until(|board| board.runs == [0, 1]);
    let tool = |id| if id % 100 == 0 { "block" } else { "echo" };
    host.send((2..1002).map(|id| call(id, tool(id), 20)));
    host.send([cancel(1), cancel("listen:0")]);
    (2..1002).for_each(|id| assert_ran(&host.next(), id));
    device.wait_until(|board| board.count("notifications/cancelled") == 2);
    assert!(host.close().success());
    assert_eq!(device.board().overflows, 0);
    assert_eq!(device.board().runs, Vec::from_iter(0..1002));
}

#[test]
fn a_reset_in_mid_reply_fails_that_call_and_the_handshake_is_replayed() {
    let (device, mut host, _) = connected(&[]);
    host.send(handshake());
    assert_eq!(host.next()["id"], "init");
    device.board().boot_log = b"booted\n";
    host.send([legacy_call(1, "snap", 50), legacy_call(2, "echo", 0)]);
    assert_failed(&host.next(), "cut", true);
    assert_ran(&host.next(), 2);
    assert!(host.close().success());
    assert_eq!(device.board().runs, [0, 1, 2]);
}

#[test]
fn an_answer_from_before_a_reset_is_dropped() {
    let (device, mut host, _) = connected(&["--keepalive", "0"]);
    host.send(handshake());
    host.next();
    let question = host.ask(legacy_call(1, "confirm", 0));
    device.board().reset();
    assert_failed(&host.ask(accept(&question)), "reset", true);
    assert_ran(&host.ask(legacy_call(2, "echo", 0)), 2);
    assert!(device.board().answers.is_empty());
}

#[test]
fn a_subscription_survives_a_silent_reset() {
    let (device, mut host, _) = connected(&["--keepalive", "0.2"]);
    host.ask(listen("listen:0"));
    device.board().reset();
    device.wait_until(|board| !board.state.client.listens.is_empty());
    device.board().announce();
    assert_eq!(host.next()["params"]["_meta"][SUBSCRIPTION], "listen:0");
}

#[test]
fn unplugging_fails_the_call_and_replugging_restores_the_session() {
    let (device, mut host, name) = connected(&[]);
    host.send(handshake().into_iter().chain([subscribe("pin://1")]));
    assert_eq!(
        [&host.next()["id"], &host.next()["id"]],
        ["init", "pin://1"]
    );
    host.send([legacy_call(1, "block", FOREVER)]);
    device.wait_until(|board| board.runs == [0, 1]);
    drop(device);
    assert_failed(&host.next(), "disconnected", true);
    host.send([legacy_call(2, "echo", 0)]);
    host.logged("cannot open");

    let device = Device::at(&name, Board::default());
    assert_ran(&host.next(), 2);
    device.board().announce();
    assert_eq!(host.next()["params"]["uri"], "pin://1");
    assert!(host.close().success());
    assert_eq!(device.board().runs, [2]);
}

#[test]
fn a_board_that_never_speaks_gives_an_error_after_the_timeout() {
    let name = port_name();
    let mut board = Board {
        boot_time: FOREVER,
        ..Board::default()
    };
    board.reset();
    let _device = Device::at(&name, board);
    let mut host = Host::bridge(&name, &["--timeout", "0.2"]);
    let reply = host.ask(call(1, "echo", 0));
    assert_failed(&reply, "unreachable", false);
    assert!(reply.to_string().contains("--baud"));
    assert!(host.close().success());
}

#[test]
fn a_socket_is_reconnected() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let mut host = Host::launch(&["bridge", "--tcp", &address]);
    for id in [1, 2] {
        let (stream, _) = listener.accept().unwrap();
        stream.set_read_timeout(Some(POLL)).unwrap();
        let device = Device::on(stream, Board::default());
        assert_ran(&host.ask(call(id, "image", 65_536)), id);
        drop(device);
        host.logged("lost the connection");
    }
    assert!(host.close().success());
}
