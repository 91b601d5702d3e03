//! Calls a server's handlers on the host, through the real engine. Make it a dev-dependency.
//!
//! ```
//! use picomcp::{Server, Tools};
//! use picomcp_test::{Client, json};
//!
//! #[derive(Tools)]
//! enum Calculator {
//!     /// Adds two integers.
//!     Add { a: u8, b: u8 },
//! }
//!
//! static SERVER: Server = Server::new("calculator", "1.0.0").tools(Calculator::LIST);
//!
//! let mut client = Client::from_fn::<Calculator>(&SERVER, |tool, reply| match tool {
//!     Calculator::Add { a, b } => reply.send(u16::from(a) + u16::from(b)),
//! });
//! assert_eq!(client.call("add", json!({"a": 2, "b": 3})).text(), "5");
//! assert!(client.call("add", json!({"a": 2})).failure().contains("`b`: missing"));
//! ```
//!
//! Whatever a test cannot have meant, such as a question that has no answer ready, is a panic.

#![warn(missing_docs)]

mod client;
mod drive;
mod outcome;
mod pipe;

pub use client::{Call, Client};
pub use outcome::Outcome;
pub use pipe::Pipe;
pub use serde_json::{Value, json};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/testing.md")]
struct Manual;
