//! An engine, and how it is put together.

use super::step::Pipeline;
use crate::lifecycle::COMPILED_IN;
use crate::server::dispatch;
use crate::server::pending::PendingReply;
use crate::server::request::RequestInfo;
use crate::server::tables::calls::{CallTable, Calls};
#[cfg(feature = "legacy")]
use crate::server::tables::parking::Parking;
use crate::server::tables::subscriptions::{SubscriptionTable, Subscriptions};
use crate::server::tables::{Slot, Table, Tables};
use crate::server::transport::Transport;
use crate::server::uploads::Uploads;
use crate::transport::clamp;
use crate::transport::lines::{LineEnds, Lines};
use crate::transport::output::Output;

/// The memory of an [`Engine`].
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Buffers<'b> {
    /// Holds a request, less dropped metadata and a streamed argument. 1 KiB suits most tools.
    pub frame: &'b mut [u8],
    /// Replies of any length stream through this. 64 bytes is plenty, and 6 the least.
    pub output: &'b mut [u8],
    /// Holds one formatted text, or some of a structured result. May be empty if there are none.
    pub scratch: &'b mut [u8],
}

/// The protocol state of one link. Give it to a [blocking](crate::blocking::Connection) or an
/// [async](crate::asynch::Connection) connection, which does the I/O.
#[repr(C)] // What is used most comes first, since small offsets make short instructions.
pub struct Engine<'b, T: Transport<'b> = Lines<'b>> {
    pub(super) batches: bool,
    /// Whether changes have been collected since a message last had a step.
    pub(super) has_collected: bool,
    pub(super) deprecated_reported: u8,
    pub(super) read_errors: u8,
    /// Whether the application has been told that the input ended.
    pub(super) end_reported: bool,
    /// Whether an upload needs a step before more is read.
    pub(super) upload_has_work: bool,
    /// Without this, the front would be made on the stack and then copied.
    _padding: u16,
    pub(super) output: Output<'b, T::Framing>,
    /// The reply to the request that came in last.
    pub(super) pending: PendingReply,
    pub(super) scratch: &'b mut [u8],
    pub(super) pipeline: Pipeline<'b, T>,
    pub(super) input: T,
    pub(super) tables: Tables<'b>,
    pub(super) uploads: Option<&'b mut Uploads>,
    pub(super) info: RequestInfo<'b>,
}

impl<'b> Engine<'b> {
    /// An engine for frames on lines.
    pub fn new(buffers: Buffers<'b>) -> Self {
        let lines = Lines::new(clamp(buffers.frame));
        Self::on(lines, LineEnds::default(), buffers.output, buffers.scratch)
    }

    /// Lets a reply wait in the output buffer while more requests are waiting in the frame buffer,
    /// so that a burst takes fewer writes. A reply never waits for input, but may for a handler.
    pub fn batched(mut self) -> Self {
        self.batches = true;
        self.with_tables()
    }
}

