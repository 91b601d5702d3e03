//! A bridge on threads of this process, whose host is another part of the command.

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use super::event_loop::EventLoop;
use super::hosts::Outbox;
use super::machine::{Input, STDIO};
use super::os::Signals;
use super::{EVENTS, Event, Events, Options, drive};

/// It leaves stdin, stdout and signals alone. Its log goes to [`NOTES`](super::NOTES).
pub struct Embedded {
    events: Events,
    unsent: Arc<AtomicUsize>,
    thread: JoinHandle<ExitCode>,
}

impl Embedded {
    /// `output` gets the host's messages, one whole line in each write, and is dropped at the end.
    pub fn start(options: Options, output: impl Write + Send + 'static) -> Self {
        let (events, inbox) = mpsc::sync_channel(EVENTS);
        let outbox = Outbox::new(STDIO, output, None, events.clone());
        let event_loop = EventLoop::new(options.bridge(), Signals::default(), outbox);
        let (unsent, from_port) = (Arc::clone(&event_loop.unsent), events.clone());
        Self {
            events,
            unsent,
            thread: thread::spawn(move || drive(event_loop, options, from_port, &inbox)),
        }
    }

    /// Gives the bridge what the host writes: messages, each ended by a newline.
    pub fn send(&self, lines: Vec<u8>) {
        let _ = self.events.send(Event::Input(Input::Host(STDIO, lines)));
    }

    /// How much of the message being sent is left. Only the ratio of two readings has a meaning.
    pub fn unsent(&self) -> usize {
        self.unsent.load(Ordering::Relaxed)
    }

    /// Cancels the host's calls, and waits until the bridge is done with the board.
    pub fn stop(self) -> ExitCode {
        let _ = self.events.send(Event::Input(Input::Stop));
        self.thread.join().unwrap_or(ExitCode::FAILURE)
    }
}
