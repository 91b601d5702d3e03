//! What a connection receives, and how bytes become that in bounded memory.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::SyncSender;

use serde_json::Value;

use super::headers::Head;
use crate::{surrogates, terminal};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// Room on a line for what is not the message: a mark, an event's field name, and the ending.
const SLACK: usize = 16;
/// How much of an unreadable message is kept, to show.
const EXCERPT: usize = 200;

/// Numbers what was sent, from 1. Over HTTP it ties a response to its request.
pub type Exchange = u64;

pub struct Message {
    pub json: Value,
    /// As the server wrote it.
    pub text: String,
    /// The HTTP exchange that brought it, or 0.
    pub exchange: Exchange,
}

pub enum Incoming {
    Message(Message),
    /// A line, an event or a body that is not JSON. Its `start` is escaped.
    Unreadable {
        start: String,
        cause: String,
    },
    /// A message has passed the limit. The rest of it is skipped.
    TooLong,
    /// An HTTP response has begun.
    Head(Exchange, Head),
    /// The first event of the old HTTP+SSE transport.
    Endpoint(String),
    /// An event has an id, from which a legacy client could resume the stream.
    EventId,
    /// An HTTP response has ended, or the exchange has failed.
    Ended(Exchange, Result<(), String>),
    /// The child or the bridge has ended, and how.
    Closed(String),
    TimedOut,
    /// A signal has asked this process to end. This comes once.
    Interrupted,
}

/// Where readers put what they have read. They fail once the connection is dropped.
#[derive(Clone)]
pub struct Inbox {
    pub sender: SyncSender<Incoming>,
    pub limit: usize,
    pub exchange: Exchange,
}

impl Inbox {
    pub fn put(&self, incoming: Incoming) -> io::Result<()> {
        (self.sender.send(incoming)).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn put_message(&self, bytes: &[u8]) -> io::Result<()> {
        let bytes = without_mark(bytes).trim_ascii();
        if bytes.is_empty() {
            return Ok(());
        }
        if bytes.len() > self.limit {
            return self.put(Incoming::TooLong);
        }
        let mut mended = bytes.to_vec();
        surrogates::replace_lone(&mut mended);
        let text = String::from_utf8_lossy(&mended).into_owned();
        self.put(match serde_json::from_str(&text) {
            Ok(json) => Incoming::Message(Message {
                json,
                text,
                exchange: self.exchange,
            }),
            Err(error) => Incoming::Unreadable {
                start: terminal::escape(&bytes[..bytes.len().min(EXCERPT)]),
                cause: error.to_string(),
            },
        })
    }

    /// Reads one message from each line.
    pub fn read_lines(&self, stream: &mut dyn Read) -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        while let Some(line) = self.line(&mut stream)? {
            self.put_message(&line)?;
        }
        Ok(())
    }

    /// Reads the whole stream as one message.
    pub fn read_body(&self, stream: &mut dyn Read) -> io::Result<()> {
        let (mut body, room) = (Vec::new(), self.limit + SLACK);
        match stream.take(room as u64).read_to_end(&mut body)? < room {
            true => self.put_message(&body),
            false => self.put(Incoming::TooLong),
        }
    }

    /// Reads a `text/event-stream`.
    pub fn read_events(&self, stream: &mut dyn Read) -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        let (mut name, mut data) = (Vec::new(), Vec::new());
        while let Some(line) = self.line(&mut stream)? {
            let line = without_mark(&line).trim_ascii_end();
            if let Some(value) = line.strip_prefix(b"event:") {
                name = value.trim_ascii().to_vec();
            } else if let Some(value) = line.strip_prefix(b"data:") {
                if data.len() + value.len() > self.limit + SLACK {
                    return self.put(Incoming::TooLong);
                }
                data.extend_from_slice(value);
                data.push(b'\n');
            } else if line.starts_with(b"id:") {
                self.put(Incoming::EventId)?;
            } else if line.is_empty() {
                match &name[..] {
                    b"" | b"message" => self.put_message(&data)?,
                    b"endpoint" => {
                        self.put(Incoming::Endpoint(terminal::escape(data.trim_ascii())))?;
                    }
                    _ => {}
                }
                name.clear();
                data.clear();
            }
        }
        Ok(())
    }

    /// The next line within the limit. One past it is reported at once, as it may never end.
    fn line(&self, stream: &mut dyn BufRead) -> io::Result<Option<Vec<u8>>> {
        let room = self.limit + SLACK;
        loop {
            let mut line = Vec::new();
            match stream.take(room as u64).read_until(b'\n', &mut line)? {
                0 => return Ok(None),
                length if length < room || line.ends_with(b"\n") => return Ok(Some(line)),
                _ => self.put(Incoming::TooLong)?,
            }
            stream.skip_until(b'\n')?;
        }
    }
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}
