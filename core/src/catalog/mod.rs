//! What a server offers.

mod cache;
mod completion;
mod icon;
mod label;
pub(crate) mod page;
mod prompt;
pub(crate) mod resource;
mod server;
pub(crate) mod tool;
mod uri_template;

pub use cache::Cache;
pub use icon::Icon;
pub use prompt::{Argument, Prompt};
pub use resource::{Resource, Template};
pub use server::Server;
pub use tool::{Tool, Tools};
