//! The `picomcp` command.

#[cfg(feature = "audit")]
mod audit;
#[cfg(feature = "bridge")]
mod bridge;
mod deprecations;
#[cfg(feature = "bridge")]
mod ports;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A tiny Model Context Protocol server, and tools for other servers.
#[derive(Parser)]
#[command(name = "picomcp", version = deprecations::version())]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[cfg(feature = "audit")]
    Audit(audit::Args),
    #[cfg(feature = "bridge")]
    Bridge(bridge::Args),
    #[cfg(feature = "bridge")]
    Ports(ports::Args),
    Deprecations(deprecations::Args),
}

fn main() -> ExitCode {
    match Cli::parse().command {
        #[cfg(feature = "audit")]
        Command::Audit(args) => audit::run(args),
        #[cfg(feature = "bridge")]
        Command::Bridge(args) => bridge::run(args),
        #[cfg(feature = "bridge")]
        Command::Ports(args) => ports::run(args),
        Command::Deprecations(args) => deprecations::run(args),
    }
}
