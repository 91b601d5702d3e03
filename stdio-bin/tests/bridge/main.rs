//! `picomcp bridge` against a scripted board: its state machine in simulated time, and the
//! command itself on a pseudo-terminal.

#![cfg(feature = "bridge")]

mod board;
#[cfg(target_os = "linux")]
mod command;
mod frames;
#[allow(
    dead_code,
    unused_imports,
    reason = "the simulation has one host, and no signals"
)]
#[path = "../../src/bin/picomcp/bridge/machine/mod.rs"]
mod machine;
mod simulated;
