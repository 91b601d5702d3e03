//! All that is needed to answer one request.

use super::pending::{PendingReply, Ticket};
use super::request::Request;
use super::tables::{CANNOT_DEFER, Table, Tables};
use crate::transport::Incoming;

/// What a step leaves for answering its request.
pub(crate) struct ReplyContext<'a, Link> {
    pub(crate) destination: Destination<'a, Link>,
    pub(crate) request: Request<'a>,
    pub(crate) pending: &'a mut PendingReply,
    pub(crate) room: Room<'a>,
}

/// Where a reply's frames go.
pub(crate) enum Destination<'a, Link: ?Sized> {
    Link(&'a mut Link),
    #[cfg(feature = "tasks")]
    Task(&'a mut dyn crate::transport::output::TaskSink),
}

/// The memory in which a request's answer is prepared, or the request is left for later.
#[derive(Default)]
pub(crate) struct Room<'a> {
    pub(crate) scratch: &'a mut [u8],
    #[cfg(feature = "legacy")]
    parking: Option<super::tables::parking::ParkingSpace<'a>>,
    calls: Option<&'a mut (dyn Table + 'a)>,
}

/// The memory in which an answer is prepared before its first byte goes out.
pub struct Scratch<'a> {
    pub(crate) buffer: &'a mut [u8],
    #[cfg(feature = "legacy")]
    pub(crate) parking: Option<super::tables::parking::ParkingSpace<'a>>,
    /// The progress that the call has reported, which is parked with it.
    #[cfg(feature = "legacy")]
    pub(crate) progress: Option<u32>,
}

impl<'a> Room<'a> {
    pub(crate) fn new(scratch: &'a mut [u8]) -> Self {
        Self {
            scratch,
            ..Self::default()
        }
    }

    /// Splits the borrow of `tables`, and keeps the room for parking and the table of deferred calls.
    /// If it `replays`, returns the parked call that is ready, and its progress.
    pub(crate) fn split_tables(
        &mut self,
        tables: &'a mut Tables<'_>,
        replays: bool,
    ) -> (Incoming<'a>, Option<u32>) {
        let [parking, calls, _] = &mut tables.0;
        self.calls = calls.as_mut().map(|calls| &mut **calls as _);
        #[cfg(feature = "legacy")]
        if let Some(lent) = parking.as_mut().and_then(|parking| parking.lend(replays)) {
            self.parking = Some(lent.space);
            return (lent.replay, lent.progress);
        }
        #[cfg(not(feature = "legacy"))]
        let _ = (parking, replays);
        (Incoming::default(), None)
    }

    pub(crate) fn forbid_parking(&mut self) {
        #[cfg(feature = "legacy")]
        {
            self.parking = None;
        }
    }

    /// The memory for an answer to the request that is `pending`.
    #[cfg_attr(not(feature = "legacy"), expect(unused_variables))]
    #[inline(always)]
    pub(crate) fn into_scratch(self, pending: &PendingReply) -> Scratch<'a> {
        Scratch {
            buffer: self.scratch,
            #[cfg(feature = "legacy")]
            parking: self.parking,
            #[cfg(feature = "legacy")]
            progress: pending.progress,
        }
    }

    pub(crate) fn defer(self, request: &Request<'_>, pending: &mut PendingReply) -> Option<Ticket> {
        if let Some(ticket) = pending.ticket() {
            return Some(ticket);
        }
        let ticket = match self.calls {
            Some(calls) => calls.defer(request, pending.progress),
            None => Err(&CANNOT_DEFER),
        };
        *pending = ticket.map_or_else(PendingReply::failing, |_| PendingReply::NONE);
        ticket.ok()
    }
}
