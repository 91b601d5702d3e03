//! The `picomcp` command.

#[cfg(feature = "audit")]
mod audit;
#[cfg(feature = "bridge")]
mod bridge;
#[cfg_attr(not(feature = "clap"), path = "cli_without_clap.rs")]
mod cli;
#[cfg(any(feature = "list", feature = "call", feature = "read"))]
mod client;
#[cfg(feature = "connection")]
#[allow(dead_code, unused_imports, reason = "each command uses a part of it")]
mod connection;
mod deprecations;
mod listen;
#[cfg(any(feature = "audit", feature = "connection"))]
mod orphans;
#[cfg(feature = "bridge")]
mod ports;
mod serve;
#[cfg(any(feature = "audit", feature = "connection"))]
mod surrogates;
mod terminal;

fn main() -> std::process::ExitCode {
    cli::run()
}
