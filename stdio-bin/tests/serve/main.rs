//! `picomcp serve`, and through it the stdio library.

mod command;
#[cfg(feature = "deprecated")]
mod deprecated;
#[cfg(feature = "scratchpad")]
mod scratchpad;
#[cfg(all(feature = "scratchpad", feature = "tasks"))]
mod tasks;

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// Shorter than the longest `wait`, so that a test notices if one is not cancelled.
const PATIENCE: Duration = Duration::from_secs(40);

fn picomcp(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_picomcp"));
    command
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// A modern request from a client that can be asked anything.
fn request(id: u32, method: &str, mut params: Value) -> Value {
    let meta = &mut params["_meta"];
    meta["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
    meta["io.modelcontextprotocol/clientCapabilities"] =
        json!({"elicitation": {}, "roots": {}, "sampling": {}});
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

fn call(id: u32, name: &str, arguments: Value) -> Value {
    request(
        id,
        "tools/call",
        json!({"name": name, "arguments": arguments}),
    )
}

fn text(frame: &Value) -> &str {
    let text = frame["result"]["content"][0]["text"].as_str();
    text.unwrap_or_else(|| panic!("no text in {frame}"))
}

struct Server {
    child: Child,
    lines: Receiver<String>,
}

impl Server {
    fn start(args: &[&str]) -> Self {
        let mut child = picomcp(args).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            stdout
                .lines()
                .try_for_each(|line| sender.send(line.unwrap()))
        });
        Self { child, lines }
    }

    fn write(&mut self, text: &str) {
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(text.as_bytes()).unwrap();
    }

    fn send(&mut self, frame: Value) {
        self.write(&format!("{frame}\n"));
    }

    /// The next frame, or `None` once stdout is closed.
    fn receive(&self) -> Option<Value> {
        let line = self.lines.recv_timeout(PATIENCE);
        assert_ne!(line, Err(RecvTimeoutError::Timeout));
        Some(line.ok()?.parse().unwrap())
    }

    fn ask(&mut self, frame: Value) -> Value {
        self.send(frame);
        self.receive().unwrap()
    }

    /// Ends the input, and gives the remaining frames and stderr of a successful exit.
    fn finish(mut self) -> (Vec<Value>, String) {
        drop(self.child.stdin.take());
        let frames = std::iter::from_fn(|| self.receive()).collect();
        assert!(self.child.wait().unwrap().success());
        let mut stderr = String::new();
        self.child
            .stderr
            .take()
            .unwrap()
            .read_to_string(&mut stderr)
            .unwrap();
        (frames, stderr)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
