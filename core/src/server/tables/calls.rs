//! Calls that are answered later.

use crate::catalog::Server;
use crate::json::Value;
use crate::rpc::refusal::Form;
use crate::server::client::Client;
use crate::server::request::{Head, Request, same_id};
use crate::server::tables::Duty;
use crate::server::tables::hub::{AnyHub, Hub, hash};
use crate::server::turn::{CLOSING, PendingReply, ReplyState};
use crate::wire::envelope::Member;
use heapless::String;

static FULL: Form = Form::internal("too many calls are in flight: try again when one has finished");
static ID_TOO_LONG: Form =
    Form::bad_request("the id and progress token are too long to store for a deferred call");

/// Names a [deferred](crate::blocking::Reply::defer) call. It may be sent to another task or thread.
///
/// No two calls of one [`Hub`] get the same ticket, so an old one never answers a new client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Ticket([u32; 2]);

/// Room for `CALLS` deferred calls on one link, each with `ID` bytes for its id and progress token
/// together, as they are written in JSON.
pub struct Calls<'h, const CALLS: usize, const ID: usize = 80> {
    hub: &'h dyn AnyHub,
    slots: [Slot<ID>; CALLS],
    /// The slots from here on are free, so that a large table costs no time while it is empty.
    reach: usize,
}

struct Slot<const ID: usize> {
    /// The id and then the progress token.
    text: String<ID>,
    id_length: usize,
    client: Client,
    /// The hash of the tool's name, as its place in the list may change.
    tool: u32,
    pending: PendingReply,
}

impl<const ID: usize> Slot<ID> {
    fn is_free(&self) -> bool {
        matches!(self.pending.standing, ReplyState::Settled)
    }

    fn id(text: &str, length: usize) -> Value<'_> {
        Value::scanned(text.get(..length).unwrap_or_default())
    }
}

impl<'h, const CALLS: usize, const ID: usize> Calls<'h, CALLS, ID> {
    /// An empty table, whose tickets come from `hub`.
    pub const fn new<const CHANGES: usize, const WAITERS: usize>(
        hub: &'h Hub<CHANGES, WAITERS>,
    ) -> Self {
        let slots = [const {
            let pending = PendingReply {
                standing: ReplyState::Settled,
                progress: None,
            };
            Slot {
                text: String::new(),
                id_length: 0,
                client: Client::MODERN,
                tool: 0,
                pending,
            }
        }; CALLS];
        Self {
            hub,
            slots,
            reach: 0,
        }
    }

    fn used(&self) -> impl Iterator<Item = &Slot<ID>> {
        self.slots.iter().take(self.reach)
    }
}

/// [`Calls`] of any size.
pub(crate) trait Ledger: Send {
    fn defer(
        &mut self,
        request: &Request<'_>,
        progress: Option<u32>,
    ) -> Result<Ticket, &'static Form>;
    /// Describes the call in `head`, and returns the text for it.
    fn resume(
        &mut self,
        ticket: Ticket,
        head: &mut Head<'_>,
        server: &Server<'_>,
    ) -> Option<(&str, &mut PendingReply)>;
    /// Cancels the call `id`, or all of them.
    fn cancel(&mut self, id: Option<Value<'_>>);
    fn has_cancelled(&self) -> bool;
    fn take_cancelled(&mut self) -> Option<Ticket>;
    fn in_flight(&self) -> usize;
    fn close(&mut self);
    fn has_duty(&self) -> bool;
    fn duty(&mut self) -> Option<Duty<'_>>;
}

impl<const CALLS: usize, const ID: usize> Ledger for Calls<'_, CALLS, ID> {
    fn defer(
        &mut self,
        request: &Request<'_>,
        progress: Option<u32>,
    ) -> Result<Ticket, &'static Form> {
        let mut slots = self.slots.iter_mut().enumerate();
        let (place, slot) = slots.find(|(_, slot)| slot.is_free()).ok_or(&FULL)?;
        self.reach = self.reach.max(place + 1);
        slot.text.clear();
        for part in [request.id(), request.member(Member::ProgressToken)] {
            slot.text
                .push_str(part.source())
                .map_err(|_| &ID_TOO_LONG)?;
        }
        slot.id_length = request.id().source().len();
        slot.client = request.head.client.get();
        slot.client.abilities = Some(request.abilities());
        slot.tool = hash(request.string(Member::Name));
        let number = self.hub.next_ticket();
        let ticket = Ticket([(number >> 32) as u32, number as u32]);
        slot.pending = PendingReply {
            standing: ReplyState::Deferred(ticket),
            progress,
        };
        Ok(ticket)
    }

    fn resume(
        &mut self,
        ticket: Ticket,
        head: &mut Head<'_>,
        server: &Server<'_>,
    ) -> Option<(&str, &mut PendingReply)> {
        let mut slots = self.slots.iter_mut();
        let slot = slots.find(
            |slot| matches!(slot.pending.standing, ReplyState::Deferred(held) if held == ticket),
        )?;
        head.only_id(slot.id_length);
        head.envelope
            .set(Member::ProgressToken, slot.id_length..slot.text.len());
        head.client.set(slot.client);
        head.entry.set(
            server
                .tools
                .iter()
                .position(|tool| hash(tool.name()) == slot.tool),
        );
        Some((&slot.text, &mut slot.pending))
    }

    fn cancel(&mut self, id: Option<Value<'_>>) {
        for slot in &mut self.slots {
            if id.is_none_or(|id| same_id(id, Slot::<ID>::id(&slot.text, slot.id_length))) {
                slot.pending.standing = match slot.pending.standing {
                    ReplyState::Deferred(ticket) | ReplyState::Cancelled(ticket) => {
                        ReplyState::Cancelled(ticket)
                    }
                    ReplyState::Settled | ReplyState::Owed(_) => ReplyState::Settled,
                };
            }
        }
    }

    fn has_cancelled(&self) -> bool {
        self.used()
            .any(|slot| matches!(slot.pending.standing, ReplyState::Cancelled(_)))
    }

    fn take_cancelled(&mut self) -> Option<Ticket> {
        self.reach = self
            .slots
            .iter()
            .take(self.reach)
            .rposition(|slot| !slot.is_free())
            .map_or(0, |last| last + 1);
        self.slots.iter_mut().take(self.reach).find_map(|slot| {
            let ReplyState::Cancelled(ticket) = slot.pending.standing else {
                return None;
            };
            slot.pending.standing = ReplyState::Settled;
            Some(ticket)
        })
    }

    fn in_flight(&self) -> usize {
        self.used()
            .filter(|slot| matches!(slot.pending.standing, ReplyState::Deferred(_)))
            .count()
    }

    fn close(&mut self) {
        for slot in &mut self.slots {
            if let ReplyState::Deferred(_) = slot.pending.standing {
                slot.pending = PendingReply::owing(&CLOSING);
            }
        }
    }

    fn has_duty(&self) -> bool {
        self.used().any(|slot| slot.pending.owed().is_some())
    }

    fn duty(&mut self) -> Option<Duty<'_>> {
        self.slots.iter_mut().take(self.reach).find_map(|slot| {
            Some((
                Slot::<ID>::id(&slot.text, slot.id_length),
                slot.pending.owed()?.plain(),
                &mut slot.pending,
            ))
        })
    }
}
