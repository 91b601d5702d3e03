//! Serves [`picomcp`] on stdin and stdout.
//!
//! ```no_run
#![doc = include_str!("../examples/greeter.rs")]
//! ```
//!
//! For resources, prompts, slow calls or announcements, see [`Stdio`]. The feature `tokio` adds async
//! handlers, `schemars` types whose schemas come from that crate, `tasks` the tasks extension, and
//! `http` a URL in place of stdio.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "tokio")]
mod asynch;
mod deferred;
#[cfg(feature = "schemars")]
mod generated;
mod handle;
#[cfg(feature = "http")]
pub mod http;
mod memory;
mod output;
mod session;
mod stdio;
#[cfg(feature = "tasks")]
mod tasks;
mod uploads;
mod worker;

#[cfg(feature = "tokio")]
pub use asynch::Context;
#[cfg(feature = "schemars")]
pub use generated::Schemars;
pub use handle::Handle;
pub use output::Output;
pub use stdio::Stdio;

use picomcp::{Error, Server, Tools, blocking, kind};

/// What the application has to do.
pub type Event<'a> = blocking::Event<'a, Output>;

/// The means to answer one request.
pub type Reply<'a, K = kind::Call> = blocking::Reply<'a, K, Output>;

/// Serves the tools of `S` until stdin ends or stdout is closed.
pub fn serve<S: Tools>(
    server: &Server<'_>,
    handler: impl for<'a> FnMut(S::Call<'a>, Reply<'a>) -> Result<(), Error>,
) -> std::io::Result<()> {
    Stdio::new().serve::<S>(server, handler)
}
