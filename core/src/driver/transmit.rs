//! Moves frames from the encoder to the stream.

macro_rules! transmit {
    ($($async:ident)?, $($await:tt)*) => {
        /// Encodes a piece. Only what does not fit in the output buffer is written.
        $($async)? fn put<Io: Write>(
            io: &mut Io,
            sink: &mut dyn Sink,
            piece: Piece,
            body: &impl Encode,
        ) -> Result<(), Error> {
            let mut cursor = Cursor::default();
            loop {
                match fill(io, sink, &piece, body, &mut cursor)? {
                    Filled::All => return Ok(()),
                    Filled::Part => drain(io, sink)$($await)*?,
                    Filled::Stalled => return Err(Error::OutputTooSmall),
                }
            }
        }

        /// How many bytes a write took.
        #[inline(always)]
        fn written(outcome: Result<usize, impl embedded_io::Error>) -> Result<usize, Error> {
            match outcome.map_err(|error| error.kind()) {
                Ok(0) => Err(Error::Write(ErrorKind::WriteZero)),
                Ok(count) => Ok(count),
                Err(ErrorKind::Interrupted) => Ok(0),
                Err(kind) => Err(Error::Write(kind)),
            }
        }

        /// `write_all` would panic on a write of nothing, and lose its place when dropped.
        $($async)? fn drain<Io: Write>(io: &mut Io, sink: &mut dyn Sink) -> Result<(), Error> {
            let mut sent = 0;
            while let bytes @ [_, ..] = sink.unsent(sent) {
                sent = written(io.write(bytes)$($await)*)?;
            }
            Ok(())
        }

        /// Writes and flushes all that is buffered, unless it may wait for the next reply.
        $($async)? fn release<Io: Write>(io: &mut Io, sink: &mut dyn Sink) -> Result<(), Error> {
            let backlog = sink.backlog();
            if backlog.unflushed && !backlog.hold {
                drain(io, sink)$($await)*?;
                io.flush()$($await)*.map_err(|error| Error::Write(error.kind()))?;
                sink.backlog().unflushed = false;
            }
            Ok(())
        }

        /// Sends a frame of the engine's own.
        $($async)? fn send_own<Io: Write>(io: &mut Io, context: &mut ReplyContext<'_>, outcome: &Outcome<'_>) -> Result<(), Error> {
            if let Outcome::Refuse(refusal) = outcome {
                refusal.log();
            }
            let frame = Frame::new(&context.request, outcome);
            transmit(io, context.sink, frame, Some(context.pending))$($await)*
        }

        /// Sends a whole frame. Pass `pending` if the frame is the reply: it is cleared once that is buffered.
        $($async)? fn transmit<Io: Write>(
            io: &mut Io,
            sink: &mut dyn Sink,
            frame: Frame<'_>,
            pending: Option<&mut PendingReply>,
        ) -> Result<(), Error> {
            put(io, sink, Piece::whole(frame.purpose), &frame)$($await)*?;
            if let Some(pending) = pending {
                *pending = PendingReply::default();
            }
            release(io, sink)$($await)*
        }
    };
}
