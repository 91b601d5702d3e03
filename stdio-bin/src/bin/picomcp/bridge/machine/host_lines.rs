//! Turns the host's bytes into messages, or into refusals that carry the id if there is one.

use picomcp::json::{self, ErrorKind};

use super::message::{Invalid, Message, is_id};

const MAX_LINE: usize = 4 << 20;
const MAX_ID: usize = 1024;
const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;

pub struct BadLine {
    pub id: Option<String>,
    pub code: i32,
    pub cause: String,
}

#[derive(Default)]
pub struct HostLines {
    line: Vec<u8>,
    /// Takes the place of `line` once that is too long.
    oversized: Option<IdFinder>,
}

impl HostLines {
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Result<Message, BadLine>> {
        let mut lines = Vec::new();
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(part);
            if self.oversized.is_some() || self.line.len() > MAX_LINE {
                let finder = self.oversized.get_or_insert_default();
                finder.scan(&std::mem::take(&mut self.line));
            }
            if part.ends_with(b"\n") {
                lines.extend(std::mem::take(self).finish());
            }
        }
        lines
    }

    fn finish(self) -> Option<Result<Message, BadLine>> {
        let line = self.line.strip_prefix("\u{feff}".as_bytes());
        let line = line.unwrap_or(&self.line).trim_ascii();
        let (code, cause) = if self.oversized.is_some() {
            let cause = format!("the line is longer than {MAX_LINE} bytes");
            (INVALID_REQUEST, cause)
        } else if line.is_empty() {
            return None;
        } else {
            match Message::parse(line) {
                Ok(message) => return Some(Ok(message)),
                Err(Invalid::Json(error)) if error.kind() != ErrorKind::TooDeep => {
                    (PARSE_ERROR, format!("not JSON: {error}"))
                }
                Err(Invalid::Json(error)) => (INVALID_REQUEST, error.to_string()),
                Err(Invalid::Envelope(flaw)) => (INVALID_REQUEST, flaw.to_owned()),
            }
        };
        let mut finder = self.oversized.unwrap_or_default();
        finder.scan(line);
        let id = finder.id;
        Some(Err(BadLine { id, code, cause }))
    }
}

/// Picks the top-level `id` out of a line that cannot be parsed whole. Hosts often send it last,
/// and wait forever on an error that lacks it.
#[derive(Default)]
struct IdFinder {
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// The start of the top-level member being read.
    member: Vec<u8>,
    id: Option<String>,
}

impl IdFinder {
    fn scan(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let inside = self.depth > 0;
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' if self.in_string => self.escaped = true,
                b'"' => self.in_string ^= true,
                _ if self.in_string => {}
                b',' | b'}' if self.depth == 1 => {
                    self.end_member();
                    continue;
                }
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if inside && self.member.len() <= MAX_ID {
                self.member.push(byte);
            }
        }
    }

    fn end_member(&mut self) {
        let member = std::mem::take(&mut self.member);
        if self.id.is_none() && member.len() <= MAX_ID {
            let mut object = [b"{", &member[..], b"}"].concat();
            let id = json::parse(&mut object).ok().and_then(|one| one.get("id"));
            self.id = id.map(|id| id.to_string()).filter(|id| is_id(id));
        }
    }
}
