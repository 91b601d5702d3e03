//! All that is needed to answer one request.

use super::pending::{PendingReply, ReplyState, Ticket, UNFINISHED};
use super::request::Request;
use super::tables::{CANNOT_DEFER, Table, Tables};
use crate::transport::Incoming;
use crate::transport::output::Sink;

/// The inside of a `Reply`.
pub(crate) struct ReplyContext<'a> {
    pub(crate) request: Request<'a>,
    pub(crate) sink: &'a mut dyn Sink,
    pub(crate) pending: &'a mut PendingReply,
    pub(crate) scratch: Scratch<'a>,
    pub(crate) calls: Option<&'a mut (dyn Table + 'a)>,
}

/// The memory in which an answer is prepared before its first byte goes out.
#[derive(Default)]
pub struct Scratch<'a> {
    pub(crate) buffer: &'a mut [u8],
    #[cfg(feature = "legacy")]
    pub(crate) parking: Option<super::tables::parking::ParkingSpace<'a>>,
    /// The progress that the call has reported, which is parked with it.
    #[cfg(feature = "legacy")]
    pub(crate) progress: Option<u32>,
}

impl<'a> Scratch<'a> {
    pub(crate) fn new(buffer: &'a mut [u8]) -> Self {
        Self {
            buffer,
            #[cfg(feature = "legacy")]
            parking: None,
            #[cfg(feature = "legacy")]
            progress: None,
        }
    }

    /// Splits the borrow of `tables`. The room for parking goes here, and the table of deferred calls
    /// is returned. If it `replays`, so are the parked call that is ready, and its progress.
    pub(crate) fn split_tables(
        &mut self,
        tables: &'a mut Tables<'_>,
        replays: bool,
    ) -> (Option<&'a mut (dyn Table + 'a)>, Incoming<'a>, Option<u32>) {
        let [parking, calls, _] = &mut tables.0;
        let calls = calls.as_mut().map(|calls| &mut **calls as _);
        #[cfg(feature = "legacy")]
        if let Some(lent) = parking.as_mut().and_then(|parking| parking.lend(replays)) {
            self.parking = Some(lent.space);
            return (calls, lent.replay, lent.progress);
        }
        #[cfg(not(feature = "legacy"))]
        let _ = (parking, replays);
        (calls, Incoming::default(), None)
    }
}

impl ReplyContext<'_> {
    /// From here on even a deferred call gets an error if its answer is not finished.
    pub(crate) fn begin_answer(&mut self) {
        self.pending.state = ReplyState::Failing(&UNFINISHED);
        #[cfg(feature = "legacy")]
        {
            self.scratch.progress = self.pending.progress;
        }
    }

    pub(crate) fn defer(self) -> Option<Ticket> {
        if let Some(ticket) = self.pending.ticket() {
            return Some(ticket);
        }
        let ticket = match self.calls {
            Some(calls) => calls.defer(&self.request, self.pending.progress),
            None => Err(&CANNOT_DEFER),
        };
        *self.pending = ticket.map_or_else(PendingReply::failing, |_| PendingReply::NONE);
        ticket.ok()
    }
}
