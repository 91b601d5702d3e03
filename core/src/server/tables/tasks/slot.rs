//! The state of one task.

use crate::json::search;
use crate::server::client::CapabilitySet;
use crate::server::pending::Ticket;
use crate::wire::ErrorCode;

/// What a task has come to, and what its body then holds.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)] // An empty table is all zeros, and so takes no flash.
pub(super) enum Status {
    /// Nothing.
    Cancelled,
    /// The responses of the last round, if there was one. See [`super::input`].
    Working,
    /// The questions of this round, and the responses so far.
    InputRequired,
    /// The members of the result. If they begin with a comma, the first are those of its `_meta`.
    Completed,
    /// The error, from the inside of its message on.
    Failed(ErrorCode),
    /// Nothing: the answer did not fit.
    TooLarge,
    /// Nothing: the answer was begun and not finished.
    Unfinished,
}

/// The memory of one task in a [`TaskTable`](crate::TaskTable).
#[derive(Clone, Copy)]
pub struct TaskSlot {
    pub(super) status: Status,
    /// Whether the application has yet to hear that the task has its responses, or has ended.
    pub(super) has_event: bool,
    pub(super) capabilities: CapabilitySet,
    pub(super) ticket: Ticket,
    pub(super) id: [u32; 4],
    pub(super) created: u64,
    pub(super) updated: u64,
    /// From then on the slot is free.
    pub(super) expires: u64,
    /// How many rounds of questions there have been.
    pub(super) round: u32,
    /// Changes with the body, so that a link can tell that its copy is out of date.
    pub(super) version: u32,
    /// The tool's name, and where it was in the list.
    pub(super) name_hash: u32,
    pub(super) entry: usize,
    /// The text holds the principal, the body and the status message.
    pub(super) principal_end: usize,
    pub(super) body_end: usize,
    pub(super) message_end: usize,
}

impl TaskSlot {
    /// A slot that holds no task.
    pub const EMPTY: Self = Self {
        status: Status::Cancelled,
        has_event: false,
        capabilities: 0,
        ticket: Ticket([0; 2]),
        id: [0; 4],
        created: 0,
        updated: 0,
        expires: 0,
        round: 0,
        version: 0,
        name_hash: 0,
        entry: 0,
        principal_end: 0,
        body_end: 0,
        message_end: 0,
    };

    /// Whether the application still has to answer.
    pub(super) fn is_open(&self) -> bool {
        matches!(self.status, Status::Working | Status::InputRequired)
    }

    /// The id as the client knows it.
    pub(super) fn hex_id(&self) -> [u8; 32] {
        let mut text = [0; 32];
        let id = bytemuck::bytes_of(&self.id);
        for (pair, byte) in text.as_chunks_mut().0.iter_mut().zip(id) {
            *pair = [byte >> 4, byte & 0xf]
                .map(|digit| digit + if digit < 10 { b'0' } else { b'a' - 10 });
        }
        text
    }

    /// Compares every byte, so that the time does not tell how much of a guess is right.
    pub(super) fn has_id(&self, id: &str) -> bool {
        let own = self.hex_id();
        let pairs = own.iter().zip(id.as_bytes());
        id.len() == own.len()
            && pairs.fold(0, |all, (a, b)| core::hint::black_box(all | a ^ b)) == 0
    }

    /// Moves on to `status` with that `body`, unless there is no room for it in the row's `text`.
    pub(super) fn set(&mut self, status: Status, body: &[u8], text: &mut [u8]) -> Option<()> {
        let end = self.principal_end + body.len();
        search::copy(text.get_mut(self.principal_end..end)?, body);
        (self.body_end, self.message_end) = (end, end);
        (self.status, self.version) = (status, self.version.wrapping_add(1));
        // Only an answer that arrived as it was meant needs no event.
        self.has_event = !matches!(status, Status::Completed | Status::InputRequired);
        Some(())
    }

    /// Ends an open task in a `status` that has no body.
    pub(super) fn end(&mut self, status: Status) {
        if self.is_open() {
            (self.body_end, self.message_end) = (self.principal_end, self.principal_end);
            (self.status, self.has_event) = (status, true);
            self.version = self.version.wrapping_add(1);
        }
    }
}
