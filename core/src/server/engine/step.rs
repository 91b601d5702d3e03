//! The pipeline: chooses the next thing to do, and takes it to its outcome.

use super::state::Engine;
use crate::hook::Hook;
use crate::json::search;
use crate::lifecycle::{COMPILED_IN, Deprecation};
use crate::rpc::envelope::validate_id;
use crate::server::context::{Destination, ReplyContext, Room};
use crate::server::definition::Server;
use crate::server::dispatch;
use crate::server::outcome::Outcome;
use crate::server::pending::{PendingReply, Ticket, UNFINISHED};
use crate::server::request::{Request, RequestInfo};
use crate::server::tables::{Slot, Tables};
use crate::server::transport::Transport;
use crate::server::uploads::Next;
use crate::transport::output::Output;
use crate::transport::{Incoming, IncomingKind, Receiver};
use crate::tuning;

/// What a step may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Everything,
    /// Send what is due, but give the application nothing to do.
    DueFrames,
}

type Context<'a, 'b, T> = ReplyContext<'a, Output<'b, <T as Receiver<'b>>::Framing>>;

/// The outcome comes back through the last parameter, which spares copies of it.
type Step<'b, T> = for<'a> fn(
    &'a mut Engine<'b, T>,
    &'a Server<'a>,
    Scope,
    &mut Outcome<'a>,
) -> Context<'a, 'b, T>;

/// The pipeline, as compiled with or without its calls on tables and uploads. See [`crate::hook`].
pub(super) struct Pipeline<'b, T: Transport<'b>> {
    step: Step<'b, T>,
    pub(super) tables: Hook<TableHooks>,
}

/// What the drivers ask of the tables between steps.
pub(super) struct TableHooks {
    pub(super) has_work: fn(&Tables<'_>, bool) -> bool,
    pub(super) close: fn(&mut Tables<'_>) -> bool,
}

static TABLE_HOOKS: TableHooks = TableHooks {
    has_work: |tables, counts_changes| {
        tables.has_work() || counts_changes && tables.has_changes(None)
    },
    close: |tables| tables.close(),
};

impl<'b, T: Transport<'b>> Pipeline<'b, T> {
    pub(super) const WITHOUT_TABLES: Self = Self {
        step: Engine::run::<false, false>,
        tables: Hook::NONE,
    };
    pub(super) const WITH_TABLES: Self = Self {
        step: Engine::run::<true, false>,
        tables: Hook::to(&TABLE_HOOKS),
    };
    pub(super) const WITH_UPLOADS: Self = Self {
        step: Engine::run::<true, true>,
        tables: Hook::to(&TABLE_HOOKS),
    };
}

/// For no one to call. It has the code for lines compiled in this crate, and other crates reuse
/// generic code that is never inlined. So a host gets it fast, though its program is built for size.
#[tuning::for_size(cfg(false))]
impl Engine<'_> {
    #[doc(hidden)]
    #[inline(never)]
    pub fn __instantiate() {
        use crate::transport::lines::Lines;
        core::hint::black_box((
            Pipeline::<Lines<'_>>::WITH_TABLES.step,
            Pipeline::<Lines<'_>>::WITH_UPLOADS.step,
        ));
    }
}

