//! What a client is still to get for one request.

use crate::rpc::refusal::ErrorTemplate;

pub(crate) static UNFINISHED: ErrorTemplate =
    ErrorTemplate::internal("no handler finished a reply");
pub(crate) static CLOSING: ErrorTemplate = ErrorTemplate::internal("the server is shutting down");

/// Names a [deferred](crate::blocking::Reply::defer) call. It may be sent to another task or thread.
///
/// No two calls of one [`Hub`](crate::Hub) get the same ticket, so an old one never answers a new
/// client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Ticket(pub(crate) [u32; 2]);

/// A reply that has not been written. It is cleared once the whole frame is in the output buffer,
/// so a send that is dropped or fails halfway is followed by an error.
#[derive(Clone, Copy, Default)]
pub(crate) struct PendingReply {
    pub(crate) state: ReplyState,
    /// The progress that was last reported.
    pub(crate) progress: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum ReplyState {
    #[default]
    Sent,
    /// This error goes out on the next step, unless an answer has been sent by then.
    Failing(&'static ErrorTemplate),
    /// A table's own frame is to be sent.
    Due,
    /// The application holds this ticket.
    Deferred(Ticket),
}

impl PendingReply {
    pub(crate) const NONE: Self = Self::new(ReplyState::Sent);
    pub(crate) const DUE: Self = Self::new(ReplyState::Due);

    const fn new(state: ReplyState) -> Self {
        Self {
            state,
            progress: None,
        }
    }

    pub(crate) const fn failing(error: &'static ErrorTemplate) -> Self {
        Self::new(ReplyState::Failing(error))
    }

    /// From here on even a deferred call gets an error if its answer is not finished.
    pub(crate) fn begin_answer(&mut self) {
        self.state = ReplyState::Failing(&UNFINISHED);
    }

    /// Notes that the reply is buffered, if what was sent is one, and says whether it is.
    #[inline(always)]
    pub(crate) fn clear(pending: Option<&mut Self>) -> bool {
        pending
            .map(|pending| pending.state = ReplyState::Sent)
            .is_some()
    }

    pub(crate) fn error(&self) -> Option<&'static ErrorTemplate> {
        match self.state {
            ReplyState::Failing(error) => Some(error),
            _ => None,
        }
    }

    pub(crate) fn is_due(&self) -> bool {
        matches!(self.state, ReplyState::Due)
    }

    pub(crate) fn ticket(&self) -> Option<Ticket> {
        match self.state {
            ReplyState::Deferred(ticket) => Some(ticket),
            _ => None,
        }
    }
}
