//! How bytes, read errors and the end of the input reach the transport.

use super::state::Engine;
use crate::json::search;
use crate::server::error::Error;
use crate::server::transport::Transport;
use crate::tuning;
use core::task::Waker;
use embedded_io::ErrorKind;

/// So many read errors with no byte between them mean that the link is down, not noisy.
const MAX_READ_ERRORS: u8 = 64;

/// Whether a read that failed so may have left a gap in the input. Drivers differ in the kind that
/// they give an overrun, so only those that mean "nothing came" are trusted.
pub(crate) fn may_lose_bytes(kind: ErrorKind) -> bool {
    !matches!(kind, ErrorKind::Interrupted | ErrorKind::TimedOut)
}

/// Whether a read or a write that failed so says that the client has gone.
pub(crate) fn is_hangup(kind: ErrorKind) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, NotConnected};
    matches!(
        kind,
        NotConnected | ConnectionReset | ConnectionAborted | BrokenPipe
    )
}

impl<'b, T: Transport<'b>> Engine<'b, T> {
    /// Takes input from a source other than the connection's stream, and says how much it took:
    /// nothing while the engine [is ready](Self::is_ready) with earlier input.
    pub fn feed(&mut self, bytes: &[u8]) -> usize {
        if bytes.is_empty() || self.holds_input() {
            return 0;
        }
        let count = search::copy(self.input.space(), bytes);
        self.input.received(count);
        count
    }

    /// Says that bytes went missing after those that were [fed](Self::feed), as in a UART's overrun.
    /// The request that they were part of is refused. Serve all that is ready first.
    pub fn lose_input(&mut self) {
        self.input.lost();
    }

    /// Says that no more input will be fed. A last line without a newline is then served.
    pub fn end_input(&mut self) {
        self.input.set_ended(true);
    }

    /// Whether the input has ended. There may still be frames to serve.
    pub fn has_ended(&self) -> bool {
        self.input.has_ended()
    }

    /// Whether the frame buffer is in use.
    pub(crate) fn holds_input(&self) -> bool {
        self.pending.error().is_some()
            || self.upload_has_work
            || self.input.is_ready(&self.output.framing)
    }

    /// Whether there is something to do, or `None` if that takes more input to tell. A new
    /// announcement is something only if it `counts_changes`.
    ///
    /// An end of the input is reported once. After that the stream is read again, since a serial
    /// port can give `Ok(0)` and then go on.
    #[tuning::for_size(inline(never))]
    pub(crate) fn wait_result(&mut self, counts_changes: bool) -> Option<bool> {
        if self.end_reported {
            self.reopen();
        }
        let ended = self.has_ended();
        let is_ready = self.has_work(counts_changes && !ended);
        self.end_reported = ended && !is_ready;
        (is_ready || ended).then_some(is_ready)
    }

    /// Lets a stream that has ended be read again.
    pub(crate) fn reopen(&mut self) {
        self.input.set_ended(false);
        self.end_reported = false;
    }

    /// Whether a read that is dropped now could, by losing bytes, turn a request into another.
    pub(crate) fn is_mid_message(&mut self) -> bool {
        self.input.is_mid_message()
    }

    /// Where to read to.
    pub(crate) fn space(&mut self) -> &mut [u8] {
        self.input.space()
    }

    /// Where to read to, and a test for announcements that otherwise leaves the waker to be woken.
    pub(crate) fn space_and_changes(&mut self) -> (&mut [u8], impl Fn(&Waker) -> bool) {
        let (tables, framing) = (&self.tables, &self.output.framing);
        (self.input.space(), move |waker| {
            tables.has_changes(Some(waker)) || T::poll_ready(framing, waker)
        })
    }

    /// Takes the outcome of a read into [`space`](Self::space).
    pub(crate) fn read(&mut self, outcome: Result<usize, ErrorKind>) -> Result<(), Error> {
        match outcome {
            Ok(0) => self.end_input(),
            Ok(count) => {
                self.read_errors = 0;
                self.input.received(count);
            }
            Err(ErrorKind::Interrupted) => {}
            Err(ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted) if T::IS_CONNECTION => {
                self.end_input()
            }
            Err(kind) => {
                if may_lose_bytes(kind) {
                    self.input.lost();
                }
                // Most UART drivers report overruns, framing errors and noise as one of these.
                let is_noise = matches!(kind, ErrorKind::Other | ErrorKind::InvalidData);
                self.read_errors = (self.read_errors + u8::from(is_noise)) % MAX_READ_ERRORS;
                if !is_noise || self.read_errors == 0 {
                    return Err(Error::Read(kind));
                }
            }
        }
        Ok(())
    }
}
