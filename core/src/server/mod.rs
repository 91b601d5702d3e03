//! Messages in, events out, replies in, messages out. No I/O and no clock.

mod client;
pub(crate) mod context;
mod definition;
mod deprecated;
mod dispatch;
pub(crate) mod engine;
mod error;
pub(crate) mod frame;
pub mod kind;
#[cfg(feature = "http")]
pub(crate) mod mcp_headers;
mod methods;
pub(crate) mod outcome;
mod page;
pub(crate) mod pending;
mod refusals;
pub(crate) mod reply;
mod request;
mod router;
#[cfg(all(feature = "http", feature = "legacy"))]
pub(crate) mod sessions;
mod tables;
mod transport;
mod uploads;

pub use client::Capability;
pub use definition::Server;
#[cfg(feature = "deprecated-logging")]
#[allow(deprecated)]
pub use deprecated::logging::Log;
#[doc(hidden)]
pub use engine::bindings as __bindings;
pub use engine::{Buffers, Engine};
pub use error::Error;
pub use pending::Ticket;
#[cfg(feature = "alloc")]
pub use reply::ToolResult;
#[cfg(feature = "sealed-state")]
pub use reply::input::Seal;
pub use reply::input::{Ask, Elicited, Question};
pub use reply::{
    Annotations, Answer, Content, Contents, Decimal, Failure, Message, NotFound, Notice, Progress,
    RpcError, Structured, Suggestions, Text, WithContent, WithMeta, join,
};
pub use request::Request;
pub use tables::calls::{CallSlot, CallTable, Calls};
pub use tables::hub::{Change, Hub};
#[cfg(feature = "legacy")]
pub use tables::parking::Parking;
#[cfg(any(feature = "tasks", all(feature = "http", feature = "legacy")))]
pub use tables::platform::Platform;
pub use tables::subscriptions::{StreamSlot, SubscriptionTable, Subscriptions, UriSlot};
pub use transport::Transport;
pub use uploads::{Upload, Uploads};
#[cfg(feature = "tasks")]
pub use {
    reply::TasksRequired,
    tables::tasks::{TaskCallTable, TaskCalls, TaskSlot, TaskTable, Tasks},
};
#[cfg(feature = "tasks")]
pub(crate) use {request::RequestInfo, tables::tasks::Resumer};
