//! Calls of legacy clients that wait for responses to the server's own requests.
//!
//! When the last response has come, the call is served again like any other frame.

mod records;
mod space;
mod table;

#[cfg(feature = "http")]
pub(crate) use space::FIRST_QUESTION;
pub(crate) use space::{Lent, ParkingSpace};
pub use table::Parking;
