//! MCP messages as borrowed views.

mod code;
pub(crate) mod envelope;
mod revision;

pub use code::ErrorCode;
pub use revision::Revision;
