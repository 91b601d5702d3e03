//! One client as the server sees it: lines in, and lines out, each to the response that it belongs in.

use super::message::{self, Expected, Id, Route};
use picomcp::{ErrorCode, rpc};
use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::Instant;

/// With so many bytes of a stream unsent, the next notification ends it.
const MAX_BACKLOG: usize = 4 << 20;
/// How many different changes wait for a session to open its stream.
const MAX_HELD: usize = 256;

/// What the server behind the gateway is told. A number names each link.
#[derive(Debug)]
pub enum Traffic {
    /// A client has come, as this principal.
    Opened(u64, &'static str, Replies),
    /// It has sent a message.
    Line(u64, Line),
    /// It has gone, which cancels all that it has open.
    Closed(u64),
}

pub(super) type Backend = Arc<dyn Fn(Traffic) + Send + Sync>;

/// One of the places for requests in progress.
pub(super) type Permit = Arc<OwnedSemaphorePermit>;

/// A message on its way to the server. It counts as a request in progress until it is dropped, so
/// that messages cannot pile up behind a slow handler.
#[derive(Debug)]
pub struct Line {
    /// One valid message, and a newline.
    pub bytes: Vec<u8>,
    _permit: Option<Permit>,
}

impl Line {
    fn new(mut bytes: Vec<u8>, _permit: Option<Permit>) -> Self {
        put_on_one_line(&mut bytes);
        bytes.push(b'\n');
        Self { bytes, _permit }
    }
}

/// In valid JSON a line break is only ever space.
fn put_on_one_line(json: &mut [u8]) {
    for byte in json.iter_mut().filter(|byte| matches!(byte, b'\r' | b'\n')) {
        *byte = b' ';
    }
}

/// A message on its way to the client.
pub(super) struct Frame {
    pub(super) json: Vec<u8>,
    pub(super) is_response: bool,
    pub(super) error: Option<ErrorCode>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The gateway's end. Dropping it closes the link.
pub(super) struct Link(Arc<Shared>);

struct Shared {
    number: u64,
    backend: Backend,
    streams: Mutex<Streams>,
}

struct Streams {
    /// The oldest first.
    open: Vec<Stream>,
    held: VecDeque<Vec<u8>>,
    last_used: Instant,
    /// Why the link has closed.
    end: Option<&'static str>,
}

/// A response that is open.
struct Stream {
    /// `None` for a session's GET.
    request: Option<Expected>,
    takes_events: bool,
    frames: UnboundedSender<Frame>,
    backlog: Arc<AtomicUsize>,
}

impl Stream {
    fn answers(&self, id: &Id) -> bool {
        self.request.as_ref().is_some_and(|own| own.id == *id)
    }

    fn send(&self, frame: Frame) {
        self.backlog.fetch_add(frame.json.len(), Relaxed);
        _ = self.frames.send(frame);
    }

    fn fail(self, cause: &str) {
        if let Some(request) = &self.request {
            let code = ErrorCode::INTERNAL_ERROR;
            self.send(Frame {
                json: message::error(Some(&request.id), code, cause),
                is_response: true,
                error: Some(code),
            });
        }
    }
}

impl Streams {
    fn take(&mut self, test: impl Fn(&Stream) -> bool) -> Option<Stream> {
        Some(self.open.remove(self.open.iter().position(test)?))
    }

    /// Sends on the newest stream that passes `test`, or else gives the message back.
    fn notify(&mut self, json: Vec<u8>, test: impl Fn(&Stream) -> bool) -> Result<(), Vec<u8>> {
        let fits = |stream: &Stream| stream.takes_events && test(stream);
        let Some(at) = self.open.iter().rposition(fits) else {
            return Err(json);
        };
        if self.open[at].backlog.load(Relaxed) > MAX_BACKLOG {
            (self.open.remove(at)).fail("the client fell too far behind the notifications");
            return Err(json);
        }
        self.open[at].send(Frame {
            json,
            is_response: false,
            error: None,
        });
        Ok(())
    }

    fn announce(&mut self, json: Vec<u8>) {
        if let Err(json) = self.notify(json, |stream| stream.request.is_none())
            && !self.held.contains(&json)
        {
            if self.held.len() == MAX_HELD {
                self.held.pop_front();
            }
            self.held.push_back(json);
        }
    }

    /// Returns the id of a question that no stream can carry.
    fn deliver(&mut self, route: Route, json: Vec<u8>) -> Option<Id> {
        match route {
            Route::Response(id, error) => self.take(|stream| stream.answers(&id))?.send(Frame {
                json,
                is_response: true,
                error,
            }),
            Route::Subscription(id) => _ = self.notify(json, |stream| stream.answers(&id)),
            Route::Progress(token) => {
                let has_token = |own: &Expected| own.progress_token.as_ref() == Some(&token);
                _ = self.notify(json, |stream| stream.request.iter().any(has_token));
            }
            Route::Change => self.announce(json),
            Route::Any(question) => {
                let sent = self.notify(json, |stream| stream.request.is_some());
                let sent = sent.or_else(|json| self.notify(json, |_| true));
                return question.filter(|_| sent.is_err());
            }
        }
        None
    }

