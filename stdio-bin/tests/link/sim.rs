//! A host, the bridge and a board, on a line of 115200 baud.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Value, json};

use crate::board::{self, Board, Firmware, RING};
use crate::line::{BYTE_TIME, Line};
use crate::machine::{Bridge, Input, Output, Peer, STDIO, Settings};

pub const TIMEOUT: Duration = Duration::from_secs(30);
const META: &str = r#","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"mcp","version":"0.1.0"},"io.modelcontextprotocol/clientCapabilities":{}}"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Era {
    Modern,
    Legacy,
}

pub const ERAS: [Era; 2] = [Era::Modern, Era::Legacy];

pub struct Sim {
    pub bridge: Bridge,
    era: Era,
    pub now: Duration,
    pub to_board: Line,
    pub to_bridge: Line,
    pub firmware: Firmware,
    pub board: Box<dyn Board>,
    pub ring: usize,
    booted_at: Duration,
    /// How often each tag has run, and how many bytes the receive buffer has dropped.
    pub runs: Vec<u8>,
    pub overflows: usize,
    pub stdout: VecDeque<String>,
    pub stderr: String,
}

pub fn bridge(seed: u64, requires_checked: bool) -> Bridge {
    Bridge::new(Settings {
        timeout: TIMEOUT,
        keepalive: Some(Duration::from_secs(5)),
        byte_time: BYTE_TIME,
        seed,
        requires_checked,
    })
}

impl Sim {
    pub fn unopened(firmware: Firmware, era: Era, seed: u64) -> Self {
        Self {
            bridge: bridge(seed, false),
            era,
            now: Duration::ZERO,
            to_board: Line::new(seed),
            to_bridge: Line::new(!seed),
            firmware,
            board: board::boot(firmware),
            // A plain link needs room for a whole request that comes at once.
            ring: if let Firmware::Plain = firmware {
                4096
            } else {
                RING
            },
            booted_at: Duration::ZERO,
            runs: Vec::new(),
            overflows: 0,
            stdout: VecDeque::new(),
            stderr: String::new(),
        }
    }

    /// A link on which the host has said what a client says first.
    pub fn new(firmware: Firmware, era: Era, seed: u64) -> Self {
        let mut sim = Self::unopened(firmware, era, seed);
        sim.input(Input::Opened(Peer::Board));
        let terms = r#""protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"mcp","version":"0.1.0"}"#;
        match era {
            Era::Modern => sim.request(0, "server/discover", r#""a":1"#),
            Era::Legacy => sim.request(0, "initialize", terms),
        }
        assert!(sim.reply()["result"].is_object());
        if era == Era::Legacy {
            sim.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        }
        sim.pass(Duration::from_millis(200));
        sim
    }

    pub fn input(&mut self, input: Input) {
        let mut outputs = VecDeque::from(self.bridge.handle(self.now, input));
        while let Some(output) = outputs.pop_front() {
            match output {
                Output::Host(_, line) => self.stdout.push_back(line),
                Output::Board(bytes) => {
                    // All at once, as on USB, so that the board has no time to make room.
                    self.to_board.write(&bytes, usize::MAX, self.now);
                    outputs.extend(self.bridge.handle(self.now, Input::Written));
                }
                Output::Noise(bytes) => self.stderr += &String::from_utf8_lossy(&bytes),
                Output::Log(text) => self.stderr += &text,
            }
        }
    }

    pub fn send(&mut self, line: &str) {
        self.input(Input::Host(STDIO, format!("{line}\n").into()));
    }

    pub fn request(&mut self, id: u32, method: &str, members: &str) {
        let meta = if self.era == Era::Modern { META } else { "" };
        self.send(&format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{{{members}{meta}}}}}"#
        ));
    }

    pub fn call(&mut self, id: u32, tool: &str, arguments: Value) {
        let members = format!(r#""name":"{tool}","arguments":{arguments}"#);
        self.request(id, "tools/call", &members);
    }

    /// Calls `count` with so many bytes, for so many back, and returns the right answer.
    pub fn count(&mut self, tag: u32, request: usize, reply: usize) -> String {
        let arguments = json!({"tag": tag, "text": board::text(tag, request), "reply": reply});
        self.call(tag, "count", arguments);
        format!("{request} {}", board::text(tag, reply))
    }

    pub fn runs_of(&self, tag: u32) -> u8 {
        self.runs.get(tag as usize).copied().unwrap_or(0)
    }

    /// Resets the board, which then takes so long to listen.
    pub fn reset(&mut self, boot_time: Duration) {
        self.board = board::boot(self.firmware);
        self.to_bridge.cut(self.now);
        self.booted_at = self.now + boot_time;
    }

    pub fn log(&mut self, text: &str) {
        self.to_bridge.write(text.as_bytes(), 32, self.now);
    }

    /// Moves on to the next event, or to the `limit` if that comes first.
    pub fn step(&mut self, limit: Duration) {
        // The board reads only when it has finished writing.
        while self.to_bridge.free_at <= self.now
            && let Some(delay) = self.board.step(self.now, &mut self.runs)
        {
            let output = std::mem::take(&mut self.board.uart().output);
            self.to_bridge.write(&output, 64, self.now + delay);
        }
        let wake_at = self.bridge.wake_at();
        let times = [
            self.to_board.next_arrival(),
            self.to_bridge.next_arrival(),
            (self.board.next_deferred()).map(|at| at.max(self.to_bridge.free_at)),
            wake_at,
        ];
        self.now = times.into_iter().flatten().fold(limit, Duration::min);
        let arrived = self.to_board.read(self.now);
        if let Some(bytes) = arrived.filter(|_| self.booted_at <= self.now) {
            let ring = &mut self.board.uart().ring;
            let kept = bytes.len().min(self.ring - ring.len());
            ring.extend(&bytes[..kept]);
            self.overflows += bytes.len() - kept;
        }
        if let Some(bytes) = self
            .to_bridge
            .read(self.now)
            .filter(|bytes| !bytes.is_empty())
        {
            self.input(Input::Board(bytes));
        } else if wake_at == Some(self.now) {
            self.input(Input::Tick);
        }
    }

    pub fn pass(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end {
            self.step(end);
        }
    }

    /// The next message for the host.
    #[track_caller]
    pub fn reply(&mut self) -> Value {
        let end = self.now + TIMEOUT * 4;
        while self.stdout.is_empty() {
            assert!(self.now < end, "no reply: {}", self.stderr);
            self.step(end);
        }
        serde_json::from_str(&self.stdout.pop_front().unwrap()).unwrap()
    }

    /// The text of the next reply, which must come within so many milliseconds.
    #[track_caller]
    pub fn answer(&mut self, ms: u64) -> String {
        let began = self.now;
        let reply = self.reply();
        let took = self.now - began;
        assert!(took.as_millis() <= ms.into(), "it took {took:?}");
        let result = &reply["result"];
        let text = result["content"][0]["text"].as_str();
        let text = text.or(result["contents"][0]["text"].as_str());
        text.unwrap_or_else(|| panic!("{reply}")).to_owned()
    }

    pub fn traffic(&self) -> usize {
        self.to_board.written + self.to_bridge.written
    }
}
