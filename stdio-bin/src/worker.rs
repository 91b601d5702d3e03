//! The thread that works for handles.

use crate::deferred::Deferred;
use crate::handle::{Handle, IS_SERVING, Job, SharedHub};
use crate::session::{AfterStep, Shared, lock, to_io};
use picomcp::{Error, Server};
use std::panic::resume_unwind;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use std::{io, thread};

/// A trait object, so that a server that asks for no handle links none of this.
pub(crate) trait Worker: Send {
    fn handle(&self) -> Handle;

    #[cfg(feature = "http")]
    fn into_parts(self: Box<Self>) -> (Handle, Receiver<Job>);

    /// Works while `read` runs, and then until the deferred calls are answered.
    fn run_beside(
        self: Box<Self>,
        shared: &Shared<'_>,
        server: &Server<'_>,
        read: Reader<'_>,
    ) -> io::Result<()>;
}

pub(crate) fn new(hub: SharedHub) -> Box<dyn Worker> {
    let ((jobs, receiver), origin) = (mpsc::channel(), None);
    Box::new((Handle { hub, jobs, origin }, receiver))
}

type Reader<'f> = &'f mut dyn FnMut(AfterStep<'_>) -> io::Result<()>;

impl Worker for (Handle, Receiver<Job>) {
    fn handle(&self) -> Handle {
        self.0.clone()
    }

    #[cfg(feature = "http")]
    fn into_parts(self: Box<Self>) -> (Handle, Receiver<Job>) {
        *self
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
            let outcome = read(&mut |connection, has_panicked| {
                lock_deferred(deferred).after_handler(connection, server, has_panicked)
            });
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

pub(crate) fn next_job(
    jobs: &Receiver<Job>,
    deadline: Option<Instant>,
) -> Result<Job, RecvTimeoutError> {
    match deadline {
        Some(at) => jobs.recv_timeout(at.saturating_duration_since(Instant::now())),
        None => jobs.recv().map_err(RecvTimeoutError::from),
    }
}

fn work(
    shared: &Shared<'_>,
    deferred: &Mutex<Deferred>,
    server: &Server<'_>,
    jobs: Receiver<Job>,
) -> Result<(), Error> {
    IS_SERVING.set(true);
    let (mut input_ended, mut deadline) = (false, None);
    loop {
        let job = next_job(&jobs, deadline);
        let connection = &mut *lock(shared);
        let mut deferred = lock_deferred(deferred);
        match job {
            Ok(Job::Resume(ticket, work)) => deferred.resume(connection, server, ticket, work)?,
            Ok(Job::Died(origin)) => deferred.note_death(connection, server, origin),
            Ok(Job::StdinClosed) => input_ended = true,
            #[cfg(feature = "http")]
            Ok(Job::Traffic(_)) => {}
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
