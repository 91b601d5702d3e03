//! Responses: one JSON message, or a stream of events.

use super::idle::Busy;
use super::link::{Exchange, Frame};
use super::message::{self, Id};
use hyper::StatusCode;
use hyper::body::{self, Bytes, SizeHint};
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderValue};
use picomcp::ErrorCode;
use std::convert::Infallible;
use std::fmt::Display;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;
use tokio::time::{Instant, Sleep, sleep};

/// After this much silence a stream gets a comment, which keeps proxies from timing out and shows
/// whether the client is still there.
pub(super) const KEEPALIVE: Duration = Duration::from_secs(15);
const COMMENT: Bytes = Bytes::from_static(b":\n\n");

pub(super) type Response = hyper::Response<Body>;

#[derive(Default)]
pub(super) struct Body {
    ready: Option<Bytes>,
    events: Option<(Exchange, Pin<Box<Sleep>>)>,
    _busy: Option<Busy>,
}

impl Body {
    pub(super) fn holding(mut self, busy: Busy) -> Self {
        self._busy = Some(busy);
        self
    }
}

impl body::Body for Body {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<body::Frame<Bytes>, Infallible>>> {
        let bytes = match (self.ready.take(), &mut self.events) {
            (None, Some((exchange, silence))) => {
                let bytes = match exchange.poll_next(context) {
                    Poll::Ready(frame) => frame.map(event),
                    Poll::Pending => {
                        ready!(silence.as_mut().poll(context));
                        Some(COMMENT)
                    }
                };
                silence.as_mut().reset(Instant::now() + KEEPALIVE);
                bytes
            }
            (ready, _) => ready,
        };
        Poll::Ready(bytes.map(|bytes| Ok(body::Frame::data(bytes))))
    }

    fn size_hint(&self) -> SizeHint {
        match self.events {
            Some(_) => SizeHint::default(),
            None => SizeHint::with_exact(self.ready.as_ref().map_or(0, Bytes::len) as u64),
        }
    }
}

fn event(frame: Frame) -> Bytes {
    [b"data: ", &*frame.json, b"\n\n"].concat().into()
}

pub(super) fn empty(status: StatusCode) -> Response {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}

pub(super) fn json(status: StatusCode, json: Vec<u8>) -> Response {
    let mut response = empty(status);
    response.body_mut().ready = Some(json.into());
    (response.headers_mut()).insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

/// A stream that begins with `first`, or else with a comment: some clients wait for a byte.
pub(super) fn events(first: Option<Frame>, rest: Exchange) -> Response {
    let mut response = Response::default();
    let body = response.body_mut();
    body.ready = Some(first.map_or(COMMENT, event));
    body.events = Some((rest, Box::pin(sleep(KEEPALIVE))));
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}

/// A request that does not reach the server.
pub(super) struct Refusal(pub(super) StatusCode, pub(super) Vec<u8>);

impl Refusal {
    pub(super) fn new(status: StatusCode, id: Option<&Id>, cause: impl Display) -> Self {
        let code = match status.is_server_error() {
            true => ErrorCode::INTERNAL_ERROR,
            false => ErrorCode::INVALID_REQUEST,
        };
        Self(status, message::error(id, code, cause))
    }
}

impl From<Refusal> for Response {
    fn from(Refusal(status, body): Refusal) -> Self {
        json(status, body)
    }
}
