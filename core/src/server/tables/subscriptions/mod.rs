//! Who has subscribed to what, and which notifications are due.

mod methods;

use crate::json::Value;
use crate::rpc::refusal::{Builtin, Form};
use crate::server::methods::Route;
use crate::server::request::same_id;
use crate::server::tables::Duty;
use crate::server::tables::hub::{AnyHub, Change, Hub};
use crate::server::turn::{PendingReply, ReplyState};
use core::task::Waker;
use heapless::String;
use methods::{FAREWELL, LIST_CHANGED, TORN_DOWN, UPDATED};

static TOO_MANY_STREAMS: Form = Form::internal("too many subscriptions are open: the limit is ");
static TOO_MANY_URIS: Form = Form::internal("too many resources are subscribed to: the limit is ");
static TOO_LONG: Form =
    Form::bad_params("a subscription's id or URI is too long: the limit in bytes is ");

/// Room for the subscriptions of one link: `STREAMS` open `subscriptions/listen` requests, and
/// `URIS` subscribed resources in all. An id or a URI may be `LEN` bytes long.
pub struct Subscriptions<'h, const STREAMS: usize, const URIS: usize, const LEN: usize = 64> {
    hub: &'h dyn AnyHub,
    /// How many announcements have been collected.
    seen: usize,
    /// False only if nothing is due, so that a large table costs no time while it is quiet.
    stirred: bool,
    streams: [Stream<LEN>; STREAMS],
    /// What a legacy client hears. It has no id.
    session: Stream<LEN>,
    watches: [Watch<LEN>; URIS],
}

/// Which of the lists of tools, prompts and resources.
pub(crate) type Lists = [bool; 3];

struct Stream<const LEN: usize> {
    id: String<LEN>,
    is_open: bool,
    lists: Lists,
    lists_due: [PendingReply; 3],
    /// The result, and then the cancellation, that end it gracefully.
    endings_due: [PendingReply; 2],
}

struct Watch<const LEN: usize> {
    /// The place of its stream, or `STREAMS` for the legacy client.
    owner: Option<usize>,
    uri: String<LEN>,
    digest: u32,
    due: PendingReply,
}

const SETTLED: PendingReply = PendingReply {
    standing: ReplyState::Settled,
    progress: None,
};

impl<const LEN: usize> Stream<LEN> {
    const fn closed() -> Self {
        Self {
            id: String::new(),
            is_open: false,
            lists: [false; 3],
            lists_due: [SETTLED; 3],
            endings_due: [SETTLED; 2],
        }
    }

    fn has_duty(&self) -> bool {
        self.lists_due
            .iter()
            .chain(&self.endings_due)
            .any(|pending| pending.owed().is_some())
    }
}

impl<'h, const STREAMS: usize, const URIS: usize, const LEN: usize>
    Subscriptions<'h, STREAMS, URIS, LEN>
{
    /// An empty table, which hears what is announced at `hub`.
    pub const fn new<const CHANGES: usize, const WAITERS: usize>(
        hub: &'h Hub<CHANGES, WAITERS>,
    ) -> Self {
        Self {
            hub,
            seen: 0,
            stirred: false,
            streams: [const { Stream::closed() }; STREAMS],
            session: Stream::closed(),
            watches: [const {
                Watch {
                    owner: None,
                    uri: String::new(),
                    digest: 0,
                    due: SETTLED,
                }
            }; URIS],
        }
    }

    fn all_streams(&self) -> impl Iterator<Item = &Stream<LEN>> {
        self.streams.iter().chain([&self.session])
    }

    fn is_heard(&self) -> bool {
        self.all_streams().any(|stream| stream.is_open)
    }

    /// Marks what `digest` stands for as due, or everything if it was lost.
    fn mark(&mut self, digest: Option<u32>) {
        self.stirred = true;
        let is = |candidate| digest.is_none_or(|digest| digest == candidate);
        for stream in self
            .streams
            .iter_mut()
            .chain([&mut self.session])
            .filter(|stream| stream.is_open)
        {
            for (list, ((wanted, due), form)) in (0..).zip(
                stream
                    .lists
                    .iter()
                    .zip(&mut stream.lists_due)
                    .zip(&LIST_CHANGED),
            ) {
                if *wanted && is(list) {
                    *due = PendingReply::owing(form);
                }
            }
        }
        for watch in &mut self.watches {
            let stream = watch
                .owner
                .map(|owner| self.streams.get(owner).unwrap_or(&self.session));
            if stream.is_some_and(|stream| stream.is_open) && is(watch.digest) {
                watch.due = PendingReply::owing(&UPDATED);
            }
        }
    }

    /// Brings the table up to date, so that a new subscriber hears only of what comes later.
    fn catch_up(&mut self) {
        self.collect();
        if !self.is_heard() {
            self.seen = self.hub.announced();
        }
    }

    fn drop_watches(&mut self, owner: usize, uri: Option<&str>) {
        for watch in &mut self.watches {
            if watch.owner == Some(owner) && uri.is_none_or(|uri| watch.uri == uri) {
                (watch.owner, watch.due) = (None, SETTLED);
            }
        }
    }

    fn add_watch(&mut self, owner: usize, uri: &str) -> Result<(), Builtin<'static>> {
        if self
            .watches
            .iter()
            .any(|watch| watch.owner == Some(owner) && watch.uri == uri)
        {
            return Ok(());
        }
        let watch = self
            .watches
            .iter_mut()
            .find(|watch| watch.owner.is_none())
            .ok_or(TOO_MANY_URIS.at(URIS))?;
        watch.uri = String::try_from(uri).map_err(|_| TOO_LONG.at(LEN))?;
        watch.digest = Change::Resource(uri).digest();
        watch.owner = Some(owner);
        Ok(())
    }
}

