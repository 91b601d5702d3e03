//! One step of the engine: what to do, about which request, and the means to answer it.

use super::builtin::{Builtin, Form};
use super::calls::{Ledger, Ticket};
use super::output::Outlet;
use super::request::Request;
use crate::lifecycle::Deprecation;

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
    pub(crate) outlet: &'a mut dyn Outlet,
    pub(crate) debt: &'a mut Debt,
    pub(crate) desk: Desk<'a>,
    pub(crate) calls: Option<&'a mut (dyn Ledger + 'a)>,
}

impl<'a> Port<'a> {
    /// A port for frames that need no preparing.
    pub(crate) fn bare(outlet: &'a mut dyn Outlet, debt: &'a mut Debt) -> Self {
        Self {
            outlet,
            debt,
            desk: Desk::default(),
            calls: None,
        }
    }

    pub(crate) fn defer(self, request: &Request<'_>) -> Option<Ticket> {
        if let Standing::Deferred(ticket) = self.debt.standing {
            return Some(ticket);
        }
        let ticket = self.calls.map_or(Err(&CANNOT_DEFER), |calls| {
            calls.defer(request, self.debt.progress)
        });
        *self.debt = ticket.map_or_else(Debt::owing, |_| Debt::default());
        ticket.ok()
    }
}

/// Where an answer is prepared before its first byte goes out.
#[derive(Default)]
pub struct Desk<'a> {
    pub(crate) scratch: &'a mut [u8],
    #[cfg(feature = "legacy")]
    pub(crate) parking: Option<super::parking::Bay<'a>>,
}

/// What the client is still to get.
#[derive(Clone, Copy, Default)]
pub(crate) struct Debt {
    pub(crate) standing: Standing,
    /// The progress that was last reported.
    pub(crate) progress: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Standing {
    #[default]
    Settled,
    /// This frame goes out on the next turn, unless another has settled the debt by then.
    Owed(&'static Form),
    /// The application holds a ticket.
    Deferred(Ticket),
    /// The application holds a ticket, and has yet to hear that it is void.
    Cancelled(Ticket),
}

impl Debt {
    pub(crate) fn owing(form: &'static Form) -> Self {
        Self {
            standing: Standing::Owed(form),
            progress: None,
        }
    }

    /// From here on even a deferred call gets an error if its answer is not finished.
    pub(crate) fn begin_answer(&mut self) {
        self.standing = Standing::Owed(&FORGOTTEN);
    }

    pub(crate) fn owed(&self) -> Option<&'static Form> {
        if let Standing::Owed(form) = self.standing {
            Some(form)
        } else {
            None
        }
    }
}

impl<'a> Desk<'a> {
    pub(crate) fn with_scratch(scratch: &'a mut [u8]) -> Self {
        Self {
            scratch,
            #[cfg(feature = "legacy")]
            parking: None,
        }
    }
}
