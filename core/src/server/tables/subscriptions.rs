//! Who has subscribed to what, and which notifications are due.

use super::hub::{AnyHub, Change, Hub};
use super::rows::{Borrowed, Inline, Rows, store, stored};
use super::table::{Due, Table};
use crate::json::{Value, search};
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::rpc::same_id;
use crate::server::methods::subscriptions::{
    self as methods, CANCELLED, COMPLETED, Filter, LIST_CHANGED, Lists, UPDATED,
};
use crate::server::methods::{Era, Served};
use crate::server::outcome::FrameTemplate;
use crate::server::pending::PendingReply;
use crate::server::request::Request;
use core::task::Waker;

static TOO_MANY_STREAMS: ErrorTemplate =
    ErrorTemplate::internal("too many subscriptions are open: the limit is ");
static TOO_MANY_URIS: ErrorTemplate =
    ErrorTemplate::internal("too many resources are subscribed to: the limit is ");
static TOO_LONG: ErrorTemplate =
    ErrorTemplate::bad_params("a subscription's id or URI is too long: the limit in bytes is ");

/// Room for the subscriptions of one link: `STREAMS` open `subscriptions/listen` requests, and
/// `URIS` subscribed resources in all. An id or a URI may be `LEN` bytes long.
pub struct Subscriptions<'h, const STREAMS: usize, const URIS: usize, const LEN: usize = 64>(
    Subscribers<'h, Inline<StreamSlot, STREAMS, LEN>, Inline<UriSlot, URIS, LEN>>,
);

impl<'h, const STREAMS: usize, const URIS: usize, const LEN: usize>
    Subscriptions<'h, STREAMS, URIS, LEN>
{
    /// An empty table, which hears what is announced at `hub`.
    pub const fn new<const CHANGES: usize, const WAITERS: usize>(
        hub: &'h Hub<CHANGES, WAITERS>,
    ) -> Self {
        let streams = Inline::new([StreamSlot::EMPTY; STREAMS]);
        Self(Subscribers::new(
            hub,
            streams,
            Inline::new([UriSlot::EMPTY; URIS]),
        ))
    }

    pub(crate) fn table(&mut self) -> &mut dyn Table {
        &mut self.0
    }
}

/// [`Subscriptions`] in slices, for sizes that are known only at run time.
///
/// ```
/// use picomcp::{Buffers, Engine, Hub, StreamSlot, SubscriptionTable, UriSlot};
///
/// static HUB: Hub = Hub::new();
///
/// let (mut streams, mut uris) = (vec![StreamSlot::EMPTY; 2], vec![UriSlot::EMPTY; 8]);
/// let mut text = vec![0; (streams.len() + uris.len()) * 64];
/// let mut table = SubscriptionTable::new(&HUB, &mut streams, &mut uris, &mut text);
/// let buffers = Buffers { frame: &mut [0; 1024], output: &mut [0; 64], scratch: &mut [] };
/// let engine = Engine::new(buffers).subscription_table(&mut table);
/// ```
pub struct SubscriptionTable<'a>(Subscribers<'a, Borrowed<'a, StreamSlot>, Borrowed<'a, UriSlot>>);

impl<'a> SubscriptionTable<'a> {
    /// An empty table. The `streams` and the `uris` share `text` evenly, for an id or a URI each.
    pub fn new<const CHANGES: usize, const WAITERS: usize>(
        hub: &'a Hub<CHANGES, WAITERS>,
        streams: &'a mut [StreamSlot],
        uris: &'a mut [UriSlot],
        text: &'a mut [u8],
    ) -> Self {
        streams.fill(StreamSlot::EMPTY);
        uris.fill(UriSlot::EMPTY);
        let width = text
            .len()
            .checked_div(streams.len() + uris.len())
            .unwrap_or(0);
        let (ids, text) = text
            .split_at_mut_checked(width * streams.len())
            .unwrap_or_default();
        Self(Subscribers::new(
            hub,
            Borrowed::new(streams, ids),
            Borrowed::new(uris, text),
        ))
    }

