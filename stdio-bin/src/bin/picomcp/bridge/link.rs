//! The threads that keep the link open, read from it and write to it.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::machine::Input;
use super::open::{self, Halves};
use super::{Args, CHUNK, Event, log};

const FIRST_OPEN_INTERVAL: Duration = Duration::from_millis(50);
const REOPEN_INTERVAL: Duration = Duration::from_millis(250);
/// How long the last bytes may delay the exit.
const LINGER: Duration = Duration::from_secs(1);

/// Writes on a thread of its own, so that a board that takes no bytes cannot stop the timeouts.
pub struct Writer {
    frames: SyncSender<Vec<u8>>,
    done: Receiver<()>,
}

impl Writer {
    fn start(mut link: Box<dyn Write + Send>) -> (Self, JoinHandle<io::Result<()>>) {
        let (frames, pending) = mpsc::sync_channel::<Vec<u8>>(16);
        let (finished, done) = mpsc::sync_channel(1);
        let thread = thread::spawn(move || {
            let written = (pending.iter()).try_for_each(|frame| write_all(&mut *link, &frame));
            let _ = finished.send(());
            written
        });
        (Self { frames, done }, thread)
    }

    pub fn send(&self, frame: Vec<u8>) {
        // Only probes can pile up behind a stuck write, and more of them will follow.
        let _ = self.frames.try_send(frame);
    }

    pub fn finish(self) {
        drop(self.frames);
        let _ = self.done.recv_timeout(LINGER);
    }
}

fn is_transient(error: &io::Error) -> bool {
    use ErrorKind::{Interrupted, TimedOut, WouldBlock};
    matches!(error.kind(), Interrupted | TimedOut | WouldBlock)
}

/// Unlike `Write::write_all`, carries on after a timeout.
fn write_all(link: &mut dyn Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match link.write(bytes) {
            Ok(written) => bytes = &bytes[written..],
            Err(error) if is_transient(&error) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Opens the link, and again whenever it is lost.
pub fn maintain(args: &Args, events: &SyncSender<Event>) {
    let report = |input| drop(events.send(Event::Input(input)));
    let name = args
        .tcp
        .as_ref()
        .or(args.port.as_ref())
        .map_or("", |name| name);
    let started = Instant::now();
    let mut link = loop {
        match open::open(args) {
            Ok(link) => break link,
            Err(_) if started.elapsed() < args.wait => thread::sleep(FIRST_OPEN_INTERVAL),
            Err(error) => {
                let cause = error.explain(name);
                log(&cause);
                return report(Input::Abandoned(cause));
            }
        }
    };
    loop {
        let error = relay(link, events);
        let mut cause = format!("lost the connection to {name} ({error})");
        log(&cause);
        report(Input::Closed(cause.clone()));
        link = loop {
            thread::sleep(REOPEN_INTERVAL);
            match open::open(args).map_err(|error| error.explain(name)) {
                Ok(link) => break link,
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

/// Passes on what the board writes until the link fails.
fn relay((mut reader, writer): Halves, events: &SyncSender<Event>) -> io::Error {
    let (writer, writing) = Writer::start(writer);
    let _ = events.send(Event::Opened(writer));
    let mut buffer = [0; CHUNK];
    while !writing.is_finished() {
        match reader.read(&mut buffer) {
            Ok(0) => return io::Error::other("closed at the other end"),
            Ok(length) => drop(events.send(Event::Input(Input::Board(buffer[..length].to_vec())))),
            Err(error) if is_transient(&error) => {}
            Err(error) => return error,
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
