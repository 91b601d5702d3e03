//! HTTP with sessions: a transport around the plain one, so that other programs pay nothing.

mod exchange;
mod transport;

pub use super::tables::sessions::Sessions;
pub use exchange::Exchange;
pub use transport::HttpWithSessions;
