//! Calls that are answered later.

use super::hub::{AnyHub, Hub, hash};
use super::rows::{Borrowed, Inline, Rows, store, stored};
use super::table::{Due, Resumed, Table};
use crate::catalog::{Catalog, Tool};
use crate::json::{Value, search};
use crate::rpc::refusal::ErrorTemplate;
use crate::rpc::same_id;
use crate::server::client::Client;
use crate::server::outcome::Outcome;
use crate::server::pending::{CLOSING, PendingReply, ReplyState, Ticket};
use crate::server::request::{Request, RequestInfo};
use crate::wire::envelope::Member;

static FULL: ErrorTemplate =
    ErrorTemplate::internal("too many calls are in flight: try again when one has finished");
static ID_TOO_LONG: ErrorTemplate = ErrorTemplate::bad_request(
    "the id and progress token are too long to store for a deferred call",
);

/// Room for `CALLS` deferred calls on one link, each with `ID` bytes for its id and progress token
/// together, as they are written in JSON.
pub struct Calls<'h, const CALLS: usize, const ID: usize = 80>(
    pub(super) Deferred<'h, Inline<CallSlot, CALLS, ID>>,
);

impl<'h, const CALLS: usize, const ID: usize> Calls<'h, CALLS, ID> {
    /// An empty table, whose tickets come from `hub`.
    pub const fn new<const CHANGES: usize, const WAITERS: usize>(
        hub: &'h Hub<CHANGES, WAITERS>,
    ) -> Self {
        Self(Deferred::new(hub, Inline::new([CallSlot::EMPTY; CALLS])))
    }

    pub(crate) fn table(&mut self) -> &mut dyn Table {
        &mut self.0
    }
}

/// [`Calls`] in slices, for sizes that are known only at run time.
///
/// ```
/// use picomcp::{Buffers, CallSlot, CallTable, Engine, Hub};
///
/// static HUB: Hub = Hub::new();
///
/// let count = 12;
/// let (mut slots, mut ids) = (vec![CallSlot::EMPTY; count], vec![0; count * 80]);
/// let mut calls = CallTable::new(&HUB, &mut slots, &mut ids);
/// let buffers = Buffers { frame: &mut [0; 1024], output: &mut [0; 64], scratch: &mut [] };
/// let engine = Engine::new(buffers).call_table(&mut calls);
/// ```
pub struct CallTable<'a>(pub(super) Deferred<'a, Borrowed<'a, CallSlot>>);

impl<'a> CallTable<'a> {
    /// An empty table with a call in each of `slots`. They share `ids` evenly.
    pub fn new<const CHANGES: usize, const WAITERS: usize>(
        hub: &'a Hub<CHANGES, WAITERS>,
        slots: &'a mut [CallSlot],
        ids: &'a mut [u8],
    ) -> Self {
        slots.fill(CallSlot::EMPTY);
        Self(Deferred::new(hub, Borrowed::new(slots, ids)))
    }

    pub(crate) fn table(&mut self) -> &mut dyn Table {
        &mut self.0
    }
}

/// The memory of one call in a [`CallTable`].
#[derive(Clone)]
pub struct CallSlot {
    pending: PendingReply,
    /// A ticket that the application has yet to hear is void.
    cancelled: Option<Ticket>,
    client: Client,
    /// The text holds the id, the progress token, and as much of the tool's name as fits.
    id_end: usize,
    token_end: usize,
    name_end: usize,
    name_hash: u32,
    /// Where the tool was in the list, which may change.
    entry: usize,
}

impl CallSlot {
    /// A slot that holds no call.
    pub const EMPTY: Self = Self {
        pending: PendingReply::NONE,
        cancelled: None,
        client: Client::MODERN,
        id_end: 0,
        token_end: 0,
        name_end: 0,
        name_hash: 0,
        entry: 0,
    };

    fn is_free(&self) -> bool {
        matches!(self.pending.state, ReplyState::Sent) && self.cancelled.is_none()
    }

    /// Voids the ticket, and leaves `last` as what the client is to get.
    fn end(&mut self, last: PendingReply) {
        self.cancelled = self.cancelled.or(self.pending.ticket());
        self.pending = last;
    }
}

/// A call's tool, whose name has that `start` and hash: the one at its old `entry` in the list, or
/// else the only one that can be it.
pub(super) fn find_tool(
    tools: &[Tool<'_>],
    start: &[u8],
    name_hash: u32,
    entry: usize,
) -> Option<usize> {
    let fits = |tool: &Tool<'_>| {
        search::starts_with(tool.name().as_bytes(), start) && hash(tool.name()) == name_hash
    };
    if tools.get(entry).is_some_and(fits) {
        return Some(entry);
    }
    let first = tools.iter().position(fits);
    first.filter(|_| first == tools.iter().rposition(fits))
}

pub(super) struct Deferred<'h, R> {
    hub: &'h dyn AnyHub,
    rows: R,
    /// Whether a slot may have been freed, cancelled or failed since they were last searched.
    is_dirty: bool,
    /// While the table is not dirty, no slot before this one is free.
    first_free: usize,
}

impl<'h, R: Rows<Slot = CallSlot>> Deferred<'h, R> {
    const fn new(hub: &'h dyn AnyHub, rows: R) -> Self {
        Self {
            hub,
            rows,
            is_dirty: false,
            first_free: 0,
        }
    }

