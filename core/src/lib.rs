//! The Model Context Protocol, revision 2026-07-28, for machines with no heap.
//!
//! Declare tools with [`derive(Tools)`](macro@Tools) and list them in a [`Server`]. Give an
//! [`Engine`] its [`Buffers`], join it to a stream in a [`blocking`] or [`asynch`] connection, and
//! send an [`Answer`] to each call. The [`blocking`] module shows all of that in one example.
//!
//! | For | See |
//! | --- | --- |
//! | Resources and prompts | [`Resource`], [`Template`], [`Prompt`], [`blocking::Event`] |
//! | Slow calls | [`Calls`], [`Ticket`], [`Progress`] |
//! | Calls that outlive a connection | `Tasks` |
//! | Events from the device | [`Subscriptions`], [`Hub`] |
//! | Arguments larger than RAM | [`Uploads`] |
//! | A serial line with checksums | [`Engine::checked`] |
//! | Asking the user | [`Request::confirm`], [`Question`] |
//! | WebSocket, MQTT, BLE | [`Messages`], [`Server::page_bytes`] |
//! | Schemas built at run time | [`schema`], [`Tool`] |
//! | Clients and proxies | [`wire`], [`rpc`], [`json`] |
//! | What is deprecated | [`lifecycle`], [`forbid_deprecated`] |
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `legacy` (default) | Revisions 2024-11-05 to 2025-11-25 |
//! | `http` | Streamable HTTP |
//! | `embassy-usb`, `usbd-serial` | `usb`: serial ports of those USB stacks, as streams |
//! | `tasks` | The extension `io.modelcontextprotocol/tasks` |
//! | `sealed-state` | Signed `requestState` |
//! | `alloc` | `String`, `Vec`, maps, sets, `Box` and `Cow` as arguments and results |
//! | `std`, `serde_json` | `HashMap`, `HashSet` and `PathBuf` too; `serde_json::Value` too |
//! | `defmt` | `Format` on public types, and a log of refusals |
//! | `deprecated-roots`, `-sampling`, `-logging`; `deprecated` for all | Those features, with warnings |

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
#[cfg(any(test, feature = "std"))]
extern crate std;

mod tuning;

pub mod json;

pub mod schema;
pub use schema::{Describe, StreamedBytes, StreamedText};

// Lets this crate use its own derives.
extern crate self as picomcp;

/// Derives [`Describe`](trait@Describe) for a struct or an enum.
///
#[doc = include_str!("schema/describe.md")]
pub use picomcp_macros::Describe;

/// Derives [`Tools`](trait@Tools) for an enum with a variant for each tool.
///
#[doc = include_str!("schema/tools.md")]
pub use picomcp_macros::Tools;

pub mod lifecycle;

pub mod wire;
pub use wire::{ErrorCode, Revision};

pub mod rpc;

mod catalog;
pub use catalog::{Argument, Cache, Icon, Prompt, RawObject, Resource, Template, Tool, Tools};

mod transport;
pub use transport::checked::receiver::Checked;
pub use transport::lines::Lines;

mod server;
pub use server::*;

#[cfg(feature = "http")]
pub mod http;

mod driver;
#[cfg(feature = "tasks")]
pub use driver::Detached;
#[cfg(any(feature = "embassy-usb", feature = "usbd-serial"))]
pub use driver::usb;
pub use driver::{Duplex, EarlyErrors, Messages, Part, Tables, asynch, blocking};

mod hook;
#[cfg(all(test, feature = "legacy"))]
mod seam_test;
mod show;
mod sizes;
mod texts;
#[doc(hidden)]
pub mod tool_set;
