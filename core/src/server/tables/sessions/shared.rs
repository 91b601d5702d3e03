//! What connections do to the table while they hold its lock.

use super::entries::Entries;
use super::slots::{RequestSlot, SessionId, SessionSlot, State};
use crate::json::{Value, search};
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::rpc::same_id;
use crate::server::client::Client;
use crate::server::methods::subscriptions::lists;
use crate::server::request::Request;
use crate::server::tables::hub::AnyHub;
use crate::server::tables::parking::FIRST_QUESTION;
use crate::server::tables::rows::Rows;
use core::task::Waker;
use subtle::ConstantTimeEq;

static TOO_MANY_SESSIONS: ErrorTemplate =
    ErrorTemplate::internal("too many sessions are in use: the limit is ");
static TOO_MANY_REQUESTS: ErrorTemplate =
    ErrorTemplate::internal("too many calls and streams are open: the limit is ");
static REPEATED_ID: ErrorTemplate =
    ErrorTemplate::internal("the server's source of randomness repeats itself");
static SESSION_FULL: ErrorTemplate = ErrorTemplate::internal(
    "a session's principal and subscribed URIs are too long: the limit in bytes is ",
);
static REQUEST_FULL: ErrorTemplate = ErrorTemplate::internal(
    "a call's id and the responses to its questions are too long: the limit in bytes is ",
);
static ENDED: ErrorTemplate = ErrorTemplate::internal("the call's session has ended");

/// Each connection numbers its own questions, so each call is given a block of numbers that no
/// other open call of its session has. Together they stay within the numbers of a parking table.
const BLOCK_BITS: u32 = 14;
const BLOCKS: usize = 1 << 15;

/// What another connection, or the hub, has left for an open request.
pub(crate) enum Delivery<'r> {
    /// The response ends without an answer.
    End,
    /// The call with this id fails.
    Failure(&'r str, Refusal<'static>),
    /// The id of one of its questions, and the result.
    Response(&'r str, &'r str),
    ListChanged(usize),
    Updated(&'r str),
}

/// A session or a request is named by its place. That of a session holds only under one lock.
pub(crate) struct Shared<'a> {
    pub(super) sessions: &'a mut dyn Rows<Slot = SessionSlot>,
    pub(super) requests: &'a mut dyn Rows<Slot = RequestSlot>,
}

