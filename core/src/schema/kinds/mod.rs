//! Each kind of schema: its constructor, its check, its JSON and its part of a message.

mod array;
mod base64;
mod boolean;
mod choice;
mod float;
mod integer;
mod length;
mod members;
mod object;
mod raw;
mod string;
