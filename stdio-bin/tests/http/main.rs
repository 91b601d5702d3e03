//! HTTP on a host: the library, `serve --http` and `bridge --http`, on sockets on loopback.
//!
//! Tests wait for what they expect rather than for a time, so a slow machine only slows them.

#![cfg(all(
    feature = "http",
    feature = "legacy",
    feature = "scratchpad",
    feature = "tasks",
    feature = "bridge"
))]

#[cfg(target_os = "linux")]
mod bridge;
mod client;
mod command;
mod eras;
mod heads;
mod library;
mod limits;
