//! The buffer between the encoder and the stream.

use super::Error;
use super::transport::{Framing, Piece};
use crate::json::writer::Cursor;
use crate::json::{Encode, Writer};

pub(crate) struct Output<'b, F> {
    buffer: &'b mut [u8],
    pub(crate) backlog: Backlog,
    pub(crate) framing: F,
}

/// The bytes that the stream has yet to take. They outlive a send that is dropped.
#[derive(Default)]
pub(crate) struct Backlog {
    start: usize,
    end: usize,
    pub(crate) unflushed: bool,
    /// Whether this turn's reply may wait for the next one's.
    pub(crate) hold: bool,
}

impl Backlog {
    pub(crate) fn consume(&mut self, count: usize) {
        self.start = self.start.saturating_add(count);
        if self.start >= self.end {
            (self.start, self.end) = (0, 0);
        }
    }
}

/// [`Output`] without its type parameters, so that handlers are the same on every transport.
pub(crate) trait Outlet {
    fn begin(&mut self, piece: Piece, body: &dyn Encode);
    /// Encodes as much as fits, and says whether that was all.
    fn fill(&mut self, piece: Piece, body: &dyn Encode, cursor: &mut Cursor)
    -> Result<bool, Error>;
    fn unsent(&mut self) -> (&[u8], &mut Backlog);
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

impl<F: Framing> Outlet for Output<'_, F> {
    fn begin(&mut self, piece: Piece, body: &dyn Encode) {
        self.framing.begin(piece, body);
    }

    fn fill(
        &mut self,
        piece: Piece,
        body: &dyn Encode,
        cursor: &mut Cursor,
    ) -> Result<bool, Error> {
        let room = self.buffer.get_mut(self.backlog.end..).unwrap_or_default();
        let mut writer = Writer::new(room, cursor);
        self.framing.wrap(piece, body, &mut writer);
        let (written, finished) = writer.finish();
        self.backlog.end += written;
        self.backlog.unflushed |= written != 0;
        if finished {
            self.framing.finish(piece);
        } else if self.backlog.end == 0 {
            return Err(Error::OutputTooSmall);
        }
        Ok(finished)
    }

    fn unsent(&mut self) -> (&[u8], &mut Backlog) {
        let bytes = self
            .buffer
            .get(self.backlog.start..self.backlog.end)
            .unwrap_or_default();
        (bytes, &mut self.backlog)
    }
}
