//! Builds the programs that are measured.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const BENCH: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Flags {
    Default,
    Native,
}

impl Flags {
    pub fn title(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Native => "native",
        }
    }
}

pub fn repository() -> PathBuf {
    Path::new(BENCH).ancestors().nth(2).into_iter().collect()
}

/// A program of this package.
pub fn own_program(name: &str, flags: Flags) -> Result<PathBuf> {
    let mut arguments = vec!["--bin", name];
    // rmcp is most of the build time, and no flag makes it the fastest peer.
    if cfg!(not(feature = "rmcp")) || flags == Flags::Native {
        arguments.push("--no-default-features");
    }
    if flags == Flags::Native {
        arguments.extend(["--target-dir", "target/native"]);
    }
    build(Path::new(BENCH), &arguments, flags)
}

/// A program of the main workspace, where no arguments give `picomcp`.
pub fn product(arguments: &[&str]) -> Result<PathBuf> {
    build(&repository(), arguments, Flags::Default)
}

/// A debug build of the benchmark, which times nothing, makes debug builds.
fn build(package: &Path, arguments: &[&str], flags: Flags) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(package)
        .args([
            "build",
            "--quiet",
            "--message-format=json-render-diagnostics",
        ])
        .args(arguments);
    if cfg!(not(debug_assertions)) {
        let rustflags = match flags {
            Flags::Default => "",
            Flags::Native => "-Ctarget-cpu=native",
        };
        // This variable overrides every other source of flags.
        cargo
            .arg("--release")
            .env("CARGO_ENCODED_RUSTFLAGS", rustflags);
    }
    let executable = |line| {
        let message: Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    let messages = output(&mut cargo)?;
    messages
        .lines()
        .find_map(executable)
        .context("cargo built no program")
}

/// What a command that must succeed prints.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?}: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
