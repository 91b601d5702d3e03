//! The state of one link, and what it does next. No I/O happens here.

mod step;

use crate::json::search;
use crate::lifecycle::COMPILED_IN;
use crate::server::request::Head;
use crate::server::tables::Peer;
use crate::server::tables::calls::{Calls, Ledger};
#[cfg(feature = "legacy")]
use crate::server::tables::parking::{Lot, Parking};
use crate::server::tables::subscriptions::{Registry, Subscriptions};
use crate::server::turn::PendingReply;
use crate::transport::Transport;
use crate::transport::lines::{LineEnds, Lines};
use crate::transport::output::Output;
use crate::tuning;
use core::task::Waker;
use embedded_io::ErrorKind;

/// So many read errors with no byte between them mean that the link is down, not noisy.
const MAX_READ_ERRORS: u8 = 64;

/// The memory of an [`Engine`].
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Buffers<'b> {
    /// Holds a request. Its length is the frame limit: 1 KiB suits most tools.
    pub frame: &'b mut [u8],
    /// Replies of any length stream through this. 64 bytes is plenty, and 6 the least.
    pub output: &'b mut [u8],
    /// Holds one structured result or formatted text. May be empty if there are none.
    pub scratch: &'b mut [u8],
}

/// The protocol state of one link. Give it to a [blocking](crate::blocking::Connection) or an
/// [async](crate::asynch::Connection) connection, which does the I/O.
#[repr(C)] // What is used most comes first, since small offsets make short instructions.
pub struct Engine<'b, T: Transport<'b> = Lines<'b>> {
    batches: bool,
    /// Whether changes have been collected since a frame last had a turn.
    has_collected: bool,
    deprecated_reported: u8,
    read_errors: u8,
    input: T,
    output: Output<'b, T::Framing>,
    pending: PendingReply,
    scratch: &'b mut [u8],
    /// A pointer, so that an engine without tables links nothing that tends them.
    step: step::Step<'b, T>,
    peer: Peer<'b>,
    head: Head<'b>,
}

impl<'b> Engine<'b> {
    /// An engine for frames on lines.
    pub fn new(buffers: Buffers<'b>) -> Self {
        Self::on(
            Lines::new(clamp(buffers.frame)),
            LineEnds::default(),
            buffers.output,
            buffers.scratch,
        )
    }

    /// Lets handlers ask questions of legacy clients.
    #[cfg(feature = "legacy")]
    pub fn parking(
        mut self,
        parking: &'b mut Parking<impl AsRef<[u8]> + AsMut<[u8]> + Send>,
    ) -> Self {
        parking.clear();
        self.peer.parking = Some(parking);
        self.with_tables()
    }

    /// Lets a reply wait in the output buffer while more requests are waiting in the frame buffer,
    /// so that a burst takes fewer writes. A reply never waits for input, but may for a handler.
    pub fn batched(mut self) -> Self {
        self.batches = true;
        self.with_tables()
    }
}

/// Places in a frame are kept in 32 bits.
pub(crate) fn clamp(frame: &mut [u8]) -> &mut [u8] {
    let limit = frame.len().min(u32::MAX as usize);
    frame.get_mut(..limit).unwrap_or_default()
}

