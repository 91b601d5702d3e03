//! Streamable HTTP on any byte stream, such as a TCP socket.
//!
//! [`Engine::http`](crate::Engine::http) takes the place of [`Engine::new`](crate::Engine::new).
//! The connection and the handlers are the same as on lines, blocking or async. An engine serves one
//! socket, and one request at a time: give each socket its own, and let them share
//! a [`Hub`](crate::Hub).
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
//! With the feature `legacy`, `Sessions` let older clients cancel calls, be asked questions and hear
//! of changes. TLS, OAuth, rate limits and timeouts are the application's.

pub use crate::server::mcp_headers::{Mismatch, check_headers};
#[cfg(all(feature = "http", feature = "legacy"))]
pub use crate::server::sessions::{HttpWithSessions, Sessions};
pub use crate::transport::http::endpoint::{Endpoint, Token};
pub use crate::transport::http::receiver::Http;
#[doc(hidden)]
pub use crate::transport::http::verdict::Verdict as __Verdict;
