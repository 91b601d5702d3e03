//! Notices that the host wants the bridge gone, or is gone itself, and that someone wants a report.

use std::io;
use std::sync::{Arc, OnceLock};
use std::thread;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1};
use signal_hook::low_level::emulate_default_handler;

use crate::bridge::machine::{Input, STDIO};
use crate::bridge::{Event, Events};

/// By default it watches nothing.
#[derive(Default)]
pub struct Signals {
    first: Arc<OnceLock<i32>>,
}

impl Signals {
    pub fn watch(events: &Events) -> io::Result<Self> {
        let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM, SIGUSR1])?;
        let first = Arc::new(OnceLock::new());
        let (received, stop) = (Arc::clone(&first), events.clone());
        thread::spawn(move || {
            for signal in &mut signals {
                if signal == SIGUSR1 {
                    let _ = stop.send(Event::Input(Input::Report));
                    continue;
                }
                // A terminal's Ctrl-C may come twice, directly and through a launcher, so a second
                // signal does not cut the first one's work short.
                if received.set(signal).is_ok() {
                    let _ = stop.send(Event::Input(Input::Stop));
                }
            }
        });
        Ok(Self { first })
    }

    pub fn watch_stdout(events: &Events) {
        let events = events.clone();
        thread::spawn(move || {
            if stdout_closes() {
                let _ = events.send(Event::Input(Input::Left(STDIO)));
            }
        });
    }

    pub fn received(&self) -> bool {
        self.first.get().is_some()
    }

    /// Dies of the signal that was received, if one was, as the parent expects.
    pub fn reraise(&self) {
        if let Some(&signal) = self.first.get() {
            let _ = emulate_default_handler(signal);
        }
    }
}

/// Waits until nobody reads stdout. A call that says nothing would never find that out by writing.
fn stdout_closes() -> bool {
    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::HUP)];
    retry_on_intr(|| poll(&mut watched, None)).is_ok()
        && (watched[0].revents()).intersects(PollFlags::ERR | PollFlags::HUP)
}
