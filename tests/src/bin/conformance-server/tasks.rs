//! Tools whose calls become tasks, for a client that declares the extension.

use crate::questions::{NAME, Name};
use crate::{SERVER, Sent};
use embedded_io::Write;
use picomcp::kind::Call;
use picomcp::{
    Ask, Capability, Elicited, ErrorCode, Failure, Platform, Question, RpcError, Tasks,
    TasksRequired, Ticket, Tools,
};
use std::sync::LazyLock;
use std::sync::mpsc::Sender;
use std::thread;
use std::time::{Duration, Instant, UNIX_EPOCH};

type Reply<'a, Io> = picomcp::blocking::Reply<'a, Call, Io>;

pub const BYTES: usize = 1024;
pub static TASKS: Tasks<Host, 128, BYTES> = Tasks::new(Host);

#[derive(Tools)]
pub enum Lasting<'a> {
    /// Greets at once.
    Greet { name: &'a str },
    /// Sleeps, and then answers.
    SlowCompute { seconds: u8, label: Option<&'a str> },
    /// Fails after a second. It runs only as a task.
    FailingJob,
    /// Ends in a JSON-RPC error.
    ProtocolErrorJob,
    /// Asks for a confirmation in mid-task.
    ConfirmDelete { filename: &'a str },
    /// Asks two questions at once in mid-task.
    MultiInput,
    /// Asks for a name, and then becomes a task that greets it.
    TestToolWithTask,
}

/// What a deferred call is resumed to do.
pub enum Step {
    Say(String),
    Fail,
    Crash,
    Confirm(String),
    AskTwo,
}

/// Takes the steps of the calls that did not become tasks to their connection.
pub type Steps = Sender<(Ticket, Step)>;

pub fn call(tool: Lasting<'_>, reply: Reply<'_, impl Write>, steps: &Steps) -> Sent {
    let request = reply.request();
    let (seconds, step) = match tool {
        Lasting::Greet { name } => return reply.send(format_args!("Hello, {name}!")),
        Lasting::SlowCompute { seconds, label } => {
            let label = label.unwrap_or("the sum");
            (seconds, Step::Say(format!("Computed {label}.")))
        }
        Lasting::ProtocolErrorJob => (0, Step::Crash),
        _ if !request.client_can(Capability::Tasks) => return reply.send(TasksRequired),
        Lasting::FailingJob => (1, Step::Fail),
        Lasting::ConfirmDelete { filename } => (0, Step::Confirm(filename.into())),
        Lasting::MultiInput => (0, Step::AskTwo),
        Lasting::TestToolWithTask => match request.form("user_name") {
            Some(Elicited::Accepted(Name { name })) => (0, Step::Say(format!("Hello, {name}!"))),
            Some(_) => return reply.send(Failure("The user did not answer.")),
            None => return reply.send(NAME),
        },
    };
    let (Some(ticket), steps) = (reply.defer(), steps.clone()) else {
        return Ok(());
    };
    thread::spawn(move || {
        thread::sleep(Duration::from_secs(seconds.into()));
        // A task's connection may have closed by now, and is not needed.
        let scratch = &mut [0; BYTES];
        let outcome = TASKS.resume(&SERVER, ticket, scratch, |reply| step.take(reply));
        if outcome.is_none() {
            _ = steps.send((ticket, step));
        }
    });
    Ok(())
}

impl Step {
    pub fn take(&self, reply: Reply<'_, impl Write>) -> Sent {
        match self {
            Self::Say(text) => reply.send(text.as_str()),
            Self::Fail => reply.send(Failure("The job failed, as it always does.")),
            Self::Crash => reply.send(RpcError::new(ErrorCode::INTERNAL_ERROR, "the job crashed")),
            Self::Confirm(filename) => confirm(filename, reply),
            Self::AskTwo => reply.send(Ask::new(&[
                Question::form::<Name>("first", "Who is first?"),
                Question::form::<Name>("second", "Who is second?"),
            ])),
        }
    }
}

/// Goes on with a task that has the responses to its questions.
pub fn responded(reply: Reply<'_, impl Write>) -> Sent {
    let request = reply.request();
    if let Some(filename) = request.state() {
        return confirm(filename, reply);
    }
    match [request.form("first"), request.form("second")] {
        [
            Some(Elicited::Accepted(Name { name: first })),
            Some(Elicited::Accepted(Name { name: second })),
        ] => reply.send(format_args!("Hello, {first} and {second}!")),
        _ => reply.send(Failure("The user did not answer.")),
    }
}

fn confirm(filename: &str, reply: Reply<'_, impl Write>) -> Sent {
    match reply.request().confirm("Delete the file?") {
        Ok(true) => reply.send(format_args!("Deleted {filename}.")),
        Ok(false) => reply.send(format_args!("Kept {filename}.")),
        Err(ask) => reply.send(ask.state(filename)),
    }
}

pub struct Host;

/// When the clock was first read, and the Unix time of that.
static START: LazyLock<(Instant, Duration)> =
    LazyLock::new(|| (Instant::now(), UNIX_EPOCH.elapsed().unwrap_or_default()));

impl Platform for Host {
    fn now_ms(&self) -> u64 {
        START.0.elapsed().as_millis() as u64
    }

    /// The fixtures guard nothing, so their ids need not be of cryptographic quality.
    fn random(&self) -> [u8; 16] {
        fastrand::u128(..).to_le_bytes()
    }

    fn epoch_ms(&self) -> u64 {
        START.1.as_millis() as u64
    }
}
