use std::path::Path;

use super::{Device, Host, connected, port_name};
use crate::board::Board;
use crate::frames::*;

#[test]
fn a_port_that_appears_late_and_a_booting_board_are_waited_for() {
    let name = port_name();
    let mut host = Host::bridge(&name, &["--wait", "60", "--dtr", "off", "--rts", "keep"]);
    // The refusal shows that the bridge is running.
    assert_eq!(host.ask("junk".into())["error"]["code"], -32600);
    let mut board = Board {
        boot_time: 400,
        ..Board::default()
    };
    board.reset();
    let _device = Device::at(&name, board);
    assert_ran(&host.ask(call(1, "echo", 0)), 1);
}

#[test]
fn a_bridge_takes_over_from_one_that_is_killed_and_gets_none_of_its_leavings() {
    let (device, mut first, name) = connected(&["--keepalive", "0"]);
    first.ask(listen("listen:0"));
    first.send([with_progress(call(1, "defer", 1_000_000))]);
    device.wait_until(|board| board.runs == [0, 1] && board.methods.last().unwrap() == "ping");

    {
        let mut board = device.board();
        drop(first);
        board.announce();
        board.write(&result(&2.into(), serde_json::json!({})));
        board.ring_size = Some(1024);
        let half_line = call(9, "echo", 0).to_string();
        half_line.bytes().for_each(|byte| board.receive(byte));
    }
    let mut second = Host::bridge(&name, &["--wait", "60"]);
    assert_ran(&second.ask(call(2, "echo", 0)), 2);
    device.wait_until(|board| board.state.client.listens.is_empty());
    assert!(second.close().success());
    assert_eq!(device.board().runs, [0, 1, 2]);
}

#[test]
fn a_port_that_cannot_be_opened_is_explained() {
    let busy = port_name();
    let _device = Device::at(&busy, Board::default());
    let monitor = std::fs::File::open(&busy).unwrap();
    monitor.lock().unwrap();
    let not_a_port = Path::new(env!("CARGO_TARGET_TMPDIR"));
    for (port, fix) in [
        (&*port_name(), "Plug the board in"),
        (&busy, "The port is busy"),
        (not_a_port, "Check that this is a serial port"),
    ] {
        let host = Host::bridge(port, &["--wait", "0"]);
        let message = host.logged("cannot open");
        for part in [port.to_str().unwrap(), fix, "Ports found"] {
            assert!(message.contains(part), "{message}");
        }
        assert_eq!(host.close().code(), Some(1));
    }
}

#[test]
fn a_usb_board_that_is_missing_is_explained() {
    let host = Host::launch(&["bridge", "--usb", "ffff:FFFE:none", "--wait", "0"]);
    let message = host.logged("cannot open");
    for part in ["ffff:fffe:none", "Plug the board in", "Ports found"] {
        assert!(message.contains(part), "{message}");
    }
    assert_eq!(host.close().code(), Some(1));
}

#[test]
fn bad_options_are_refused() {
    for (arguments, named) in [
        (&["bridge", "--usb", "pico"][..], "expected VID:PID"),
        (&["bridge", "x", "--usb", "1:2"], "cannot be used with"),
        (
            &["bridge", "x", "--tcp", "127.0.0.1:1"],
            "cannot be used with",
        ),
        (&["bridge", "x", "--baud", "0"], "--baud"),
        (&["bridge", "x", "--timeout", "0"], "more than 0"),
        (&["bridge", "x", "--timeout", "NaN"], "expected seconds"),
        (&["bridge", "x", "--wait", "1e99"], "expected seconds"),
    ] {
        let host = Host::launch(arguments);
        host.logged(named);
        assert_eq!(host.close().code(), Some(2));
    }
}
