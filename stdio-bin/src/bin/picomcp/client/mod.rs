//! `picomcp list`, `call` and `read`: any server, from the shell.

#![cfg_attr(
    not(all(feature = "list", feature = "call", feature = "read")),
    allow(dead_code, reason = "each command uses a part of it")
)]

mod arguments;
#[cfg(feature = "call")]
pub mod call;
mod failure;
mod handshake;
#[cfg(feature = "list")]
pub mod list;
mod options;
mod output;
mod pages;
mod progress;
mod prompts;
mod questions;
#[cfg(feature = "read")]
pub mod read;
mod rounds;
mod schema;
mod session;
mod text;
