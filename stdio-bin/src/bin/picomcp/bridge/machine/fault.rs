//! The errors with which the bridge answers in the board's place.

use std::fmt;
use std::time::Duration;

use picomcp::json::Quoted;

/// Outside JSON-RPC's reserved range, so that it cannot be taken for an error of the board's.
const CODE: i32 = -31000;

/// The code with which the board itself refuses a request for its size.
const INVALID_REQUEST: i32 = -32600;

/// A wait for the board that has run out.
#[derive(Clone, Copy)]
pub struct Silence {
    pub timeout: Duration,
    /// The board did write, but ended no line.
    pub lacks_ending: bool,
}

pub enum Fault {
    QueueFull,
    Unreachable(String),
    Unresponsive(Silence),
    /// Another host's calls keep the board in that host's legacy session.
    SessionInUse,
    /// The board's frame buffer cannot hold the request, for this reason.
    TooLong(String),
    /// The board itself said that it did not run the request.
    Refused,
    TimedOut(Silence),
    Disconnected(String),
    Reset,
    Cut,
    /// A checked link lost more of the output than it could repair.
    Damaged,
    Garbled,
    Reinitialized,
    HostGone,
}

impl Fault {
    /// The error response for the request whose id is given as JSON.
    pub fn reply(&self, id: &str) -> String {
        let code = match self {
            Self::TooLong(_) => INVALID_REQUEST,
            _ => CODE,
        };
        format!(
            r#"{{"jsonrpc":"2.0","id":{id},"error":{{"code":{code},"message":{},"data":{{"reason":"{}","mayHaveRun":{}}}}}}}"#,
            Quoted(&format!("picomcp bridge: {self}")),
            self.reason(),
            self.may_have_run(),
        )
    }

    fn reason(&self) -> &'static str {
        match self {
            Self::QueueFull => "queueFull",
            Self::Unreachable(_) | Self::Unresponsive(_) | Self::SessionInUse => "unreachable",
            Self::TooLong(_) => "tooLong",
            Self::Refused | Self::Garbled => "garbled",
            Self::TimedOut(_) => "timeout",
            Self::Disconnected(_) => "disconnected",
            Self::Reset | Self::Reinitialized => "reset",
            Self::Cut | Self::Damaged => "cut",
            Self::HostGone => "hostClosed",
        }
    }

    fn may_have_run(&self) -> bool {
        !matches!(
            self,
            Self::QueueFull
                | Self::Unreachable(_)
                | Self::Unresponsive(_)
                | Self::SessionInUse
                | Self::TooLong(_)
                | Self::Refused
        )
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::QueueFull => f.write_str("too much is already waiting for the board"),
            Self::Unreachable(cause) | Self::Disconnected(cause) | Self::TooLong(cause) => {
                f.write_str(cause)
            }
            Self::Unresponsive(silence) | Self::TimedOut(silence) if silence.lacks_ending => {
                write!(
                    f,
                    "timed out after {} ms: the board began a message but sent no line ending (LF or CR)",
                    silence.timeout.as_millis()
                )
            }
            Self::SessionInUse => f.write_str(
                "the board holds one legacy session, and changing it would end calls in progress",
            ),
            Self::Unresponsive(Silence { timeout, .. }) => write!(
                f,
                "the board has not responded for {} ms; check its firmware, --baud and --dtr",
                timeout.as_millis()
            ),
            Self::Refused => f.write_str("the board repeatedly could not take the request"),
            Self::TimedOut(Silence { timeout, .. }) => write!(
                f,
                "timed out: no reply or progress from the board for {} ms (see --timeout)",
                timeout.as_millis()
            ),
            Self::Reset => f.write_str("the board was reset before it replied"),
            Self::Cut => f.write_str("the reply was cut short, by a reset or by line noise"),
            Self::Damaged => f.write_str("line noise damaged the board's output beyond repair"),
            Self::Garbled => f.write_str("the board received a garbled line and sent no reply"),
            Self::Reinitialized => f.write_str("a new `initialize` ended the session"),
            Self::HostGone => f.write_str("input ended while the board waited for an answer"),
        }?;
        f.write_str(if self.may_have_run() {
            ". The request may have run."
        } else {
            ". The request did not run."
        })
    }
}
