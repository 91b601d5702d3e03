//! How other threads reach the server.

use crate::Reply;
use picomcp::{Change, Error, Hub, Ticket};
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::mpsc::Sender;

/// Falling further behind than this reports everything as changed.
pub(crate) type SharedHub = Arc<Hub<256, 1>>;

pub(crate) type Work = Box<dyn FnOnce(Reply<'_>) -> Result<(), Error> + Send>;

pub(crate) enum Job {
    Resume(Ticket, Work),
    Flush,
    /// A thread panicked while it held a handle.
    Died(Option<Origin>),
    StdinClosed,
    #[cfg(feature = "http")]
    Traffic(crate::http::Traffic),
}

/// Shared by the handles that were cloned while one request was handled. A ticket is only a
/// number, so this is how a thread's death is traced to its call.
pub(crate) type Origin = Arc<()>;

thread_local! {
    /// Whether this is one of the server's own threads, which catch their panics.
    pub(crate) static IS_SERVING: Cell<bool> = const { Cell::new(false) };
    /// The origin of the request in hand, once a handle has been cloned.
    pub(crate) static ORIGIN: RefCell<Option<Origin>> = const { RefCell::new(None) };
}

/// Reaches a running [`Stdio`](crate::Stdio) from any thread, or from its own handler.
///
/// Its methods return at once, and do nothing after the server has ended.
///
/// Clone it in the handler that defers a call. If the thread that holds the clone then panics, that
/// call fails.
pub struct Handle {
    pub(crate) hub: SharedHub,
    pub(crate) jobs: Sender<Job>,
    pub(crate) origin: Option<Origin>,
}

impl Clone for Handle {
    fn clone(&self) -> Self {
        let origin = match IS_SERVING.get() {
            true => Some(ORIGIN.with_borrow_mut(|origin| origin.get_or_insert_default().clone())),
            false => self.origin.clone(),
        };
        Self {
            hub: self.hub.clone(),
            jobs: self.jobs.clone(),
            origin,
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if std::thread::panicking() && !IS_SERVING.get() {
            let origin = self.origin.take();
            self.post(Job::Died(origin));
        }
    }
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
