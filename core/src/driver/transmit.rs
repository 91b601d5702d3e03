//! Moves frames from the encoder to the stream.
//!
//! Each driver has a trait `Link<Io>`, which is the engine's output without its type parameters, so
//! that handlers are the same on every transport. Its `send_on` does what `deliver` does.

use crate::rpc::frame::Purpose;
use crate::server::Error;
use crate::transport::Piece;
use embedded_io::ErrorKind;

/// What one sending is to the client. Its bits say that it begins a frame, ends one, and ends the reply.
#[derive(Clone, Copy)]
pub(super) enum Portion {
    /// A frame ahead of the reply.
    Notice = 0b011,
    Reply = 0b111,
    // The pieces of a streamed reply.
    First = 0b001,
    Middle = 0b000,
    Last = 0b110,
}

impl Portion {
    #[inline]
    pub(super) fn piece(self, purpose: Purpose) -> Piece {
        Piece {
            purpose,
            first: self as u8 & 0b001 != 0,
            last: self as u8 & 0b010 != 0,
        }
    }

    #[inline]
    pub(super) fn ends_reply(self) -> bool {
        self as u8 & 0b100 != 0
    }
}

/// How many bytes a write took.
#[inline(always)]
pub(super) fn written(outcome: Result<usize, impl embedded_io::Error>) -> Result<usize, Error> {
    match outcome.map_err(|error| error.kind()) {
        Ok(0) => Err(Error::Write(ErrorKind::WriteZero)),
        Ok(count) => Ok(count),
        Err(ErrorKind::Interrupted) => Ok(0),
        Err(kind) => Err(Error::Write(kind)),
    }
}

macro_rules! transmit {
    ($($async:ident)?, $($await:tt)*) => {
        /// Sends the frames that concern one request.
        struct Responder<'a, Io> {
            io: &'a mut Io,
            destination: Destination<'a, dyn Link<Io> + 'a>,
            request: Request<'a>,
            pending: &'a mut PendingReply,
        }

        impl<'a, Io: Write> Responder<'a, Io> {
            #[inline(always)]
            fn new(io: &'a mut Io, context: ReplyContext<'a, impl Link<Io>>) -> (Self, Room<'a>) {
                let ReplyContext { destination, request, pending, room } = context;
                let destination = match destination {
                    Destination::Link(link) => Destination::Link(link as _),
                    #[cfg(feature = "tasks")]
                    Destination::Task(task) => Destination::Task(task),
                };
                (Self { io, destination, request, pending }, room)
            }

            /// Sends `members` as that `portion` of what the client gets.
            #[tuning::for_speed(inline(always))]
            #[tuning::for_size(inline(never))]
            $($async)? fn transmit(&mut self, members: &dyn Members, portion: Portion) -> Result<(), Error> {
                let frame = Frame { piece: portion.piece(members.purpose()), request: &self.request, members };
                let pending = portion.ends_reply().then_some(&mut *self.pending);
                match &mut self.destination {
                    Destination::Link(link) => send_on(self.io, *link, Some(&frame), pending)$($await)*,
                    #[cfg(feature = "tasks")]
                    Destination::Task(task) => {
                        task.put(frame.piece, &frame);
                        PendingReply::clear(pending);
                        Ok(())
                    }
                }
            }

            /// Writes and flushes all that is buffered.
            $($async)? fn flush(&mut self) -> Result<(), Error> {
                match &mut self.destination {
                    Destination::Link(link) => send_on(self.io, *link, None, None)$($await)*,
                    #[cfg(feature = "tasks")]
                    Destination::Task(_) => Ok(()),
                }
            }
        }

        /// Encodes `frame`, a buffer at a time. Unless more of it is to follow, clears `pending`, and
        /// then writes and flushes all that is buffered. Only a reply may wait for the next one.
        $($async)? fn deliver<Io: Write>(
            io: &mut Io,
            sink: &mut (impl Sink + ?Sized),
            frame: Option<&Frame<'_>>,
            pending: Option<&mut PendingReply>,
        ) -> Result<(), Error> {
            if let Some(frame) = frame {
                let mut cursor = Cursor::default();
                loop {
                    match sink.fill(&frame.piece, frame, &mut cursor) {
                        Filled::All if frame.piece.last => break,
                        Filled::All => return Ok(()),
                        Filled::Part => drain(io, sink)$($await)*?,
                        Filled::Stalled => return Err(Error::OutputTooSmall),
                    }
                }
            }
            if sink.backlog().is_due(PendingReply::clear(pending)) {
                drain(io, sink)$($await)*?;
                io.flush()$($await)*.map_err(|error| Error::Write(error.kind()))?;
                sink.backlog().unflushed = false;
            }
            Ok(())
        }

        /// `write_all` would panic on a write of nothing, and lose its place when dropped.
        $($async)? fn drain<Io: Write>(io: &mut Io, sink: &mut (impl Sink + ?Sized)) -> Result<(), Error> {
            let mut sent = 0;
            while let bytes @ [_, ..] = sink.unsent(sent) {
                sent = written(io.write(bytes)$($await)*)?;
            }
            Ok(())
        }
    };
}
