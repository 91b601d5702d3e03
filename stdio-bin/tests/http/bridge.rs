//! `bridge --http`, with `picomcp serve` as a board on a pseudo-terminal.

use crate::client::{Request, Site, text, until};
use crate::command::{Process, descriptors, picomcp};
use crate::{eras, limits};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use serialport::{SerialPort, TTYPort};
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

struct Board {
    port: String,
    received: Arc<Mutex<Vec<u8>>>,
    _process: Process,
    _held: File,
}

impl Board {
    fn start() -> Self {
        let mut command = picomcp(&["serve", "--max-frame", "1024"]);
        let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let (mut input, output) = (
            process.0.stdin.take().unwrap(),
            process.0.stdout.take().unwrap(),
        );
        let _guard = descriptors();
        let (inheritable, slave) = TTYPort::pair().unwrap();
        let [mut reader, mut writer] = [(); 2].map(|()| inheritable.try_clone_native().unwrap());
        writer.set_timeout(Duration::from_secs(60)).unwrap();
        reader.set_timeout(Duration::from_secs(60)).unwrap();
        let port = slave.name().unwrap();
        // With no slave open the master would see a hang-up.
        let held = File::open(&port).unwrap();
        drop((inheritable, slave));
        let received = Arc::<Mutex<Vec<u8>>>::default();
        let record = Arc::clone(&received);
        thread::spawn(move || -> std::io::Result<()> {
            let mut buffer = [0; 1024];
            loop {
                let count = match reader.read(&mut buffer) {
                    Err(error) if error.kind() == ErrorKind::TimedOut => continue,
                    count => count?,
                };
                record.lock().unwrap().extend(&buffer[..count]);
                input.write_all(&buffer[..count])?;
            }
        });
        thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .try_for_each(|line| writeln!(writer, "{}", line?))
        });
        Self {
            port,
            received,
            _process: process,
            _held: held,
        }
    }

    fn bridge(&self) -> (Process, Site) {
        Process::listening(&mut picomcp(&[
            "bridge",
            &self.port,
            "--http",
            "0",
            "--keepalive",
            "0",
        ]))
    }

    fn count(&self, text: &str) -> usize {
        String::from_utf8_lossy(&self.received.lock().unwrap())
            .matches(text)
            .count()
    }
}

fn long_wait() -> Request {
    let params =
        json!({"name": "wait", "arguments": {"ms": 20_000}, "_meta": {"progressToken": 1}});
    Request::modern("tools/call", params)
}

#[test]
fn a_board_serves_both_eras() {
    let board = Board::start();
    let (_bridge, site) = board.bridge();
    eras::SCENARIOS.iter().for_each(|scenario| scenario(&site));
    limits::idle_connections_delay_nobody(&site);
    let (status, _, cause) = site
        .send(&Request::call("echo", json!({"text": "x".repeat(2000)})))
        .refusal();
    assert!(
        status == 400 && cause.contains("the board takes 1024"),
        "{cause}"
    );
}

#[test]
fn a_closed_connection_and_a_signal_cancel_on_the_board() {
    let board = Board::start();
    let (mut bridge, site) = board.bridge();
    let (_kept, dropped) = (site.send(&long_wait()), site.send(&long_wait()));
    assert_eq!(board.count("notifications/cancelled"), 0);
    drop(dropped);
    until(|| board.count("notifications/cancelled") == 1);
    kill_process(Pid::from_child(&bridge.0), Signal::TERM).unwrap();
    assert_eq!(
        bridge.0.wait().unwrap().signal(),
        Some(Signal::TERM.as_raw())
    );
    until(|| board.count("notifications/cancelled") == 2);
}

#[test]
fn two_bridges_share_a_board() {
    let board = Board::start();
    let (_first, one) = board.bridge();
    one.ask(&Request::call(
        "note_set",
        json!({"key": "a", "value": "Shared."}),
    ));
    let (_second, other) = board.bridge();
    let note = other.ask(&Request::modern(
        "resources/read",
        json!({"uri": "note://a"}),
    ));
    assert_eq!(note["result"]["contents"][0]["text"], "Shared.");
    assert_eq!(text(&other.ask(&Request::add())), "42");
}

#[test]
fn a_port_that_does_not_open_ends_the_bridge() {
    let mut command = picomcp(&["bridge", "/dev/picomcp-absent", "--http=0", "--wait=0"]);
    let (mut bridge, _) = Process::listening(command.stderr(Stdio::piped()));
    assert_eq!(bridge.0.wait().unwrap().code(), Some(1));
    let cause = std::io::read_to_string(bridge.0.stderr.take().unwrap()).unwrap();
    assert!(cause.contains("/dev/picomcp-absent"), "{cause}");
}
