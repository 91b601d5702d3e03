//! Finds the frames among whatever else a board writes.

use super::{Message, Time};

/// A longer line is dropped, so that a board that never ends one cannot use up memory.
const MAX_LINE: usize = 16 << 20;

/// The line that is arriving.
#[derive(Default)]
pub struct BoardLines {
    line: Vec<u8>,
    last_byte: Time,
    frame_began: Option<Time>,
}

impl BoardLines {
    /// Adds bytes that have a newline at most at their end. Returns whether the line is over.
    pub fn push(&mut self, bytes: &[u8], now: Time) -> bool {
        let unseen = self.line.len().saturating_sub(1);
        self.line.extend_from_slice(bytes);
        self.last_byte = now;
        if self.frame_began.is_none() && find(&self.line[unseen..], "{\"").is_some() {
            self.frame_began = Some(now);
        }
        bytes.ends_with(b"\n") || self.line.len() > MAX_LINE
    }

    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(self).line
    }

    /// Takes the unfinished line, unless a frame could be starting in it.
    pub fn take_noise(&mut self) -> Option<Vec<u8>> {
        (!self.line.contains(&b'{')).then(|| self.take())
    }

    /// When the unfinished line last grew.
    pub fn last_byte(&self) -> Option<Time> {
        (!self.line.is_empty()).then_some(self.last_byte)
    }

    /// When the unfinished line began to look like a frame.
    pub fn frame_began(&self) -> Option<Time> {
        self.frame_began
    }
}

pub enum Piece<'a> {
    Frame(Message),
    Noise(&'a [u8]),
}

/// Splits a line into frames and noise.
///
/// It works from the end, since junk before a frame may hold any braces and quotes, or be half of
/// another frame. That takes linear time, where trying every opening brace would not.
pub fn split(mut line: &[u8]) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(close) = line.iter().rposition(|&byte| byte == b'}')
        && let Some(open) = opening_brace(&line[..=close])
        && let Ok(message) = Message::parse(&line[open..=close])
    {
        pieces.extend([Piece::Noise(&line[close + 1..]), Piece::Frame(message)]);
        line = &line[..open];
    }
    pieces.push(Piece::Noise(line));
    pieces.reverse();
    pieces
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

/// What can be read of a broken frame.
pub struct Remains<'a> {
    pub id: Option<&'a str>,
    pub is_reply: bool,
}

/// Reads noise as a broken frame, unless it looks like a request that the board echoed.
pub fn remains(noise: &[u8]) -> Option<Remains<'_>> {
    let has = |text| find(noise, text).is_some();
    let is_reply = has("\"result\"") || has("\"error\"");
    if !has("\"jsonrpc\"") || !is_reply && (has("\"meth") || has("\"params\"")) {
        return None;
    }
    let id = find(noise, "\"id\":").and_then(|at| {
        let value = noise[at + 5..].trim_ascii_start();
        let digits = value.iter().take_while(|byte| byte.is_ascii_digit());
        str::from_utf8(&value[..digits.count()]).ok()
    });
    Some(Remains { id, is_reply })
}

fn find(bytes: &[u8], text: &str) -> Option<usize> {
    (bytes.windows(text.len())).position(|window| window == text.as_bytes())
}
