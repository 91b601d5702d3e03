//! One step of the engine: what to do, about which request, and the means to answer it.

use crate::lifecycle::Deprecation;
use crate::rpc::refusal::{Builtin, Form};
use crate::server::request::Request;
use crate::server::tables::calls::{Ledger, Ticket};
use crate::transport::output::Sink;

pub(crate) static FORGOTTEN: Form = Form::internal("no handler finished a reply");
static CANNOT_DEFER: Form = Form::internal("the server has no table for deferred calls");
pub(crate) static CLOSING: Form = Form::internal("the server is shutting down");

pub(crate) struct Turn<'a> {
    pub(crate) request: Request<'a>,
    pub(crate) port: Port<'a>,
}

/// What the application has to do.
#[derive(Clone, Copy)]
#[repr(usize)] // A smaller tag would make copies of it go byte by byte.
pub(crate) enum Action {
    Call,
    Read,
    ListResources,
    Prompt,
    Complete,
    Cancelled(Ticket),
    Deprecated(&'static Deprecation),
}

/// An action, or else the frame with which the engine answers by itself.
pub(crate) type Routed<'a> = Result<Action, Builtin<'a>>;

pub(crate) struct Port<'a> {
    pub(crate) sink: &'a mut dyn Sink,
    pub(crate) pending: &'a mut PendingReply,
    pub(crate) scratch: Scratch<'a>,
    pub(crate) calls: Option<&'a mut (dyn Ledger + 'a)>,
}

impl<'a> Port<'a> {
    /// A port for frames that need no preparing.
    pub(crate) fn bare(sink: &'a mut dyn Sink, pending: &'a mut PendingReply) -> Self {
        Self {
            sink,
            pending,
            scratch: Scratch::default(),
            calls: None,
        }
    }

    pub(crate) fn defer(self, request: &Request<'_>) -> Option<Ticket> {
        if let ReplyState::Deferred(ticket) = self.pending.standing {
            return Some(ticket);
        }
        let ticket = self.calls.map_or(Err(&CANNOT_DEFER), |calls| {
            calls.defer(request, self.pending.progress)
        });
        *self.pending = ticket.map_or_else(PendingReply::owing, |_| PendingReply::default());
        ticket.ok()
    }
}

/// Where an answer is prepared before its first byte goes out.
#[derive(Default)]
pub struct Scratch<'a> {
    pub(crate) buffer: &'a mut [u8],
    #[cfg(feature = "legacy")]
    pub(crate) parking: Option<crate::server::tables::parking::Bay<'a>>,
}

/// What the client is still to get.
#[derive(Clone, Copy, Default)]
pub(crate) struct PendingReply {
    pub(crate) standing: ReplyState,
    /// The progress that was last reported.
    pub(crate) progress: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum ReplyState {
    #[default]
    Settled,
    /// This frame goes out on the next turn, unless another has settled the pending by then.
    Owed(&'static Form),
    /// The application holds a ticket.
    Deferred(Ticket),
    /// The application holds a ticket, and has yet to hear that it is void.
    Cancelled(Ticket),
}

impl PendingReply {
    pub(crate) fn owing(form: &'static Form) -> Self {
        Self {
            standing: ReplyState::Owed(form),
            progress: None,
        }
    }

    /// From here on even a deferred call gets an error if its answer is not finished.
    pub(crate) fn begin_answer(&mut self) {
        self.standing = ReplyState::Owed(&FORGOTTEN);
    }

    pub(crate) fn owed(&self) -> Option<&'static Form> {
        if let ReplyState::Owed(form) = self.standing {
            Some(form)
        } else {
            None
        }
    }
}

impl<'a> Scratch<'a> {
    pub(crate) fn with_scratch(scratch: &'a mut [u8]) -> Self {
        Self {
            buffer: scratch,
            #[cfg(feature = "legacy")]
            parking: None,
        }
    }
}
