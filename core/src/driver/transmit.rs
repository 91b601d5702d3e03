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
                match sink.fill(&piece, body, &mut cursor) {
                    Filled::All => return Ok(()),
                    Filled::Part => drain(io, sink)$($await)*?,
                    Filled::Stalled => return Err(Error::OutputTooSmall),
                }
            }
        }

        /// `write_all` would panic on a write of nothing, and lose its place when dropped.
        $($async)? fn drain<Io: Write>(io: &mut Io, sink: &mut dyn Sink) -> Result<(), Error> {
            let mut sent = 0;
            while let bytes @ [_, ..] = sink.unsent(sent) {
                match io.write(bytes)$($await)*.map_err(|error| error.kind()) {
                    Ok(0) => return Err(Error::Write(ErrorKind::WriteZero)),
                    Ok(count) => sent = count,
                    Err(ErrorKind::Interrupted) => sent = 0,
                    Err(kind) => return Err(Error::Write(kind)),
                }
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
        $($async)? fn conclude<Io: Write>(io: &mut Io, turn: &mut Turn<'_>, builtin: &Builtin<'_>) -> Result<(), Error> {
            builtin.log();
            let frame = Frame::new(&turn.request, builtin);
            transmit(io, turn.port.sink, frame, Some(turn.port.pending))$($await)*
        }

        /// Sends a whole frame. If it `settles`, the client is owed nothing once it is buffered.
        $($async)? fn transmit<Io: Write>(
            io: &mut Io,
            sink: &mut dyn Sink,
            frame: Frame<'_>,
            settles: Option<&mut PendingReply>,
        ) -> Result<(), Error> {
            put(io, sink, Piece::whole(frame.purpose), &frame)$($await)*?;
            if let Some(pending) = settles {
                *pending = PendingReply::default();
            }
            release(io, sink)$($await)*
        }
    };
}