impl<'b, T: Transport<'b>> Engine<'b, T> {
    pub(crate) fn on(
        input: T,
        framing: T::Framing,
        output: &'b mut [u8],
        scratch: &'b mut [u8],
    ) -> Self {
        Self {
            batches: false,
            has_collected: false,
            deprecated_reported: 0,
            read_errors: 0,
            end_reported: false,
            upload_has_work: false,
            _padding: 0,
            input,
            output: Output::new(output, framing),
            pending: PendingReply::NONE,
            scratch,
            pipeline: Pipeline::WITHOUT_TABLES,
            tables: Tables::default(),
            uploads: None,
            info: RequestInfo::default(),
        }
    }

    /// Lets handlers [defer](crate::blocking::Reply::defer) calls. Any left in the table are cancelled.
    pub fn calls<const CALLS: usize, const ID: usize>(
        self,
        calls: &'b mut Calls<'_, CALLS, ID>,
    ) -> Self {
        self.with_table(Slot::Calls, calls.table())
    }

    /// Like [`calls`](Self::calls), for a table in slices.
    pub fn call_table(self, calls: &'b mut CallTable<'_>) -> Self {
        self.with_table(Slot::Calls, calls.table())
    }

    /// Lets clients subscribe to the changes that are [announced](crate::Hub::announce).
    pub fn subscriptions<const STREAMS: usize, const URIS: usize, const LEN: usize>(
        self,
        subscriptions: &'b mut Subscriptions<'_, STREAMS, URIS, LEN>,
    ) -> Self {
        self.with_table(Slot::Subscriptions, subscriptions.table())
    }

    /// Like [`subscriptions`](Self::subscriptions), for a table in slices.
    pub fn subscription_table(self, subscriptions: &'b mut SubscriptionTable<'_>) -> Self {
        self.with_table(Slot::Subscriptions, subscriptions.table())
    }

    /// Lets handlers ask questions of legacy clients.
    #[cfg(feature = "legacy")]
    pub fn parking(self, parking: &'b mut Parking<impl AsRef<[u8]> + AsMut<[u8]> + Send>) -> Self {
        self.with_table(Slot::Parking, parking)
    }

    pub(super) fn with_table(mut self, slot: Slot, table: &'b mut dyn Table) -> Self {
        table.cancel(None);
        self.tables.set(slot, table);
        self.with_tables()
    }

    fn with_tables(mut self) -> Self {
        if self.uploads.is_none() {
            self.pipeline = Pipeline::WITH_TABLES;
        }
        self
    }

    /// Lets tools have a streamed argument, which comes in events that `serve` does not pass on.
    pub fn uploads(mut self, uploads: &'b mut Uploads) -> Self {
        *uploads = Uploads::new();
        self.input.pause_when_full();
        (self.uploads, self.pipeline) = (Some(uploads), Pipeline::WITH_UPLOADS);
        self
    }

    /// Names who is at the other end, such as `"usb"`, for
    /// [`Request::principal`](crate::Request::principal).
    pub fn set_principal(&mut self, principal: &'b str) {
        self.info.principal = principal;
    }

    /// Starts over after the link dropped. Forgets the partial line, unsent output, the era and the
    /// subscriptions, and cancels every ticket, so that nothing old reaches the next client.
    pub fn reset(&mut self) {
        self.input.reset();
        self.output.reset();
        (self.pending, self.end_reported) = (PendingReply::NONE, false);
        if let Some(uploads) = &mut self.uploads {
            uploads.reset();
            self.upload_has_work = uploads.has_work();
        }
        dispatch::forget_client(&self.info, Some(&mut self.tables));
    }

    /// How many deferred calls are waiting for their answers.
    pub fn in_flight(&self) -> usize {
        self.tables
            .get(Slot::Calls)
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

    pub(super) fn has_work(&self, counts_changes: bool) -> bool {
        self.holds_input()
            || self.output.backlog.unflushed
            || self.unreported() != 0
            || self
                .pipeline
                .tables
                .get()
                .is_some_and(|hooks| (hooks.has_work)(&self.tables, counts_changes))
    }

    /// A bit for each deprecated feature whose first use the application has yet to hear of.
    pub(super) fn unreported(&self) -> u8 {
        match COMPILED_IN {
            [] => 0,
            _ => self.info.deprecated_used.get() & !self.deprecated_reported,
        }
    }

    pub(crate) fn collect_changes(&mut self) {
        self.tables.collect_changes();
    }

    /// Makes a last frame due for everything that is open, and says whether there was any.
    pub(crate) fn begin_closing(&mut self) -> bool {
        let hooks = self.pipeline.tables.get();
        hooks.is_some_and(|hooks| (hooks.close)(&mut self.tables))
    }

    /// As [`begin_closing`](Self::begin_closing) after the input's end. Those frames then go out
    /// before anything more is read.
    pub(crate) fn begin_last_steps(&mut self) -> bool {
        let has_frames = self.begin_closing();
        self.end_reported &= !has_frames;
        has_frames
    }

    /// Whether there is a frame to send that needs nothing from the application.
    pub(crate) fn has_due(&self) -> bool {
        self.pending.error().is_some() || self.tables.has_due()
    }
}
