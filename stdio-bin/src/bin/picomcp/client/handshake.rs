//! Finds a server's era, and runs a command between the handshake and the end.

use std::process::ExitCode;
use std::time::Duration;

use serde_json::{Value, json};

use super::failure::{self, BRIDGE_FAULT, Failure};
use super::options::{Era, Server};
use super::progress;
use super::questions::Answers;
use super::session::{Session, is_modern_error};
use super::text::{items_of, str_of};
use crate::connection::{self, LEGACY, MODERN};

/// Some legacy servers ignore what comes before `initialize`.
const DISCOVERY_WAIT: Duration = Duration::from_secs(3);

pub type Command<'a> = &'a dyn Fn(&mut Session<'_>) -> Result<(), Failure>;

pub fn run(server: &Server, answers: &Answers, command: Command<'_>) -> ExitCode {
    if server.verbose {
        let _ = connection::ECHO.set(progress::note);
    }
    let mut era = server.era;
    loop {
        let mut session = match Session::open(server, answers) {
            Ok(session) => session,
            Err(failure) => return failure::exit(Err(failure), &[]),
        };
        let outcome = match greet(&mut session, era) {
            Ok(Greeted::StartAgain(known)) => {
                era = Some(known);
                continue;
            }
            Ok(Greeted::Ready) => command(&mut session),
            Err(Failure::Refused(error)) if error["code"] != BRIDGE_FAULT => {
                let cause = failure::describe(&error);
                Err(Failure::Broken(format!("the handshake failed: {cause}")))
            }
            Err(failure) => Err(failure),
        };
        progress::clear();
        let log = session.connection.log();
        drop(session);
        return failure::exit(outcome, &log);
    }
}

enum Greeted {
    Ready,
    /// Finding the era has spoilt this process of the server.
    StartAgain(Era),
}

fn greet(session: &mut Session<'_>, era: Option<Era>) -> Result<Greeted, Failure> {
    let is_child = session.server.is_child();
    let timeout = session.timeout();
    match era {
        Some(Era::Modern) => return discover(session, timeout),
        Some(Era::Legacy) => return initialize(session),
        None => {}
    }
    let wait = timeout.map(|timeout| {
        if is_child {
            timeout.min(DISCOVERY_WAIT)
        } else {
            timeout
        }
    });
    match discover(session, wait) {
        Err(Failure::Refused(error)) if !may_be_legacy(&error) => Err(Failure::Refused(error)),
        Err(Failure::Refused(_)) => initialize(session),
        // Some servers exit unless `initialize` comes first.
        Err(Failure::Broken(_)) if is_child => Ok(Greeted::StartAgain(Era::Legacy)),
        Err(Failure::Broken(_)) if session.server.is_http() => initialize(session),
        Err(Failure::TimedOut(_)) if is_child => match initialize(session) {
            Err(Failure::Interrupted) => Err(Failure::Interrupted),
            // It was only slow to start, and `initialize` may have fixed its era.
            _ if session.saw_late_result => Ok(Greeted::StartAgain(Era::Modern)),
            Err(Failure::Broken(_)) => Ok(Greeted::StartAgain(Era::Legacy)),
            outcome => outcome,
        },
        outcome => outcome,
    }
}

fn may_be_legacy(error: &Value) -> bool {
    if error["code"] == BRIDGE_FAULT {
        return error["data"]["reason"] == "timeout";
    }
    let mut supported = items_of(&error["data"]["supported"]).iter();
    !is_modern_error(error) || supported.any(|version| LEGACY.contains(&str_of(version)))
}

fn discover(session: &mut Session<'_>, timeout: Option<Duration>) -> Result<Greeted, Failure> {
    let pending = session.send("server/discover", json!({}));
    let mut result = session.wait(&pending, timeout)?.json;
    let versions = &result["supportedVersions"];
    if !items_of(versions).iter().any(|version| version == MODERN) {
        let message = format!("the server's revisions are {versions}");
        return Err(Failure::Refused(
            json!({"code": -32600, "message": message}),
        ));
    }
    session.info = result["_meta"]["io.modelcontextprotocol/serverInfo"].clone();
    session.capabilities = result["capabilities"].take();
    session.instructions = result["instructions"].take();
    Ok(Greeted::Ready)
}

fn initialize(session: &mut Session<'_>) -> Result<Greeted, Failure> {
    session.is_modern = false;
    let mut params = json!({"protocolVersion": LEGACY[0]});
    (params["clientInfo"], params["capabilities"]) = session.introduction();
    let pending = session.send("initialize", params);
    let mut result = session.wait(&pending, session.timeout())?.json;
    let version = &result["protocolVersion"];
    if !LEGACY.contains(&str_of(version)) {
        return Err(Failure::Broken(format!(
            "the server's revision is {version}, which picomcp does not speak"
        )));
    }
    session.version = str_of(version).into();
    session.info = result["serverInfo"].take();
    session.capabilities = result["capabilities"].take();
    session.instructions = result["instructions"].take();
    session.notify("notifications/initialized", json!({}));
    Ok(Greeted::Ready)
}
