//! Moves frames from the encoder to the stream.

macro_rules! transmit {
    ($($async:ident)?, $($await:tt)*) => {
        /// Encodes a piece. Only what does not fit in the output buffer is written.
        $($async)? fn put<Io: Write>(
            io: &mut Io,
            outlet: &mut dyn Outlet,
            piece: Piece,
            body: &impl Encode,
        ) -> Result<(), Error> {
            outlet.begin(piece, body);
            let mut cursor = Cursor::default();
            while !outlet.fill(piece, body, &mut cursor)? {
                drain(io, outlet)$($await)*?;
            }
            Ok(())
        }

        /// `write_all` would panic on a write of nothing, and lose its place when dropped.
        $($async)? fn drain<Io: Write>(io: &mut Io, outlet: &mut dyn Outlet) -> Result<(), Error> {
            while let (bytes @ [_, ..], backlog) = outlet.unsent() {
                match io.write(bytes)$($await)*.map_err(|error| error.kind()) {
                    Ok(0) => return Err(Error::Write(ErrorKind::WriteZero)),
                    Ok(count) => backlog.consume(count),
                    Err(ErrorKind::Interrupted) => {}
                    Err(kind) => return Err(Error::Write(kind)),
                }
            }
            Ok(())
        }

        /// Writes and flushes all that is buffered, unless it may wait for the next reply.
        $($async)? fn release<Io: Write>(io: &mut Io, outlet: &mut dyn Outlet) -> Result<(), Error> {
            let backlog = outlet.unsent().1;
            if backlog.unflushed && !backlog.hold {
                drain(io, outlet)$($await)*?;
                io.flush()$($await)*.map_err(|error| Error::Write(error.kind()))?;
                outlet.unsent().1.unflushed = false;
            }
            Ok(())
        }

        /// Sends a frame of the engine's own.
        $($async)? fn conclude<Io: Write>(io: &mut Io, turn: &mut Turn<'_>, builtin: &Builtin<'_>) -> Result<(), Error> {
            builtin.log();
            let frame = Frame { request: &turn.request, members: builtin };
            transmit(io, turn.port.outlet, frame, Some(turn.port.debt))$($await)*
        }

        /// Sends a whole frame. If it `settles`, the client is owed nothing once it is buffered.
        $($async)? fn transmit<Io: Write>(
            io: &mut Io,
            outlet: &mut dyn Outlet,
            frame: Frame<'_>,
            settles: Option<&mut Debt>,
        ) -> Result<(), Error> {
            put(io, outlet, Piece::whole(frame.members.purpose()), &frame)$($await)*?;
            if let Some(debt) = settles {
                *debt = Debt::default();
            }
            release(io, outlet)$($await)*
        }
    };
}
