//! Boards that pause, are slow, or end their lines oddly.

use std::io::{self, Read, Write};
use std::thread;
use std::time::Duration;

use super::{Device, FOREVER, Host, connected, connected_by_tcp, port_name};
use crate::board::Board;
use crate::frames::*;

fn upload_during_a_pause(device: &Device, host: &mut Host, length: usize) {
    host.ask(listen("a"));
    let text = String::from_iter((0..length / 8).map(|count| format!("{count:08}")));
    let paused = device.board();
    host.send([with_argument(call(1, "echo", 0), "text", text.as_str())]);
    thread::sleep(Duration::from_secs(1));
    drop(paused);
    let reply = host.next();
    let echoed = reply["result"]["text"].as_str().unwrap_or_default();
    assert!(echoed == text, "{} of {length} bytes", echoed.len());
}

#[test]
fn a_board_that_pauses_gets_every_byte() {
    let (device, mut host, _) = connected(&["--baud=4000000", "--keepalive=0"]);
    upload_during_a_pause(&device, &mut host, 120_000);
    let (device, mut host) = connected_by_tcp(&["--keepalive=0"]);
    upload_during_a_pause(&device, &mut host, 40_000);
}

#[test]
fn a_request_that_the_port_never_takes_fails_unrun_and_the_next_is_served() {
    let (device, mut host, _) = connected(&["--baud=4000000", "--timeout=5"]);
    let paused = device.board();
    let reply = host.ask(with_argument(
        call(1, "echo", 0),
        "text",
        "x".repeat(200_000),
    ));
    assert_failed(&reply, "unreachable", false);
    drop(paused);
    device.wait_until(|board| board.count("ping") > 1);
    assert_ran(&host.ask(call(2, "echo", 0)), 2);
    assert_eq!(device.board().runs, [0, 2]);
}

#[test]
fn a_request_straight_behind_a_notification_is_sent_on_a_socket() {
    let (device, mut host) = connected_by_tcp(&["--timeout=600", "--keepalive=0"]);
    let [initialize, initialized] = handshake();
    host.ask(initialize);
    host.send([initialized, legacy_call(1, "echo", 0)]);
    assert_ran(&host.next(), 1);
    host.send([silent(call(2, "defer", FOREVER))]);
    device.wait_until(|board| board.runs.contains(&2) && board.methods.last().unwrap() == "ping");
    host.send([cancel(2), call(3, "echo", 0)]);
    assert_ran(&host.next(), 3);
}

#[test]
fn a_carriage_return_alone_ends_a_line() {
    let name = port_name();
    let board = Board {
        ending: Some(b"\r"),
        junk: b"log\r",
        ..Board::default()
    };
    let _device = Device::at(&name, board);
    let mut host = Host::bridge(&name, &[]);
    assert_ran(&host.ask(call(1, "echo", 0)), 1);
    assert_eq!(host.logged("log"), "board: log");
}

#[test]
fn a_board_that_ends_no_line_fails_in_time_with_the_cause() {
    let (device, mut host, _) = connected(&["--timeout=5"]);
    device.board().ending = Some(b"");
    for (id, reason, may_have_run) in [(1, "timeout", true), (2, "unreachable", false)] {
        let reply = host.ask(call(id, "echo", 0));
        assert_failed(&reply, reason, may_have_run);
        assert!(reply.to_string().contains("no line ending"), "{reply}");
    }
}

#[test]
fn a_working_call_outlives_the_timeout_without_the_hosts_token() {
    let (_device, mut host, _) = connected(&["--timeout=5"]);
    host.send(handshake());
    host.next();
    host.send([call(1, "defer", 7000), legacy_call(2, "defer", 7000)]);
    // No progress comes before either.
    assert_ran(&host.next(), 1);
    assert_ran(&host.next(), 2);
}

/// Carries one byte at a time, at 300 baud.
struct SlowLine<T>(T);

const BYTE_TIME: Duration = Duration::from_millis(33);

impl<T: Read> Read for SlowLine<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.0.read(&mut buffer[..1])).inspect(|_| thread::sleep(BYTE_TIME))
    }
}

impl<T: Write> Write for SlowLine<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        thread::sleep(BYTE_TIME);
        self.0.write(&bytes[..1])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_line_of_300_baud_works() {
    let name = port_name();
    let _device = Device::behind(&name, Board::default(), SlowLine);
    let mut host = Host::bridge(&name, &["--baud=300"]);
    let reply = host.ask(legacy(1, "ping", serde_json::json!({})));
    assert_eq!(reply["error"]["code"], -32601, "{reply}");
}
