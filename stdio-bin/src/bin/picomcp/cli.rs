//! The command line.

#[cfg(feature = "audit")]
use crate::audit;
#[cfg(feature = "bridge")]
use crate::{bridge, ports};
use crate::{deprecations, serve};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A tiny Model Context Protocol server, and tools for other servers.
#[derive(Parser)]
#[command(name = "picomcp", version = deprecations::version(), args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Serve example tools on stdin and stdout (the default), or over HTTP
    Serve(serve::Args),
    #[cfg(feature = "list")]
    List(crate::client::list::Args),
    #[cfg(feature = "call")]
    Call(crate::client::call::Args),
    #[cfg(feature = "read")]
    Read(crate::client::read::Args),
    #[cfg(feature = "audit")]
    Audit(audit::Args),
    #[cfg(feature = "bridge")]
    Bridge(bridge::Args),
    #[cfg(feature = "bridge")]
    Ports(ports::Args),
    Deprecations(deprecations::Args),
}

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    match cli.command.unwrap_or(Command::Serve(cli.serve)) {
        Command::Serve(args) => serve::run(args),
        #[cfg(feature = "list")]
        Command::List(args) => crate::client::list::run(args),
        #[cfg(feature = "call")]
        Command::Call(args) => crate::client::call::run(args),
        #[cfg(feature = "read")]
        Command::Read(args) => crate::client::read::run(args),
        #[cfg(feature = "audit")]
        Command::Audit(args) => audit::run(args),
        #[cfg(feature = "bridge")]
        Command::Bridge(args) => bridge::run(args),
        #[cfg(feature = "bridge")]
        Command::Ports(args) => ports::run(args),
        Command::Deprecations(args) => deprecations::run(args),
    }
}
