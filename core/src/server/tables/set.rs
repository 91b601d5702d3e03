//! The tables that an engine was given.

use super::table::{Due, Table};
use crate::json::{Value, search};
use crate::server::methods::Era;
use crate::server::outcome::Outcome;
use crate::server::pending::Ticket;
use core::ops::Range;
use core::task::Waker;

/// Where each kind of table goes, in the order in which their frames are sent.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Parking,
    Calls,
    Subscriptions,
}

#[derive(Default)]
pub(crate) struct Tables<'b>(pub(crate) [Option<&'b mut (dyn Table + 'b)>; 3]);

impl<'b> Tables<'b> {
    pub(crate) fn set(&mut self, slot: Slot, table: &'b mut dyn Table) {
        if let Some(place) = self.0.get_mut(slot as usize) {
            *place = Some(table);
        }
    }

    pub(crate) fn get(&self, slot: Slot) -> Option<&(dyn Table + 'b)> {
        self.0.get(slot as usize)?.as_deref()
    }

    pub(crate) fn get_mut(&mut self, slot: Slot) -> Option<&mut (dyn Table + 'b)> {
        self.0.get_mut(slot as usize)?.as_deref_mut()
    }

    fn iter(&self) -> impl Iterator<Item = &(dyn Table + 'b)> {
        self.0.iter().filter_map(|table| table.as_deref())
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut (dyn Table + 'b)> {
        self.0.iter_mut().filter_map(|table| table.as_deref_mut())
    }

    pub(crate) fn has_due(&self) -> bool {
        self.iter().any(|table| table.has_due())
    }

    pub(crate) fn due(&mut self) -> Option<Due<'_>> {
        self.iter_mut().find_map(|table| table.due())
    }

    /// Whether a step would do something, not counting new announcements.
    pub(crate) fn has_work(&self) -> bool {
        self.iter()
            .any(|table| table.has_due() || table.has_event())
    }

    /// Forgets the request `id`, or all of them.
    pub(crate) fn cancel(&mut self, id: Option<Value<'_>>) {
        self.iter_mut().for_each(|table| table.cancel(id));
    }

    /// Makes a last frame due for everything that is open, and says whether there was any.
    pub(crate) fn close(&mut self) -> bool {
        self.collect_changes();
        self.iter_mut().for_each(|table| table.close());
        self.has_due()
    }

    #[cfg(feature = "legacy")]
    pub(crate) fn begin_session(
        &mut self,
        request: &crate::server::request::Request<'_>,
        replaces: bool,
    ) {
        self.iter_mut()
            .for_each(|table| table.begin_session(request, replaces));
    }

    /// The table that serves `method`, and for whom.
    pub(crate) fn serving(&mut self, method: &str) -> Option<(Era, &mut (dyn Table + 'b))> {
        self.iter_mut()
            .find_map(|table| Some((table.era(method)?, table)))
    }

    /// Whether clients can subscribe to changes.
    pub(crate) fn announces(&self) -> bool {
        self.get(Slot::Subscriptions).is_some()
    }

    pub(crate) fn has_changes(&self, waker: Option<&Waker>) -> bool {
        self.get(Slot::Subscriptions)
            .is_some_and(|table| table.has_changes(waker))
    }

    pub(crate) fn collect_changes(&mut self) {
        if let Some(table) = self.get_mut(Slot::Subscriptions) {
            table.collect_changes();
        }
    }

    pub(crate) fn take_cancelled(&mut self) -> Option<Ticket> {
        self.get_mut(Slot::Calls)?.take_cancelled()
    }

    /// The event of a task that has all its responses.
    #[cfg(feature = "tasks")]
    pub(crate) fn take_responded(&mut self) -> Option<Outcome<'static>> {
        self.get_mut(Slot::Calls)?
            .take_responded()
            .map(Outcome::Responded)
    }

    #[cfg(not(feature = "tasks"))]
    pub(crate) fn take_responded(&mut self) -> Option<Outcome<'static>> {
        None
    }

    /// Prepares for a message, and says whether a parked call is to be replayed first.
    pub(crate) fn begin_step(&mut self) -> bool {
        self.get_mut(Slot::Parking).is_some_and(|parking| {
            parking.begin_step();
            parking.has_event()
        })
    }

    /// Undoes what the last request began, as it gets an error instead, and returns its frame. That
    /// is the one that was `taken` from the transport, unless it was replayed.
    pub(crate) fn abandon<'a>(&'a mut self, taken: &'a [u8], id: Range<usize>) -> &'a [u8] {
        let [parking, _, subscriptions] = &mut self.0;
        let frame = parking
            .as_mut()
            .and_then(|parking| parking.abandon())
            .unwrap_or(taken);
        if let Some(subscriptions) = subscriptions {
            let id = frame.get(id).and_then(search::text).unwrap_or_default();
            subscriptions.cancel(Some(Value::scanned(id)));
        }
        frame
    }

    /// Takes a legacy client's response, and says whether a question was waiting for it.
    #[cfg(feature = "legacy")]
    pub(crate) fn take_response(&mut self, id: Value<'_>, result: Value<'_>) -> bool {
        self.get_mut(Slot::Parking)
            .is_some_and(|table| table.take_response(id, result))
    }

    #[cfg(not(feature = "legacy"))]
    pub(crate) fn take_response(&mut self, _: Value<'_>, _: Value<'_>) -> bool {
        false
    }
}
