//! A board, through a bridge in this process.

use std::sync::OnceLock;
use std::{io, thread};

use super::incoming::{Inbox, Incoming};
use super::log::Log;
use crate::bridge::embedded::Embedded;
use crate::bridge::{NOTES, Options};

/// The bridge has one log for the whole process.
static LOG: OnceLock<Log> = OnceLock::new();

pub struct Board(Option<Embedded>);

impl Board {
    pub fn start(options: Options, inbox: &Inbox, log: &Log) -> Result<Self, String> {
        let _ = LOG.set(log.clone());
        let _ = NOTES.set(|line| LOG.get_or_init(Log::default).push(line));
        let (mut reader, writer) = io::pipe().map_err(|error| format!("no pipe: {error}"))?;
        let inbox = inbox.clone();
        thread::spawn(move || {
            let _ = inbox.read_lines(&mut reader);
            let _ = inbox.put(Incoming::Closed("the board cannot be reached".into()));
        });
        Ok(Self(Some(Embedded::start(options, writer))))
    }

    pub fn send(&self, line: Vec<u8>) {
        if let Some(bridge) = &self.0 {
            bridge.send(line);
        }
    }

    pub fn unsent(&self) -> usize {
        self.0.as_ref().map_or(0, Embedded::unsent)
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.0.take().map(Embedded::stop);
    }
}