    #[cfg(feature = "tasks")]
    pub(super) fn next_ticket(&self) -> Ticket {
        next_ticket(self.hub)
    }

    fn mark_dirty(&mut self) {
        (self.is_dirty, self.first_free) = (true, 0);
    }

    fn find_if_dirty(&self, test: fn(&CallSlot) -> bool) -> Option<usize> {
        self.is_dirty
            .then(|| self.rows.slots().iter().position(test))?
    }

    fn failing(&self) -> Option<usize> {
        self.find_if_dirty(|slot| slot.pending.error().is_some())
    }

    fn cancelled(&self) -> Option<usize> {
        self.find_if_dirty(|slot| slot.cancelled.is_some())
    }
}

fn next_ticket(hub: &dyn AnyHub) -> Ticket {
    let number = hub.next_ticket();
    Ticket([(number >> 32) as u32, number as u32])
}

impl<R: Rows<Slot = CallSlot>> Table for Deferred<'_, R> {
    fn has_due(&self) -> bool {
        self.failing().is_some()
    }

    fn due(&mut self) -> Option<Due<'_>> {
        let (slot, text) = self.rows.get_mut(self.failing()?)?;
        Some(Due {
            id: Value::scanned(stored(text, slot.id_end)),
            outcome: Outcome::Refuse(slot.pending.error()?.plain()),
            pending: &mut slot.pending,
        })
    }

    fn cancel(&mut self, id: Option<Value<'_>>) {
        let mut place = 0;
        while let Some((slot, text)) = self.rows.get_mut(place) {
            let is_named = |id| same_id(id, Value::scanned(stored(text, slot.id_end)));
            if !slot.is_free() && id.is_none_or(is_named) {
                slot.end(PendingReply::NONE);
                self.mark_dirty();
            }
            place += 1;
        }
    }

    fn close(&mut self) {
        self.mark_dirty();
        for slot in self.rows.slots_mut() {
            if slot.pending.ticket().is_some() {
                slot.pending = PendingReply::failing(&CLOSING);
            }
        }
    }

    /// The earlier legacy client is gone, and its ids may be the new one's. A modern one may be there.
    #[cfg(feature = "legacy")]
    fn begin_session(&mut self, _: &Request<'_>, replaces: bool) {
        static REPLACED: ErrorTemplate = ErrorTemplate::internal(
            "the call was cancelled: a second `initialize` began a new session",
        );
        self.mark_dirty();
        for slot in self.rows.slots_mut() {
            if replaces && !slot.is_free() {
                let is_told = slot.pending.ticket().is_some() && !slot.client.revision.is_legacy();
                slot.end(if is_told {
                    PendingReply::failing(&REPLACED)
                } else {
                    PendingReply::NONE
                });
            }
        }
    }

    fn has_event(&self) -> bool {
        self.cancelled().is_some()
    }

    fn defer(
        &mut self,
        request: &Request<'_>,
        progress: Option<u32>,
    ) -> Result<Ticket, &'static ErrorTemplate> {
        let start = if self.is_dirty { 0 } else { self.first_free };
        let mut slots = self.rows.slots().iter().skip(start);
        self.first_free = start + slots.position(CallSlot::is_free).ok_or(&FULL)?;
        let (slot, text) = self.rows.get_mut(self.first_free).ok_or(&FULL)?;
        let (id, token) = (
            request.id().source(),
            request.member(Member::ProgressToken).source(),
        );
        if id.len() + token.len() > text.len() {
            return Err(&ID_TOO_LONG);
        }
        let name = request.string(Member::Name);
        slot.id_end = store(text, 0, id);
        slot.token_end = store(text, slot.id_end, token);
        slot.name_end = store(text, slot.token_end, name);
        slot.name_hash = hash(name);
        slot.entry = request.info.entry.get().unwrap_or_default();
        slot.client = request.info.client.get();
        slot.client.capabilities = Some(request.capabilities());
        let ticket = next_ticket(self.hub);
        slot.pending = PendingReply {
            state: ReplyState::Deferred(ticket),
            progress,
        };
        Ok(ticket)
    }

    fn resume(
        &mut self,
        ticket: Ticket,
        info: &mut RequestInfo<'_>,
        catalog: &Catalog<'_>,
    ) -> Option<Resumed<'_>> {
        let mut slots = self.rows.slots().iter();
        let place = slots.position(|slot| slot.pending.ticket() == Some(ticket))?;
        self.mark_dirty();
        let (slot, text) = self.rows.get_mut(place)?;
        info.only_id(slot.id_end);
        info.envelope
            .set(Member::ProgressToken, slot.id_end..slot.token_end);
        info.client.set(slot.client);
        let start = search::within(text, slot.token_end..slot.name_end);
        info.entry
            .set(find_tool(catalog.tools, start, slot.name_hash, slot.entry));
        Some(Resumed {
            text: stored(text, slot.token_end),
            pending: &mut slot.pending,
            #[cfg(feature = "tasks")]
            sink: None,
        })
    }

    fn take_cancelled(&mut self) -> Option<Ticket> {
        let Some(place) = self.cancelled() else {
            if self.is_dirty && !self.has_due() {
                (self.is_dirty, self.first_free) = (false, 0);
            }
            return None;
        };
        self.rows.slots_mut().get_mut(place)?.cancelled.take()
    }

    fn in_flight(&self) -> usize {
        let slots = self.rows.slots().iter();
        slots.filter(|slot| slot.pending.ticket().is_some()).count()
    }
}
