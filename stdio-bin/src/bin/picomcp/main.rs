//! The `picomcp` command.

#[cfg(feature = "audit")]
mod audit;
#[cfg(feature = "bridge")]
mod bridge;
#[cfg_attr(not(feature = "clap"), path = "cli_without_clap.rs")]
mod cli;
mod deprecations;
#[cfg(feature = "bridge")]
mod ports;
mod serve;
mod terminal;

fn main() -> std::process::ExitCode {
    cli::run()
}
