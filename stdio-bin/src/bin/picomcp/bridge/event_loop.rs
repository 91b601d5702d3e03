//! The main thread: feeds the other threads' events to the state machine, and hands out what it
//! returns.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::hosts::Outbox;
use super::machine::{Bridge, HostId, Input, Output, STDIO};
use super::os::Signals;
use super::port::Writer;
use super::{Event, log, note};
use crate::terminal;

const MAX_NOISE_SHOWN: usize = 4096;
/// With this much waiting for stdout, the bridge does nothing more until the host reads.
const MAX_STDOUT_BACKLOG: usize = 8 << 20;
/// With this much waiting for a later bridge, that is disconnected.
const MAX_SOCKET_BACKLOG: usize = 64 << 20;
/// How long a later bridge that is not reading may delay the exit.
const LINGER: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_millis(2);

pub struct EventLoop {
    bridge: Bridge,
    signals: Signals,
    outboxes: BTreeMap<HostId, Outbox>,
    writer: Option<Writer>,
    epoch: Instant,
    status: ExitCode,
    /// The latest [`Bridge::unsent`], for other threads.
    pub unsent: Arc<AtomicUsize>,
}

impl EventLoop {
    pub fn new(bridge: Bridge, signals: Signals, stdout: Outbox) -> Self {
        Self {
            bridge,
            signals,
            outboxes: BTreeMap::from([(STDIO, stdout)]),
            writer: None,
            epoch: Instant::now(),
            status: ExitCode::SUCCESS,
            unsent: Arc::default(),
        }
    }

    /// Runs until the bridge is done with the board.
    pub fn serve(&mut self, inbox: &Receiver<Event>) {
        while !self.bridge.is_finished() {
            let wake_at = self.bridge.wake_at();
            let wait = wake_at.map_or(Duration::MAX, |at| at.saturating_sub(self.epoch.elapsed()));
            let input = match inbox.recv_timeout(wait) {
                Ok(event) => self.input_for(event),
                Err(RecvTimeoutError::Timeout) => Input::Tick,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let outputs = self.bridge.handle(self.epoch.elapsed(), input);
            self.unsent.store(self.bridge.unsent(), Ordering::Relaxed);
            let delivering = Instant::now();
            outputs.into_iter().for_each(|output| self.deliver(output));
            self.wait_for_stdout(MAX_STDOUT_BACKLOG);
            // The clock stops while a slow host holds us up, since the board cannot be heard then.
            self.epoch += delivering.elapsed();
        }
    }

    /// Writes what the hosts are still owed, and returns the exit status.
    pub fn finish(mut self, inbox: &Receiver<Event>) -> ExitCode {
        self.bridge.link_report().inspect(|report| log(report));
        if self.bridge.has_failed() {
            self.status = ExitCode::FAILURE;
        }
        let started = Instant::now();
        while self.outboxes.values().any(|outbox| outbox.backlog() > 0)
            && started.elapsed() < LINGER
        {
            thread::sleep(POLL);
        }
        self.outboxes.retain(|&host, _| host == STDIO);
        self.wait_for_stdout(0);
        while self.outboxes.get(&STDIO).is_some_and(Outbox::has_failed)
            && let Ok(event) = inbox.recv()
        {
            self.input_for(event);
        }
        self.signals.reraise();
        self.status
    }

    fn input_for(&mut self, event: Event) -> Input {
        let input = match event {
            Event::Input(input) => input,
            Event::Opened(writer, peer) => {
                self.writer = Some(writer);
                Input::Opened(peer)
            }
            Event::Written(connection) => match &self.writer {
                Some(writer) if writer.connection == connection => Input::Written,
                _ => Input::Tick,
            },
            Event::Joined(host, outbox) => {
                self.outboxes.insert(host, outbox);
                Input::Joined(host)
            }
            Event::Unwritable(host, error) => {
                self.report(host, &error);
                Input::Left(host)
            }
        };
        match &input {
            // The port stays locked until its writer is gone.
            Input::Closed(_) => self.writer = None,
            Input::Left(host) => drop(self.outboxes.remove(host)),
            _ => {}
        }
        input
    }

    fn report(&mut self, host: HostId, error: &io::Error) {
        if host == STDIO && error.kind() != ErrorKind::BrokenPipe {
            log(&format!("cannot write to stdout: {error}"));
            self.status = ExitCode::FAILURE;
        }
    }

    fn wait_for_stdout(&self, allowed: usize) {
        while (self.outboxes.get(&STDIO)).is_some_and(|stdout| stdout.backlog() > allowed)
            && !self.signals.received()
        {
            thread::sleep(POLL);
        }
    }

    fn deliver(&mut self, output: Output) {
        match output {
            Output::Host(host, message) => match self.outboxes.get(&host) {
                Some(outbox) if host != STDIO && outbox.backlog() > MAX_SOCKET_BACKLOG => {
                    log("disconnected a later bridge whose host is not reading");
                    self.outboxes.remove(&host);
                }
                Some(outbox) => outbox.send(message),
                None => {}
            },
            Output::Board(bytes) => {
                if let Some(writer) = &self.writer {
                    let _ = writer.pieces.send(bytes);
                }
            }
            Output::Noise(bytes) => {
                let (shown, rest) = bytes.split_at(bytes.len().min(MAX_NOISE_SHOWN));
                let shown = terminal::escape(shown);
                note(match rest.len() {
                    0 => format!("board: {shown}"),
                    more => format!("board: {shown}... ({more} more bytes)"),
                });
            }
            Output::Log(text) => log(&text),
        }
    }
}