    pub(crate) fn table(&mut self) -> &mut dyn Table {
        &mut self.0
    }
}

/// What a stream can send besides updates, in that order: the three list changes, and its ending.
static STREAM_FRAMES: [&FrameTemplate; 5] = [
    &LIST_CHANGED[0],
    &LIST_CHANGED[1],
    &LIST_CHANGED[2],
    &COMPLETED,
    &CANCELLED,
];

/// The memory of one `subscriptions/listen` in a [`SubscriptionTable`].
#[derive(Clone)]
pub struct StreamSlot {
    id_length: usize,
    is_open: bool,
    lists: Lists,
    /// For each of [`STREAM_FRAMES`].
    frames: [PendingReply; 5],
}

impl StreamSlot {
    /// A slot that holds no stream.
    pub const EMPTY: Self = Self {
        id_length: 0,
        is_open: false,
        lists: 0,
        frames: [PendingReply::NONE; 5],
    };

    fn has_due(&self) -> bool {
        self.frames.iter().any(PendingReply::is_due)
    }

    /// Makes its cancellation due, if it is open, and before that `completed`.
    fn end(&mut self, completed: PendingReply) {
        if core::mem::take(&mut self.is_open) {
            let [.., result, cancellation] = &mut self.frames;
            (*result, *cancellation) = (completed, PendingReply::DUE);
        }
    }

    fn due<'a>(&'a mut self, id: &'a [u8]) -> Option<Due<'a>> {
        let mut frames = self.frames.iter_mut().zip(&STREAM_FRAMES);
        let (pending, template) = frames.find(|(pending, _)| pending.is_due())?;
        Some(Due {
            id: Value::scanned(stored(id, self.id_length)),
            outcome: template.about(""),
            pending,
        })
    }
}

/// The memory of one subscribed resource in a [`SubscriptionTable`].
#[derive(Clone)]
pub struct UriSlot {
    /// The place of its stream, or [`SESSION`].
    owner: Option<usize>,
    length: usize,
    digest: u32,
    update: PendingReply,
}

impl UriSlot {
    /// A slot that holds no URI.
    pub const EMPTY: Self = Self {
        owner: None,
        length: 0,
        digest: 0,
        update: PendingReply::NONE,
    };
}

/// Stands for the legacy client as the owner of a URI.
const SESSION: usize = usize::MAX;

struct Subscribers<'h, S, U> {
    hub: &'h dyn AnyHub,
    /// How many announcements have been collected.
    seen: usize,
    /// False only if nothing is due.
    may_have_due: bool,
    /// Whether any stream is open.
    is_heard: bool,
    streams: S,
    /// What a legacy client hears. It has no id.
    session: StreamSlot,
    uris: U,
}

impl<'h, S: Rows<Slot = StreamSlot>, U: Rows<Slot = UriSlot>> Subscribers<'h, S, U> {
    const fn new(hub: &'h dyn AnyHub, streams: S, uris: U) -> Self {
        Self {
            hub,
            seen: 0,
            may_have_due: false,
            is_heard: false,
            streams,
            session: StreamSlot::EMPTY,
            uris,
        }
    }

    fn all_streams(&self) -> impl Iterator<Item = &StreamSlot> {
        self.streams.slots().iter().chain([&self.session])
    }

    /// Must follow the opening or closing of a stream.
    fn recount(&mut self) {
        let is_heard = self.all_streams().any(|stream| stream.is_open);
        self.is_heard = is_heard;
    }

