//! One link's deferred calls, of which some become tasks, and its requests about tasks.

use super::input::RESPONSES;
use super::resumer::Resumer;
use super::slot::Status;
use super::storage::{TaskTable, Tasks};
use crate::catalog::Catalog;
use crate::json::Value;
use crate::rpc::refusal::{ErrorTemplate, WRONG_TYPE};
use crate::server::client::Capability;
use crate::server::methods::tasks::{self as methods, ACKNOWLEDGED, TaskMethod};
use crate::server::methods::{Era, Served};
use crate::server::outcome::Outcome;
use crate::server::pending::{PendingReply, Ticket};
use crate::server::request::{Request, RequestInfo};
use crate::server::tables::calls::{CallSlot, CallTable, Calls, Deferred};
use crate::server::tables::hub::Hub;
use crate::server::tables::platform::Platform;
use crate::server::tables::rows::{Borrowed, Inline, Rows, store, stored};
use crate::server::tables::table::{Due, Resumed, Table};

/// One answer for every cause, so that it tells nothing of another principal's tasks.
static UNKNOWN: ErrorTemplate = ErrorTemplate::bad_params(
    "no such task: it has expired, or the server has restarted, or it never was",
);
static ID_TOO_LONG: ErrorTemplate =
    ErrorTemplate::bad_request("the id is too long to store for a task's request");

/// One engine's side of a table of [`Tasks`], which takes the place of its [`Calls<CALLS, ID>`](Calls).
///
/// The calls of clients without the extension are deferred as there. It has two buffers of `BYTES`
/// besides. [`Tasks`] has an example.
pub struct TaskCalls<'h, const CALLS: usize, const BYTES: usize, const ID: usize = 80>(
    Link<'h, Inline<CallSlot, CALLS, ID>, [u8; ID], [u8; BYTES]>,
);

impl<'h, const CALLS: usize, const BYTES: usize, const ID: usize> TaskCalls<'h, CALLS, BYTES, ID> {
    /// An empty table. All engines that share `tasks` must share `hub`, whence their tickets come.
    pub const fn new<const CHANGES: usize, const WAITERS: usize, const TASKS: usize>(
        hub: &'h Hub<CHANGES, WAITERS>,
        tasks: &'h Tasks<impl Platform, TASKS, BYTES>,
    ) -> Self {
        Self(Link::new(Calls::new(hub).0, [0; ID], Resumer::on(tasks)))
    }

    pub(crate) fn table(&mut self) -> &mut dyn Table {
        &mut self.0
    }
}

/// [`TaskCalls`] in slices, for a [`TaskTable`], which has an example.
pub struct TaskCallTable<'a>(Link<'a, Borrowed<'a, CallSlot>, &'a mut [u8], &'a mut [u8]>);

impl<'a> TaskCallTable<'a> {
    /// Adds `tasks` to `calls`. `id` holds one request's id. `buffer` must have twice the bytes of
    /// one task, or else longer answers fail as too large.
    pub fn new(
        calls: CallTable<'a>,
        tasks: &'a TaskTable<'_, impl Platform>,
        id: &'a mut [u8],
        buffer: &'a mut [u8],
    ) -> Self {
        let (draft, snapshot) = buffer
            .split_at_mut_checked(buffer.len() / 2)
            .unwrap_or_default();
        Self(Link::new(
            calls.0,
            id,
            Resumer::new(&tasks.0, snapshot, draft),
        ))
    }

    pub(crate) fn table(&mut self) -> &mut dyn Table {
        &mut self.0
    }
}

struct Link<'h, R, I, B> {
    calls: Deferred<'h, R>,
    /// The reply that describes the task of `ticket`. It goes out before the next request is taken.
    reply: PendingReply,
    ticket: Ticket,
    id_length: usize,
    /// A task that expired, and whose slot was taken before the application heard of that.
    cancelled: Option<Ticket>,
    resumer: Resumer<'h, B>,
    id: I,
}

impl<'h, R, I: AsMut<[u8]>, B> Link<'h, R, I, B> {
    const fn new(calls: Deferred<'h, R>, id: I, resumer: Resumer<'h, B>) -> Self {
        Self {
            calls,
            reply: PendingReply::NONE,
            ticket: Ticket([0; 2]),
            id_length: 0,
            cancelled: None,
            resumer,
            id,
        }
    }

