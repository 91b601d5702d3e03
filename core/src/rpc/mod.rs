//! The rules of JSON-RPC as the engine applies them, for proxies that must agree with it.
//!
//! ```
//! use picomcp::rpc::{self, Kind};
//!
//! let mut line = *br#"{"jsonrpc":"2.0","id":1.0,"method":"tools/list","params":null}"#;
//! let message = rpc::parse(&mut line).unwrap();
//! assert_eq!((message.kind, message.method), (Kind::Request, "tools/list"));
//!
//! let mut line = *br#"{"id":7,"method":"tools/list"}"#;
//! let invalid = rpc::parse(&mut line).unwrap_err();
//! assert_eq!(invalid.to_string(), r#"`jsonrpc` must be "2.0""#);
//! assert_eq!(invalid.id().unwrap().to_string(), "7");
//! ```

pub(crate) mod envelope;
pub(crate) mod frame;
mod id;
mod message;
mod prune_rules;
pub(crate) mod pruner;
pub(crate) mod refusal;

pub use envelope::Kind;
pub use id::{is_id, same_id};
pub use message::{IdFinder, Invalid, Message, parse};
