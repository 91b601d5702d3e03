//! Turns a host's bytes into messages, or into refusals that carry the id if there is one.

use picomcp::rpc::IdFinder;
use picomcp::wire::ErrorCode;

use super::message::{Invalid, Message};

pub const MAX_LINE: usize = 4 << 20;
/// Room for an id of 1 KiB.
const FINDER_BUFFER: usize = 2100;

#[derive(Default)]
pub struct HostLines {
    line: Vec<u8>,
    /// Takes the place of `line` once that is too long.
    oversized: Option<IdFinder<Vec<u8>>>,
}

fn id_finder() -> IdFinder<Vec<u8>> {
    IdFinder::new(vec![0; FINDER_BUFFER])
}

impl HostLines {
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Result<Message, Invalid>> {
        let mut lines = Vec::new();
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(part);
            if self.oversized.is_some() || self.line.len() > MAX_LINE {
                let finder = self.oversized.get_or_insert_with(id_finder);
                finder.push(&std::mem::take(&mut self.line));
            }
            if part.ends_with(b"\n") {
                lines.extend(std::mem::take(self).finish());
            }
        }
        lines
    }

    fn finish(self) -> Option<Result<Message, Invalid>> {
        let line = self.line.strip_prefix("\u{feff}".as_bytes());
        let line = line.unwrap_or(&self.line).trim_ascii();
        let mut invalid = match self.oversized {
            Some(_) => Invalid {
                id: None,
                code: ErrorCode::INVALID_REQUEST.0,
                cause: format!("the line is longer than {MAX_LINE} bytes"),
            },
            None if line.is_empty() => return None,
            None => match Message::from_host(line) {
                Ok(message) => return Some(Ok(message)),
                Err(invalid) => invalid,
            },
        };
        // Hosts often send the id last, past the fault, and wait forever on an error that lacks it.
        if invalid.id.is_none() {
            let mut finder = self.oversized.unwrap_or_else(id_finder);
            finder.push(line);
            invalid.id = finder.finish().map(|id| id.to_string());
        }
        Some(Err(invalid))
    }
}
