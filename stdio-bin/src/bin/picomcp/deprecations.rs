//! `picomcp deprecations`: the lifecycle table.

use std::process::ExitCode;

use picomcp::lifecycle::{COMPILED_IN, DEPRECATED, Deprecation};

use crate::terminal;

/// List what MCP 2026-07-28 deprecates and what it has removed
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> ExitCode {
    let lines: Vec<_> = DEPRECATED.iter().map(|row| format!("{row}\n")).collect();
    terminal::print(&lines.concat(), ExitCode::SUCCESS)
}

/// The text of `--version`, which says which deprecated features this build contains.
pub fn version() -> &'static str {
    let features: Vec<_> = COMPILED_IN.iter().map(Deprecation::feature).collect();
    let list = if features.is_empty() {
        "none".into()
    } else {
        features.join(", ")
    };
    let version = env!("CARGO_PKG_VERSION");
    format!("{version}\ndeprecated features compiled in: {list}").leak()
}
