//! Turns bytes into whole messages, and back. A transport does no I/O. It writes no JSON,
//! and reads it only through the pruner, to shorten a long message.

pub(crate) mod checked;
#[cfg(feature = "http")]
pub(crate) mod http;
pub(crate) mod lines;
pub(crate) mod output;

use crate::json::{Encode, Writer};
use crate::rpc::frame::Purpose;
use crate::rpc::pruner::Pruner;
use crate::rpc::refusal::Refusal;
use core::ops::Range;
use lines::LineEnds;

/// The half of a transport that finds messages in the input.
pub trait Receiver<'b> {
    /// The other half. It is kept apart, since a reply is written while its request is borrowed.
    type Framing: Framing;

    /// Whether the stream serves one client only. A reset then ends the input, and an end is final.
    const IS_CONNECTION: bool = false;
    /// Whether messages come with [headers](Incoming::headers).
    const HAS_HEADERS: bool = false;

    /// Where the next bytes go. Never empty, and asked for only while nothing is ready.
    fn space(&mut self) -> &mut [u8];
    /// So many bytes were put into [`space`](Self::space).
    fn received(&mut self, count: usize);
    /// Some bytes went missing at this point of the stream.
    fn lost(&mut self);
    /// The input has ended, or else it is read again after an end.
    fn set_ended(&mut self, ended: bool);
    fn has_ended(&self) -> bool;
    /// Whether [`take`](Self::take) has anything. It is called only then.
    fn is_ready(&self, framing: &Self::Framing) -> bool;
    fn take(&mut self, framing: &mut Self::Framing) -> Incoming<'_>;
    /// The bytes that were taken last. They stay until `space` is called.
    fn taken(&mut self) -> &mut [u8];
    fn reset(&mut self);

    /// Whether bytes that went missing now, unreported, could leave a message that is valid but wrong.
    fn is_mid_message(&mut self) -> bool {
        false
    }

    /// From now on, the transport is ready also when a message that is still arriving has filled
    /// the frame buffer, so that [`relieve`](Self::relieve) can make room.
    fn pause_when_full(&mut self) {}

    /// Calls `make_room` if the transport has so paused. If that says `false`, the message goes on
    /// without another pause. Otherwise the pause lasts until there is room, and
    /// [`taken`](Self::taken) is the start of the message.
    fn relieve(&mut self, _make_room: &mut dyn FnMut(Partial<'_>) -> bool) {}

    /// Who sent what is ready, if the transport knows.
    fn principal(&self) -> Option<&'b str> {
        None
    }
}

/// The start of a message that has filled the frame buffer.
pub struct Partial<'a> {
    pub(crate) pruner: &'a mut Pruner,
    /// All that the pruner has kept.
    pub(crate) buffer: &'a mut [u8],
    /// The tool's name, if the transport has been told it.
    pub(crate) name: Option<&'a [u8]>,
}

/// What a transport hands to the engine.
#[derive(Default)]
pub struct Incoming<'a> {
    pub(crate) kind: IncomingKind<'a>,
    /// A message, or as much of a refused one as holds its id.
    pub(crate) bytes: &'a mut [u8],
    /// Whether another message is waiting behind this one.
    pub(crate) more: bool,
    /// Whether metadata was dropped to make it fit.
    pub(crate) is_pruned: bool,
    /// The `Mcp-` header lines, on a transport that has no sessions.
    pub(crate) headers: &'a [u8],
}

#[derive(Clone, Copy, Default)]
pub(crate) enum IncomingKind<'a> {
    /// Nothing for the engine, though the transport may have something to write.
    #[default]
    Nothing,
    /// The client has gone, which cancels its requests.
    #[cfg_attr(not(feature = "http"), expect(dead_code))]
    Hangup,
    Message,
    Refused(Refusal<'a>),
}

impl<'a> Incoming<'a> {
    pub(crate) fn new(kind: IncomingKind<'a>, bytes: &'a mut [u8]) -> Self {
        Self {
            kind,
            bytes,
            ..Self::default()
        }
    }
}

/// A message, or part of a streamed one.
#[derive(Clone, Copy)]
pub struct Piece {
    pub purpose: Purpose,
    pub first: bool,
    pub last: bool,
}

impl Piece {
    pub(crate) fn whole(purpose: Purpose) -> Self {
        Self {
            purpose,
            first: true,
            last: true,
        }
    }
}

/// The half of a transport that turns messages into bytes.
///
/// For each piece, [`begin`](Self::begin) runs once, and then [`wrap`](Self::wrap) and
/// [`encoded`](Self::encoded) once for each output buffer that the piece fills.
pub trait Framing {
    /// The bytes at the end of the output buffer that the encoder leaves to `encoded`.
    const RESERVED: usize = 0;
    /// Whether the stream gets what [`translate`](Self::translate) makes of the output.
    const TRANSLATES: bool = false;
    /// Whether [`wrap`](Self::wrap) is that of [`line_ends`](Self::line_ends). A full buffer may
    /// then go out in the middle of that call, unseen by `encoded`.
    const IS_LINES: bool = false;

    fn line_ends(&self) -> LineEnds {
        LineEnds::default()
    }

    /// If the message before was left unfinished, this is where it is given up.
    fn begin(&mut self, piece: Piece, body: &dyn Encode);

    /// Writes `body` and what surrounds it, making the same calls on every run. Up to
    /// [`MAX_ENDING`](crate::rpc::frame::MAX_ENDING) bytes after a last piece share its buffer.
    fn wrap(&self, piece: Piece, body: &dyn Encode, w: &mut Writer<'_>);

    /// Sees each byte once, so that it can keep a checksum. The encoder has just written `fresh`,
    /// and has finished `done` if that is given. It may change `buffer` from `fresh` on, and
    /// returns where the output now ends.
    fn encoded(&mut self, buffer: &mut [u8], fresh: Range<usize>, done: Option<Piece>) -> usize;

    /// For output that grows by more than a buffer can hold. Drops the `sent` bytes of the
    /// `reserved` space, refills it from `text` at a place that it moves on, and returns what is to
    /// be sent. It is asked after every piece, so it may send bytes of its own.
    fn translate<'a>(
        &mut self,
        _reserved: &'a mut [u8],
        _text: &[u8],
        _at: &mut usize,
        _sent: usize,
    ) -> &'a [u8] {
        &[]
    }

    /// Starts over. `cut` says that bytes were dropped unsent.
    fn reset(&mut self, cut: bool);
}

/// Shortens a frame buffer to what the engine can use, as it keeps places in a frame in 32 bits.
pub(crate) fn clamp(frame: &mut [u8]) -> &mut [u8] {
    let limit = frame.len().min(u32::MAX as usize);
    frame.get_mut(..limit).unwrap_or_default()
}
