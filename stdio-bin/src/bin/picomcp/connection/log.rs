//! What a server says beside the protocol, kept to explain a failure.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::sync::{Arc, Mutex, OnceLock};

use crate::terminal;

const LINES: usize = 20;
/// A longer line is cut into several.
const MAX_LINE: u64 = 1000;

/// Is given each line as it comes, once it is set.
pub static ECHO: OnceLock<fn(&str)> = OnceLock::new();

#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<VecDeque<String>>>);

impl Log {
    /// `line` is already escaped.
    pub fn push(&self, line: String) {
        if let Some(echo) = ECHO.get() {
            echo(&line);
        }
        if let Ok(mut lines) = self.0.lock() {
            if lines.len() == LINES {
                lines.pop_front();
            }
            lines.push_back(line);
        }
    }

    /// Escapes the start of a line, and adds it.
    pub fn add(&self, line: &[u8]) {
        let start = &line[..line.len().min(MAX_LINE as usize)];
        self.push(terminal::escape(start.trim_ascii_end()));
    }

    pub fn read(&self, stream: &mut dyn Read) {
        let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
        while let Ok(1..) = (&mut stream).take(MAX_LINE).read_until(b'\n', &mut line) {
            self.add(&line);
            line.clear();
        }
    }

    pub fn lines(&self) -> Vec<String> {
        (self.0.lock()).map_or(Vec::new(), |lines| lines.iter().cloned().collect())
    }
}
