//! The stdio library, as child processes on real pipes.

mod asynch;
mod examples;
mod faults;
mod uploads;

use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

const PATIENCE: Duration = Duration::from_secs(90);

fn request(id: usize, method: &str, mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

fn call(id: usize, name: &str, arguments: Value) -> Value {
    request(
        id,
        "tools/call",
        json!({"name": name, "arguments": arguments}),
    )
}

/// A reply in brief: its text, after "failure: " for `isError`, or else its error's code and message.
fn gist(frame: &Value) -> String {
    let (result, error) = (&frame["result"], &frame["error"]);
    match result["content"][0]["text"].as_str() {
        Some(text) if result["isError"] == true => format!("failure: {text}"),
        Some(text) => text.into(),
        None => format!("{} {}", error["code"], error["message"].as_str().unwrap()),
    }
}

/// An empty folder of this name.
fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("stdio")
        .join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE);
        thread::sleep(Duration::from_millis(1));
    }
}

struct Server {
    child: Child,
    lines: Receiver<io::Result<String>>,
}

impl Server {
    fn start(command: &mut Command) -> Self {
        let command = command.env("RUST_BACKTRACE", "0").stdin(Stdio::piped());
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    /// Sends the frames in one write, so that a few are read together.
    fn send(&mut self, frames: impl IntoIterator<Item = Value>) {
        let text: String = frames
            .into_iter()
            .map(|frame| frame.to_string() + "\n")
            .collect();
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }

    /// The next frame, or `None` once stdout is closed.
    fn receive(&self) -> Option<Value> {
        match self.lines.recv_timeout(PATIENCE) {
            Err(RecvTimeoutError::Timeout) => panic!("no frame came"),
            line => Some(line.ok()?.unwrap().parse().unwrap()),
        }
    }

    fn ask(&mut self, frame: Value) -> Value {
        self.send([frame]);
        self.receive().unwrap()
    }

    fn call(&mut self, name: &str, arguments: Value) -> String {
        gist(&self.ask(call(0, name, arguments)))
    }

    /// Ends the input. Gives the remaining frames, whether the exit was clean, and stderr.
    fn finish(mut self) -> (Vec<Value>, bool, String) {
        drop(self.child.stdin.take());
        let frames = std::iter::from_fn(|| self.receive()).collect();
        let stderr = io::read_to_string(self.child.stderr.take().unwrap()).unwrap();
        (frames, self.child.wait().unwrap().success(), stderr)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
