//! Wraps frames in HTTP responses.
//!
//! The first frame decides the form: an answer goes out as JSON, and a notification opens a stream
//! of server-sent events, which the answer ends. A client that takes only JSON gets no notifications.

use super::fault::{BAD_REQUEST, NO_CONTENT};
use super::terms::{Terms, hex_digit};
use crate::json::{Encode, Encoder, Writer};
use crate::rpc::frame::Purpose;
use crate::transport::{Framing, Piece};
use crate::wire::ErrorCode;
use core::ops::Range;

const OK: &str = "200 OK";

#[derive(Default)]
pub struct Responder<'b> {
    stage: Stage,
    pub(crate) terms: Terms<'b>,
    /// The status, if HTTP itself has decided it.
    pub(crate) status: Option<&'static str>,
    /// Whether a frame has been begun and not finished.
    unfinished: bool,
    /// Whether `100 Continue` is due, or in an open response a comment.
    signal_due: bool,
    /// Whether the response is to end without an answer.
    end_due: bool,
    plan: Plan,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    /// No request is in hand, so there is nowhere to send a frame.
    #[default]
    Idle,
    Awaited,
    /// A body of a stated length.
    Whole,
    /// One frame that comes in pieces.
    Pieces,
    Events,
    /// A frame was left unfinished. Only closing the connection can tell the client so.
    Torn,
}

/// What is written for the piece in hand. It stays the same while the writer runs again and again.
#[derive(Clone, Copy, Default)]
struct Plan {
    /// The status, if the response begins here.
    status: Option<&'static str>,
    before: &'static str,
    has_frame: bool,
    after: &'static str,
    /// The length of those three together.
    length: usize,
    is_last: bool,
}

impl<'b> Responder<'b> {
    pub(super) fn open(&mut self, terms: Terms<'b>, status: Option<&'static str>) {
        *self = Self {
            stage: Stage::Awaited,
            terms,
            status,
            ..Self::default()
        };
    }

    pub(super) fn invite_body(&mut self) {
        self.signal_due = true;
    }

    pub(crate) fn keep_alive(&mut self) -> bool {
        self.signal_due = self.is_open();
        self.signal_due
    }

    /// Has the next flush end the response without an answer.
    pub(crate) fn end(&mut self) {
        self.end_due = true;
    }

    pub(crate) fn is_open(&self) -> bool {
        self.stage != Stage::Idle || self.unfinished
    }

    /// Between turns, that is so of any frame that is unfinished.
    pub(crate) fn is_torn(&self) -> bool {
        self.unfinished || self.stage == Stage::Torn
    }

    pub(super) fn needs_turn(&self) -> bool {
        self.signal_due || self.is_torn()
    }

    fn is_chunked(&self) -> bool {
        matches!(self.stage, Stage::Pieces | Stage::Events) && !self.terms.is_1_0
    }

    fn write_head(&self, status: &str, more: impl Fn(&mut Writer<'_>), w: &mut Writer<'_>) {
        w.raw("HTTP/1.1 ");
        w.raw(status);
        self.terms.write_headers(w);
        more(w);
        if self.stage == Stage::Events {
            w.raw("\r\nContent-Type: text/event-stream\r\nCache-Control: no-cache\r\nX-Accel-Buffering: no");
        } else if self.plan.has_frame {
            w.raw("\r\nContent-Type: application/json");
        }
        // A 204 must not state a length.
        if self.stage == Stage::Whole && !status.starts_with(NO_CONTENT) {
            w.raw("\r\nContent-Length: ");
            w.unsigned(self.plan.length as u64);
        } else if self.is_chunked() {
            w.raw("\r\nTransfer-Encoding: chunked");
        }
        if self.terms.closes {
            w.raw("\r\nConnection: close");
        }
        w.raw("\r\n\r\n");
    }

    /// Decides the status and the form of a response whose first piece this is.
    fn start(&mut self, piece: Piece, is_interim: bool) -> &'static str {
        let status = match self.status {
            Some(status) => status,
            None if self.end_due && !self.terms.takes_events => NO_CONTENT,
            None => status(piece.purpose, self.terms.is_modern),
        };
        let needs_events = is_interim || self.end_due || !self.terms.takes_json;
        self.stage = match (needs_events && status == OK, piece.last) {
            (true, _) => Stage::Events,
            (false, true) => Stage::Whole,
            (false, false) => Stage::Pieces,
        };
        status
    }

