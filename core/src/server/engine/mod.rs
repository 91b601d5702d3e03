//! The state of one link, and what it does next. No I/O happens here.

#[doc(hidden)]
pub mod bindings;
mod checked;
#[cfg(feature = "http")]
mod http;
mod input;
#[cfg(all(feature = "http", feature = "legacy"))]
mod sessions;
mod state;
mod step;
#[cfg(feature = "tasks")]
mod tasks;

pub(crate) use input::{is_hangup, may_lose_bytes};
pub use state::{Buffers, Engine};
pub(crate) use step::Scope;
