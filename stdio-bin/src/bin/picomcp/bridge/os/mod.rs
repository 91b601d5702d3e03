//! What differs between systems: signals, and sharing a port with later bridges.

#[cfg(not(unix))]
mod portable;
#[cfg(unix)]
mod sharing;
#[cfg(unix)]
mod signals;

#[cfg(not(unix))]
pub use portable::{Sharing, Signals};
#[cfg(unix)]
pub use {sharing::Sharing, signals::Signals};
