//! A client's connection to a server: a child process, an HTTP endpoint or a board.
//!
//! Threads do the reads and writes, so sending never blocks and every wait has a deadline.

#[cfg(feature = "bridge")]
mod board;
mod child;
mod headers;
mod http;
mod incoming;
mod log;
mod signals;

use std::ffi::OsString;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::Value;

pub use headers::{Head, Header, Request, check_mirrors, header, header_value};
use incoming::Inbox;
pub use incoming::{Exchange, Incoming, Message};
pub use log::ECHO;
use log::Log;
pub use signals::reraise;

pub const MODERN: &str = picomcp::wire::Revision::V2026_07_28.as_str();
/// The latest comes first.
pub const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// How often a wait looks for a signal, or for the end of the child.
const POLL: Duration = Duration::from_millis(50);
/// How many messages may wait to be received.
const QUEUE: usize = 2;

/// Dropping it ends the child and its process group, or the HTTP session.
pub struct Connection {
    // Dropped first, so that no reader is stuck on a full queue while the server is waited for.
    received: Receiver<Incoming>,
    transport: Transport,
    inbox: Inbox,
    log: Log,
    sent: Exchange,
}

enum Transport {
    Child(child::Child),
    Http(http::Http),
    #[cfg(feature = "bridge")]
    Board(board::Board),
}

impl Connection {
    /// Starts a stdio server. No message of more than `limit` bytes is kept.
    pub fn spawn(command: &[OsString], limit: usize) -> Result<Self, String> {
        Self::open(limit, |inbox, log| {
            child::Child::spawn(command, inbox, log).map(Transport::Child)
        })
    }

    /// `headers` go with every request. Nothing is sent yet.
    pub fn http(url: &str, headers: &[Header], limit: usize) -> Result<Self, String> {
        Self::open(limit, |_, _| {
            http::Http::new(url, headers).map(Transport::Http)
        })
    }

    #[cfg(feature = "bridge")]
    pub fn board(options: crate::bridge::Options, limit: usize) -> Result<Self, String> {
        Self::open(limit, |inbox, log| {
            board::Board::start(options, inbox, log).map(Transport::Board)
        })
    }

    fn open(
        limit: usize,
        transport: impl FnOnce(&Inbox, &Log) -> Result<Transport, String>,
    ) -> Result<Self, String> {
        signals::watch().map_err(|error| format!("cannot watch for signals: {error}"))?;
        let (sender, received) = mpsc::sync_channel(QUEUE);
        let (inbox, log) = (
            Inbox {
                sender,
                limit,
                exchange: 0,
            },
            Log::default(),
        );
        Ok(Self {
            received,
            transport: transport(&inbox, &log)?,
            inbox,
            log,
            sent: 0,
        })
    }

    /// Sends a message, over HTTP with the headers that it calls for.
    pub fn send(&mut self, message: &Value) -> Exchange {
        let line = || (name_first(message) + "\n").into_bytes();
        match &self.transport {
            Transport::Http(http) => return self.send_request(http.request("POST", Some(message))),
            Transport::Child(child) => child.send(line()),
            #[cfg(feature = "bridge")]
            Transport::Board(board) => board.send(line()),
        }
        self.sent += 1;
        self.sent
    }

    /// An HTTP request to change and then send, or `None` on other transports.
    pub fn request(&self, method: &'static str, message: Option<&Value>) -> Option<Request> {
        match &self.transport {
            Transport::Http(http) => Some(http.request(method, message)),
            _ => None,
        }
    }

    pub fn send_request(&mut self, request: Request) -> Exchange {
        self.sent += 1;
        if let Transport::Http(http) = &mut self.transport {
            let inbox = Inbox {
                exchange: self.sent,
                ..self.inbox.clone()
            };
            http.send(self.sent, request, inbox);
        }
        self.sent
    }

    /// Sends later HTTP requests to `url`, as the old HTTP+SSE transport has it.
    pub fn post_to(&mut self, url: &str) -> Result<(), String> {
        match &mut self.transport {
            Transport::Http(http) => http.set_url(url),
            _ => Ok(()),
        }
    }

    /// Waits for what happens next. Past the deadline it gives nothing more, even in a flood.
    pub fn receive(&mut self, deadline: Instant) -> Incoming {
        loop {
            if signals::take() {
                return Incoming::Interrupted;
            }
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return Incoming::TimedOut;
            };
            let incoming = self.received.recv_timeout(left.min(POLL)).ok();
            let incoming = match &mut self.transport {
                Transport::Child(child) => child.observe(incoming),
                Transport::Http(http) => incoming.inspect(|incoming| http.observe(incoming)),
                #[cfg(feature = "bridge")]
                Transport::Board(_) => incoming,
            };
            if let Some(incoming) = incoming {
                return incoming;
            }
        }
    }

    /// How much is still to be written. Only the ratio of two readings has a meaning.
    pub fn unsent(&self) -> usize {
        match &self.transport {
            Transport::Child(child) => child.unsent(),
            Transport::Http(_) => 0,
            #[cfg(feature = "bridge")]
            Transport::Board(board) => board.unsent(),
        }
    }

    pub fn add_to_log(&self, line: String) {
        self.log.add(line.as_bytes());
    }

    /// The last lines of the child's stderr, or of the bridge's log and the board's, escaped.
    pub fn log(&self) -> Vec<String> {
        self.log.lines()
    }
}

/// A message's JSON. A board that streams an argument must know the tool before it arrives.
fn name_first(message: &Value) -> String {
    let mut message = message.clone();
    let params = message.get_mut("params").and_then(Value::as_object_mut);
    let name = params
        .filter(|params| params.len() > 1)
        .and_then(|params| params.remove("name"));
    let Some(name) = name else {
        return message.to_string();
    };
    let params = message["params"].take().to_string();
    // The other members are a version, an id and a method, so the first match is the right one.
    let params = format!(r#""params":{{"name":{name},{}"#, &params[1..]);
    message.to_string().replacen(r#""params":null"#, &params, 1)
}
