//! One connection's request and response, as a part of a session.

use crate::json::{Encode, Value, Writer};
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::server::mcp_headers::check_version_line;
use crate::server::methods::subscriptions::{LIST_CHANGED, UPDATED};
use crate::server::outcome::Outcome;
use crate::server::request::{Request, RequestInfo};
use crate::server::tables::hub::AnyHub;
use crate::server::tables::sessions::{AnySessions, Delivery, SessionId, Shared};
use crate::server::tables::{Slot, Tables};
use crate::server::transport::OwnFrame;
use crate::transport::http::fault::{BAD_REQUEST, Fault, MALFORMED, NO_CONTENT};
use crate::transport::http::head::Method;
use crate::transport::http::response::Responder;
use crate::transport::http::terms::hex_digit;
use crate::transport::http::text::{each_header, is};
use crate::transport::{Framing, Piece};
use crate::wire::envelope::Member;
use core::ops::Range;
use core::task::Waker;

static UNKNOWN: ErrorTemplate = ErrorTemplate::bad_request(
    "no such session, or it has ended: send `initialize` without its id",
);
static NO_STREAM: ErrorTemplate =
    ErrorTemplate::bad_request("there is no stream, as this server announces no changes");

/// A status and the error that goes with it.
type Refused<'a> = (&'static str, Refusal<'a>);

fn unknown() -> Refused<'static> {
    ("404 Not Found", UNKNOWN.plain())
}

fn unavailable(refusal: Refusal<'_>) -> Refused<'_> {
    ("503 Service Unavailable", refusal)
}

/// The session's id among the header `lines`, if there is one.
pub(super) fn named_session(lines: &[u8]) -> Result<Option<&[u8]>, Refused<'static>> {
    let (mut named, mut is_repeated) = (None, false);
    each_header(lines, &mut |name, value| {
        if is(name, "Mcp-Session-Id") && !value.trim_ascii().is_empty() {
            is_repeated |= named.replace(value.trim_ascii()).is_some();
        }
    });
    match is_repeated {
        true => Err((BAD_REQUEST, MALFORMED.about("Session-Id"))),
        false => Ok(named),
    }
}

/// The framing of [`HttpWithSessions`](super::HttpWithSessions). Dropping it frees its place in the table.
pub struct Exchange<'b> {
    pub(super) responder: Responder<'b>,
    table: &'b dyn AnySessions,
    hub: &'b dyn AnyHub,
    /// The session of the request in hand.
    session: Option<SessionId>,
    /// Whether the request began it, so that the response names it.
    is_new: bool,
    /// The request's place in the table, while its response is open, and whether it is a GET.
    place: Option<usize>,
    is_stream: bool,
}

impl<'b> Exchange<'b> {
    pub(crate) fn new(table: &'b dyn AnySessions, hub: &'b dyn AnyHub) -> Self {
        Self {
            responder: Responder::default(),
            table,
            hub,
            session: None,
            is_new: false,
            place: None,
            is_stream: false,
        }
    }

    pub(crate) fn keep_alive(&mut self) -> bool {
        self.responder.keep_alive()
    }

    /// The time before which an idle session has expired, and the time now.
    fn times(&self) -> (u64, u64) {
        let platform = self.table.platform();
        let now_ms = platform.now_ms();
        (
            now_ms.saturating_sub(platform.session_idle_ms().into()),
            now_ms,
        )
    }

