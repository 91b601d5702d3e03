//! What a handler can send. Each is checked in full before its first byte goes out.

mod answer;
pub(crate) mod call;
mod content;
mod failure;
pub(crate) mod input;
mod progress;
mod prompt;
mod read;
pub(crate) mod stream;
pub(crate) mod structured;
mod suggestions;
pub(crate) mod text;

pub use answer::Answer;
pub use content::Content;
pub use failure::{Failure, RpcError};
pub use progress::{Notice, Progress};
pub use prompt::Message;
pub use read::{Contents, NotFound};
pub use structured::Structured;
pub use suggestions::Suggestions;
pub use text::Text;