    /// Makes due what `digest` stands for, or everything if it was lost.
    fn mark(&mut self, digest: Option<u32>) {
        self.may_have_due = true;
        let is = |candidate| digest.is_none_or(|digest| digest == candidate);
        for stream in self
            .streams
            .slots_mut()
            .iter_mut()
            .chain([&mut self.session])
        {
            for (list, pending) in (0..3).zip(&mut stream.frames) {
                if stream.is_open && stream.lists & 1 << list != 0 && is(list) {
                    *pending = PendingReply::DUE;
                }
            }
        }
        for uri in self.uris.slots_mut() {
            let stream = uri
                .owner
                .map(|owner| self.streams.slots().get(owner).unwrap_or(&self.session));
            if stream.is_some_and(|stream| stream.is_open) && is(uri.digest) {
                uri.update = PendingReply::DUE;
            }
        }
    }

    /// Brings the table up to date, so that a new subscriber hears only of what comes later.
    fn catch_up(&mut self) {
        self.collect_changes();
        if !self.is_heard {
            self.seen = self.hub.announced();
        }
    }

    fn find_uri(&self, owner: usize, uri: &str) -> Option<usize> {
        let digest = Change::Resource(uri).digest();
        (0..self.uris.slots().len()).find(|&place| {
            self.uris.get(place).is_some_and(|(slot, text)| {
                (slot.owner, slot.digest) == (Some(owner), digest)
                    && search::within(text, 0..slot.length) == uri.as_bytes()
            })
        })
    }

    fn add_uri(&mut self, owner: usize, uri: &str) -> Result<(), Refusal<'static>> {
        if self.find_uri(owner, uri).is_some() {
            return Ok(());
        }
        let slots = self.uris.slots();
        let full = TOO_MANY_URIS.at(slots.len());
        let free = slots.iter().position(|slot| slot.owner.is_none());
        let (slot, text) = free
            .and_then(|place| self.uris.get_mut(place))
            .ok_or(full)?;
        if uri.len() > text.len() {
            return Err(TOO_LONG.at(text.len()));
        }
        slot.length = store(text, 0, uri);
        slot.digest = Change::Resource(uri).digest();
        slot.owner = Some(owner);
        Ok(())
    }

    fn drop_uris(&mut self, owner: usize) {
        for uri in self.uris.slots_mut() {
            if uri.owner == Some(owner) {
                *uri = UriSlot::EMPTY;
            }
        }
    }

    fn listen(&mut self, id: Value<'_>, filter: &Filter<'_>) -> Result<(), Refusal<'static>> {
        self.cancel(Some(id));
        self.catch_up();
        let slots = self.streams.slots();
        let free = slots
            .iter()
            .position(|stream| !stream.is_open && !stream.has_due());
        let place = free.ok_or(TOO_MANY_STREAMS.at(slots.len()))?;
        if id.source().len() > self.streams.width() {
            return Err(TOO_LONG.at(self.streams.width()));
        }
        for uri in filter
            .uris
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
        {
            self.add_uri(place, uri)
                .inspect_err(|_| self.drop_uris(place))?;
        }
        if let Some((stream, text)) = self.streams.get_mut(place) {
            stream.id_length = store(text, 0, id.source());
            (stream.is_open, stream.lists, self.is_heard) = (true, filter.lists, true);
        }
        Ok(())
    }

    /// Serves `resources/subscribe` and `resources/unsubscribe`.
    #[cfg(feature = "legacy")]
    fn subscribe<'a>(&mut self, request: &Request<'a>) -> Served<'a> {
        let uri = request.text(crate::wire::envelope::Member::Uri);
        let uri = uri.ok_or(crate::rpc::refusal::WRONG_TYPE.about("uri"))?;
        // Without a session a legacy client has no stream to hear on, so there is nothing to remember.
        if request.info.announces.get() {
            self.catch_up();
            if request.method() == "resources/subscribe" {
                self.add_uri(SESSION, uri)?;
            } else if let Some(place) = self.find_uri(SESSION, uri)
                && let Some(slot) = self.uris.slots_mut().get_mut(place)
            {
                *slot = UriSlot::EMPTY;
            }
        }
        Ok(crate::server::outcome::Outcome::EMPTY_RESULT)
    }

    /// Ends every stream. Each sends `completed`, if that is due, and then its cancellation.
    fn end_streams(&mut self, completed: PendingReply) {
        (self.may_have_due, self.is_heard, self.session.is_open) = (true, false, false);
        for stream in self.streams.slots_mut() {
            stream.end(completed);
        }
    }
}

