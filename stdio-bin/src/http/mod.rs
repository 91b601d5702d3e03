//! Serves the same handlers over Streamable HTTP, on hyper. It needs the feature `http`.
//!
//! ```no_run
//! use picomcp::{Server, Tools};
//! use picomcp_stdio::Stdio;
//! use picomcp_stdio::http::{Endpoint, Listener};
//!
//! #[derive(Tools)]
//! enum Calculator {
//!     /// Adds two integers.
//!     Add { a: i32, b: i32 },
//! }
//!
//! static SERVER: Server = Server::new("calculator", "1.0.0").tools(Calculator::LIST);
//!
//! let listener = Listener::bind(([127, 0, 0, 1], 8080), Endpoint::new("/mcp"))?;
//! println!("{}", listener.url());
//! Stdio::new().http(listener).serve::<Calculator>(&SERVER, |tool, reply| match tool {
//!     Calculator::Add { a, b } => reply.send(i64::from(a) + i64::from(b)),
//! })?;
//! # Ok::<(), std::io::Error>(())
//! ```

// One thread speaks HTTP. To the server behind it, which may be a bridge, each request or legacy
// session is a client on lines of its own: a link.
mod connections;
pub(crate) mod engines;
mod gateway;
mod head;
mod idle;
mod link;
mod listener;
mod message;
mod params;
mod response;
mod sessions;
#[cfg(test)]
mod timeouts;

#[doc(hidden)]
pub use link::{Line, Replies, Traffic};
pub use listener::Listener;
pub use picomcp::http::{Endpoint, Token};
