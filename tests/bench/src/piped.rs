//! A process on the other end of two pipes.

use crate::frames::{self, Spelling};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::ffi::OsStr;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// Calls on lines, and the text that answers each id.
pub struct Calls {
    bytes: Vec<u8>,
    answers: Vec<String>,
}

impl Calls {
    pub fn of(spelling: Spelling, count: usize) -> Result<Self> {
        let calls = frames::calls(spelling, count)?.into_iter();
        let (lines, answers): (String, _) =
            calls.map(|call| (call.frame + "\n", call.answer)).unzip();
        let bytes = lines.into_bytes();
        Ok(Self { bytes, answers })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Fails unless `replies` holds the right answer once for each call, in any order.
    pub fn check(&self, replies: &[u8]) -> Result<()> {
        let mut ids = Vec::new();
        for line in str::from_utf8(replies)?.lines() {
            let reply: Value = serde_json::from_str(line)?;
            let id = reply["id"]
                .as_u64()
                .with_context(|| format!("no id: {line}"))? as usize;
            let text = &reply["result"]["content"][0]["text"];
            ensure!(
                self.answers.get(id).is_some_and(|answer| text == answer),
                "wrong reply: {line}"
            );
            ids.push(id);
        }
        ids.sort_unstable();
        ensure!(
            ids.into_iter().eq(0..self.answers.len()),
            "a call did not get exactly one reply"
        );
        Ok(())
    }
}

pub struct Piped {
    child: Child,
    /// The replies of the last exchange are at the front.
    received: Vec<u8>,
    length: usize,
}

impl Piped {
    /// Returns once the process has answered, so that its start is never timed.
    pub fn start(program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<Self> {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let child = command
            .spawn()
            .with_context(|| format!("cannot run {command:?}"))?;
        let mut piped = Self {
            child,
            received: Vec::new(),
            length: 0,
        };
        piped.burst(&Calls::of(Spelling::Compact, 1)?)?;
        Ok(piped)
    }

    /// Writes all the calls while it reads the replies, and says how long that took.
    pub fn burst(&mut self, calls: &Calls) -> Result<Duration> {
        self.received
            .resize(self.received.len().max(4 * calls.bytes.len()), 0);
        let mut stdin = self.child.stdin.take().context("no stdin")?;
        let elapsed = thread::scope(|scope| {
            let start = Instant::now();
            let writer = scope.spawn(|| stdin.write_all(&calls.bytes));
            let outcome = self.receive(calls.answers.len()).map(|()| start.elapsed());
            if outcome.is_err() {
                // Or the writer might wait for ever.
                self.child.kill()?;
            }
            let written = writer.join().expect("writing does not panic");
            outcome.and_then(|elapsed| Ok(written.map(|()| elapsed)?))
        });
        self.child.stdin = Some(stdin);
        elapsed
    }

    /// Sends a call that fits in the pipe, and waits for its reply.
    pub fn round_trip(&mut self, call: &Calls) -> Result<()> {
        self.send(&call.bytes)?;
        self.receive(1)
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self
            .child
            .stdin
            .as_mut()
            .context("no stdin")?
            .write_all(bytes)?)
    }

    pub fn receive(&mut self, mut lines: usize) -> Result<()> {
        let stdout = self.child.stdout.as_mut().context("no stdout")?;
        self.length = 0;
        while lines > 0 {
            let space = &mut self.received[self.length..];
            let count = stdout.read(space)?;
            ensure!(
                count > 0,
                "the process ended, or replied at too great length"
            );
            lines = lines.saturating_sub(memchr::memchr_iter(b'\n', &space[..count]).count());
            self.length += count;
        }
        Ok(())
    }

    pub fn replies(&self) -> &[u8] {
        &self.received[..self.length]
    }

    /// Fails unless the last exchange answered `calls`.
    pub fn check(&self, calls: &Calls) -> Result<()> {
        calls.check(self.replies())
    }

    /// The most memory that has been resident, in bytes. Needs Linux.
    pub fn peak_memory(&self) -> Result<f64> {
        let path = format!("/proc/{}/status", self.child.id());
        let status = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kibibytes = peak.and_then(|peak| peak.trim().strip_suffix(" kB"));
        Ok(kibibytes.context("no VmHWM")?.parse::<f64>()? * 1024.0)
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
