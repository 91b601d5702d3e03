//! picomcp for C. `include/picomcp.h` is the interface, and documents every function here.
//!
//! This crate translates, and holds no protocol logic. Each `#[repr(C)]` type `FooBar` is the
//! header's `picomcp_foo_bar`, and `tests/c` compares the two.
//!
//! # Safety
//!
//! Every function trusts what the header asks of its caller and no code can check: a pointer is
//! null or points to what its type says, tables and arenas outlive all use of them, and one thread
//! at a time uses a link. That is why `'static` stands for all their lifetimes.

#![no_std]
#![warn(clippy::undocumented_unsafe_blocks, clippy::indexing_slicing)]

mod arena;
#[cfg(feature = "deprecated")]
mod deprecated;
mod endpoint;
mod foreign;
mod http;
mod link;
mod medium;
mod messages;
mod offers;
mod port;
mod reply;
mod request;
mod schema;
mod server;
mod serving;
#[cfg(picomcp_standalone)]
mod standalone;
mod status;
mod stream;
mod structured;
mod tables;
mod transports;
mod value;
