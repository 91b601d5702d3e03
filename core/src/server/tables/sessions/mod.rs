//! The sessions of legacy clients over HTTP, which all connections share.
//!
//! A client sends a call on one connection, and its cancellation or its response to a question on
//! another. The table takes those to the connection whose response is open.

mod entries;
mod shared;
mod slots;
mod storage;

pub(crate) use shared::{Delivery, Shared};
pub(crate) use slots::SessionId;
pub(crate) use storage::AnySessions;
pub use storage::Sessions;
