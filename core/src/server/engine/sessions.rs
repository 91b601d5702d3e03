//! The engine on HTTP with sessions.

use super::{Buffers, Engine};
use crate::server::sessions::{Exchange, HttpWithSessions};
use crate::server::tables::hub::Hub;
use crate::server::tables::platform::Platform;
use crate::server::tables::sessions::Sessions;
use crate::transport::clamp;
use crate::transport::http::endpoint::Endpoint;
use crate::transport::http::receiver::Http;

impl<'b> Engine<'b, HttpWithSessions<'b>> {
    /// Like [`http`](Engine::http), but gives each legacy client one of the `sessions`. Other
    /// clients are served as there.
    ///
    /// The engine's own tables decide the rest: [`calls`](Self::calls) can be cancelled,
    /// [`parking`](Self::parking) lets handlers ask, and with [`subscriptions`](Self::subscriptions)
    /// a GET hears what is announced at `hub`. What other connections leave for this one comes
    /// through `next`, so a blocking connection must [poll](crate::blocking::Connection::poll).
    pub fn http_with_sessions<
        const SESSIONS: usize,
        const OPEN: usize,
        const URIS: usize,
        const RESPONSES: usize,
        const CHANGES: usize,
        const WAITERS: usize,
    >(
        buffers: Buffers<'b>,
        endpoint: &'b Endpoint<'b>,
        sessions: &'b Sessions<impl Platform, SESSIONS, OPEN, URIS, RESPONSES>,
        hub: &'b Hub<CHANGES, WAITERS>,
    ) -> Self {
        Self::on(
            HttpWithSessions(Http::new(clamp(buffers.frame), endpoint)),
            Exchange::new(sessions, hub),
            buffers.output,
            buffers.scratch,
        )
    }

    /// Call this when the connection has been quiet for a while, as on [plain HTTP](Engine::http).
    /// It sends a comment on an open response, or else returns `false`.
    pub fn keep_alive(&mut self) -> bool {
        self.output.framing.keep_alive()
    }
}