impl<'b, T: Transport<'b>> Engine<'b, T> {
    /// Takes one step, and returns the means to act on its `outcome`, which must come in as `Idle`.
    pub(crate) fn step<'a>(
        &'a mut self,
        server: &'a Server<'a>,
        scope: Scope,
        outcome: &mut Outcome<'a>,
    ) -> Context<'a, 'b, T> {
        (self.pipeline.step)(self, server, scope, outcome)
    }

    /// Takes the first of these that there is: the error for a reply that was not finished, a frame
    /// that a table has due, an event for the application, a parked call to replay, an upload's next
    /// piece, abort or call, a new message.
    #[tuning::for_speed(inline(never))]
    fn run<'a, const HAS_TABLES: bool, const HAS_UPLOADS: bool>(
        &'a mut self,
        server: &'a Server<'a>,
        scope: Scope,
        outcome: &mut Outcome<'a>,
    ) -> Context<'a, 'b, T> {
        let has_input = self.input.is_ready(&self.output.framing);
        let unfinished = self.pending.error();
        if HAS_TABLES {
            self.output.backlog.hold = false;
            // Taking turns with the input keeps a flood of changes from starving it.
            if scope == Scope::Everything
                && (!core::mem::replace(&mut self.has_collected, true) || !has_input)
            {
                self.tables.collect_changes();
            }
        }
        // One question to the tables spares a host four.
        let is_idle = tuning::FOR_SPEED && HAS_TABLES && !self.tables.has_work();
        let asks_tables = HAS_TABLES && !is_idle;
        let mut room = Room::new(self.scratch);
        let (mut tables, mut due_pending) = (None, None);
        let (mut headers, mut is_json, mut ends_upload, mut can_park) = (None, false, false, true);
        // From here on a request with an id gets an error unless it is answered, whatever fails between.
        self.pending = PendingReply::failing(unfinished.unwrap_or(&UNFINISHED));
        let text = if let Some(error) = unfinished {
            *outcome = Outcome::Refuse(error.plain());
            let frame = self.input.taken();
            let frame = match HAS_TABLES {
                true => self.tables.abandon(frame, self.info.id.clone()),
                false => frame,
            };
            self.info.only_id_of(frame)
        } else if asks_tables && self.tables.has_due() {
            let mut id = "";
            if let Some(due) = self.tables.due() {
                (id, *outcome, due_pending) = (due.id.source(), due.outcome, Some(due.pending));
            }
            self.info.only_id(id.len());
            id
        } else if asks_tables
            && scope == Scope::Everything
            && let Some(ticket) = self.tables.take_cancelled()
        {
            *outcome = Outcome::Cancelled(ticket);
            ""
        } else if scope == Scope::DueFrames {
            ""
        } else if asks_tables && let Some(responded) = self.tables.take_responded() {
            *outcome = responded;
            ""
        } else if let Some(feature) = first_use(&self.info, &mut self.deprecated_reported) {
            *outcome = Outcome::Deprecated(feature);
            ""
        } else if HAS_UPLOADS
            // Another call must not come between an upload's pieces.
            && (is_idle || !self.tables.has_work())
            && let Some(uploads) = &mut self.uploads
            && let Some(next) = uploads.next(&mut self.input, &mut self.info, &server.catalog)
        {
            tables = Some(&mut self.tables);
            can_park = false;
            upload_text(next, self.input.taken(), &mut self.info, outcome)
        } else {
            let (mut incoming, mut own_frame) = (Incoming::default(), None);
            if HAS_TABLES && self.tables.begin_step() {
                (incoming, self.pending.progress) = room.split_tables(&mut self.tables, true);
            } else {
                tables = HAS_TABLES.then_some(&mut self.tables);
                if has_input {
                    self.info.principal = self.input.principal().unwrap_or(self.info.principal);
                    let (framing, tables) = (&mut self.output.framing, tables.as_deref_mut());
                    (incoming, own_frame) = self.input.receive(framing, &self.info, tables);
                    headers = Some(incoming.headers);
                    ends_upload = !matches!(incoming.kind, IncomingKind::Nothing);
                }
            }
            if HAS_TABLES {
                self.has_collected = false;
                self.output.backlog.hold = self.batches & incoming.more;
            }
            let mut text;
            (text, is_json) = dispatch::scan(
                incoming,
                &mut self.info,
                &server.catalog,
                tables.as_deref_mut(),
                outcome,
            );
            if let Some(frame) = own_frame {
                (text, *outcome) = frame;
                self.info.only_id(text.len());
            }
            text
        };
        let has_id = validate_id(text, &mut self.info.envelope);
        let request = self.info.request(text, &server.catalog);
        if is_json {
            let served = dispatch::dispatch::<T, HAS_TABLES>(
                &request,
                has_id,
                server,
                headers,
                tables.as_deref_mut(),
            );
            *outcome = served.unwrap_or_else(Outcome::Refuse);
            let framing = &mut self.output.framing;
            T::after_dispatch(framing, &request, tables.as_deref_mut(), outcome);
        }
        if HAS_UPLOADS && let Some(uploads) = &mut self.uploads {
            if ends_upload {
                uploads.intercept(&request, outcome);
            }
            self.upload_has_work = uploads.has_work();
        }
        if !has_id || due_pending.is_some() || matches!(outcome, Outcome::Accepted | Outcome::Idle)
        {
            self.pending = PendingReply::NONE;
        }
        if let Some(tables) = tables {
            room.split_tables(tables, false);
        }
        if !can_park {
            // A replay could not bring back what was streamed.
            room.forbid_parking();
        }
        ReplyContext {
            destination: Destination::Link(&mut self.output),
            request,
            pending: due_pending.unwrap_or(&mut self.pending),
            room,
        }
    }

    pub(crate) fn resume<'a>(
        &'a mut self,
        server: &'a Server<'a>,
        ticket: Ticket,
    ) -> Option<Context<'a, 'b, T>> {
        let calls = self.tables.get_mut(Slot::Calls)?;
        let resumed = calls.resume(ticket, &mut self.info, &server.catalog)?;
        self.output.backlog.hold = false;
        let destination = Destination::Link(&mut self.output);
        #[cfg(feature = "tasks")]
        let destination = resumed.sink.map_or(destination, Destination::Task);
        Some(ReplyContext {
            destination,
            request: self.info.request(resumed.text, &server.catalog),
            pending: resumed.pending,
            room: Room::new(self.scratch),
        })
    }

    /// For benchmarks, and no part of the API: all that an engine without tables does to a frame
    /// between finding its end and answering it. Also says whether it is a valid call of a tool.
    #[doc(hidden)]
    #[inline]
    pub fn __examine<'a>(
        &'a mut self,
        bytes: &'a mut [u8],
        server: &'a Server<'a>,
    ) -> (Request<'a>, bool) {
        let (incoming, mut outcome) = (Incoming::new(IncomingKind::Message, bytes), Outcome::Idle);
        let (text, is_json) = dispatch::scan(
            incoming,
            &mut self.info,
            &server.catalog,
            None,
            &mut outcome,
        );
        let has_id = validate_id(text, &mut self.info.envelope);
        let request = self.info.request(text, &server.catalog);
        let dispatch = || dispatch::dispatch::<T, false>(&request, has_id, server, None, None);
        (request, is_json && matches!(dispatch(), Ok(Outcome::Call)))
    }
}

