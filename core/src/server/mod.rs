//! Bytes in, events out, replies in, bytes out. No I/O and no clock.

pub(crate) mod client;
mod deprecated;
mod dispatch;
pub(crate) mod engine;
mod error;
pub(crate) mod frame;
pub mod kind;
pub(crate) mod methods;
pub(crate) mod reply;
pub(crate) mod request;
pub(crate) mod tables;
pub(crate) mod turn;

pub use crate::catalog::{Argument, Cache, Icon, Prompt, Resource, Server, Template, Tool, Tools};
pub use crate::transport::Transport;
pub use crate::transport::lines::Lines;
pub use client::Capability;
#[cfg(feature = "deprecated-logging")]
#[allow(deprecated)]
pub use deprecated::logging::Log;
pub use engine::{Buffers, Engine};
pub use error::Error;
#[cfg(feature = "sealed-state")]
pub use reply::input::Seal;
pub use reply::input::{Ask, Elicited, Question};
pub use reply::{
    Answer, Content, Contents, Failure, Message, NotFound, Notice, Progress, RpcError, Structured,
    Suggestions, Text,
};
pub use request::Request;
pub use tables::calls::{Calls, Ticket};
pub use tables::hub::{Change, Hub};
#[cfg(feature = "legacy")]
pub use tables::parking::Parking;
pub use tables::subscriptions::Subscriptions;
