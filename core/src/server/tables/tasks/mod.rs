//! Deferred calls that outlive their connection: the extension `io.modelcontextprotocol/tasks`.
//!
//! All links share one table, which is only ever held inside a critical section. A link therefore
//! copies a task out before it reads or sends it, and copies an answer in once that is whole.

mod date;
mod input;
mod link;
mod resumer;
mod shared;
mod slot;
mod snapshot;
mod storage;

pub use link::{TaskCallTable, TaskCalls};
pub(crate) use resumer::Resumer;
pub use slot::TaskSlot;
pub use storage::{TaskTable, Tasks};
