//! The loop that reads stdin, and the thread that works for handles.

use crate::deferred::{self, Deferred};
use crate::handle::{Handle, IS_SERVING, Job};
use crate::{Event, Output};
use picomcp::blocking::Connection;
use picomcp::{Error, Server};
use std::io::{self, ErrorKind, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

/// Some fifty requests. A burst keeps four times this resident, and more is hardly faster.
pub(crate) const CHUNK: usize = 16 * 1024;
/// How far back from a chunk's end its last line is looked for. A longer line ends no batch.
const LAST_LINE: usize = 2048;

/// What the two threads share.
pub(crate) struct Session<'b> {
    pub(crate) connection: Connection<'b, Output>,
    /// Only a server with handles can answer a call later.
    pub(crate) deferred: Option<Deferred>,
}

type Shared<'b> = Mutex<Session<'b>>;

pub(crate) fn run(
    session: Session<'_>,
    server: &Server<'_>,
    channel: Option<(Handle, Receiver<Job>)>,
    handler: impl FnMut(Event<'_>) -> Result<(), Error>,
) -> io::Result<()> {
    let shared = &Mutex::new(session);
    thread::scope(|scope| {
        let worker = channel.map(|(handle, jobs)| {
            (
                Farewell(handle, shared),
                scope.spawn(move || work(shared, server, jobs)),
            )
        });
        IS_SERVING.set(true);
        let outcome = read(shared, server, handler);
        IS_SERVING.set(false);
        outcome.inspect_err(|_| lock(shared).connection.engine().reset())?;
        if let Some((farewell, worker)) = worker {
            drop(farewell);
            worker
                .join()
                .unwrap_or_else(|panic| resume_unwind(panic))
                .map_err(to_io)?;
        }
        lock(shared).connection.close(server).map_err(to_io)
    })
}

/// Lets the worker end, however the reading does: a scope waits for its threads even in a panic.
struct Farewell<'s, 'b>(Handle, &'s Shared<'b>);

impl Drop for Farewell<'_, '_> {
    fn drop(&mut self) {
        if thread::panicking() {
            lock(self.1).connection.engine().reset();
        }
        self.0.post(Job::StdinClosed);
    }
}

fn lock<'s, 'b>(shared: &'s Shared<'b>) -> MutexGuard<'s, Session<'b>> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn to_io(error: Error) -> io::Error {
    match error {
        Error::Write(kind) => io::Error::new(kind.into(), error),
        _ => io::Error::other(error),
    }
}

/// Reads outside the lock, so that the worker can write while the client is silent.
fn read(
    shared: &Shared<'_>,
    server: &Server<'_>,
    mut handler: impl FnMut(Event<'_>) -> Result<(), Error>,
) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    let mut chunk = vec![0; CHUNK];
    loop {
        let count = match stdin.read(&mut chunk) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            count => count?,
        };
        let mut session = lock(shared);
        if count == 0 {
            session.connection.engine().end_input();
            return session.catch_up(server, &mut handler).map_err(to_io);
        }
        // The reply to the last line is written at once, and takes those before it along.
        let (earlier, last) = split_last_line(&chunk[..count]);
        for (mut rest, is_batching) in [(earlier, true), (last, false)] {
            session.connection.io().set_batching(is_batching);
            while !rest.is_empty() {
                rest = &rest[session.connection.engine().feed(rest)..];
                session.catch_up(server, &mut handler).map_err(to_io)?;
            }
        }
        embedded_io::Write::flush(session.connection.io())?;
    }
}

fn split_last_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    let length = bytes
        .iter()
        .rev()
        .skip(1)
        .take(LAST_LINE)
        .position(|&byte| byte == b'\n');
    bytes.split_at(length.map_or(0, |length| bytes.len() - length - 1))
}

impl Session<'_> {
    fn catch_up(
        &mut self,
        server: &Server<'_>,
        handler: &mut impl FnMut(Event<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Self {
            connection,
            deferred,
        } = self;
        while connection.engine().is_busy() {
            // A panic drops the reply, and the engine answers a dropped reply with an error.
            let outcome = catch_unwind(AssertUnwindSafe(|| match connection.next(server)? {
                Some(event) => {
                    if let Event::Deprecated(feature) = event {
                        _ = writeln!(io::stderr(), "warning: {feature}");
                    }
                    handler(event)
                }
                None => Ok(()),
            }));
            let ticket = deferred
                .as_mut()
                .and_then(|deferred| deferred.note(connection, server));
            match (outcome, ticket) {
                (Ok(sent), _) => sent?,
                (Err(_), Some(ticket)) => deferred::fail(connection, server, ticket)?,
                (Err(_), None) => {}
            }
        }
        Ok(())
    }
}

fn work(shared: &Shared<'_>, server: &Server<'_>, jobs: Receiver<Job>) -> Result<(), Error> {
    IS_SERVING.set(true);
    let (mut input_ended, mut deadline) = (false, None::<Instant>);
    loop {
        let job = match deadline {
            Some(at) => jobs.recv_timeout(at.saturating_duration_since(Instant::now())),
            None => jobs.recv().map_err(RecvTimeoutError::from),
        };
        let mut session = lock(shared);
        let Session {
            connection,
            deferred: Some(deferred),
        } = &mut *session
        else {
            return Ok(());
        };
        match job {
            Ok(Job::Resume(ticket, work)) => {
                deferred.note_life(ticket);
                let resume = || connection.resume(server, ticket).map_or(Ok(()), work);
                let outcome = catch_unwind(AssertUnwindSafe(resume));
                outcome.unwrap_or_else(|_| deferred::fail(connection, server, ticket))?;
            }
            Ok(Job::Died(origin)) => deferred.note_death(connection, server, origin),
            Ok(Job::StdinClosed) => input_ended = true,
            Ok(Job::Flush) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        deadline = deferred.expire(connection, server)?;
        connection.flush(server)?;
        if input_ended && connection.engine().in_flight() == 0 {
            return Ok(());
        }
    }
}
