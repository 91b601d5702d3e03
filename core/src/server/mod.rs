//! Bytes in, events out, replies in, bytes out. No I/O and no clock.

pub(crate) mod answer;
pub(crate) mod builtin;
mod calls;
pub(crate) mod catalog;
mod client;
mod deprecated;
mod dispatch;
pub(crate) mod engine;
mod error;
pub(crate) mod frame;
mod handshake;
mod hub;
mod input;
pub mod kind;
mod lines;
pub(crate) mod methods;
pub(crate) mod output;
#[cfg(feature = "legacy")]
mod parking;
mod peer;
mod request;
mod subscriptions;
pub(crate) mod transport;
pub(crate) mod turn;

pub use answer::{
    Answer, Content, Contents, Failure, Message, NotFound, Notice, Progress, RpcError, Structured,
    Suggestions, Text,
};
pub use calls::{Calls, Ticket};
pub use catalog::{Argument, Cache, Icon, Prompt, Resource, Server, Template, Tool, Tools};
pub use client::Capability;
#[cfg(feature = "deprecated-logging")]
#[allow(deprecated)]
pub use deprecated::logging::Log;
pub use engine::{Buffers, Engine};
pub use error::Error;
pub use hub::{Change, Hub};
#[cfg(feature = "sealed-state")]
pub use input::Seal;
pub use input::{Ask, Elicited, Question};
pub use lines::Lines;
#[cfg(feature = "legacy")]
pub use parking::Parking;
pub use request::Request;
pub use subscriptions::Subscriptions;
pub use transport::Transport;
