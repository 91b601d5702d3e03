//! Lets a handler answer a task as it would a deferred call. What it sends goes into the table.

use super::input::Updated;
use super::shared::SharedTasks;
use super::slot::Status;
use super::snapshot::Snapshot;
use super::storage::{AnyTasks, Tasks};
use crate::catalog::Catalog;
use crate::json::{Encode, Encoder, Value, search};
use crate::rpc::frame::Purpose;
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use crate::server::client::{Client, IN_TASK};
use crate::server::pending::{PendingReply, ReplyState, Ticket};
use crate::server::request::RequestInfo;
use crate::server::tables::calls::find_tool;
use crate::server::tables::platform::Platform;
use crate::server::tables::table::Resumed;
use crate::transport::Piece;
use crate::transport::output::TaskSink;
use crate::wire::Revision;
use crate::wire::envelope::Member;

static RESPONSES_TOO_LARGE: ErrorTemplate =
    ErrorTemplate::bad_params("the responses are too large to keep: the limit in bytes is ");

/// Two buffers, since an answer may borrow from the responses while it is written.
pub(crate) struct Resumer<'h, B> {
    pub(super) snapshot: Snapshot<B>,
    draft: Draft<'h, B>,
    /// The answer to the task that was resumed last.
    pending: PendingReply,
}

impl<'h, const BYTES: usize> Resumer<'h, [u8; BYTES]> {
    pub(crate) const fn on<const TASKS: usize>(
        tasks: &'h Tasks<impl Platform, TASKS, BYTES>,
    ) -> Self {
        Self::new(&tasks.0, [0; BYTES], [0; BYTES])
    }
}

impl<'h, B: AsRef<[u8]> + AsMut<[u8]>> Resumer<'h, B> {
    pub(super) const fn new(table: &'h dyn AnyTasks, snapshot: B, draft: B) -> Self {
        Self {
            snapshot: Snapshot::new(snapshot),
            draft: Draft {
                tasks: SharedTasks::new(table),
                ticket: Ticket([0; 2]),
                length: None,
                buffer: draft,
            },
            pending: PendingReply::NONE,
        }
    }

    pub(super) fn has_event(&self) -> bool {
        self.pending.error().is_some() || self.draft.tasks.has_event()
    }

    /// The table, once an answer that was left unfinished has failed its task.
    pub(super) fn tasks(&mut self) -> &mut SharedTasks<'h> {
        self.fail_unfinished();
        &mut self.draft.tasks
    }

    pub(crate) fn fail_unfinished(&mut self) {
        if self.pending.error().is_some() {
            self.pending = PendingReply::NONE;
            self.draft.tasks.end(self.draft.ticket, Status::Unfinished);
        }
    }

    pub(super) fn load(&mut self, ticket: Ticket) -> Option<()> {
        self.fail_unfinished();
        self.snapshot.load(&mut self.draft.tasks, ticket)
    }

    /// Describes an open task in `info`. Its text is the principal, and then the parameters.
    pub(crate) fn resume(
        &mut self,
        ticket: Ticket,
        info: &mut RequestInfo<'_>,
        catalog: &Catalog<'_>,
    ) -> Option<Resumed<'_>> {
        self.load(ticket)?;
        let task = &self.snapshot.task;
        let end = match task.status {
            Status::Working => task.body_end,
            Status::InputRequired => task.principal_end,
            _ => return None,
        };
        info.only_id(0);
        info.envelope.set(Member::Params, task.principal_end..end);
        let capabilities = Some(task.capabilities | IN_TASK);
        info.client
            .set(Client::new(Revision::V2026_07_28, capabilities));
        info.entry
            .set(find_tool(catalog.tools, &[], task.name_hash, task.entry));
        (self.pending.state, self.pending.progress) = (ReplyState::Deferred(ticket), None);
        self.draft.ticket = ticket;
        Some(Resumed {
            text: self.snapshot.text(end),
            pending: &mut self.pending,
            sink: Some(&mut self.draft),
        })
    }

    /// Puts `responses` in place of the questions that they answer.
    pub(super) fn update(
        &mut self,
        ticket: Ticket,
        responses: Value<'_>,
    ) -> Result<(), Refusal<'static>> {
        // It starts again if another link has changed the task meanwhile.
        while self.load(ticket).is_some() && self.snapshot.task.status == Status::InputRequired {
            let too_large = RESPONSES_TOO_LARGE.at(self.snapshot.room);
            let updated = Updated {
                round: self.snapshot.round(),
                number: self.snapshot.task.round,
                responses,
            };
            let status = match updated.is_complete()? {
                true => Status::Working,
                false => Status::InputRequired,
            };
            let body = encode(&updated, self.draft.buffer.as_mut()).ok_or(too_large)?;
            let mut outcome = None;
            self.draft
                .tasks
                .with_task(ticket, &mut |slot, text, moment| {
                    if slot.version == self.snapshot.task.version {
                        outcome = Some(slot.set(status, body, text).ok_or(too_large));
                        moment.note_change(slot);
                    }
                });
            if let Some(outcome) = outcome {
                return outcome;
            }
        }
        Ok(())
    }
}

/// All of `value`, if it fits in `room`.
fn encode<'r>(value: &dyn Encode, room: &'r mut [u8]) -> Option<&'r [u8]> {
    let mut encoder = Encoder::new(value);
    let json = encoder.next_chunk(room).ok()??;
    matches!(encoder.next_chunk(&mut []), Ok(None)).then_some(json)
}

/// Collects a frame, and gives it to the task once it is whole. A task's frames have no opening.
struct Draft<'h, B> {
    tasks: SharedTasks<'h>,
    ticket: Ticket,
    /// `None` once the frame has outgrown the buffer.
    length: Option<usize>,
    buffer: B,
}

impl<B: AsRef<[u8]>> Draft<'_, B> {
    fn commit(&mut self, purpose: Purpose) {
        // The last brace is the frame's own.
        let body = self
            .length
            .and_then(|length| self.buffer.as_ref().get(..length.checked_sub(1)?));
        let status = match (purpose, body) {
            (Purpose::Error(code), _) => Status::Failed(code),
            (Purpose::ExtendedResult, Some(round @ [b'{', ..])) => {
                match search::starts_with(round, br#"{"inputResponses":{}"#) {
                    true => Status::Working,
                    false => Status::InputRequired,
                }
            }
            _ => Status::Completed,
        };
        self.tasks
            .with_task(self.ticket, &mut |slot, text, moment| {
                if !slot.is_open() {
                    return;
                }
                moment.note_change(slot);
                if purpose == Purpose::Unsolicited {
                    // Progress that does not fit is no reason to fail.
                    let room = text.get_mut(slot.body_end..).unwrap_or_default();
                    let message = body.filter(|message| message.len() <= room.len());
                    slot.message_end =
                        slot.body_end + search::copy(room, message.unwrap_or_default());
                    return;
                }
                slot.round = slot.round.wrapping_add(1);
                if body.and_then(|body| slot.set(status, body, text)).is_none() {
                    slot.end(Status::TooLarge);
                }
            });
    }
}

impl<B: AsRef<[u8]> + AsMut<[u8]>> TaskSink for Draft<'_, B> {
    fn put(&mut self, piece: Piece, body: &dyn Encode) {
        let start = if piece.first { Some(0) } else { self.length };
        self.length = start.and_then(|start| {
            Some(start + encode(body, self.buffer.as_mut().get_mut(start..)?)?.len())
        });
        if piece.last {
            self.commit(piece.purpose);
        }
    }
}
