//! The thread that works for handles.

use crate::deferred::{self, Deferred};
use crate::handle::{Handle, IS_SERVING, Job};
use crate::session::{AfterStep, Shared, lock, to_io};
use picomcp::{Error, Server};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use std::{io, thread};

/// A trait object, so that a server that asks for no handle links none of this.
pub(crate) trait Worker: Send {
    fn handle(&self) -> Handle;

    /// Works while `read` runs, and then until the deferred calls are answered.
    fn run_beside(
        self: Box<Self>,
        shared: &Shared<'_>,
        server: &Server<'_>,
        read: Reader<'_>,
    ) -> io::Result<()>;
}

type Reader<'f> = &'f mut dyn FnMut(AfterStep<'_>) -> io::Result<()>;

impl Worker for (Handle, Receiver<Job>) {
    fn handle(&self) -> Handle {
        self.0.clone()
    }

    fn run_beside(
        self: Box<Self>,
        shared: &Shared<'_>,
        server: &Server<'_>,
        read: Reader<'_>,
    ) -> io::Result<()> {
        let (handle, jobs) = *self;
        let deferred = &Mutex::new(Deferred::new(handle.hub.clone()));
        thread::scope(|scope| {
            let farewell = Farewell(handle, shared);
            let worker = scope.spawn(move || work(shared, deferred, server, jobs));
            IS_SERVING.set(true);
            let outcome = read(
                &mut |connection, has_panicked| match lock_deferred(deferred)
                    .note(connection, server)
                {
                    Some(ticket) if has_panicked => deferred::fail(connection, server, ticket),
                    _ => Ok(()),
                },
            );
            IS_SERVING.set(false);
            outcome.inspect_err(|_| lock(shared).engine().reset())?;
            drop(farewell);
            worker
                .join()
                .unwrap_or_else(|panic| resume_unwind(panic))
                .map_err(to_io)
        })
    }
}

/// Both threads hold the connection when they take this.
fn lock_deferred(deferred: &Mutex<Deferred>) -> MutexGuard<'_, Deferred> {
    deferred.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets the worker end, however the reading does: a scope waits for its threads even in a panic.
struct Farewell<'s, 'b>(Handle, &'s Shared<'b>);

impl Drop for Farewell<'_, '_> {
    fn drop(&mut self) {
        if thread::panicking() {
            lock(self.1).engine().reset();
        }
        self.0.post(Job::StdinClosed);
    }
}

fn work(
    shared: &Shared<'_>,
    deferred: &Mutex<Deferred>,
    server: &Server<'_>,
    jobs: Receiver<Job>,
) -> Result<(), Error> {
    IS_SERVING.set(true);
    let (mut input_ended, mut deadline) = (false, None::<Instant>);
    loop {
        let job = match deadline {
            Some(at) => jobs.recv_timeout(at.saturating_duration_since(Instant::now())),
            None => jobs.recv().map_err(RecvTimeoutError::from),
        };
        let connection = &mut *lock(shared);
        let mut deferred = lock_deferred(deferred);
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