/// [`Subscriptions`] of any size.
pub(crate) trait Registry: Send {
    fn route(&self, method: &str) -> Option<Route>;
    /// Opens a stream for `lists` and for `uris`, an array of strings or `null`.
    fn listen(
        &mut self,
        id: Value<'_>,
        lists: Lists,
        uris: Value<'_>,
    ) -> Result<(), Builtin<'static>>;
    #[cfg(feature = "legacy")]
    fn begin_session(&mut self, server: &crate::catalog::Server<'_>);
    #[cfg(feature = "legacy")]
    fn subscribe(&mut self, uri: &str, wanted: bool) -> Result<(), Builtin<'static>>;
    /// Ends the stream `id`, or every subscription, without a word.
    fn cancel(&mut self, id: Option<Value<'_>>);
    fn close(&mut self);
    fn has_news(&self) -> bool;
    fn poll_news(&self, waker: &Waker) -> bool;
    /// Turns announcements into notifications that are due.
    fn collect(&mut self);
    fn has_duty(&self) -> bool;
    fn duty(&mut self) -> Option<Duty<'_>>;
}

impl<const STREAMS: usize, const URIS: usize, const LEN: usize> Registry
    for Subscriptions<'_, STREAMS, URIS, LEN>
{
    fn route(&self, method: &str) -> Option<Route> {
        methods::route(method)
    }

    fn listen(
        &mut self,
        id: Value<'_>,
        lists: Lists,
        uris: Value<'_>,
    ) -> Result<(), Builtin<'static>> {
        self.cancel(Some(id));
        self.catch_up();
        let place = self
            .streams
            .iter()
            .position(|stream| !stream.is_open && !stream.has_duty());
        let place = place.ok_or(TOO_MANY_STREAMS.at(STREAMS))?;
        let id = String::try_from(id.source()).map_err(|_| TOO_LONG.at(LEN))?;
        for uri in uris
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
        {
            self.add_watch(place, uri)
                .inspect_err(|_| self.drop_watches(place, None))?;
        }
        if let Some(stream) = self.streams.get_mut(place) {
            *stream = Stream {
                id,
                is_open: true,
                lists,
                ..Stream::closed()
            };
        }
        Ok(())
    }

    #[cfg(feature = "legacy")]
    fn begin_session(&mut self, server: &crate::catalog::Server<'_>) {
        self.catch_up();
        self.session = Stream {
            is_open: true,
            lists: server.lists(),
            ..Stream::closed()
        };
    }

    #[cfg(feature = "legacy")]
    fn subscribe(&mut self, uri: &str, wanted: bool) -> Result<(), Builtin<'static>> {
        self.catch_up();
        if wanted {
            return self.add_watch(STREAMS, uri);
        }
        self.drop_watches(STREAMS, Some(uri));
        Ok(())
    }

    fn cancel(&mut self, id: Option<Value<'_>>) {
        for place in 0..=STREAMS {
            let stream = self.streams.get_mut(place).unwrap_or(&mut self.session);
            if id.is_none_or(|id| same_id(id, Value::scanned(&stream.id))) {
                *stream = Stream::closed();
                self.drop_watches(place, None);
            }
        }
    }

    fn close(&mut self) {
        self.stirred = true;
        self.session.is_open = false;
        for stream in self.streams.iter_mut().filter(|stream| stream.is_open) {
            stream.is_open = false;
            stream.endings_due = [
                PendingReply::owing(&FAREWELL),
                PendingReply::owing(&TORN_DOWN),
            ];
        }
    }

    fn has_news(&self) -> bool {
        self.is_heard() && self.hub.announced() != self.seen
    }

    fn poll_news(&self, waker: &Waker) -> bool {
        // In this order, an announcement between the two steps is not missed.
        if self.is_heard() {
            self.hub.register(waker);
        }
        self.has_news()
    }

    fn collect(&mut self) {
        self.stirred = self.has_duty();
        if !self.is_heard() {
            return;
        }
        let announced = self.hub.announced();
        while self.seen != announced {
            let digest = self.hub.digest(self.seen);
            self.mark(digest);
            self.seen = if digest.is_some() {
                self.seen.wrapping_add(1)
            } else {
                announced
            };
        }
    }

    fn has_duty(&self) -> bool {
        self.stirred
            && (self.all_streams().any(Stream::has_duty)
                || self.watches.iter().any(|watch| watch.due.owed().is_some()))
    }

    fn duty(&mut self) -> Option<Duty<'_>> {
        if let Some(place) = self
            .watches
            .iter()
            .position(|watch| watch.due.owed().is_some())
        {
            let watch = self.watches.get_mut(place)?;
            let stream = self.streams.get(watch.owner?).unwrap_or(&self.session);
            return Some((
                Value::scanned(&stream.id),
                UPDATED.about(&watch.uri),
                &mut watch.due,
            ));
        }
        // Streams that are ending have now had their last updates.
        for watch in &mut self.watches {
            watch.owner.take_if(|owner| {
                self.streams
                    .get(*owner)
                    .is_some_and(|stream| !stream.is_open)
            });
        }
        self.streams
            .iter_mut()
            .chain([&mut self.session])
            .find_map(|stream| {
                let mut debts = stream.lists_due.iter_mut().chain(&mut stream.endings_due);
                let (form, pending) = debts.find_map(|pending| Some((pending.owed()?, pending)))?;
                Some((Value::scanned(&stream.id), form.plain(), pending))
            })
    }
}
