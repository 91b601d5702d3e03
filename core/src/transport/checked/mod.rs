//! The checked serial link, which `docs/link.md` specifies.
//!
//! It is a layer under [`Lines`](crate::Lines). The receiver verifies each piece of the input and
//! hands on its text, and the sender cuts the lines that the engine writes into pieces.

mod dictionary;
mod format;
pub(crate) mod receiver;
pub(crate) mod sender;
