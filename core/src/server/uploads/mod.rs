//! Hands a streamed argument to the application in pieces, and then its call.

mod partial;
mod piece;
mod state;

pub use piece::Upload;
pub(crate) use state::Next;
pub use state::Uploads;
