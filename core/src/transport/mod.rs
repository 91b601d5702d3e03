//! What the engine needs of a transport. Neither half does any I/O.

#[cfg(feature = "http")]
pub mod http;
pub(crate) mod lines;
pub(crate) mod output;

use crate::catalog::Server;
use crate::json::{Encode, Writer};
use crate::rpc::refusal::{Builtin, FLUSH};
use crate::server::frame::Purpose;
use crate::wire::Revision;
use crate::wire::envelope::Envelope;

/// A way to carry frames in a byte stream: [`Lines`](crate::Lines) or HTTP. Only this crate
/// implements it.
pub trait Transport<'b>: Receiver<'b> {}

/// Turns bytes into frames.
pub trait Receiver<'b> {
    type Framing: Framing;

    /// Whether a reset connection is a client's way to leave, and so ends the input.
    const ENDS_BY_RESET: bool = false;
    /// Whether a frame can come with a [`Gate`]. As a constant, it leaves no trace on lines.
    const HAS_GATE: bool = false;

    /// Where the next bytes go. Never empty, and asked for only while nothing is ready.
    fn space(&mut self) -> &mut [u8];
    fn received(&mut self, count: usize);
    /// Some bytes went missing at this point of the stream.
    fn lost(&mut self);
    fn end(&mut self);
    /// Whether [`take`](Self::take) has anything. It is called only then.
    fn is_ready(&self, framing: &Self::Framing) -> bool;
    /// Whether nothing more will become ready.
    fn is_over(&self, framing: &Self::Framing) -> bool;
    fn take(&mut self, framing: &mut Self::Framing) -> Incoming<'_>;
    /// The bytes that were taken last. They stay until `space` is called.
    fn taken(&self) -> &[u8];
    fn reset(&mut self);

    /// Who sent what is ready, if the transport knows.
    fn principal(&self) -> Option<&'b str> {
        None
    }
}

#[derive(Default)]
pub struct Incoming<'a> {
    /// A frame, or as much of a refused one as holds its id.
    pub(crate) bytes: &'a mut [u8],
    pub(crate) refusal: Option<Builtin<'a>>,
    /// Whether another frame is waiting behind this one.
    pub(crate) more: bool,
    /// Whether the client has gone, which cancels its requests.
    pub(crate) hangup: bool,
    pub(crate) gate: Option<Gate<'a>>,
}

impl<'a> Incoming<'a> {
    pub(crate) fn frame(bytes: &'a mut [u8]) -> Self {
        Self {
            bytes,
            ..Self::default()
        }
    }

    pub(crate) fn refused(refusal: Builtin<'a>) -> Self {
        Self {
            refusal: Some(refusal),
            ..Self::default()
        }
    }

    /// Nothing for the engine, though the transport may have something to write.
    pub(crate) fn nothing() -> Self {
        Self::refused(FLUSH.plain())
    }
}

/// The revision of a request if that is a legacy one, or its refusal.
pub type Admission<'a> = Result<Option<Revision>, Builtin<'a>>;

/// What a transport that has no sessions knows about one request.
#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub(crate) headers: &'a [u8],
    /// A pointer, so that only an image with such a transport links it.
    pub(crate) check: for<'r> fn(&'r [u8], &'r str, &Envelope, &'r Server<'r>) -> Admission<'r>,
}

impl<'a> Gate<'a> {
    pub(crate) fn admit(
        self,
        text: &'a str,
        envelope: &Envelope,
        server: &'a Server<'a>,
    ) -> Admission<'a> {
        (self.check)(self.headers, text, envelope, server)
    }
}

/// A frame, or part of a streamed one.
#[derive(Clone, Copy)]
pub struct Piece {
    pub purpose: Purpose,
    pub first: bool,
    pub last: bool,
}

impl Piece {
    pub(crate) const FIRST: Self = Self {
        purpose: Purpose::Result,
        first: true,
        last: false,
    };
    pub(crate) const MIDDLE: Self = Self {
        first: false,
        ..Self::FIRST
    };
    pub(crate) const LAST: Self = Self {
        last: true,
        ..Self::MIDDLE
    };

    pub(crate) fn whole(purpose: Purpose) -> Self {
        Self {
            purpose,
            first: true,
            last: true,
        }
    }
}

/// Turns frames into bytes.
pub trait Framing {
    /// If the frame before was left unfinished, this is where it is given up.
    fn begin(&mut self, piece: Piece, body: &dyn Encode);
    /// Writes `body` and what surrounds it. A last piece's closing brace is left to the framing,
    /// so that a frame can be read as whole only once all of it has been written.
    fn wrap(&self, piece: Piece, body: &dyn Encode, w: &mut Writer<'_>);
    fn finish(&mut self, piece: Piece);
    /// Starts over. `cut` says that bytes were dropped unsent.
    fn reset(&mut self, cut: bool);
}
