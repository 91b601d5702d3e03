//! `picomcp list`, `call` and `read`, against the command's own server and against scripted ones.

#![cfg(all(unix, feature = "list", feature = "call", feature = "read"))]
#![cfg(all(feature = "legacy", feature = "scratchpad"))]

mod arguments;
mod eras;
mod faults;
mod http;
mod questions;
mod results;
mod script;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

const PICOMCP: &str = env!("CARGO_BIN_EXE_picomcp");
const PATIENCE: Duration = Duration::from_secs(50);

/// The command with these words, and a server's command after `--` if there is one.
fn picomcp(words: &[&str], server: &[impl AsRef<str>]) -> Command {
    let mut command = Command::new(PICOMCP);
    command.args(words).stdin(Stdio::null());
    if !server.is_empty() {
        command.arg("--").args(server.iter().map(AsRef::as_ref));
    }
    command
}

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    stdout: Vec<u8>,
    stderr: String,
}

fn run(words: &[&str], server: &[impl AsRef<str>]) -> Ran {
    let output = picomcp(words, server).output().unwrap();
    Ran {
        status: output.status.code(),
        stdout: output.stdout,
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Ran {
    /// The stdout of a success, which leaves stderr empty.
    #[track_caller]
    fn text(self) -> String {
        assert_eq!((self.status, &*self.stderr), (Some(0), ""));
        String::from_utf8(self.stdout).unwrap()
    }

    #[track_caller]
    fn fails(self, status: i32, cause: &str) -> String {
        assert!(self.stderr.contains(cause), "{self:?}");
        assert_eq!(
            (self.status, &self.stdout[..]),
            (Some(status), &b""[..]),
            "{self:?}"
        );
        self.stderr
    }
}

/// A path at which there is no file yet.
fn new_path(extension: &str) -> PathBuf {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let count = COUNT.fetch_add(1, Ordering::Relaxed);
    let name = format!("client-{}-{count}.{extension}", std::process::id());
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = std::fs::remove_file(&path);
    path
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}
