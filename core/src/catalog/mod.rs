//! What a server offers: data, and its JSON form.

mod cache;
mod icon;
mod identity;
pub(crate) mod label;
mod listing;
pub(crate) mod paging;
mod prompt;
mod raw_object;
mod resource;
mod tool;
pub(crate) mod uri_template;

pub use cache::Cache;
pub use icon::Icon;
pub(crate) use listing::{Catalog, Feature};
pub use prompt::{Argument, Prompt};
pub use raw_object::RawObject;
pub use resource::{Resource, Template};
pub use tool::{Tool, Tools};