    /// Works on the request's session, unless another connection has just ended it.
    fn in_session<R>(&self, work: impl FnOnce(&mut Shared<'_>, usize) -> R) -> Option<R> {
        let id = self.session.as_ref()?;
        let outcome = self.table.with(|shared| {
            let session = shared.find(id)?;
            Some(work(shared, session))
        });
        self.table.wake();
        outcome
    }

    /// Forgets the request whose response has ended.
    pub(super) fn finish(&mut self) {
        (self.session, self.is_new, self.is_stream) = (None, false, false);
        if let Some(place) = self.place.take() {
            let now_ms = self.table.platform().now_ms();
            self.table.with(|shared| shared.release(place, now_ms));
            self.table.wake();
        }
    }

    pub(super) fn refuse<'a>(&mut self, (status, refusal): Refused<'a>) -> Refusal<'a> {
        self.responder.status = Some(status);
        refusal
    }

    /// Finds the session that the header `lines` name, if they do, and tells `info` its client.
    pub(super) fn enter(
        &mut self,
        lines: &[u8],
        info: &RequestInfo<'_>,
    ) -> Result<(), Refused<'static>> {
        // A client of 2026-07-28 has no session, whatever it says.
        let (false, named) = (self.responder.terms.is_modern, named_session(lines)) else {
            return Ok(());
        };
        if let Some(named) = named? {
            let (id, times) = (named.try_into().map_err(|_| unknown())?, self.times());
            let client = self
                .table
                .with(|shared| shared.enter(id, info.principal, times));
            info.session.set(Some(client.ok_or(unknown())?));
            self.session = Some(*id);
        }
        Ok(())
    }

    /// Serves a GET or a DELETE.
    pub(super) fn serve_bodiless<'a>(
        &mut self,
        (method, lines): (Method, &'a [u8]),
        info: &RequestInfo<'_>,
        announces: bool,
    ) -> Result<(), Refused<'a>> {
        check_version_line(lines).map_err(|refusal| (BAD_REQUEST, refusal))?;
        self.enter(lines, info)?;
        if method == Method::Delete {
            self.in_session(|shared, session| shared.end(session));
            self.responder.status = Some(NO_CONTENT);
            self.responder.end();
        } else if !announces {
            return Err((
                "405 Method Not Allowed\r\nAllow: POST, DELETE",
                NO_STREAM.plain(),
            ));
        } else if !self.responder.terms.takes_events {
            return Err(Fault::Accept.refusal(0, ""));
        } else {
            self.open(None)?;
            self.is_stream = true;
            // The comment takes the head with it.
            self.responder.keep_alive();
        }
        Ok(())
    }

    /// Enters the call `id`, or a stream, in the table, and returns the number of its first question.
    fn open(&mut self, id: Option<Value<'_>>) -> Result<usize, Refused<'static>> {
        let opened = self.in_session(|shared, session| shared.open(session, id));
        let (place, first_question) = opened.ok_or(unknown())?.map_err(unavailable)?;
        self.place = Some(place);
        Ok(first_question)
    }

    /// Does to the table what a message calls for, given the `outcome` that it has without one.
    pub(super) fn follow(
        &mut self,
        request: &Request<'_>,
        tables: Option<&mut Tables<'_>>,
        outcome: &Outcome<'_>,
    ) -> Result<(), Refused<'static>> {
        let (info, method) = (request.info, request.method());
        let is_answered = matches!(outcome, Outcome::Answer(_));
        if is_answered && method == "initialize" {
            info.announces
                .set(tables.is_some_and(|tables| tables.announces()));
            return self.begin_session(request);
        }
        if self.session.is_none() {
            return Ok(());
        }
        // A question goes out on the call's stream.
        info.is_stateless.set(!self.responder.terms.takes_events);
        if outcome.is_event() && self.place.is_none() {
            let first_question = self.open(Some(request.id()))?;
            let parking = tables.and_then(|tables| tables.get_mut(Slot::Parking));
            if let Some(lent) = parking.and_then(|parking| parking.lend(false)) {
                lent.space.number_from(first_question);
            }
        } else if matches!(outcome, Outcome::Accepted) {
            return self.pass_on(request);
        } else if is_answered && matches!(method, "resources/subscribe" | "resources/unsubscribe") {
            let wish = (request.uri(), method == "resources/subscribe");
            let done = self.in_session(|shared, session| shared.subscribe(session, wish, self.hub));
            done.ok_or(unknown())?
                .map_err(|refusal| ("200 OK", refusal))?;
        } else if cfg!(feature = "deprecated-logging")
            && is_answered
            && method == "logging/setLevel"
        {
            self.in_session(|shared, session| shared.set_client(session, info.session.get()?));
        }
        Ok(())
    }

    fn begin_session(&mut self, request: &Request<'_>) -> Result<(), Refused<'static>> {
        let (mut id, times) = ([0; size_of::<SessionId>()], self.times());
        let random = self.table.platform().random();
        for (digits, byte) in id.as_chunks_mut().0.iter_mut().zip(random) {
            *digits = [hex_digit(byte >> 4), hex_digit(byte)];
        }
        let begun = self
            .table
            .with(|shared| Some(shared.begin(&id, request, self.hub, times)));
        begun.ok_or(unknown())?.map_err(unavailable)?;
        (self.session, self.is_new) = (Some(id), true);
        Ok(())
    }

    /// Takes a cancellation or a response to the connection of its call.
    fn pass_on(&mut self, message: &Request<'_>) -> Result<(), Refused<'static>> {
        if message.method() == "notifications/cancelled" {
            let id = message.params().member("requestId");
            self.in_session(|shared, session| shared.cancel(session, id));
        } else if !message.info.envelope.has(Member::Method) {
            // An error stands as `null`, which no question accepts.
            let result = Some(message.member(Member::Result)).filter(|result| !result.is_null());
            let (id, result) = (message.id(), result.unwrap_or(Value::NULL));
            let refusal = self.in_session(|shared, session| shared.respond(session, id, result));
            if let Some(refusal) = refusal.flatten() {
                return Err(("413 Content Too Large", refusal));
            }
        }
        Ok(())
    }

    pub(super) fn has_delivery(&self, waker: Option<&Waker>) -> bool {
        // In this order, an announcement between the two steps is not missed.
        if let Some(waker) = waker.filter(|_| self.is_stream) {
            self.hub.register(waker);
        }
        let has = |place| {
            self.table
                .with(|shared| shared.has_delivery(place, self.hub, waker))
        };
        self.place.and_then(has) == Some(true)
    }

    /// Acts on the next delivery, with `room` for its texts, and returns any frame to send.
    pub(super) fn deliver<'a>(
        &mut self,
        room: &'a mut [u8],
        tables: Option<&mut Tables<'_>>,
    ) -> Option<OwnFrame<'a>> {
        let place = self.place?;
        let last_frame = match self
            .table
            .with(|shared| shared.take_delivery(place, room))?
        {
            Delivery::ListChanged(list) => return Some(("", LIST_CHANGED.get(list)?.about(""))),
            Delivery::Updated(uri) => return Some(("", UPDATED.about(uri))),
            Delivery::Response(id, result) => {
                tables?.take_response(Value::scanned(id), Value::scanned(result));
                return None;
            }
            Delivery::Failure(id, refusal) => Some((id, Outcome::Refuse(refusal))),
            Delivery::End => {
                self.responder.end();
                None
            }
        };
        // The connection has no other request.
        if let Some(tables) = tables {
            tables.cancel(None);
        }
        last_frame
    }
}

impl Framing for Exchange<'_> {
    fn begin(&mut self, piece: Piece, body: &dyn Encode) {
        self.responder.begin(piece, body);
    }

    fn wrap(&self, _: Piece, body: &dyn Encode, w: &mut Writer<'_>) {
        let name_session = |w: &mut Writer<'_>| {
            if let Some(id) = self.session.as_ref().filter(|_| self.is_new) {
                w.raw("\r\nMcp-Session-Id: ");
                w.bytes(id);
            }
        };
        self.responder.wrap_with(name_session, body, w);
    }

    fn encoded(&mut self, buffer: &mut [u8], fresh: Range<usize>, done: Option<Piece>) -> usize {
        let end = self.responder.encoded(buffer, fresh, done);
        if !self.responder.is_open() {
            self.finish();
        }
        end
    }

    fn reset(&mut self, cut: bool) {
        self.responder.reset(cut);
        self.finish();
    }
}

impl Drop for Exchange<'_> {
    fn drop(&mut self) {
        self.finish();
    }
}
