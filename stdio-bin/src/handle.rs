//! How other threads reach the server.

use crate::Reply;
use picomcp::{Change, Error, Hub, Ticket};
use std::sync::Arc;
use std::sync::mpsc::Sender;

/// Falling further behind than this reports everything as changed.
pub(crate) type SharedHub = Arc<Hub<256, 1>>;

type Work = Box<dyn FnOnce(Reply<'_>) -> Result<(), Error> + Send>;

pub(crate) enum Job {
    Resume(Ticket, Work),
    Flush,
    StdinClosed,
}

/// Reaches a running [`Stdio`](crate::Stdio) from any thread, or from its own handler.
///
/// Its methods return at once, and do nothing after the server has ended.
#[derive(Clone)]
pub struct Handle {
    pub(crate) hub: SharedHub,
    pub(crate) jobs: Sender<Job>,
}

impl std::fmt::Debug for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Handle").finish_non_exhaustive()
    }
}

impl Handle {
    /// Notifies the client of `change`, if it has subscribed.
    pub fn announce(&self, change: Change<'_>) {
        self.hub.announce(change);
        self.post(Job::Flush);
    }

    /// Runs `work` on the reply to a deferred call, unless that call is answered or cancelled.
    /// No request is served meanwhile, so it should only send.
    pub fn resume(
        &self,
        ticket: Ticket,
        work: impl FnOnce(Reply<'_>) -> Result<(), Error> + Send + 'static,
    ) {
        self.post(Job::Resume(ticket, Box::new(work)));
    }

    pub(crate) fn post(&self, job: Job) {
        _ = self.jobs.send(job);
    }
}
