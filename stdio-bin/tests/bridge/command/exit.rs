//! Nothing that a host began outlives it.

use std::io::BufRead;
use std::os::unix::process::ExitStatusExt;

use rustix::process::Signal;

use super::{Device, FOREVER, Host, connected, port_name};
use crate::board::Board;
use crate::frames::*;

fn begin_work(device: &Device, host: &mut Host) {
    host.send([listen("a"), silent(call(1, "defer", FOREVER))]);
    device.wait_until(|board| board.state.client.deferred.len() == 1);
}

#[track_caller]
fn assert_work_ends(device: &Device) {
    device.wait_until(|board| {
        board.state.client.deferred.is_empty() && board.state.client.listens.is_empty()
    });
}

#[test]
fn a_signal_cancels_the_boards_work() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let (device, mut host, _) = connected(&["--keepalive=0"]);
        device.board().ignores_reset_notification = signal == Signal::TERM;
        begin_work(&device, &mut host);
        host.signal(signal);
        assert_eq!(host.exit_status().signal(), Some(signal.as_raw()));
        assert_work_ends(&device);
    }
}

#[test]
fn a_board_that_is_not_reading_does_not_hold_up_the_exit_and_hears_of_it_later() {
    let (device, mut host, _) = connected(&["--keepalive=0"]);
    begin_work(&device, &mut host);
    let paused = device.board();
    host.signal(Signal::TERM);
    host.exit_status();
    drop(paused);
    assert_work_ends(&device);
}

#[test]
fn a_closed_stdout_cancels_the_boards_work_though_nothing_is_written() {
    let name = port_name();
    let device = Device::at(&name, Board::default());
    let (mut host, mut stdout) = Host::not_reading(&name, &["--keepalive=0", "--timeout=600"]);
    begin_work(&device, &mut host);
    stdout.read_line(&mut String::new()).unwrap();
    drop(stdout);
    assert!(host.exit_status().success());
    assert_work_ends(&device);
}

#[test]
fn a_signal_is_heeded_while_stdout_is_full() {
    let name = port_name();
    let device = Device::at(&name, Board::default());
    let (mut host, _stdout) = Host::not_reading(&name, &["--keepalive=0"]);
    begin_work(&device, &mut host);
    host.send([call(2, "image", 200_000)]);
    device.wait_until(|board| board.runs.contains(&2) && board.output.is_empty());
    host.signal(Signal::TERM);
    host.exit_status();
    assert_work_ends(&device);
}