    /// Says whether the link was still open.
    fn end(&mut self, cause: &'static str) -> bool {
        self.open.drain(..).for_each(|stream| stream.fail(cause));
        self.end.replace(cause).is_none()
    }
}

impl Link {
    pub(super) fn open(backend: &Backend, principal: &'static str) -> Arc<Self> {
        static NUMBERS: AtomicU64 = AtomicU64::new(0);
        let shared = Arc::new(Shared {
            number: NUMBERS.fetch_add(1, Relaxed),
            backend: Arc::clone(backend),
            streams: Mutex::new(Streams {
                open: Vec::new(),
                held: VecDeque::new(),
                last_used: Instant::now(),
                end: None,
            }),
        });
        let replies = Replies {
            link: Some(Arc::clone(&shared)),
            line: Vec::new(),
        };
        backend(Traffic::Opened(shared.number, principal, replies));
        Arc::new(Self(shared))
    }

    /// Sends a message that gets no response.
    pub(super) fn send(&self, json: Vec<u8>, permit: &Permit) {
        lock(&self.0.streams).last_used = Instant::now();
        self.0.send(Line::new(json, Some(Arc::clone(permit))));
    }

    pub(super) fn is_answering(&self, id: &Id) -> bool {
        (lock(&self.0.streams).open.iter()).any(|stream| stream.answers(id))
    }

    pub(super) fn request(
        self: &Arc<Self>,
        (expected, json): (Expected, Vec<u8>),
        takes_events: bool,
        permit: &Permit,
    ) -> Exchange {
        let exchange = self.add_stream(Some(expected), takes_events, permit);
        self.send(json, permit);
        exchange
    }

    /// Opens a session's stream of changes, in place of any earlier one.
    pub(super) fn listen(self: &Arc<Self>, permit: &Permit) -> Exchange {
        lock(&self.0.streams).take(|stream| stream.request.is_none());
        self.add_stream(None, true, permit)
    }

    fn add_stream(
        self: &Arc<Self>,
        request: Option<Expected>,
        takes_events: bool,
        permit: &Permit,
    ) -> Exchange {
        let ((frames, received), backlog) = (mpsc::unbounded_channel(), Arc::default());
        let takes_changes = request.is_none();
        let stream = Stream {
            request,
            takes_events,
            frames,
            backlog: Arc::clone(&backlog),
        };
        let mut streams = lock(&self.0.streams);
        match streams.end {
            Some(cause) => stream.fail(cause),
            None => streams.open.push(stream),
        }
        if takes_changes {
            for change in std::mem::take(&mut streams.held) {
                streams.announce(change);
            }
        }
        Exchange {
            link: Arc::clone(self),
            frames: received,
            backlog,
            _permit: Arc::clone(permit),
        }
    }

    /// Ends the response to a request that the client has cancelled.
    pub(super) fn abandon(&self, id: &Id) {
        lock(&self.0.streams).take(|stream| stream.answers(id));
    }

    /// When it was last used, unless a response is open.
    pub(super) fn idle_since(&self) -> Option<Instant> {
        let streams = lock(&self.0.streams);
        streams.open.is_empty().then_some(streams.last_used)
    }

    pub(super) fn has_closed(&self) -> bool {
        lock(&self.0.streams).end.is_some()
    }

    pub(super) fn close(&self) {
        let was_open = lock(&self.0.streams).end("the session has ended");
        if was_open {
            (self.0.backend)(Traffic::Closed(self.0.number));
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.close();
    }
}

impl Shared {
    fn send(&self, line: Line) {
        (self.backend)(Traffic::Line(self.number, line));
    }

    fn receive(&self, mut json: Vec<u8>) {
        // Parsing rewrites escapes. A line that is no message was given up midway, and an error follows.
        let Some(route) = rpc::parse(&mut json.clone())
            .ok()
            .and_then(|m| Route::of(&m))
        else {
            return;
        };
        put_on_one_line(&mut json);
        let unasked = lock(&self.streams).deliver(route, json);
        if let Some(id) = unasked {
            let cause = "the client has no event stream open to be asked on";
            let error = message::error(Some(&id), ErrorCode::INTERNAL_ERROR, cause);
            self.send(Line::new(error, None));
        }
    }
}

/// The frames of one response. A link lasts as long as one of these or its session.
pub(super) struct Exchange {
    link: Arc<Link>,
    frames: UnboundedReceiver<Frame>,
    backlog: Arc<AtomicUsize>,
    _permit: Permit,
}

impl Exchange {
    pub(super) fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Option<Frame>> {
        self.frames.poll_recv(context).map(|frame| {
            frame.inspect(|frame| _ = self.backlog.fetch_sub(frame.json.len(), Relaxed))
        })
    }

    /// `None` after the response, or if the request was cancelled.
    pub(super) async fn next(&mut self) -> Option<Frame> {
        std::future::poll_fn(|context| self.poll_next(context)).await
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        let mut streams = lock(&self.link.0.streams);
        streams.take(|stream| Arc::ptr_eq(&stream.backlog, &self.backlog));
        streams.last_used = Instant::now();
    }
}

/// The server's end of a link, which takes its lines. Dropping it fails what is still open.
/// The default one discards everything.
#[derive(Default)]
pub struct Replies {
    link: Option<Arc<Shared>>,
    line: Vec<u8>,
}

impl Write for Replies {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if self.line.pop_if(|byte| *byte == b'\n').is_some() {
                let line = std::mem::take(&mut self.line);
                if let Some(link) = &self.link {
                    link.receive(line);
                }
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Replies {
    fn drop(&mut self) {
        if let Some(link) = &self.link {
            lock(&link.streams).end("the server has stopped");
        }
    }
}

impl std::fmt::Debug for Replies {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Replies").finish_non_exhaustive()
    }
}
