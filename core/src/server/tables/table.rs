//! What the engine asks of a table.

use crate::catalog::Catalog;
use crate::json::Value;
use crate::rpc::refusal::ErrorTemplate;
use crate::server::methods::{Era, Served};
use crate::server::outcome::Outcome;
use crate::server::pending::{PendingReply, Ticket};
use crate::server::request::{Request, RequestInfo};
use core::task::Waker;

pub(crate) static CANNOT_DEFER: ErrorTemplate =
    ErrorTemplate::internal("the server has no table for deferred calls");

/// A frame that a table has to send.
pub(crate) struct Due<'a> {
    /// The request that it concerns, or `null`.
    pub(crate) id: Value<'a>,
    pub(crate) outcome: Outcome<'a>,
    /// Cleared once the frame is written.
    pub(crate) pending: &'a mut PendingReply,
}

/// A deferred call that is to be answered.
pub(crate) struct Resumed<'a> {
    pub(crate) text: &'a str,
    pub(crate) pending: &'a mut PendingReply,
    /// Where a task's answer goes, in place of the link.
    #[cfg(feature = "tasks")]
    pub(crate) sink: Option<&'a mut dyn crate::transport::output::TaskSink>,
}

/// Open requests of one kind. Every table has the first four methods, and overrides those of the
/// rest that concern it.
///
/// The engine asks `has_due`, `has_event` and `has_changes` on every step, so those must take
/// constant time while nothing happens.
pub(crate) trait Table: Send {
    fn has_due(&self) -> bool;
    fn due(&mut self) -> Option<Due<'_>>;
    /// Forgets the request `id`, or all of them, without telling the client.
    fn cancel(&mut self, id: Option<Value<'_>>);
    /// Makes a last frame due for everything that is open.
    fn close(&mut self);

    /// A legacy client has shaken hands. If it `replaces` another, all that was open ends.
    #[cfg(feature = "legacy")]
    fn begin_session(&mut self, _request: &Request<'_>, replaces: bool) {
        if replaces {
            self.cancel(None);
        }
    }

    /// Whether the application has something to do: a call was cancelled, or is to run again.
    fn has_event(&self) -> bool {
        false
    }

    /// The clients for which this table serves `method`, if it does.
    fn era(&self, _method: &str) -> Option<Era> {
        None
    }

    /// Serves a method that has an [`era`](Self::era).
    fn serve<'a>(&mut self, _request: &Request<'a>) -> Served<'a> {
        Ok(Outcome::Idle)
    }

    // Deferred calls.

    fn defer(
        &mut self,
        _request: &Request<'_>,
        _progress: Option<u32>,
    ) -> Result<Ticket, &'static ErrorTemplate> {
        Err(&CANNOT_DEFER)
    }

    /// Describes the call in `info`, and returns the text that goes with that.
    fn resume(
        &mut self,
        _ticket: Ticket,
        _info: &mut RequestInfo<'_>,
        _catalog: &Catalog<'_>,
    ) -> Option<Resumed<'_>> {
        None
    }

    fn take_cancelled(&mut self) -> Option<Ticket> {
        None
    }

    #[cfg(feature = "tasks")]
    fn take_responded(&mut self) -> Option<Ticket> {
        None
    }

    fn in_flight(&self) -> usize {
        0
    }

    // Subscriptions.

    /// Whether something has been announced that a client may want. If there is a `waker`, the next
    /// announcement wakes it.
    fn has_changes(&self, _waker: Option<&Waker>) -> bool {
        false
    }

    /// Turns announcements into notifications that are due.
    fn collect_changes(&mut self) {}

    // Parked calls.

    /// A message is about to be served, so nothing that was lent or replayed is needed any more.
    fn begin_step(&mut self) {}

    /// Takes the client's response to a request of the server's, and says whether it was awaited.
    #[cfg(feature = "legacy")]
    fn take_response(&mut self, _id: Value<'_>, _result: Value<'_>) -> bool {
        false
    }

    /// Lends the room to park a call in. If `replays`, also the call that is to run again.
    #[cfg(feature = "legacy")]
    fn lend(&mut self, _replays: bool) -> Option<super::parking::Lent<'_>> {
        None
    }

    /// Drops what the last step parked, and returns the frame that it replayed, if any.
    fn abandon(&mut self) -> Option<&[u8]> {
        None
    }
}
