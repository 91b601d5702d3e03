//! The threads that read from a host and write to it.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::machine::{HostId, Input, STDIO};
use super::{CHUNK, Event, Events};

/// How often a later bridge gets a blank line, by which it knows that this one is alive.
const HEARTBEAT: Duration = Duration::from_secs(1);

/// Passes on what a host writes, until its input ends.
pub fn read(host: HostId, mut input: impl Read, events: &Events) -> io::Result<()> {
    let mut buffer = [0; CHUNK];
    loop {
        match input.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => {
                let bytes = buffer[..length].to_vec();
                let _ = events.send(Event::Input(Input::Host(host, bytes)));
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

/// Writes to a host on a thread of its own, so that one that is not reading holds up no other.
pub struct Outbox {
    lines: Sender<String>,
    backlog: Arc<AtomicUsize>,
    thread: JoinHandle<()>,
    /// Runs when this is dropped, to free a write that is blocked.
    hang_up: Option<Box<dyn FnOnce() + Send>>,
}

impl Outbox {
    pub fn new(
        host: HostId,
        mut output: impl Write + Send + 'static,
        hang_up: Option<Box<dyn FnOnce() + Send>>,
        events: Events,
    ) -> Self {
        let (lines, pending) = mpsc::channel::<String>();
        let backlog = Arc::new(AtomicUsize::new(0));
        let unwritten = Arc::clone(&backlog);
        let mut heartbeat = Duration::MAX;
        let thread = thread::spawn(move || {
            let error = loop {
                let written = match pending.recv_timeout(heartbeat) {
                    Ok(line) => output.write_all(line.as_bytes()).map(|()| line.len()),
                    Err(RecvTimeoutError::Timeout) => output.write_all(b"\n").map(|()| 0),
                    Err(RecvTimeoutError::Disconnected) => return,
                };
                match written {
                    Ok(length) => unwritten.fetch_sub(length, Ordering::SeqCst),
                    Err(error) => break error,
                };
                if host != STDIO {
                    heartbeat = HEARTBEAT;
                }
            };
            // The main thread may be waiting for this one to end, and not taking events.
            thread::spawn(move || events.send(Event::Unwritable(host, error)));
        });
        Self {
            lines,
            backlog,
            thread,
            hang_up,
        }
    }

    pub fn send(&self, mut message: String) {
        message.push('\n');
        self.backlog.fetch_add(message.len(), Ordering::SeqCst);
        let _ = self.lines.send(message);
    }

    /// How many bytes are still to be written.
    pub fn backlog(&self) -> usize {
        if self.has_failed() {
            return 0;
        }
        self.backlog.load(Ordering::SeqCst)
    }

    pub fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        if let Some(hang_up) = self.hang_up.take() {
            hang_up();
        }
    }
}
