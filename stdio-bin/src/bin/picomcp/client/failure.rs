//! Why a command failed, and the exit status that says so.

use std::process::ExitCode;

use serde_json::Value;

use super::text::{printable, str_of};
use crate::{connection, terminal};

/// The code of the errors with which a bridge answers in a board's place.
pub const BRIDGE_FAULT: i64 = -31000;

pub enum Failure {
    /// The tool failed, or could not go on without an answer.
    Failed(String),
    /// The server's JSON-RPC error.
    Refused(Value),
    /// The command line, or a file that it names, is at fault.
    Usage(String),
    /// The server could not be reached or understood. Its log may say why.
    Broken(String),
    TimedOut(String),
    Interrupted,
}

impl Failure {
    fn status(&self) -> u8 {
        match self {
            Self::Refused(error) if error["code"] == BRIDGE_FAULT => 3,
            Self::Failed(_) | Self::Refused(_) => 1,
            Self::Usage(_) => 2,
            Self::Broken(_) | Self::TimedOut(_) => 3,
            Self::Interrupted => 130,
        }
    }

    fn cause(self) -> String {
        match self {
            Self::Refused(error) if error["code"] == BRIDGE_FAULT => {
                let message = str_of(&error["message"]);
                message.trim_start_matches("picomcp bridge: ").into()
            }
            Self::Refused(error) => describe(&error),
            Self::Failed(cause)
            | Self::Usage(cause)
            | Self::Broken(cause)
            | Self::TimedOut(cause) => cause,
            Self::Interrupted => "interrupted".into(),
        }
    }
}

/// A JSON-RPC error in words.
pub fn describe(error: &Value) -> String {
    let text = format!("{} (error {})", str_of(&error["message"]), error["code"]);
    match &error["data"] {
        Value::Null => text,
        data => format!("{text} {data}"),
    }
}

/// Ends a command whose connection is closed. `log` is what the server said beside the protocol.
pub fn exit(outcome: Result<(), Failure>, log: &[String]) -> ExitCode {
    connection::reraise();
    let Err(failure) = outcome else {
        return ExitCode::SUCCESS;
    };
    let (status, cause) = (failure.status(), failure.cause());
    if status == 3 && connection::ECHO.get().is_none() {
        // A bridge both logs and answers with the cause.
        let gist = terminal::escape(cause.split(". ").next().unwrap_or(&cause).as_bytes());
        let is_repeat = |line: &str| line.starts_with("picomcp bridge: ") && line.contains(&gist);
        (log.iter().filter(|line| !is_repeat(line))).for_each(terminal::note);
    }
    terminal::note(format_args!("picomcp: {}", printable(&cause)));
    ExitCode::from(status)
}
