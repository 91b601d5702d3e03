//! How bytes, read errors and the end of the input reach the transport.

use super::state::Engine;
use crate::json::search;
use crate::server::error::Error;
use crate::transport::Transport;
use crate::tuning;
use core::task::Waker;
use embedded_io::ErrorKind;

/// So many read errors with no byte between them mean that the link is down, not noisy.
const MAX_READ_ERRORS: u8 = 64;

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

    /// Says that no more input will be fed. A last line without a newline is then served.
    pub fn end_input(&mut self) {
        self.input.set_ended(true);
    }

    /// Whether the input has ended. There may still be frames to serve.
    pub fn has_ended(&self) -> bool {
        self.input.has_ended()
    }

    /// Whether the frame buffer is in use.
    #[tuning::for_size(inline(never))]
    pub(crate) fn holds_input(&self) -> bool {
        self.pending.error().is_some() || self.input.is_ready(&self.output.framing)
    }

    /// Whether there is something to do, or `None` if that takes more input to tell.
    pub(crate) fn outcome_of_waiting(&mut self, counts_changes: bool) -> Option<bool> {
        let ended = self.has_ended();
        let is_ready = self.has_work(counts_changes && !ended);
        (is_ready || ended).then_some(is_ready)
    }

    /// Where to read to.
    pub(crate) fn space(&mut self) -> &mut [u8] {
        self.input.space()
    }

    /// Where to read to, and a test for announcements that otherwise leaves the waker to be woken.
    pub(crate) fn space_and_changes(&mut self) -> (&mut [u8], impl Fn(&Waker) -> bool) {
        let tables = &self.tables;
        (self.input.space(), move |waker| {
            tables.has_changes(Some(waker))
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
            // UART drivers report overruns, framing errors and noise as one of these.
            Err(kind @ (ErrorKind::Other | ErrorKind::InvalidData)) => {
                self.input.lost();
                self.read_errors = (self.read_errors + 1) % MAX_READ_ERRORS;
                if self.read_errors == 0 {
                    return Err(Error::Read(kind));
                }
            }
            Err(kind) => return Err(Error::Read(kind)),
        }
        Ok(())
    }
}