impl<S: Rows<Slot = StreamSlot>, U: Rows<Slot = UriSlot>> Table for Subscribers<'_, S, U> {
    fn has_due(&self) -> bool {
        self.may_have_due
            && (self.all_streams().any(StreamSlot::has_due)
                || self.uris.slots().iter().any(|uri| uri.update.is_due()))
    }

    fn due(&mut self) -> Option<Due<'_>> {
        if let Some(place) = self.uris.slots().iter().position(|uri| uri.update.is_due()) {
            let (uri, text) = self.uris.get_mut(place)?;
            let stream = uri
                .owner
                .filter(|&owner| owner != SESSION)
                .and_then(|owner| self.streams.get(owner));
            return Some(Due {
                id: Value::scanned(stream.map_or("", |(stream, id)| stored(id, stream.id_length))),
                outcome: UPDATED.about(stored(text, uri.length)),
                pending: &mut uri.update,
            });
        }
        // Streams that are ending have now had their last updates.
        for uri in self.uris.slots_mut() {
            let streams = self.streams.slots();
            uri.owner
                .take_if(|owner| streams.get(*owner).is_some_and(|stream| !stream.is_open));
        }
        match self.streams.slots().iter().position(StreamSlot::has_due) {
            Some(place) => self
                .streams
                .get_mut(place)
                .and_then(|(stream, id)| stream.due(id)),
            None => self.session.due(&[]),
        }
    }

    fn cancel(&mut self, id: Option<Value<'_>>) {
        let mut place = 0;
        while let Some((stream, text)) = self.streams.get_mut(place) {
            if id.is_none_or(|id| same_id(id, Value::scanned(stored(text, stream.id_length)))) {
                *stream = StreamSlot::EMPTY;
                self.drop_uris(place);
            }
            place += 1;
        }
        if id.is_none() {
            self.session = StreamSlot::EMPTY;
            self.drop_uris(SESSION);
        }
        self.recount();
    }

    fn close(&mut self) {
        self.end_streams(PendingReply::DUE);
    }

    #[cfg(feature = "legacy")]
    fn begin_session(&mut self, request: &Request<'_>, replaces: bool) {
        if replaces {
            // No result: the new client might take it for the answer to a request of its own.
            self.end_streams(PendingReply::NONE);
            self.drop_uris(SESSION);
        }
        self.catch_up();
        self.session = StreamSlot {
            is_open: true,
            lists: methods::lists(request.catalog),
            ..StreamSlot::EMPTY
        };
        self.is_heard = true;
    }

    fn era(&self, method: &str) -> Option<Era> {
        methods::era(method)
    }

    fn serve<'a>(&mut self, request: &Request<'a>) -> Served<'a> {
        #[cfg(feature = "legacy")]
        if request.is_legacy() {
            return self.subscribe(request);
        }
        let filter = Filter::parse(request)?;
        self.listen(request.id(), &filter)?;
        Ok(filter.acknowledge(request))
    }

    fn has_changes(&self, waker: Option<&Waker>) -> bool {
        // In this order, an announcement between the two steps is not missed.
        if let Some(waker) = waker.filter(|_| self.is_heard) {
            self.hub.register(waker);
        }
        self.is_heard && self.hub.announced() != self.seen
    }

    fn collect_changes(&mut self) {
        self.may_have_due = self.has_due();
        if !self.is_heard {
            return;
        }
        let announced = self.hub.announced();
        while self.seen != announced {
            let digest = self.hub.digest(self.seen);
            self.mark(digest);
            self.seen = match digest {
                Some(_) => self.seen.wrapping_add(1),
                None => announced,
            };
        }
    }
}
