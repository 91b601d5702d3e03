//! Hands the engine what has been read, and opens the response to it.

use super::endpoint::Endpoint;
use super::fault::Fault;
#[cfg(feature = "legacy")]
use super::head::Method;
use super::reader::{Due, Part, Reader};
use super::response::Responder;
use crate::rpc::pruner::TOO_LONG;
use crate::transport::{Incoming, IncomingKind, Partial, Receiver};

/// The transport of an engine that serves [HTTP](crate::Engine::http).
pub struct Http<'b>(Reader<'b>);

impl<'b> Http<'b> {
    pub(crate) fn new(buffer: &'b mut [u8], endpoint: &'b Endpoint<'b>) -> Self {
        Self(Reader::new(buffer, endpoint))
    }
}

/// What sessions need: plain HTTP refuses every method but POST.
#[cfg(feature = "legacy")]
impl<'b> Http<'b> {
    /// The `Mcp-` header lines of a legacy client's GET or DELETE that has no fault but its method.
    pub(crate) fn legacy_get_or_delete(&self) -> Option<&[u8]> {
        let (reader, head) = (&self.0, &self.0.request.head);
        let is_served = match head.method {
            Method::Get => reader.request.part == Part::Data(0) && !head.is_chunked,
            Method::Delete => true,
            _ => false,
        };
        let is_due = matches!(reader.due, Some(Due::Refusal(Fault::Method)));
        let lines = reader.buffer.get(..reader.request.body.start);
        lines.filter(|_| is_due && is_served && !head.terms.is_modern)
    }

    /// Opens the response to that request in place of refusing it, and returns its method and lines.
    pub(crate) fn admit(&mut self, responder: &mut Responder<'b>) -> (Method, &[u8]) {
        let (end, request) = (self.0.request.body.start, &mut self.0.request);
        if request.head.method == Method::Get {
            request.part = Part::Nothing;
        }
        responder.open(request.head.terms, None);
        (self.0.due, self.0.paused, request.body) = (None, true, 0..0);
        (
            request.head.method,
            self.0.buffer.get(..end).unwrap_or_default(),
        )
    }
}

impl<'b> Receiver<'b> for Http<'b> {
    type Framing = Responder<'b>;

    const IS_CONNECTION: bool = true;
    const HAS_HEADERS: bool = true;

    fn space(&mut self) -> &mut [u8] {
        self.0.space()
    }

    fn received(&mut self, count: usize) {
        self.0.received(count);
    }

    fn lost(&mut self) {
        self.0.lost();
    }

    fn set_ended(&mut self, ended: bool) {
        self.0.ended |= ended;
        self.0.advance();
    }

    fn is_ready(&self, responder: &Responder<'b>) -> bool {
        if responder.is_open() {
            self.0.ended || responder.needs_turn()
        } else {
            self.0.due.is_some() || self.0.paused
        }
    }

    fn has_ended(&self) -> bool {
        self.0.ended
    }

    fn take(&mut self, responder: &mut Responder<'b>) -> Incoming<'_> {
        let reader = &mut self.0;
        if responder.is_open() {
            if !reader.ended && !responder.is_torn() {
                return Incoming::default();
            }
            *responder = Responder::default();
            reader.close();
            return Incoming::new(IncomingKind::Hangup, &mut []);
        }
        let terms = reader.request.head.terms;
        match reader.due.take() {
            Some(Due::Request) => {
                reader.paused = true;
                responder.open(terms, None);
                let is_pruned = reader.request.is_pruned;
                let refusal = reader
                    .pruner
                    .refusal(reader.buffer.len())
                    .filter(|_| is_pruned);
                let frame = reader.frame();
                let parts = reader.buffer.split_at_mut_checked(frame.start);
                let (before, rest) = parts.unwrap_or_default();
                Incoming {
                    is_pruned: is_pruned && reader.pruner.has_dropped(),
                    headers: before.get(..reader.request.body.start).unwrap_or_default(),
                    ..Incoming::new(
                        refusal.map_or(IncomingKind::Message, IncomingKind::Refused),
                        rest.get_mut(..frame.len()).unwrap_or_default(),
                    )
                }
            }
            Some(Due::Refusal(fault)) => {
                (reader.paused, reader.request.body) = (true, 0..0);
                let (status, refusal) = fault.refusal(reader.buffer.len(), reader.endpoint.path);
                responder.open(terms, Some(status));
                if fault == Fault::Preflight {
                    responder.end();
                    return Incoming::default();
                }
                Incoming::new(IncomingKind::Refused(refusal), &mut [])
            }
            // The engine has its own cause for this refusal, and the status follows from that.
            Some(Due::Rejected(start, end)) => {
                reader.paused = true;
                responder.open(terms, None);
                let kind = IncomingKind::Refused(TOO_LONG.at(reader.buffer.len()));
                Incoming::new(kind, reader.buffer.get_mut(start..end).unwrap_or_default())
            }
            Some(Due::Relief) => {
                reader.due = Some(Due::Relief);
                Incoming::default()
            }
            // A request that this finds waits a turn, as the engine has already asked who sent it.
            due => {
                if due.is_some() {
                    responder.invite_body();
                }
                reader.paused = false;
                reader.advance();
                Incoming::default()
            }
        }
    }

    fn taken(&mut self) -> &mut [u8] {
        let frame = self.0.frame();
        self.0.buffer.get_mut(frame).unwrap_or_default()
    }

    fn reset(&mut self) {
        let pauses = self.0.pauses;
        *self = Self::new(core::mem::take(&mut self.0.buffer), self.0.endpoint);
        self.0.pauses = pauses;
    }

    fn pause_when_full(&mut self) {
        self.0.pauses = true;
    }

    fn relieve(&mut self, make_room: &mut dyn FnMut(Partial<'_>) -> bool) {
        self.0.relieve(make_room);
    }

    fn is_mid_message(&mut self) -> bool {
        !matches!(self.0.request.part, Part::RequestLine | Part::Nothing)
    }

    fn principal(&self) -> Option<&'b str> {
        self.0.request.head.principal
    }
}
