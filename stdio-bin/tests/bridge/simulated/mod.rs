//! The state machine and the board, joined by a 115200-baud line in simulated time.

mod host;
mod noise;
mod opening;
mod overrun;
mod random;
mod reset;
mod slow;
mod subscriptions;
mod timeouts;

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::Value;

use crate::board::Board;
use crate::frames;
use crate::machine::{Bridge, Input, Output, Peer, STDIO, Settings};

const BYTES_PER_SECOND: u64 = 11_520;
pub const TIMEOUT: u64 = 30_000;
pub const KEEPALIVE: u64 = 5_000;

pub struct Sim {
    bridge: Bridge,
    pub board: Board,
    pub now: u64,
    wake_at: Option<Duration>,
    bytes_per_second: u64,
    plugged: bool,
    wire: VecDeque<u8>,
    pub stdout: Vec<Value>,
    pub stderr: Vec<u8>,
}

impl Sim {
    pub fn unopened(board: Board) -> Self {
        Self::at_speed(board, BYTES_PER_SECOND, TIMEOUT)
    }

    pub fn at_speed(board: Board, bytes_per_second: u64, timeout: u64) -> Self {
        Self {
            bridge: Bridge::new(Settings {
                timeout: Duration::from_millis(timeout),
                keepalive: Some(Duration::from_millis(KEEPALIVE)),
                byte_time: Duration::from_secs(1) / bytes_per_second as u32,
                seed: board.now,
                requires_checked: false,
            }),
            now: board.now,
            board,
            wake_at: None,
            bytes_per_second,
            plugged: false,
            wire: VecDeque::new(),
            stdout: Vec::new(),
            stderr: Vec::new(),
        }
    }

    pub fn with(board: Board) -> Self {
        let mut sim = Self::unopened(board);
        sim.plug();
        sim
    }

    /// A link on which the greeting is over.
    pub fn new() -> Self {
        let mut sim = Self::with(Board::default());
        sim.run(100);
        sim
    }

    /// A link on which a legacy handshake is over too.
    pub fn legacy() -> Self {
        let mut sim = Self::new();
        sim.send_all(frames::handshake());
        sim.run(100);
        assert!(sim.reply("init")["result"].is_object());
        sim.stdout.clear();
        sim
    }

    pub fn plug(&mut self) {
        self.plugged = true;
        self.input(Input::Opened(Peer::Board));
    }

    pub fn unplug(&mut self) {
        self.plugged = false;
        self.wire.clear();
        self.input(Input::Closed("unplugged".into()));
    }

    pub fn input(&mut self, input: Input) {
        let now = Duration::from_millis(self.now);
        let mut outputs = VecDeque::from(self.bridge.handle(now, input));
        while let Some(output) = outputs.pop_front() {
            match output {
                Output::Host(host, line) => {
                    assert_eq!(host, STDIO);
                    self.stdout.push(serde_json::from_str(&line).unwrap());
                }
                Output::Board(bytes) => {
                    self.wire.extend(bytes);
                    outputs.extend(self.bridge.handle(now, Input::Written));
                }
                Output::Noise(bytes) => self.stderr.extend(bytes),
                Output::Log(text) => self.stderr.extend(text.bytes()),
            }
        }
        self.wake_at = self.bridge.wake_at();
    }

    pub fn send(&mut self, frame: Value) {
        self.input(Input::Host(STDIO, format!("{frame}\n").into()));
    }

    pub fn send_all(&mut self, frames: impl IntoIterator<Item = Value>) {
        frames.into_iter().for_each(|frame| self.send(frame));
    }

    /// Sends a frame and lets a second pass.
    pub fn exchange(&mut self, frame: Value) {
        self.send(frame);
        self.run(1000);
    }

    pub fn run(&mut self, milliseconds: u64) {
        let speed = self.bytes_per_second;
        for _ in 0..milliseconds {
            let carried = |time| (time * speed / 1000) as usize;
            let bytes = carried(self.now + 1) - carried(self.now);
            self.now += 1;
            self.board.advance(self.now);
            for byte in self.wire.drain(..bytes.min(self.wire.len())) {
                self.board.receive(byte);
            }
            let output = &mut self.board.output;
            let written: Vec<_> = output.drain(..bytes.min(output.len())).collect();
            if self.plugged && !written.is_empty() {
                self.input(Input::Board(written));
            } else if (self.wake_at).is_some_and(|at| at <= Duration::from_millis(self.now)) {
                self.input(Input::Tick);
            }
        }
    }

    pub fn replies(&self, id: impl Into<Value>) -> Vec<&Value> {
        let id = id.into();
        let is_reply = |frame: &&Value| frame["id"] == id && frame.get("method").is_none();
        self.stdout.iter().filter(is_reply).collect()
    }

    /// The one reply that a request has had.
    #[track_caller]
    pub fn reply(&self, id: impl Into<Value>) -> &Value {
        let replies = self.replies(id);
        assert_eq!(replies.len(), 1, "{replies:?}");
        replies[0]
    }

    #[track_caller]
    pub fn assert_ran_once(&self, id: u64) {
        frames::assert_ran(self.reply(id), id);
        assert_eq!(self.board.runs.iter().filter(|&&run| run == id).count(), 1);
    }

    pub fn received(&self, method: &str) -> Vec<Value> {
        let frames = self.stdout.iter().filter(|frame| frame["method"] == method);
        frames.cloned().collect()
    }

    /// Has the board announce a change, and returns the parameters of what the host then gets.
    pub fn events(&mut self) -> Vec<Value> {
        let method = "notifications/resources/updated";
        let earlier = self.received(method).len();
        self.board.announce();
        self.run(100);
        let events = self.received(method).into_iter().skip(earlier);
        events.map(|event| event["params"].clone()).collect()
    }

    pub fn logged(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.stderr).contains(text)
    }
}