/// Gives an upload's `next` as an outcome, and returns the text of the request that it concerns.
fn upload_text<'a>(
    next: Next,
    frame: &'a [u8],
    info: &mut RequestInfo<'_>,
    outcome: &mut Outcome<'a>,
) -> &'a str {
    let text;
    (*outcome, text) = match next {
        Next::Piece { offset, span } => (Outcome::Upload(offset, search::within(frame, span)), ""),
        Next::Aborted => (Outcome::UploadAborted, ""),
        Next::Refused(refusal) => (Outcome::Refuse(refusal), info.only_id_of(frame)),
        Next::Call => (Outcome::Call, search::text(frame).unwrap_or_default()),
    };
    text
}

/// A deprecated feature whose first use the application has yet to hear of. It is then `reported`.
fn first_use(info: &RequestInfo<'_>, reported: &mut u8) -> Option<&'static Deprecation> {
    let unreported = info.deprecated_used.get() & !*reported;
    let mut features = COMPILED_IN.iter().enumerate();
    let (bit, feature) = features.find(|(bit, _)| unreported & 1 << bit != 0)?;
    *reported |= 1 << bit;
    #[cfg(all(feature = "defmt", target_os = "none"))]
    defmt::println!("warning: deprecated MCP feature in use: {}", feature);
    Some(feature)
}