impl<'b, T: Transport<'b>> Engine<'b, T> {
    pub(crate) fn on(
        input: T,
        framing: T::Framing,
        output: &'b mut [u8],
        scratch: &'b mut [u8],
    ) -> Self {
        Self {
            input,
            output: Output::new(output, framing),
            scratch,
            head: Head::default(),
            pending: PendingReply::default(),
            peer: Peer::default(),
            batches: false,
            step: Self::step_without_tables,
            has_collected: false,
            deprecated_reported: 0,
            read_errors: 0,
        }
    }

    #[cfg(feature = "http")]
    pub(crate) fn framing(&mut self) -> &mut T::Framing {
        &mut self.output.framing
    }

    /// Lets handlers [defer](crate::blocking::Reply::defer) calls. Any left in the table are cancelled.
    pub fn calls<const CALLS: usize, const ID: usize>(
        mut self,
        calls: &'b mut Calls<'_, CALLS, ID>,
    ) -> Self {
        calls.cancel(None);
        self.peer.calls = Some(calls);
        self.with_tables()
    }

    /// Lets clients subscribe to the changes that are [announced](crate::Hub::announce).
    pub fn subscriptions<const STREAMS: usize, const URIS: usize, const LEN: usize>(
        mut self,
        subscriptions: &'b mut Subscriptions<'_, STREAMS, URIS, LEN>,
    ) -> Self {
        subscriptions.cancel(None);
        self.peer.subscriptions = Some(subscriptions);
        self.with_tables()
    }

    fn with_tables(mut self) -> Self {
        self.step = Self::step_with_tables;
        self.peer.enable();
        self
    }

    /// Names who is at the other end, such as `"usb"`, for
    /// [`Request::principal`](crate::Request::principal).
    pub fn set_principal(&mut self, principal: &'b str) {
        self.head.principal = principal;
    }

    /// Starts over after the link dropped. Forgets the partial line, unsent output, the era and the
    /// subscriptions, and cancels every ticket, so that nothing old reaches the next client.
    pub fn reset(&mut self) {
        self.input.reset();
        self.output.reset();
        self.pending = PendingReply::default();
        self.peer.forget();
        self.head.forget_client(None);
    }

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
        self.input.end();
    }

    /// How many deferred calls are waiting for their answers.
    pub fn in_flight(&self) -> usize {
        self.peer
            .calls
            .as_ref()
            .map_or(0, |calls| calls.in_flight())
    }

    /// Whether the connection's `next` has something to do.
    pub fn is_ready(&self) -> bool {
        self.has_work(true)
    }

    /// Like [`is_ready`](Self::is_ready), less new announcements, of which there may be no end.
    pub fn is_busy(&self) -> bool {
        self.has_work(false)
    }

    fn has_work(&self, counts_news: bool) -> bool {
        self.holds_input()
            || self.output.backlog.unflushed
            || self.unreported() != 0
            || self.peer.has_work(counts_news)
    }

    /// Whether the frame buffer is in use.
    #[tuning::for_size(inline(never))]
    pub(crate) fn holds_input(&self) -> bool {
        self.pending.owed().is_some() || self.input.is_ready(&self.output.framing)
    }

    /// Whether the input has ended. There may still be frames to serve.
    pub fn has_ended(&self) -> bool {
        self.input.is_over(&self.output.framing)
    }

    /// Whether there is something to do, or `None` if that takes more input to tell.
    pub(crate) fn outcome_of_waiting(&self) -> Option<bool> {
        let ended = self.has_ended();
        let is_ready = self.has_work(!ended);
        (is_ready || ended).then_some(is_ready)
    }

    /// Where to read to, and a test for announcements that otherwise leaves the waker to be woken.
    pub(crate) fn space(&mut self) -> (&mut [u8], impl Fn(&Waker) -> bool) {
        let registry = self.peer.subscriptions.as_deref();
        (self.input.space(), move |waker| {
            registry.is_some_and(|registry| registry.poll_news(waker))
        })
    }

    /// Takes the outcome of a read into [`space`](Self::space).
    pub(crate) fn read(
        &mut self,
        outcome: Result<usize, ErrorKind>,
    ) -> Result<(), crate::server::Error> {
        match outcome {
            Ok(0) => self.input.end(),
            Ok(count) => {
                self.read_errors = 0;
                self.input.received(count);
            }
            Err(ErrorKind::Interrupted) => {}
            Err(ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted) if T::ENDS_BY_RESET => {
                self.input.end();
            }
            // UART drivers report overruns, framing errors and noise as one of these.
            Err(kind @ (ErrorKind::Other | ErrorKind::InvalidData)) => {
                self.input.lost();
                self.read_errors = (self.read_errors + 1) % MAX_READ_ERRORS;
                if self.read_errors == 0 {
                    return Err(crate::server::Error::Read(kind));
                }
            }
            Err(kind) => return Err(crate::server::Error::Read(kind)),
        }
        Ok(())
    }

    fn unreported(&self) -> u8 {
        if COMPILED_IN.is_empty() {
            0
        } else {
            self.head.deprecated_used.get() & !self.deprecated_reported
        }
    }

    pub(crate) fn collect_changes(&mut self) {
        self.peer.collect_changes();
    }

    /// Makes a last frame due for everything that is open, and says whether there was any.
    pub(crate) fn begin_closing(&mut self) -> bool {
        self.peer.close()
    }

    /// Whether there is a frame to send that needs nothing from the application.
    pub(crate) fn has_duty(&self) -> bool {
        self.pending.owed().is_some() || self.peer.has_duty()
    }
}
