//! The buffer between the encoder and the stream.

use super::{Framing, Piece};
use crate::json::writer::Cursor;
use crate::json::{Encode, Writer, search};

#[repr(C)] // Small offsets make short instructions.
pub(crate) struct Output<'b, F> {
    pub(crate) backlog: Backlog,
    pub(crate) buffer: &'b mut [u8],
    pub(crate) framing: F,
}

/// The bytes that the stream has yet to take. They outlive a send that is dropped.
#[derive(Default)]
pub(crate) struct Backlog {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) unflushed: bool,
    /// Whether this step's reply may wait for the next one's.
    pub(crate) hold: bool,
    /// As in the engine.
    _padding: u16,
}

impl Backlog {
    /// Whether it must be written and flushed now, after a reply or after another frame.
    #[inline(always)]
    pub(crate) fn is_due(&self, ends_with_reply: bool) -> bool {
        self.unflushed && !(self.hold && ends_with_reply)
    }
}

/// How far [`Sink::fill`] got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Filled {
    All,
    Part,
    /// Nothing, even into an empty buffer.
    Stalled,
}

/// [`Output`] without its type parameters, so that handlers are the same on every transport.
pub(crate) trait Sink {
    /// Encodes as much as fits. A fresh `cursor` begins the piece.
    fn fill(&mut self, piece: &Piece, body: &dyn Encode, cursor: &mut Cursor) -> Filled;
    /// Drops the `sent` bytes, and returns those that remain.
    fn unsent(&mut self, sent: usize) -> &[u8];
    fn backlog(&mut self) -> &mut Backlog;
}

/// Keeps the frames of a task, which go to no link.
#[cfg(feature = "tasks")]
pub(crate) trait TaskSink {
    fn put(&mut self, piece: Piece, body: &dyn Encode);
}

impl<'b, F: Framing> Output<'b, F> {
    pub(crate) fn new(buffer: &'b mut [u8], framing: F) -> Self {
        Self {
            buffer,
            backlog: Backlog::default(),
            framing,
        }
    }

    pub(crate) fn reset(&mut self) {
        self.framing.reset(self.backlog.end != 0);
        self.backlog = Backlog::default();
    }
}

/// An output buffer as the encoder's part, and the framing's.
#[inline(always)]
pub(crate) fn split<F: Framing>(buffer: &mut [u8]) -> (&mut [u8], &mut [u8]) {
    let limit = buffer.len().wrapping_sub(F::RESERVED);
    buffer.split_at_mut_checked(limit).unwrap_or_default()
}

impl<F: Framing> Sink for Output<'_, F> {
    fn fill(&mut self, &piece: &Piece, body: &dyn Encode, cursor: &mut Cursor) -> Filled {
        if cursor.is_fresh() {
            self.framing.begin(piece, body);
        }
        let start = self.backlog.end;
        let limit = self.buffer.len().saturating_sub(F::RESERVED);
        // The framing may have filled some of what is reserved, which leaves the encoder no room.
        let limit = if F::RESERVED == 0 || F::TRANSLATES {
            limit
        } else {
            limit.max(start)
        };
        let room = self.buffer.get_mut(..limit).unwrap_or_default();
        let mut writer = Writer::after(room, start, cursor);
        self.framing.wrap(piece, body, &mut writer);
        let (end, finished) = writer.finish();
        let done = finished.then_some(piece);
        self.backlog.end = self.framing.encoded(self.buffer, start..end, done);
        self.backlog.unflushed |= self.backlog.end != 0 || F::TRANSLATES;
        match (finished, end) {
            (true, _) => Filled::All,
            (false, 0) => Filled::Stalled,
            (false, _) => Filled::Part,
        }
    }

    fn unsent(&mut self, sent: usize) -> &[u8] {
        let backlog = &mut self.backlog;
        if F::TRANSLATES {
            let (text, reserved) = split::<F>(self.buffer);
            let text = search::within(text, 0..backlog.end);
            let unsent = self
                .framing
                .translate(reserved, text, &mut backlog.start, sent);
            if unsent.is_empty() {
                (backlog.start, backlog.end) = (0, 0);
            }
            return unsent;
        }
        backlog.start = backlog.start.wrapping_add(sent);
        if backlog.start >= backlog.end {
            (backlog.start, backlog.end) = (0, 0);
            return &[];
        }
        search::within(self.buffer, backlog.start..backlog.end)
    }

    fn backlog(&mut self) -> &mut Backlog {
        &mut self.backlog
    }
}
