//! USB serial ports (CDC-ACM) as streams for a [`blocking`](crate::blocking) or an
//! [`asynch`](crate::asynch) connection.
//!
//! | Feature | Stream | Connection |
//! | --- | --- | --- |
//! | `embassy-usb` | `CdcAcm` | Async |
//! | `usbd-serial` | `Serial` | Blocking |
//!
//! Both skip the empty packets that hosts send, and add one after a reply that fills its last
//! packet, which the host would otherwise hold back.
//!
//! The client has gone when the host closes the port (DTR falls) or resets the bus, as it does after
//! replugging. A host that never raises DTR is served too. The write under way and the next read
//! then fail with [`NotConnected`](embedded_io::ErrorKind::NotConnected), and the read after that
//! waits for a new client. `run` and `run_once` [reset](crate::Engine::reset) the engine on that
//! error, and any other loop must.
//!
//! A packet that the hardware already holds cannot be taken back. If the port is closed in the middle
//! of a reply, the next client may read up to 64 bytes of it, on a line of their own.

#[cfg(feature = "embassy-usb")]
mod embassy;
mod hangup;
#[cfg(feature = "usbd-serial")]
mod serial;

#[cfg(feature = "embassy-usb")]
pub use embassy::{CdcAcm, State};
#[cfg(feature = "usbd-serial")]
pub use serial::Serial;
