//! Sends a frame on a blocking stream in one run of the encoder, by writing full buffers meanwhile.
//!
//! With the small buffer of a board, running the encoder again for each would take a third of a
//! reply's time. The code that resumes a run is then not linked either.

use super::transmit::written;
use crate::json::writer::Drain;
use crate::json::{Writer, search};
use crate::server::Error;
use crate::server::frame::Frame;
use crate::server::pending::PendingReply;
use crate::transport::Framing;
use crate::transport::output::{Backlog, Output};
use embedded_io::{Error as _, Write};

/// As the drivers' `deliver`, for a framing that [is verbatim](Framing::IS_VERBATIM).
#[inline(always)]
pub(super) fn deliver<F: Framing>(
    io: &mut impl Write,
    output: &mut Output<'_, F>,
    frame: Option<&Frame<'_>>,
    pending: Option<&mut PendingReply>,
) -> Result<(), Error> {
    let mut stream = StreamDrain {
        io,
        backlog: &mut output.backlog,
        failure: Error::OutputTooSmall,
    };
    if let Some(frame) = frame {
        output.framing.begin(frame.piece, frame);
        let mut writer = Writer::once(output.buffer, stream.backlog.end, Some(&mut stream));
        output.framing.wrap(frame.piece, frame, &mut writer);
        let (end, is_finished) = writer.finish();
        let done = is_finished.then_some(frame.piece);
        stream.backlog.end = output.framing.encoded(output.buffer, end..end, done);
        stream.backlog.unflushed |= end != 0;
        if !is_finished {
            return Err(stream.failure);
        } else if !frame.piece.last {
            return Ok(());
        }
    }
    if stream.backlog.is_due(PendingReply::clear(pending)) {
        if !stream.take(search::within(output.buffer, 0..stream.backlog.end)) {
            return Err(stream.failure);
        }
        let flushed = stream.io.flush();
        flushed.map_err(|error| Error::Write(error.kind()))?;
        stream.backlog.unflushed = false;
    }
    Ok(())
}

struct StreamDrain<'a, Io> {
    io: &'a mut Io,
    /// It is cleared before the buffer is used again, so it stays true even if the encoder panics.
    backlog: &'a mut Backlog,
    failure: Error,
}

impl<Io: Write> Drain for StreamDrain<'_, Io> {
    #[inline(never)]
    fn take(&mut self, bytes: &[u8]) -> bool {
        loop {
            let rest = search::within(bytes, self.backlog.start..bytes.len());
            if rest.is_empty() {
                break;
            }
            match written(self.io.write(rest)) {
                Ok(count) => self.backlog.start += count.min(rest.len()),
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
