//! What is kept of a session, and of a request whose response is open.
//!
//! An empty slot is all zeros, so that a `static` table takes no flash.

use super::entries::Entries;
use crate::server::client::Client;
use crate::server::methods::subscriptions::Lists;
use crate::server::tables::hub::{AnyHub, Change};
use crate::wire::Revision;
use core::task::Waker;

/// As it is written in `Mcp-Session-Id`: 128 random bits in hexadecimal.
pub(crate) type SessionId = [u8; 32];

/// Its row holds the principal, and then the subscribed URIs. Those that changed are marked.
pub(super) struct SessionSlot {
    pub(super) is_live: bool,
    pub(super) id: SessionId,
    pub(super) client: Client,
    pub(super) last_used_ms: u64,
    pub(super) used: usize,
    /// How many announcements have been collected.
    pub(super) seen: usize,
    /// The lists that the server has, and those of them that changed.
    pub(super) lists: Lists,
    pub(super) changed_lists: Lists,
    /// The request that changes are sent on.
    pub(super) stream: Option<usize>,
    /// The block of question numbers that was given out last.
    pub(super) block: usize,
}

impl SessionSlot {
    pub(super) const EMPTY: Self = Self {
        is_live: false,
        id: [0; 32],
        client: Client::new(Revision::V2024_11_05, None),
        last_used_ms: 0,
        used: 0,
        seen: 0,
        lists: 0,
        changed_lists: 0,
        stream: None,
        block: 0,
    };

    pub(super) fn entries<'a>(&'a mut self, bytes: &'a mut [u8]) -> Entries<'a> {
        let used = &mut self.used;
        Entries { bytes, used }
    }

    /// Notes what has been announced since the last call: everything, if some of it was lost.
    pub(super) fn collect_changes(&mut self, bytes: &mut [u8], hub: &dyn AnyHub) {
        let seen = core::mem::replace(&mut self.seen, hub.announced());
        let count = self.seen.wrapping_sub(seen);
        if count == 0 {
            return;
        }
        let has_changed = |wanted| {
            let mut digests = (0..count).map(|place| hub.digest(seen.wrapping_add(place)));
            digests.any(|digest| digest.is_none_or(|digest| digest == wanted))
        };
        for list in 0..3 {
            self.changed_lists |= self.lists & Lists::from(has_changed(list)) << list;
        }
        let (mut uris, mut entry) = (self.entries(bytes), 0);
        while let Some(next) = uris.after(entry) {
            entry = next;
            if has_changed(Change::Resource(uris.text(entry)).digest()) {
                uris.set_mark(entry, true);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Free,
    /// A POST that the application is serving.
    Call,
    /// A GET.
    Stream,
    // In these, the request belongs to no session any more, and waits for its connection to end it.
    Cancelled,
    SessionEnded,
    /// A response to one of its questions did not fit.
    Overflowed,
}

/// A call's row holds its id, and then the id and the result of each response that has come for it.
pub(super) struct RequestSlot {
    pub(super) state: State,
    pub(super) session: usize,
    /// The block of numbers that its questions have.
    pub(super) block: usize,
    pub(super) used: usize,
    pub(super) waker: Option<Waker>,
    pub(super) needs_waking: bool,
}

impl RequestSlot {
    pub(super) const EMPTY: Self = Self {
        state: State::Free,
        session: 0,
        block: 0,
        used: 0,
        waker: None,
        needs_waking: false,
    };

    pub(super) fn entries<'a>(&'a mut self, bytes: &'a mut [u8]) -> Entries<'a> {
        let used = &mut self.used;
        Entries { bytes, used }
    }

    pub(super) fn is_in(&self, session: usize) -> bool {
        matches!(self.state, State::Call | State::Stream) && self.session == session
    }

    pub(super) fn interrupt(&mut self, state: State) {
        (self.state, self.needs_waking) = (state, true);
    }
}
