//! The errors with which the bridge answers in the board's place.

use std::fmt;
use std::time::Duration;

use picomcp::json::Quoted;

/// Outside JSON-RPC's reserved range, so that it cannot be taken for an error of the board's.
const CODE: i32 = -31000;

pub enum Fault {
    QueueFull,
    Unreachable(String),
    Unresponsive(Duration),
    /// The board itself said that it did not run the request.
    Refused,
    TimedOut(Duration),
    Disconnected(String),
    Reset,
    Cut,
    Garbled,
    Reinitialized,
    HostGone,
}

impl Fault {
    /// The error response for the request whose id is given as JSON.
    pub fn reply(&self, id: &str) -> String {
        format!(
            r#"{{"jsonrpc":"2.0","id":{id},"error":{{"code":{CODE},"message":{},"data":{{"reason":"{}","mayHaveRun":{}}}}}}}"#,
            Quoted(&format!("picomcp bridge: {self}")),
            self.reason(),
            self.may_have_run(),
        )
    }

    fn reason(&self) -> &'static str {
        match self {
            Self::QueueFull => "queueFull",
            Self::Unreachable(_) | Self::Unresponsive(_) => "unreachable",
            Self::Refused | Self::Garbled => "garbled",
            Self::TimedOut(_) => "timeout",
            Self::Disconnected(_) => "disconnected",
            Self::Reset | Self::Reinitialized => "reset",
            Self::Cut => "cut",
            Self::HostGone => "hostClosed",
        }
    }

    fn may_have_run(&self) -> bool {
        !matches!(
            self,
            Self::QueueFull | Self::Unreachable(_) | Self::Unresponsive(_) | Self::Refused
        )
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::QueueFull => f.write_str("too much is already waiting for the board"),
            Self::Unreachable(cause) | Self::Disconnected(cause) => f.write_str(cause),
            Self::Unresponsive(timeout) => write!(
                f,
                "the board has not responded for {} ms; check its firmware, --baud and --dtr",
                timeout.as_millis()
            ),
            Self::Refused => f.write_str("the board repeatedly could not take the request"),
            Self::TimedOut(timeout) => write!(
                f,
                "timed out: no reply or progress from the board for {} ms (see --timeout)",
                timeout.as_millis()
            ),
            Self::Reset => f.write_str("the board was reset before it replied"),
            Self::Cut => f.write_str("the reply was cut short, by a reset or by line noise"),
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
