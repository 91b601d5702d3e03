//! Streamable HTTP on any byte stream, such as a TCP socket.
//!
//! [`Engine::http`] takes the place of [`Engine::new`]. The connection and the handlers are the same
//! as on lines, blocking or async. An engine serves one socket, and one request at a time: give
//! each socket its own, and let them share a [`Hub`](crate::Hub).
//!
//! ```
//! use picomcp::asynch::Connection;
//! use picomcp::http::Endpoint;
//! use picomcp::{Buffers, Engine, Error, Server, Tools};
//!
//! #[derive(Tools)]
//! enum Calculator {
//!     /// Adds two integers.
//!     Add { a: i32, b: i32 },
//! }
//!
//! static SERVER: Server = Server::new("calculator", "1.0.0").tools(Calculator::LIST);
//! static ENDPOINT: Endpoint = Endpoint::new("/mcp").hosts(&["calculator.local"]);
//!
//! /// Close the socket when this returns.
//! async fn run(socket: impl embedded_io_async::Read + embedded_io_async::Write) -> Result<(), Error> {
//!     let buffers = Buffers { frame: &mut [0; 1024], output: &mut [0; 64], scratch: &mut [] };
//!     let mut mcp = Connection::new(socket, Engine::http(buffers, &ENDPOINT));
//!     mcp.serve::<Calculator>(&SERVER, async |tool, reply| match tool {
//!         Calculator::Add { a, b } => reply.send(i64::from(a) + i64::from(b)).await,
//!     })
//!     .await
//! }
//! ```
//!
//! TLS, OAuth, rate limits and timeouts are the application's.

mod endpoint;
mod fault;
mod gate;
mod head;
mod intake;
mod mirror;
mod response;

pub use endpoint::{Endpoint, Token};
pub use intake::Http;
pub use mirror::{Mismatch, check_headers};

use crate::server::engine::clamp;
use crate::{Buffers, Engine};
use response::Responder;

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
        self.framing().keep_alive()
    }
}

/// What follows `prefix`, in whatever case that is written.
fn after<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    is(start, prefix).then_some(rest)
}

/// Whether `text` is `word`, in whatever case. One copy serves every name, to save flash.
#[inline(never)]
fn is(text: &[u8], word: &str) -> bool {
    text.eq_ignore_ascii_case(word.as_bytes())
}

/// What stands before the first `separator` and after it. Without one, all stands before.
fn split(text: &[u8], separator: u8) -> (&[u8], &[u8]) {
    let at = crate::json::search::byte(text, 0, separator);
    (
        text.get(..at).unwrap_or_default(),
        text.get(at + 1..).unwrap_or_default(),
    )
}