    /// [`Framing::wrap`], with `more` to add to the head, each header after a line ending.
    #[inline(always)]
    pub(crate) fn wrap_with(
        &self,
        more: impl Fn(&mut Writer<'_>),
        body: &dyn Encode,
        w: &mut Writer<'_>,
    ) {
        let plan = &self.plan;
        if let Some(status) = plan.status {
            self.write_head(status, more, w);
            if self.terms.is_bodiless {
                return;
            }
        }
        // A chunk of no bytes would end the body.
        let is_chunk = self.is_chunked() && plan.length != 0;
        if is_chunk {
            write_hex(plan.length, w);
            w.raw("\r\n");
        }
        w.raw(plan.before);
        if plan.has_frame {
            body.encode(w);
        }
        w.raw(plan.after);
        if is_chunk {
            w.raw("\r\n");
        }
        if self.is_chunked() && plan.is_last {
            w.raw("0\r\n\r\n");
        }
    }
}

/// The status of a response that begins with a frame for that `purpose`.
pub(super) fn status(purpose: Purpose, is_modern: bool) -> &'static str {
    match purpose {
        Purpose::Accepted => "202 Accepted",
        Purpose::Error(
            ErrorCode::PARSE_ERROR
            | ErrorCode::INVALID_REQUEST
            | ErrorCode::HEADER_MISMATCH
            | ErrorCode::MISSING_CLIENT_CAPABILITY
            | ErrorCode::UNSUPPORTED_PROTOCOL_VERSION,
        ) => BAD_REQUEST,
        // Legacy clients read no error from a 400, and take a 404 for the end of their session.
        _ if !is_modern => OK,
        Purpose::Error(ErrorCode::INVALID_PARAMS) => BAD_REQUEST,
        Purpose::Error(ErrorCode::METHOD_NOT_FOUND) => "404 Not Found",
        _ => OK,
    }
}

impl Framing for Responder<'_> {
    fn begin(&mut self, piece: Piece, body: &dyn Encode) {
        let purpose = piece.purpose;
        let mut plan = Plan::default();
        let signals = core::mem::take(&mut self.signal_due) && purpose == Purpose::Flush;
        if piece.first && self.unfinished {
            self.stage = Stage::Torn;
        }
        let is_interim = matches!(purpose, Purpose::Unsolicited | Purpose::Flush) && !self.end_due;
        match self.stage {
            Stage::Idle if signals => plan.before = "HTTP/1.1 100 Continue\r\n\r\n",
            Stage::Idle | Stage::Torn => {}
            _ if is_interim && !self.terms.takes_events => {}
            _ if is_interim && purpose == Purpose::Flush && !signals => {}
            _ => {
                if self.stage == Stage::Awaited {
                    plan.status = Some(self.start(piece, is_interim));
                }
                let is_event = self.stage == Stage::Events;
                plan.has_frame = purpose.is_frame();
                plan.is_last = piece.last && !is_interim;
                if signals && is_interim {
                    plan.before = ":\n\n";
                } else if plan.has_frame {
                    plan.length = measure(body);
                    if piece.first && is_event {
                        plan.before = "data: ";
                    }
                    if piece.last && is_event {
                        plan.after = "\n\n";
                    }
                }
            }
        }
        plan.length += plan.before.len() + plan.after.len();
        self.unfinished |= plan.length != 0 || plan.status.is_some() || plan.is_last;
        self.plan = plan;
    }

    fn wrap(&self, _: Piece, body: &dyn Encode, w: &mut Writer<'_>) {
        self.wrap_with(|_| {}, body, w);
    }

    fn encoded(&mut self, _: &mut [u8], fresh: Range<usize>, done: Option<Piece>) -> usize {
        if let Some(piece) = done {
            self.unfinished &= !piece.last;
            if self.plan.is_last {
                self.stage = Stage::Idle;
            }
        }
        fresh.end
    }

    fn reset(&mut self, _: bool) {
        *self = Self::default();
    }
}

/// Encodes `body` only to count its bytes, since no buffer need hold all of them.
#[inline(never)]
fn measure(body: &dyn Encode) -> usize {
    const STEP: usize = if crate::tuning::FOR_SPEED { 2048 } else { 64 };
    let (mut encoder, mut discarded) = (Encoder::new(body), [0; STEP]);
    let mut length = 0;
    while let Ok(Some(chunk)) = encoder.next_chunk(&mut discarded) {
        length += chunk.len();
    }
    length
}

fn write_hex(number: usize, w: &mut Writer<'_>) {
    for shift in (0..usize::BITS / 4).rev().map(|digit| digit * 4) {
        if number >> shift != 0 {
            w.bytes(&[hex_digit((number >> shift) as u8)]);
        }
    }
}
