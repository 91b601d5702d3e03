//! The threads that keep the port open, read from it and write to it.

use std::io::{self, ErrorKind, Write};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::machine::{Input, Peer};
use super::open::{Connection, OpenError, Opener};
use super::os::Sharing;
use super::{CHUNK, Event, Events, Options, log};

const FIRST_OPEN_INTERVAL: Duration = Duration::from_millis(50);
const REOPEN_INTERVAL: Duration = Duration::from_millis(250);
/// How long another bridge may take between claiming the port and answering on its socket.
const SETTLE: Duration = Duration::from_secs(5);
/// A bridge that is alive writes something every second, and a read waits that long.
const MAX_SILENT_READS: u32 = 30;

fn is_transient(error: &io::Error) -> bool {
    use ErrorKind::{Interrupted, TimedOut, WouldBlock};
    matches!(error.kind(), Interrupted | TimedOut | WouldBlock)
}

/// Unlike `Write::write_all`, carries on after a timeout.
fn write_all(port: &mut dyn Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match port.write(bytes) {
            Ok(written) => bytes = &bytes[written..],
            Err(error) if is_transient(&error) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Opens the port, and again whenever it is lost.
pub fn maintain(args: &Options, sharing: &Sharing, events: &Events) {
    let report = |input| drop(events.send(Event::Input(input)));
    let mut opener = Opener::new(args, sharing);
    let started = Instant::now();
    let mut connection = loop {
        let error = match opener.open() {
            Ok(connection) => break connection,
            Err(error) => error,
        };
        let limit = match error {
            OpenError::Claimed => args.wait.max(SETTLE),
            _ => args.wait,
        };
        if started.elapsed() >= limit {
            let cause = error.explain(&opener.name());
            log(&cause);
            return report(Input::Abandoned(cause));
        }
        thread::sleep(FIRST_OPEN_INTERVAL);
    };
    let name = &opener.name();
    for number in 0.. {
        let (link, mut interval) = match connection.peer {
            Peer::Board => (name.to_owned(), REOPEN_INTERVAL),
            Peer::Bridge => {
                log(&format!("reaching {name} through the bridge that has it"));
                (format!("the bridge that had {name}"), FIRST_OPEN_INTERVAL)
            }
        };
        let error = relay(connection, number, events);
        sharing.release();
        let mut cause = format!("lost the connection to {link} ({error})");
        log(&cause);
        report(Input::Closed(cause.clone()));
        connection = loop {
            thread::sleep(std::mem::replace(&mut interval, REOPEN_INTERVAL));
            match opener.open().map_err(|error| error.explain(name)) {
                Ok(connection) => break connection,
                Err(same) if same == cause => {}
                Err(another) => {
                    cause = another;
                    log(&cause);
                    report(Input::Closed(cause.clone()));
                }
            }
        };
        log(&format!("reopened {name}"));
    }
}

/// The way to the thread that writes to one connection. It is given one piece at a time.
pub struct Writer {
    pub connection: u64,
    pub pieces: Sender<Vec<u8>>,
}

/// Passes on what the peer writes until the connection fails.
fn relay(connection: Connection, number: u64, events: &Events) -> io::Error {
    let Connection {
        mut reader,
        mut writer,
        peer,
    } = connection;
    let (pieces, pending) = mpsc::channel::<Vec<u8>>();
    let written = events.clone();
    // On a thread of its own, so that a board that takes no bytes cannot stop the timeouts.
    let writing = thread::spawn(move || {
        pending.iter().try_for_each(|piece| {
            write_all(&mut *writer, &piece)?;
            let _ = written.send(Event::Written(number));
            io::Result::Ok(())
        })
    });
    let writer = Writer {
        connection: number,
        pieces,
    };
    let _ = events.send(Event::Opened(writer, peer));
    let mut buffer = [0; CHUNK];
    let mut silent_reads = 0;
    // A bridge that has stopped reading may still have last words.
    while peer == Peer::Bridge || !writing.is_finished() {
        match reader.read(&mut buffer) {
            Ok(0) => return io::Error::other("closed at the other end"),
            Ok(length) => {
                silent_reads = 0;
                let _ = events.send(Event::Input(Input::Board(buffer[..length].to_vec())));
            }
            Err(error) if !is_transient(&error) => return error,
            Err(_) if silent_reads == MAX_SILENT_READS => return io::Error::other("it is silent"),
            Err(_) => silent_reads += u32::from(peer == Peer::Bridge),
        }
    }
    match writing.join() {
        Ok(Err(error)) => error,
        // The writer ends without an error only when the process is about to.
        _ => loop {
            thread::park();
        },
    }
}
