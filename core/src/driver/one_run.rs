//! Sends a frame on a blocking stream in one run of the encoder, by writing full buffers meanwhile.
//!
//! With the small buffer of a board, running the encoder again for each would take a third of a
//! reply's time. The code that resumes a run is then not linked, and no cursor is set up.

use super::transmit::written;
use crate::json::writer::Drain;
use crate::json::{Writer, search};
use crate::server::Error;
use crate::server::frame::Frame;
use crate::server::pending::PendingReply;
use crate::transport::Framing;
use crate::transport::output::{Backlog, Output, split};
use embedded_io::{Error as _, Write};

/// As the drivers' `deliver`, for a framing that [writes lines](Framing::IS_LINES).
#[inline(always)]
pub(super) fn deliver<F: Framing>(
    io: &mut impl Write,
    output: &mut Output<'_, F>,
    frame: Option<&Frame<'_>>,
    pending: Option<&mut PendingReply>,
) -> Result<(), Error> {
    let (buffer, reserved) = split::<F>(output.buffer);
    let mut stream = StreamDrain {
        io,
        framing: &mut output.framing,
        reserved,
        backlog: &mut output.backlog,
        failure: Error::OutputTooSmall,
    };
    if let Some(frame) = frame {
        stream.framing.begin(frame.piece, frame);
        let lines = stream.framing.line_ends();
        let mut writer = Writer::once(buffer, stream.backlog.end, Some(&mut stream));
        lines.wrap(frame.piece, frame, &mut writer);
        let (end, is_finished) = writer.finish();
        let done = is_finished.then_some(frame.piece);
        stream.backlog.end = stream.framing.encoded(buffer, end..end, done);
        stream.backlog.unflushed |= end != 0 || F::TRANSLATES;
        if !is_finished {
            return Err(stream.failure);
        } else if !frame.piece.last {
            return Ok(());
        }
    }
    if stream.backlog.is_due(PendingReply::clear(pending)) {
        if !stream.take(search::within(buffer, 0..stream.backlog.end)) {
            return Err(stream.failure);
        }
        let flushed = stream.io.flush();
        flushed.map_err(|error| Error::Write(error.kind()))?;
        stream.backlog.unflushed = false;
    }
    Ok(())
}

struct StreamDrain<'a, Io, F> {
    io: &'a mut Io,
    framing: &'a mut F,
    reserved: &'a mut [u8],
    /// It is cleared before the buffer is used again, so it stays true even if the encoder panics.
    backlog: &'a mut Backlog,
    failure: Error,
}

impl<Io: Write, F: Framing> Drain for StreamDrain<'_, Io, F> {
    #[inline(never)]
    fn take(&mut self, bytes: &[u8]) -> bool {
        let mut sent = 0;
        loop {
            let at = &mut self.backlog.start;
            let rest = if F::TRANSLATES {
                self.framing.translate(self.reserved, bytes, at, sent)
            } else {
                *at += sent;
                search::within(bytes, *at..bytes.len())
            };
            if rest.is_empty() {
                break;
            }
            match written(self.io.write(rest)) {
                Ok(count) => sent = count.min(rest.len()),
                Err(error) => {
                    self.failure = error;
                    return false;
                }
            }
        }
        (self.backlog.start, self.backlog.end) = (0, 0);
        true
    }
}