    fn store_id(&mut self, request: &Request<'_>) -> Result<(), &'static ErrorTemplate> {
        let id = request.id().source();
        self.id_length = store(self.id.as_mut(), 0, id);
        (self.id_length == id.len())
            .then_some(())
            .ok_or(&ID_TOO_LONG)
    }

    fn make_due(&mut self, ticket: Ticket, is_new: bool) {
        (self.reply, self.ticket) = (PendingReply::DUE, ticket);
        self.resumer.snapshot.is_new = is_new;
    }
}

impl<R, I, B> Table for Link<'_, R, I, B>
where
    R: Rows<Slot = CallSlot>,
    I: AsMut<[u8]> + Send,
    B: AsRef<[u8]> + AsMut<[u8]> + Send,
{
    fn has_due(&self) -> bool {
        self.reply.is_due() || self.calls.has_due()
    }

    fn due(&mut self) -> Option<Due<'_>> {
        if !self.reply.is_due() {
            return self.calls.due();
        }
        let outcome = match self.resumer.load(self.ticket) {
            Some(()) => Outcome::Task(&self.resumer.snapshot),
            None => Outcome::Refuse(UNKNOWN.plain()),
        };
        Some(Due {
            id: Value::scanned(stored(self.id.as_mut(), self.id_length)),
            outcome,
            pending: &mut self.reply,
        })
    }

    /// Tasks go on, but for one whose client never learnt its id.
    fn cancel(&mut self, id: Option<Value<'_>>) {
        self.calls.cancel(id);
        if id.is_some() {
            return;
        }
        let is_unheard = core::mem::take(&mut self.reply).is_due() && self.resumer.snapshot.is_new;
        let tasks = self.resumer.tasks();
        if is_unheard {
            tasks.with_task(self.ticket, &mut |slot, _, _| slot.expires = 0);
        }
        tasks.refresh();
    }

    fn close(&mut self) {
        self.calls.close();
    }

    #[cfg(feature = "legacy")]
    fn begin_session(&mut self, request: &Request<'_>, replaces: bool) {
        self.calls.begin_session(request, replaces);
    }

    fn has_event(&self) -> bool {
        self.calls.has_event() || self.cancelled.is_some() || self.resumer.has_event()
    }

    fn era(&self, method: &str) -> Option<Era> {
        TaskMethod::named(method).map(|_| Era::Both)
    }

    fn serve<'a>(&mut self, request: &Request<'a>) -> Served<'a> {
        let method = TaskMethod::named(request.method());
        if method == Some(TaskMethod::Discover) {
            return Ok(methods::DISCOVER);
        }
        let id = methods::task_id(request)?;
        let ticket = self.resumer.tasks().find(id, request.principal());
        let ticket = ticket.ok_or(UNKNOWN.plain())?;
        match method {
            Some(TaskMethod::Cancel) => self.resumer.tasks().end(ticket, Status::Cancelled),
            Some(TaskMethod::Update) => {
                let responses = request.param(RESPONSES).filter(|it| it.is_object_like());
                self.resumer
                    .update(ticket, responses.ok_or(WRONG_TYPE.about(RESPONSES))?)?;
            }
            _ => {
                // An outcome of this step cannot borrow from a table, so the next step answers.
                self.store_id(request).map_err(ErrorTemplate::plain)?;
                self.make_due(ticket, false);
                return Ok(Outcome::Idle);
            }
        }
        Ok(ACKNOWLEDGED.about(""))
    }

    fn defer(
        &mut self,
        request: &Request<'_>,
        progress: Option<u32>,
    ) -> Result<Ticket, &'static ErrorTemplate> {
        if !request.client_can(Capability::Tasks) {
            return self.calls.defer(request, progress);
        }
        self.store_id(request)?;
        let ticket = self.calls.next_ticket();
        self.cancelled = self.resumer.tasks().create(request, ticket)?;
        self.make_due(ticket, true);
        Ok(ticket)
    }

    fn resume(
        &mut self,
        ticket: Ticket,
        info: &mut RequestInfo<'_>,
        catalog: &Catalog<'_>,
    ) -> Option<Resumed<'_>> {
        let call = self.calls.resume(ticket, info, catalog);
        call.or_else(|| self.resumer.resume(ticket, info, catalog))
    }

    fn take_cancelled(&mut self) -> Option<Ticket> {
        let call = self
            .calls
            .take_cancelled()
            .or_else(|| self.cancelled.take());
        call.or_else(|| self.resumer.tasks().take_event(false))
    }

    fn take_responded(&mut self) -> Option<Ticket> {
        self.resumer.tasks().take_event(true)
    }

    fn in_flight(&self) -> usize {
        self.calls.in_flight()
    }
}
