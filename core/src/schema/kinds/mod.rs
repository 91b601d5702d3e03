//! Each kind of schema: its constructor, its check, its JSON and its part of a message.

mod any;
mod array;
mod base64;
mod boolean;
mod choice;
mod float;
pub(super) mod integer;
mod length;
#[cfg(feature = "alloc")]
mod map;
mod members;
pub(super) mod object;
pub(super) mod raw;
mod scalar;
mod string;
mod tuple;
pub(super) mod union;