impl Shared<'_> {
    pub(crate) fn find(&self, id: &SessionId) -> Option<usize> {
        let mut slots = self.sessions.slots().iter();
        slots.position(|slot| slot.is_live && bool::from(slot.id.ct_eq(id)))
    }

    fn is_owned_by(&mut self, session: usize, principal: &str) -> bool {
        let row = self.sessions.get_mut(session);
        row.is_some_and(|(slot, bytes)| slot.entries(bytes).text(0) == principal)
    }

    /// When a session was last used, unless it is in use now.
    fn idle_since(&self, session: usize) -> Option<u64> {
        let is_busy = self.requests.slots().iter().any(|slot| slot.is_in(session));
        let slot = self.sessions.slots().get(session)?;
        (!is_busy).then_some(slot.last_used_ms)
    }

    fn is_expired(&self, session: usize, oldest_ms: u64) -> bool {
        self.sessions
            .slots()
            .get(session)
            .is_some_and(|slot| slot.last_used_ms < oldest_ms)
            && self.idle_since(session).is_some()
    }

    /// The client of a session that is `principal`'s, and that has been in use since `oldest_ms`.
    pub(crate) fn enter(
        &mut self,
        id: &SessionId,
        principal: &str,
        (oldest_ms, now_ms): (u64, u64),
    ) -> Option<Client> {
        let session = self.find(id)?;
        if !self.is_owned_by(session, principal) || self.is_expired(session, oldest_ms) {
            return None;
        }
        let slot = self.sessions.slots_mut().get_mut(session)?;
        slot.last_used_ms = now_ms;
        Some(slot.client)
    }

    /// A place that is free or expired, or else that of the principal's own longest idle session:
    /// most clients leave without ending theirs.
    fn vacancy(&mut self, principal: &str, oldest_ms: u64) -> Option<usize> {
        let mut best: Option<(u64, usize)> = None;
        for session in 0..self.sessions.slots().len() {
            if !self.sessions.slots().get(session)?.is_live || self.is_expired(session, oldest_ms) {
                return Some(session);
            }
            if self.is_owned_by(session, principal)
                && let Some(since) = self.idle_since(session)
                && best.is_none_or(|(earliest, _)| since < earliest)
            {
                best = Some((since, session));
            }
        }
        best.map(|(_, session)| session)
    }

    /// Begins the session of the client that has sent `initialize`.
    pub(crate) fn begin(
        &mut self,
        id: &SessionId,
        request: &Request<'_>,
        hub: &dyn AnyHub,
        (oldest_ms, now_ms): (u64, u64),
    ) -> Result<(), Refusal<'static>> {
        let principal = request.principal();
        if !Entries::fits(principal, self.sessions.width()) {
            return Err(SESSION_FULL.at(self.sessions.width()));
        }
        if self.find(id).is_some() {
            return Err(REPEATED_ID.plain());
        }
        let full = TOO_MANY_SESSIONS.at(self.sessions.slots().len());
        let session = self.vacancy(principal, oldest_ms).ok_or(full)?;
        let (slot, bytes) = self.sessions.get_mut(session).ok_or(full)?;
        *slot = SessionSlot {
            is_live: true,
            id: *id,
            client: request.info.client.get(),
            last_used_ms: now_ms,
            seen: hub.announced(),
            lists: lists(request.catalog),
            ..SessionSlot::EMPTY
        };
        slot.entries(bytes).push(principal);
        Ok(())
    }

    pub(crate) fn end(&mut self, session: usize) -> Option<()> {
        for slot in self.requests.slots_mut() {
            if slot.is_in(session) {
                slot.interrupt(match slot.state {
                    State::Call => State::SessionEnded,
                    _ => State::Cancelled,
                });
            }
        }
        self.sessions.slots_mut().get_mut(session)?.is_live = false;
        Some(())
    }

    pub(crate) fn set_client(&mut self, session: usize, client: Client) -> Option<()> {
        self.sessions.slots_mut().get_mut(session)?.client = client;
        Some(())
    }

    pub(crate) fn subscribe(
        &mut self,
        session: usize,
        (uri, is_wanted): (&str, bool),
        hub: &dyn AnyHub,
    ) -> Result<(), Refusal<'static>> {
        let full = SESSION_FULL.at(self.sessions.width());
        let (slot, bytes) = self.sessions.get_mut(session).ok_or(full)?;
        // A new subscriber hears only of what comes later.
        slot.collect_changes(bytes, hub);
        let mut uris = slot.entries(bytes);
        match (uris.find(&|entry| uris.text(entry) == uri), is_wanted) {
            (None, true) if !uris.push(uri) => return Err(full),
            (Some(entry), false) => uris.remove(entry),
            _ => {}
        }
        Ok(())
    }

    /// Opens the call with that `id`, or without one a stream. Returns its place, and the number
    /// of its first question.
    pub(crate) fn open(
        &mut self,
        session: usize,
        id: Option<Value<'_>>,
    ) -> Result<(usize, usize), Refusal<'static>> {
        let slots = self.requests.slots();
        let full = TOO_MANY_REQUESTS.at(slots.len());
        let free = slots.iter().position(|slot| slot.state == State::Free);
        let place = free.ok_or(full)?;
        let owner = self.sessions.slots_mut().get_mut(session).ok_or(full)?;
        let mut blocks = (1..BLOCKS).map(|step| (owner.block + step) % BLOCKS);
        let is_free = |&block: &usize| {
            !slots
                .iter()
                .any(|slot| slot.is_in(session) && slot.block == block)
        };
        let block = blocks.find(is_free).ok_or(full)?;
        owner.block = block;
        let (slot, bytes) = self.requests.get_mut(place).ok_or(full)?;
        (slot.session, slot.block, slot.used) = (session, block, 0);
        slot.state = match id {
            Some(id) if slot.entries(bytes).push(id.source()) => State::Call,
            Some(_) => return Err(REQUEST_FULL.at(bytes.len())),
            // An older stream may be one that the client has lost without our knowing.
            None => {
                owner.stream = Some(place);
                State::Stream
            }
        };
        Ok((place, FIRST_QUESTION + (block << BLOCK_BITS)))
    }

    /// Frees the place of a request whose response has ended. The waker is to be dropped unlocked.
    pub(crate) fn release(&mut self, place: usize, now_ms: u64) -> Option<Waker> {
        let slots = self.requests.slots_mut();
        let left = core::mem::replace(slots.get_mut(place)?, RequestSlot::EMPTY);
        if left.is_in(left.session)
            && let Some(owner) = self.sessions.slots_mut().get_mut(left.session)
        {
            owner.last_used_ms = now_ms;
            if owner.stream.take_if(|stream| *stream == place).is_some() {
                for (other, slot) in slots.iter_mut().enumerate() {
                    if slot.is_in(left.session) && slot.state == State::Stream {
                        (owner.stream, slot.needs_waking) = (Some(other), true);
                    }
                }
            }
        }
        left.waker
    }

    pub(crate) fn cancel(&mut self, session: usize, id: Value<'_>) {
        let mut place = 0;
        while let Some((slot, bytes)) = self.requests.get_mut(place) {
            if slot.is_in(session)
                && slot.state == State::Call
                && same_id(Value::scanned(slot.entries(bytes).text(0)), id)
            {
                slot.interrupt(State::Cancelled);
            }
            place += 1;
        }
    }

    /// Leaves a response for the call that asked, if it is still open. If the response does not
    /// fit, that call fails with the refusal that this returns.
    pub(crate) fn respond(
        &mut self,
        session: usize,
        id: Value<'_>,
        result: Value<'_>,
    ) -> Option<Refusal<'static>> {
        let number = usize::try_from(id.as_number()?.to_u64()?).ok()?;
        let block = number.checked_sub(FIRST_QUESTION)? >> BLOCK_BITS;
        let place = self.requests.slots().iter().position(|slot| {
            slot.is_in(session) && slot.state == State::Call && slot.block == block
        })?;
        let (slot, bytes) = self.requests.get_mut(place)?;
        slot.needs_waking = true;
        let mut entries = slot.entries(bytes);
        if entries.push(id.source()) && entries.push(result.source()) {
            return None;
        }
        slot.interrupt(State::Overflowed);
        Some(REQUEST_FULL.at(bytes.len()))
    }

    /// Whether a request has a delivery. If there is a `waker`, the next from a connection wakes it.
    pub(crate) fn has_delivery(
        &mut self,
        place: usize,
        hub: &dyn AnyHub,
        waker: Option<&Waker>,
    ) -> Option<bool> {
        let (slot, bytes) = self.requests.get_mut(place)?;
        if let Some(waker) = waker
            && !slot
                .waker
                .as_ref()
                .is_some_and(|known| known.will_wake(waker))
        {
            slot.waker = Some(waker.clone());
        }
        Some(match slot.state {
            State::Call => slot.entries(bytes).after(0).is_some(),
            State::Stream => {
                let (owner, bytes) = self.sessions.get_mut(slot.session)?;
                owner.collect_changes(bytes, hub);
                let is_heard = owner.stream == Some(place);
                let (lists, uris) = (owner.changed_lists, owner.entries(bytes));
                is_heard && (lists != 0 || uris.find(&|entry| uris.is_marked(entry)).is_some())
            }
            _ => true,
        })
    }

    /// Takes a request's next delivery. Its texts are copied to `room`.
    pub(crate) fn take_delivery<'r>(
        &mut self,
        place: usize,
        mut room: &'r mut [u8],
    ) -> Option<Delivery<'r>> {
        let (slot, bytes) = self.requests.get_mut(place)?;
        let (state, session, limit) = (slot.state, slot.session, bytes.len().min(room.len()));
        let mut entries = slot.entries(bytes);
        let refusal = match state {
            State::Free | State::Cancelled => return Some(Delivery::End),
            State::Stream => return self.take_change(session, place, room),
            State::Call => {
                let id = entries.after(0)?;
                let result = entries.after(id)?;
                let texts = [entries.text(id), entries.text(result)];
                if texts.iter().map(|text| text.len()).sum::<usize>() <= room.len() {
                    let [id_text, result_text] = texts.map(|text| copy_to(&mut room, text));
                    entries.remove(result);
                    entries.remove(id);
                    return Some(Delivery::Response(id_text?, result_text?));
                }
                REQUEST_FULL.at(limit)
            }
            State::SessionEnded => ENDED.plain(),
            State::Overflowed => REQUEST_FULL.at(limit),
        };
        let id = copy_to(&mut room, entries.text(0));
        Some(id.map_or(Delivery::End, |id| Delivery::Failure(id, refusal)))
    }

    fn take_change<'r>(
        &mut self,
        session: usize,
        place: usize,
        mut room: &'r mut [u8],
    ) -> Option<Delivery<'r>> {
        let (owner, bytes) = self.sessions.get_mut(session)?;
        (owner.stream == Some(place)).then_some(())?;
        if let Some(list) = (0..3).find(|list| owner.changed_lists & 1 << list != 0) {
            owner.changed_lists &= !(1 << list);
            return Some(Delivery::ListChanged(list));
        }
        let mut uris = owner.entries(bytes);
        let entry = uris.find(&|entry| uris.is_marked(entry))?;
        // Pipelined requests have taken the room. The change waits for the client's next stream.
        let Some(uri) = copy_to(&mut room, uris.text(entry)) else {
            return Some(Delivery::End);
        };
        // It goes last, so that a resource that keeps changing does not starve the others.
        uris.remove(entry);
        uris.push(uri);
        Some(Delivery::Updated(uri))
    }

    pub(super) fn take_waker(&mut self) -> Option<Waker> {
        let mut slots = self.requests.slots_mut().iter_mut();
        slots.find_map(|slot| core::mem::take(&mut slot.needs_waking).then(|| slot.waker.take())?)
    }
}

/// Copies `text` to the front of `room`, which then begins after it.
fn copy_to<'r>(room: &mut &'r mut [u8], text: &str) -> Option<&'r str> {
    let copy = room.split_off_mut(..text.len())?;
    search::copy(copy, text.as_bytes());
    search::text(copy)
}
