//! Sees that a deferred call is answered even if the code that was to answer it has panicked.

use crate::handle::{ORIGIN, Origin, SharedHub, Work};
use crate::{Output, Reply};
use picomcp::blocking::Connection;
use picomcp::{Error, ErrorCode, RpcError, Server, Ticket};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// How long a call may stay silent after the death of a thread that may have had its ticket.
const GRACE: Duration = Duration::from_secs(3);

/// The calls that have been deferred. Some may since have been answered.
pub(crate) struct Deferred {
    hub: SharedHub,
    last: Ticket,
    calls: Vec<Call>,
}

struct Call {
    ticket: Ticket,
    origin: Weak<()>,
    deadline: Option<Instant>,
}

/// Where deferred calls are kept: one connection, or several.
pub(crate) trait Resume {
    fn resume<'a>(&'a mut self, server: &'a Server<'a>, ticket: Ticket) -> Option<Reply<'a>>;
}

impl Resume for Connection<'_, Output> {
    fn resume<'a>(&'a mut self, server: &'a Server<'a>, ticket: Ticket) -> Option<Reply<'a>> {
        Connection::resume(self, server, ticket)
    }
}

/// Fails the call of `ticket`, if it is still open.
fn fail(connection: &mut impl Resume, server: &Server<'_>, ticket: Ticket) -> Result<(), Error> {
    connection
        .resume(server, ticket)
        .map_or(Ok(()), |reply| reply.send(PANICKED))
}

pub(crate) const PANICKED: RpcError =
    RpcError::new(ErrorCode::INTERNAL_ERROR, "the work on this call panicked");

impl Deferred {
    pub(crate) fn new(hub: SharedHub) -> Self {
        Self {
            last: hub.__last_ticket(),
            hub,
            calls: Vec::new(),
        }
    }

    /// Call it after each handler. A call that it deferred before it panicked is failed.
    pub(crate) fn after_handler(
        &mut self,
        connection: &mut impl Resume,
        server: &Server<'_>,
        has_panicked: bool,
    ) -> Result<(), Error> {
        match self.note(connection, server) {
            Some(ticket) if has_panicked => fail(connection, server, ticket),
            _ => Ok(()),
        }
    }

    /// Returns the ticket of the call that the last handler deferred, if it did.
    fn note(&mut self, connection: &mut impl Resume, server: &Server<'_>) -> Option<Ticket> {
        let (origin, ticket) = (ORIGIN.take(), self.hub.__last_ticket());
        if std::mem::replace(&mut self.last, ticket) == ticket {
            return None;
        }
        if self.calls.len() == self.calls.capacity() {
            self.forget_answered(connection, server);
            self.calls.reserve(self.calls.len());
        }
        let origin = origin.as_ref().map_or_else(Weak::new, Arc::downgrade);
        self.calls.push(Call {
            ticket,
            origin,
            deadline: None,
        });
        Some(ticket)
    }

    fn forget_answered(&mut self, connection: &mut impl Resume, server: &Server<'_>) {
        self.calls
            .retain(|call| connection.resume(server, call.ticket).is_some());
    }

    /// Sets deadlines after the death of a thread that held a handle of this `origin`.
    pub(crate) fn note_death(
        &mut self,
        connection: &mut impl Resume,
        server: &Server<'_>,
        origin: Option<Origin>,
    ) {
        self.forget_answered(connection, server);
        let (now, origin) = (Instant::now(), origin.as_ref().map(Arc::as_ptr));
        if let Some(own) = self
            .calls
            .iter_mut()
            .find(|call| Some(call.origin.as_ptr()) == origin)
        {
            own.deadline = Some(now);
            return;
        }
        // The thread served many calls. It may have had any that has no handle of its own.
        for call in self
            .calls
            .iter_mut()
            .filter(|call| call.origin.strong_count() == 0)
        {
            call.deadline.get_or_insert(now + GRACE);
        }
    }

    /// Runs `work` on the call of `ticket`, which shows that something is still working on it.
    pub(crate) fn resume(
        &mut self,
        connection: &mut impl Resume,
        server: &Server<'_>,
        ticket: Ticket,
        work: Work,
    ) -> Result<(), Error> {
        if let Some(call) = self.calls.iter_mut().find(|call| call.ticket == ticket) {
            call.deadline = None;
        }
        let resume = || connection.resume(server, ticket).map_or(Ok(()), work);
        catch_unwind(AssertUnwindSafe(resume)).unwrap_or_else(|_| fail(connection, server, ticket))
    }

    /// Fails the calls whose deadline has passed, and returns the next deadline.
    pub(crate) fn expire(
        &mut self,
        connection: &mut impl Resume,
        server: &Server<'_>,
    ) -> Result<Option<Instant>, Error> {
        let now = Instant::now();
        for call in self
            .calls
            .extract_if(.., |call| call.deadline.is_some_and(|at| at <= now))
        {
            fail(connection, server, call.ticket)?;
        }
        Ok(self.calls.iter().filter_map(|call| call.deadline).min())
    }
}
