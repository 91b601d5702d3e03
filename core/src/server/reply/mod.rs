//! What a handler can send. Each is checked in full before its first byte goes out.

mod annotations;
mod answer;
pub(crate) mod call;
mod content;
mod decimal;
mod failure;
pub(crate) mod input;
mod meta;
mod progress;
mod prompt;
mod read;
pub(crate) mod stream;
pub(crate) mod structured;
mod suggestions;
#[cfg(feature = "tasks")]
mod tasks_required;
pub(crate) mod text;
#[cfg(feature = "alloc")]
mod tool_result;

pub use annotations::Annotations;
pub use answer::Answer;
pub use content::Content;
pub use decimal::Decimal;
pub use failure::{Failure, RpcError};
pub use meta::WithMeta;
pub use progress::{Notice, Progress};
pub use prompt::Message;
pub use read::{Contents, NotFound};
pub use structured::{Structured, WithContent};
pub use suggestions::Suggestions;
#[cfg(feature = "tasks")]
pub use tasks_required::TasksRequired;
pub use text::{Text, join};
#[cfg(feature = "alloc")]
pub use tool_result::ToolResult;
