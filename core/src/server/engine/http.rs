//! The engine on HTTP.

use super::{Buffers, Engine};
use crate::server::outcome::Outcome;
use crate::server::request::Request;
use crate::server::tables::Tables;
use crate::server::transport::Transport;
use crate::transport::clamp;
use crate::transport::http::endpoint::Endpoint;
use crate::transport::http::fault::Fault;
use crate::transport::http::receiver::Http;
use crate::transport::http::response::Responder;

impl<'b> Engine<'b, Http<'b>> {
    /// An engine for one HTTP connection. The frame buffer holds a request's body together with
    /// its `Mcp-` headers, and each other header line that is read.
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
    /// proxies from timing out and shows whether the client is still there, unless it takes only
    /// JSON. With nothing open this returns `false`: the socket is idle, and can be closed.
    pub fn keep_alive(&mut self) -> bool {
        self.output.framing.keep_alive()
    }
}

#[allow(private_interfaces, reason = "the hooks are no part of the API")]
impl<'b> Transport<'b> for Http<'b> {
    /// Refuses a subscription to a client that takes no stream.
    #[inline(always)]
    fn after_dispatch<'a>(
        responder: &mut Responder<'b>,
        request: &Request<'a>,
        tables: Option<&mut Tables<'_>>,
        outcome: &mut Outcome<'a>,
    ) {
        if let Some(tables) = tables
            && matches!(outcome, Outcome::Send(_))
            && !responder.terms.takes_events
        {
            tables.cancel(Some(request.id()));
            let (status, refusal) = Fault::Accept.refusal(0, "");
            (responder.status, *outcome) = (Some(status), Outcome::Refuse(refusal));
        }
    }
}
