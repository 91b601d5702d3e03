//! A link's access to the shared table. Each method is one critical section.

use super::slot::{Status, TaskSlot};
use super::storage::{AnyTasks, TaskRows, Work};
use crate::json::search;
use crate::rpc::refusal::ErrorTemplate;
use crate::server::pending::Ticket;
use crate::server::request::Request;
use crate::server::tables::hub::hash;
use crate::server::tables::platform::Platform;
use crate::server::tables::rows::store;
use crate::wire::envelope::Member;

static FULL: ErrorTemplate =
    ErrorTemplate::internal("the table of tasks is full: try again when one has expired");
static SAME_ID: ErrorTemplate =
    ErrorTemplate::internal("the server's random generator repeated a task's id");
static LONG_PRINCIPAL: ErrorTemplate =
    ErrorTemplate::internal("the principal is too long to store for a task");

const NEVER: u64 = u64::MAX;

pub(super) struct SharedTasks<'h> {
    table: &'h dyn AnyTasks,
    /// When the table has an event, as of this link's last look. Most steps thus need no lock.
    next_event: u64,
}

/// The time of one access to the table.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    now: u64,
    /// When a task that is used now expires.
    expires: u64,
}

impl Moment {
    #[inline(never)]
    pub(super) fn note_change(&self, slot: &mut TaskSlot) {
        slot.updated = self.now.max(slot.updated);
        self.keep(slot);
    }

    pub(super) fn keep(&self, slot: &mut TaskSlot) {
        slot.expires = self.expires.max(slot.expires);
    }
}

#[inline(never)]
fn row_of<'r>(
    rows: &'r mut TaskRows<'_>,
    ticket: &Ticket,
    moment: &Moment,
) -> Option<(&'r mut TaskSlot, &'r mut [u8])> {
    let mut slots = rows.slots().iter();
    let place = slots.position(|slot| slot.ticket == *ticket && moment.now < slot.expires)?;
    rows.get_mut(place)
}

impl<'h> SharedTasks<'h> {
    pub(super) const fn new(table: &'h dyn AnyTasks) -> Self {
        Self {
            table,
            next_event: NEVER,
        }
    }

    pub(super) fn platform(&self) -> &'h dyn Platform {
        self.table.platform()
    }

    /// Runs `work` on a table in which no task that has expired is open.
    fn access(&mut self, work: &mut impl FnMut(&mut TaskRows<'_>, Moment)) {
        self.run(work);
    }

    fn run(&mut self, work: &mut dyn Work<Moment>) {
        let now = self.platform().now_ms();
        let expires = now.saturating_add(self.platform().ttl_ms().into());
        self.table.lock(&mut |rows: &mut TaskRows<'_>, ()| {
            for slot in rows.slots_mut() {
                if slot.expires <= now {
                    slot.end(Status::Cancelled);
                }
            }
            work.run(rows, Moment { now, expires });
            self.next_event = NEVER;
            for slot in rows.slots() {
                if slot.has_event {
                    self.next_event = 0;
                } else if slot.is_open() {
                    self.next_event = self.next_event.min(slot.expires);
                }
            }
        });
    }

    /// Catches up with what other links have done.
    pub(super) fn refresh(&mut self) {
        self.access(&mut |_, _| {});
    }

    pub(super) fn has_event(&self) -> bool {
        self.next_event != NEVER && self.next_event <= self.platform().now_ms()
    }

    /// Takes the event of a task that has ended, or else of one that `is_open`.
    pub(super) fn take_event(&mut self, is_open: bool) -> Option<Ticket> {
        self.has_event().then_some(())?;
        let mut ticket = None;
        self.access(&mut |rows, _| {
            let mut slots = rows.slots_mut().iter_mut();
            if let Some(slot) = slots.find(|slot| slot.has_event && slot.is_open() == is_open) {
                (slot.has_event, ticket) = (false, Some(slot.ticket));
            }
        });
        ticket
    }

    /// Makes a task of the call. If the slot's last task has yet to be reported as cancelled, its
    /// ticket is returned.
    pub(super) fn create(
        &mut self,
        request: &Request<'_>,
        ticket: Ticket,
    ) -> Result<Option<Ticket>, &'static ErrorTemplate> {
        let principal = request.principal();
        let id: [u32; 4] = bytemuck::cast(self.platform().random());
        let capabilities = request.capabilities();
        let name_hash = hash(request.string(Member::Name));
        let insert = |rows: &mut TaskRows<'_>, moment: Moment| {
            let is_free = |slot: &TaskSlot| slot.expires <= moment.now;
            let mut slots = rows.slots().iter();
            if slots.any(|slot| !is_free(slot) && slot.id == id) {
                return Err(&SAME_ID);
            }
            let place = rows.slots().iter().position(is_free);
            let (slot, text) = place.and_then(|place| rows.get_mut(place)).ok_or(&FULL)?;
            if store(text, 0, principal) < principal.len() {
                return Err(&LONG_PRINCIPAL);
            }
            let unreported = slot.has_event.then_some(slot.ticket);
            *slot = TaskSlot {
                status: Status::Working,
                capabilities,
                ticket,
                // Copied as a whole, it would link `memmove`.
                id: [id[0], id[1], id[2], id[3]],
                created: moment.now,
                updated: moment.now,
                expires: moment.expires,
                name_hash,
                entry: request.info.entry.get().unwrap_or_default(),
                principal_end: principal.len(),
                body_end: principal.len(),
                message_end: principal.len(),
                ..TaskSlot::EMPTY
            };
            Ok(unreported)
        };
        let mut outcome = Err(&FULL);
        self.access(&mut |rows, moment| outcome = insert(rows, moment));
        outcome
    }

    /// The task that `principal` knows by `id`. Somebody still waits for it, so an open one is kept
    /// for longer.
    pub(super) fn find(&mut self, id: &str, principal: &str) -> Option<Ticket> {
        let mut ticket = None;
        self.access(&mut |rows, moment| {
            let mut slots = rows.slots().iter();
            if let Some(place) = slots.position(|slot| moment.now < slot.expires && slot.has_id(id))
                && let Some((slot, text)) = rows.get_mut(place)
                && search::same(
                    search::within(text, 0..slot.principal_end),
                    principal.as_bytes(),
                )
            {
                if slot.is_open() {
                    moment.keep(slot);
                }
                ticket = Some(slot.ticket);
            }
        });
        ticket
    }

    /// Runs `work` on the task of `ticket` and its text, and says whether there is one.
    pub(super) fn with_task(
        &mut self,
        ticket: Ticket,
        work: &mut impl FnMut(&mut TaskSlot, &mut [u8], Moment),
    ) -> bool {
        let mut is_found = false;
        self.access(&mut |rows, moment| {
            if let Some((slot, text)) = row_of(rows, &ticket, &moment) {
                work(slot, text, moment);
                is_found = true;
            }
        });
        is_found
    }

    /// Ends the task of `ticket` in a `status` that has no body, if it is open.
    pub(super) fn end(&mut self, ticket: Ticket, status: Status) {
        self.with_task(ticket, &mut |slot, _, moment| {
            if slot.is_open() {
                slot.end(status);
                moment.note_change(slot);
            }
        });
    }
}
