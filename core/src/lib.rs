//! The Model Context Protocol for machines with no heap.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(
    not(test),
    warn(
        clippy::indexing_slicing,
        clippy::string_slice,
        clippy::unwrap_used,
        clippy::expect_used
    )
)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(test)]
extern crate std;

pub mod json;

pub mod schema;
pub use schema::Describe;

// Lets this crate use its own derives.
extern crate self as picomcp;

/// Derives [`Describe`](trait@Describe) for a struct, a newtype or an enum of unit variants.
///
#[doc = include_str!("schema/describe.md")]
pub use picomcp_macros::Describe;

/// Derives [`Tools`](trait@Tools) for an enum with a variant for each tool.
///
#[doc = include_str!("schema/tools.md")]
pub use picomcp_macros::Tools;

pub mod lifecycle;

pub mod wire;

mod server;
pub use server::*;

#[cfg(feature = "http")]
pub mod http;

mod driver;
pub use driver::{Duplex, asynch, blocking};

mod show;
