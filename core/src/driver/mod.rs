//! The engine on a stream. Each macro here is expanded twice: once blocking and once async.

#[macro_use]
mod connection;
#[macro_use]
mod handler;
#[macro_use]
mod reply;
#[macro_use]
mod stream;
#[macro_use]
mod transmit;

pub mod asynch;
pub mod blocking;
#[cfg(feature = "tasks")]
mod detached;
mod duplex;
mod early_errors;
mod messages;
mod one_run;
mod prelude;
mod tables;
#[cfg(any(feature = "embassy-usb", feature = "usbd-serial"))]
pub mod usb;

#[cfg(feature = "tasks")]
pub use detached::Detached;
pub use duplex::Duplex;
pub use early_errors::EarlyErrors;
pub use messages::{Messages, Part};
pub use tables::Tables;
