//! What is remembered of a client between its frames.

pub(super) mod calls;
pub(super) mod hub;
#[cfg(feature = "legacy")]
pub(super) mod parking;
#[cfg(any(feature = "tasks", all(feature = "http", feature = "legacy")))]
pub(super) mod platform;
mod rows;
#[cfg(all(feature = "http", feature = "legacy"))]
pub(super) mod sessions;
mod set;
pub(super) mod subscriptions;
mod table;
#[cfg(feature = "tasks")]
pub(super) mod tasks;

pub(crate) use set::{Slot, Tables};
pub(crate) use table::{CANNOT_DEFER, Table};
