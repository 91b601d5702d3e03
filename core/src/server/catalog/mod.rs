//! What a server offers.

mod icon;
mod tool;

pub use icon::Icon;
pub use tool::{Tool, Tools};
