//! Finds the messages among whatever else a board writes.

use std::time::Duration;

use super::{Message, Received, Time};

/// A longer line is dropped, so that a board that never ends one cannot use up memory.
pub const MAX_LINE: usize = 16 << 20;
/// A message that comes more slowly than this, and than half the line's speed, is falling behind.
const SLOWEST_BYTE: Duration = Duration::from_millis(50);

pub struct Reader {
    slowest_byte: Duration,
    line: Line,
}

/// The line that is arriving. Each byte is examined once, as it comes.
#[derive(Default)]
struct Line {
    bytes: Vec<u8>,
    last_byte: Time,
    has_brace: bool,
    /// The last two bytes that were not blank.
    recent: [u8; 2],
    frames_begun: usize,
    frame: Frame,
}

/// The latest JSON object in a line, followed just closely enough to tell whether it is still open.
#[derive(Default)]
struct Frame {
    began: Time,
    start: usize,
    /// 0 once it has closed, or has turned out not to be JSON.
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Reader {
    pub fn new(byte_time: Duration) -> Self {
        Self {
            slowest_byte: SLOWEST_BYTE.max(byte_time * 2),
            line: Line::default(),
        }
    }

    pub fn push(&mut self, bytes: &[u8], now: Time) -> Vec<Received> {
        let mut received = Vec::new();
        self.line.last_byte = now;
        for &byte in bytes {
            let is_ending = matches!(byte, b'\n' | b'\r');
            if !is_ending {
                self.line.push(byte, now);
            }
            if is_ending || self.line.bytes.len() > MAX_LINE {
                received.extend(self.end_line(now));
                self.line.last_byte = now;
            }
        }
        received
    }

    pub fn end_line(&mut self, now: Time) -> Vec<Received> {
        let line = std::mem::take(&mut self.line);
        let took = match line.frames_begun {
            0 => Duration::ZERO,
            _ => now.saturating_sub(line.frame.began),
        };
        split(&line.bytes, took)
    }

    /// Takes the unfinished line, unless a message could be starting in it.
    pub fn take_text(&mut self) -> Option<Vec<u8>> {
        (!self.line.has_brace).then(|| std::mem::take(&mut self.line).bytes)
    }

    /// When the unfinished line last grew.
    pub fn last_byte(&self) -> Option<Time> {
        (!self.line.bytes.is_empty()).then_some(self.line.last_byte)
    }

    pub fn frames_begun(&self) -> usize {
        self.line.frames_begun
    }

    /// When the message now arriving began, and until when it has been on time.
    pub fn arriving(&self) -> Option<(Time, Time)> {
        let Line { bytes, frame, .. } = &self.line;
        // A lone message that has closed is still arriving until its line ending does.
        let awaits_ending = self.line.frames_begun == 1 && bytes.ends_with(b"}");
        if frame.depth == 0 && !awaits_ending {
            return None;
        }
        let length = u32::try_from(bytes.len() - frame.start).unwrap_or(u32::MAX);
        let earned = frame.began + self.slowest_byte * length;
        Some((frame.began, earned.min(self.line.last_byte)))
    }
}

impl Line {
    fn push(&mut self, byte: u8, now: Time) {
        self.bytes.push(byte);
        self.has_brace |= byte == b'{';
        if matches!(byte, b' ' | b'\t') {
            return;
        }
        let [before, previous] = self.recent;
        self.recent = [previous, byte];
        let was_open = self.frame.depth > 0;
        if was_open && self.frame.accepts(previous, byte) {
            return;
        }
        // In a broken frame's string, the next frame's first quote passes for a closing one.
        if self.recent == *b"{\"" || was_open && [before, previous] == *b"{\"" {
            self.frames_begun += 1;
            self.frame = Frame {
                began: now,
                start: self.bytes.len(),
                depth: 1,
                in_string: true,
                escaped: false,
            };
        } else {
            self.frame.depth = 0;
        }
    }
}

impl Frame {
    fn accepts(&mut self, previous: u8, byte: u8) -> bool {
        match byte {
            _ if self.escaped => self.escaped = false,
            b'\\' if self.in_string => self.escaped = true,
            b'"' => self.in_string ^= true,
            _ if self.in_string => {}
            b'{' | b'[' if matches!(previous, b':' | b',' | b'[') => self.depth += 1,
            b'}' | b']' => self.depth -= 1,
            b':' | b',' => {}
            _ => return previous != b'"' && b"0123456789+-.Etruefalsn".contains(&byte),
        }
        true
    }
}

/// Splits a line into messages and noise. The last message `took` so long to arrive.
///
/// It works from the end, since junk before a frame may hold any braces and quotes, or be half of
/// another frame. That takes linear time, where trying every opening brace would not.
pub fn split(mut line: &[u8], mut took: Duration) -> Vec<Received> {
    let mut reversed = Vec::new();
    let noise = |bytes: &[u8]| {
        let text = (!bytes.trim_ascii().is_empty()).then(|| Received::Noise(bytes.to_vec()));
        fragment(bytes).into_iter().chain(text)
    };
    while let Some(close) = line.iter().rposition(|&byte| byte == b'}')
        && let Some(open) = opening_brace(&line[..=close])
        && let Some(message) = Message::from_board(&line[open..=close])
    {
        reversed.extend(noise(&line[close + 1..]));
        reversed.push(Received::Message(message, std::mem::take(&mut took)));
        line = &line[..open];
    }
    reversed.extend(noise(line));
    reversed.reverse();
    reversed
}

/// Where the object that ends `bytes` starts, supposing that it is valid JSON.
fn opening_brace(bytes: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    let mut in_string = false;
    for (at, &byte) in bytes.iter().enumerate().rev() {
        match byte {
            b'"' => {
                let backslashes = bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\');
                in_string ^= backslashes.count() % 2 == 0;
            }
            b'}' if !in_string => depth += 1,
            b'{' if !in_string && depth == 1 => return Some(at),
            b'{' if !in_string => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Reads noise as a broken message, unless it looks like a request that the board echoed.
fn fragment(noise: &[u8]) -> Option<Received> {
    let has = |text| find(noise, text).is_some();
    if !has("\"jsonrpc\"") {
        return None;
    }
    let is_reply = has("\"result\"") || has("\"error\"");
    if !is_reply && (has("\"meth") || has("\"params\"")) {
        return None;
    }
    let id = find(noise, "\"id\":").map(|at| {
        let value = noise[at + 5..].trim_ascii_start();
        let digits = value.iter().take_while(|byte| byte.is_ascii_digit());
        digits.map(|&digit| char::from(digit)).collect()
    });
    Some(Received::Fragment { id, is_reply })
}

fn find(bytes: &[u8], text: &str) -> Option<usize> {
    (bytes.windows(text.len())).position(|window| window == text.as_bytes())
}
