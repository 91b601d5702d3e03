//! The engine on HTTP.

use super::{Buffers, Engine};
use crate::transport::clamp;
use crate::transport::http::endpoint::Endpoint;
use crate::transport::http::receiver::Http;
use crate::transport::http::response::Responder;

impl<'b> Engine<'b, Http<'b>> {
    /// An engine for one HTTP connection. The frame buffer holds a request's body together with
    /// its `Mcp-` headers, and each other header line while it is read.
    ///
    /// The input ends when the connection is to be closed. [Reset](Self::reset) the engine before
    /// it serves another.
    pub fn http(buffers: Buffers<'b>, endpoint: &'b Endpoint<'b>) -> Self {
        Self::on(
            Http::new(clamp(buffers.frame), endpoint),
            Responder::default(),
            buffers.output,
            buffers.scratch,
        )
    }

    /// Call this when the connection has been quiet for a while.
    ///
    /// If a subscription or a deferred call is open, the next turn sends a comment, which keeps
    /// proxies from timing out and shows whether the client is still there. Otherwise this returns
    /// `false`: the client is idle, and the socket can be closed.
    pub fn keep_alive(&mut self) -> bool {
        self.output.framing.keep_alive()
    }
}
