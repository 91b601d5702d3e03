//! The state of one link, and what it does next. No I/O happens here.

use super::builtin::FLUSH;
use super::calls::{Calls, Ledger, Ticket};
use super::catalog::Server;
use super::client::Client;
use super::dispatch;
use super::lines::{LineEnds, Lines};
use super::output::Output;
#[cfg(feature = "legacy")]
use super::parking::{Lot, Parking};
use super::peer::Peer;
use super::request::{Head, Request};
use super::subscriptions::{Registry, Subscriptions};
use super::transport::{Arrival, Transport};
use super::turn::{Action, Debt, Desk, FORGOTTEN, Port, Turn};
use crate::json::{Value, search};
use crate::lifecycle::COMPILED_IN;
use crate::wire::envelope::Envelope;
use core::cell::Cell;
use core::ops::Range;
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
pub struct Engine<'b, T: Transport<'b> = Lines<'b>> {
    input: T,
    output: Output<'b, T::Framing>,
    scratch: &'b mut [u8],
    head: Head<'b>,
    debt: Debt,
    /// Where the id of that debt lies in its frame.
    debt_id: Range<usize>,
    peer: Peer<'b>,
    batches: bool,
    /// Whether a frame has had a turn since changes were last collected.
    may_collect: bool,
    deprecated_reported: u8,
    read_errors: u8,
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
        self
    }

    /// Lets a reply wait in the output buffer while more requests are waiting in the frame buffer,
    /// so that a burst takes fewer writes. A reply never waits for input, but may for a handler.
    pub fn batched(mut self) -> Self {
        self.batches = true;
        self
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
        let head = Head {
            envelope: Envelope::default(),
            client: Client::MODERN,
            principal: "",
            announces: false,
            is_stateless: false,
            entry: Cell::new(None),
            deprecated_used: Cell::new(0),
        };
        Self {
            input,
            output: Output::new(output, framing),
            scratch,
            head,
            debt: Debt::default(),
            debt_id: 0..0,
            peer: Peer::default(),
            batches: false,
            may_collect: true,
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
        self
    }

    /// Lets clients subscribe to the changes that are [announced](crate::Hub::announce).
    pub fn subscriptions<const STREAMS: usize, const URIS: usize, const LEN: usize>(
        mut self,
        subscriptions: &'b mut Subscriptions<'_, STREAMS, URIS, LEN>,
    ) -> Self {
        subscriptions.cancel(None);
        self.peer.subscriptions = Some(subscriptions);
        self
    }

    /// Names who is at the other end, such as `"usb"`, for [`Request::principal`].
    pub fn set_principal(&mut self, principal: &'b str) {
        self.head.principal = principal;
    }

    /// Starts over after the link dropped. Forgets the partial line, unsent output, the era and the
    /// subscriptions, and cancels every ticket, so that nothing old reaches the next client.
    pub fn reset(&mut self) {
        self.input.reset();
        self.output.reset();
        self.debt = Debt::default();
        self.peer.forget();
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
        self.is_busy() || self.has_news()
    }

    /// Like [`is_ready`](Self::is_ready), less new announcements, of which there may be no end.
    pub fn is_busy(&self) -> bool {
        self.holds_input()
            || self.has_duty()
            || self.output.backlog.unflushed
            || self
                .peer
                .calls
                .as_ref()
                .is_some_and(|calls| calls.has_cancelled())
            || self.unreported() != 0
            || self.peer.has_replay()
    }

    /// Whether the frame buffer is in use.
    pub(crate) fn holds_input(&self) -> bool {
        self.debt.owed().is_some() || self.input.is_ready(&self.output.framing)
    }

    /// Whether the input has ended. There may still be frames to serve.
    pub fn has_ended(&self) -> bool {
        self.input.is_over(&self.output.framing)
    }

    /// Whether there is something to do, or `None` if that takes more input to tell.
    pub(crate) fn outcome_of_waiting(&self) -> Option<bool> {
        let ended = self.has_ended();
        let is_ready = self.is_busy() || (!ended && self.has_news());
        (is_ready || ended).then_some(is_ready)
    }

    fn has_news(&self) -> bool {
        self.peer
            .subscriptions
            .as_ref()
            .is_some_and(|registry| registry.has_news())
    }

    /// Where to read to, and a test for announcements that otherwise leaves the waker to be woken.
    pub(crate) fn space(&mut self) -> (&mut [u8], impl Fn(&Waker) -> bool) {
        let registry = self.peer.subscriptions.as_deref();
        (self.input.space(), move |waker| {
            registry.is_some_and(|registry| registry.poll_news(waker))
        })
    }

    /// Takes the outcome of a read into [`space`](Self::space).
    pub(crate) fn read(&mut self, outcome: Result<usize, ErrorKind>) -> Result<(), super::Error> {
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
                    return Err(super::Error::Read(kind));
                }
            }
            Err(kind) => return Err(super::Error::Read(kind)),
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
        if let Some(registry) = &mut self.peer.subscriptions {
            registry.collect();
        }
    }

    /// Makes a last frame due for everything that is open, and says whether there was any.
    pub(crate) fn begin_closing(&mut self) -> bool {
        self.collect_changes();
        self.peer.close();
        self.has_duty()
    }

    /// Whether there is a frame to send that needs nothing from the application.
    pub(crate) fn has_duty(&self) -> bool {
        self.debt.owed().is_some() || self.peer.has_duty()
    }

    /// Sends a frame that is due, or else only flushes.
    pub(crate) fn duty<'a>(&'a mut self, server: &'a Server<'a>) -> Turn<'a> {
        self.output.backlog.hold = false;
        self.head.client = Client::MODERN;
        let (id, builtin, debt) = if let Some(form) = self.debt.owed() {
            let id = self.peer.abandon(self.input.taken(), self.debt_id.clone());
            (id, form.plain(), &mut self.debt)
        } else {
            self.peer
                .duty()
                .unwrap_or((Value::NULL, FLUSH.plain(), &mut self.debt))
        };
        self.head.only_id(id.source().len());
        let request = Request {
            text: id.source(),
            head: &self.head,
            server,
        };
        let port = Port {
            outlet: &mut self.output,
            debt,
            desk: Desk::default(),
            calls: None,
        };
        Turn {
            action: Action::Send(builtin),
            request,
            port,
        }
    }

    pub(crate) fn step<'a>(&'a mut self, server: &'a Server<'a>) -> Turn<'a> {
        let has_frame = self.input.is_ready(&self.output.framing);
        // Taking turns with the input keeps a flood of changes from starving it.
        if core::mem::take(&mut self.may_collect) || !has_frame {
            self.collect_changes();
        }
        if self.has_duty() {
            return self.duty(server);
        }
        let news = self.news();
        if news.is_some() || !(has_frame || self.peer.has_replay()) {
            let turn = self.duty(server);
            return Turn {
                action: news.unwrap_or(turn.action),
                ..turn
            };
        }
        self.may_collect = true;
        self.serve_frame(server)
    }

    /// What the application has yet to be told.
    fn news(&mut self) -> Option<Action<'static>> {
        if let Some(ticket) = self
            .peer
            .calls
            .as_mut()
            .and_then(|calls| calls.take_cancelled())
        {
            return Some(Action::Cancelled(ticket));
        }
        let unreported = self.unreported();
        let (index, feature) = COMPILED_IN
            .iter()
            .enumerate()
            .find(|(index, _)| unreported & 1 << index != 0)?;
        self.deprecated_reported |= 1 << index;
        #[cfg(all(feature = "defmt", target_os = "none"))]
        defmt::println!("warning: deprecated MCP feature in use: {}", feature);
        Some(Action::Deprecated(feature))
    }

    fn serve_frame<'a>(&'a mut self, server: &'a Server<'a>) -> Turn<'a> {
        if let Some(principal) = self.input.principal() {
            self.head.principal = principal;
        }
        let (mut tables, replay) = self.peer.open();
        let arrival = match replay {
            Some(bytes) => Arrival::Frame {
                bytes,
                more: false,
                gate: None,
            },
            None => self.input.take(&mut self.output.framing),
        };
        self.output.backlog.hold =
            self.batches && matches!(arrival, Arrival::Frame { more: true, .. });
        let (request, action, id) =
            dispatch::arrive(arrival, T::HAS_GATE, &mut self.head, &mut tables, server);
        self.debt = if id.is_empty() {
            Debt::default()
        } else {
            Debt::owing(&FORGOTTEN)
        };
        self.debt_id = id;
        let (desk, calls) = tables.into_desk(self.scratch);
        Turn {
            action,
            request,
            port: Port {
                outlet: &mut self.output,
                debt: &mut self.debt,
                desk,
                calls,
            },
        }
    }

    /// For benchmarks, and no part of the API: all that is done to a frame between finding its end
    /// and answering it. Also says whether it is a valid call of a tool.
    #[doc(hidden)]
    pub fn __examine<'a>(
        &'a mut self,
        bytes: &'a mut [u8],
        server: &'a Server<'a>,
    ) -> (Request<'a>, bool) {
        let arrival = Arrival::Frame {
            bytes,
            more: false,
            gate: None,
        };
        let (request, action, _) = dispatch::arrive(
            arrival,
            T::HAS_GATE,
            &mut self.head,
            &mut self.peer.open().0,
            server,
        );
        (request, matches!(action, Action::Call))
    }

    pub(crate) fn resume<'a>(
        &'a mut self,
        server: &'a Server<'a>,
        ticket: Ticket,
    ) -> Option<Turn<'a>> {
        let (text, debt) = self
            .peer
            .calls
            .as_mut()?
            .resume(ticket, &mut self.head, server)?;
        self.output.backlog.hold = false;
        let request = Request {
            text,
            head: &self.head,
            server,
        };
        let desk = Desk::with_scratch(self.scratch);
        Some(Turn {
            action: Action::Call,
            request,
            port: Port {
                outlet: &mut self.output,
                debt,
                desk,
                calls: None,
            },
        })
    }
}
