//! Multi round-trip requests: a handler asks, the client answers, and the handler runs again.

mod ask;
pub(crate) mod elicited;
pub(crate) mod question;
#[cfg(feature = "sealed-state")]
mod seal;

pub use ask::Ask;
pub use elicited::Elicited;
pub use question::Question;
#[cfg(feature = "sealed-state")]
pub use seal::Seal;
