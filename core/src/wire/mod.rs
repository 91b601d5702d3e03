//! Every message of MCP 2026-07-28, in both directions, as a borrowed view.
//!
//! [`Message`] classifies a frame. Each view has `parse`, public fields, `new` for its required
//! members and a setter for each other one. It is written by an [`Encoder`](crate::json::Encoder),
//! and displays as JSON. Types have the names that the schema gives them, except that a request or
//! notification is a variant of [`RequestParams`] or [`NotificationParams`].
//!
//! ```
//! use picomcp::wire::*;
//!
//! let arguments = [("pin", 4.into())];
//! let call = CallToolRequestParams::new("read_pin")
//!     .arguments(&arguments)
//!     .meta(RequestMeta::modern(ClientCapabilities::new()));
//! let line = Request::new(1, RequestParams::CallTool(call)).to_string();
//! assert!(line.contains(r#""name":"read_pin","arguments":{"pin":4}"#));
//!
//! let mut reply = *br#"{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"high"}]}}"#;
//! let Message::Result(response) = Message::parse(picomcp::json::parse(&mut reply)?)? else {
//!     panic!("not a result");
//! };
//! let result = CallToolResult::parse(response.result)?;
//! assert!(matches!(result.content.iter().next(), Some(ContentBlock::Text(block)) if block.text == "high"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The warnings are for users of the deprecated types, not for their definitions.
#![allow(deprecated)]
// There is no heap to box a large variant on.
#![allow(clippy::large_enum_variant)]

#[macro_use]
mod macros;

mod any;
mod capabilities;
mod code;
mod content;
mod elicitation;
pub(crate) mod envelope;
mod error;
mod failure;
mod input;
mod input_response;
mod items;
mod list;
mod message;
mod meta;
mod method;
mod notifications;
mod object;
mod prompts;
mod resources;
mod revision;
#[cfg(feature = "tasks")]
mod tasks;
mod tools;
mod view;

// Every item in a deprecated module inherits the attribute.
#[cfg(feature = "deprecated-logging")]
#[deprecated(
    note = "Logging is deprecated (earliest removal 2027-07-28). Log to stderr, or use OpenTelemetry"
)]
mod logging;
#[cfg(feature = "deprecated-roots")]
#[deprecated(
    note = "Roots is deprecated (earliest removal 2027-07-28). Take paths from tool arguments, resource URIs or configuration"
)]
mod roots;
#[cfg(feature = "deprecated-sampling")]
#[deprecated(
    note = "Sampling is deprecated (earliest removal 2027-07-28). Call a model provider's API yourself"
)]
mod sampling;

pub use any::{Json, Object};
pub use capabilities::*;
pub use code::ErrorCode;
pub use content::*;
pub use elicitation::*;
pub use error::{Cause, ParseError};
pub use failure::*;
pub use input::*;
pub use input_response::*;
pub use list::{List, Map};
#[cfg(feature = "deprecated-logging")]
pub use logging::*;
pub use message::*;
pub use meta::*;
pub use method::*;
pub use notifications::*;
pub use object::Extra;
pub use prompts::*;
pub use resources::*;
pub use revision::Revision;
#[cfg(feature = "deprecated-roots")]
pub use roots::*;
#[cfg(feature = "deprecated-sampling")]
pub use sampling::*;
#[cfg(feature = "tasks")]
pub use tasks::*;
pub use tools::*;
pub use view::{ProgressToken, RequestId, View};
