//! Cuts a byte stream into numbered lines, in bounded memory.

use std::io::{self, Write};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// Room for what does not count towards the limit.
const SLACK: usize = BYTE_ORDER_MARK.len() + "\r\n".len();

/// A line without its ending.
pub struct Line<'a> {
    /// From 1, blank lines included, as an editor counts.
    pub number: u64,
    /// The text, or why there is none.
    pub text: Result<&'a [u8], String>,
}

pub fn too_long(limit: usize) -> String {
    format!("longer than {limit} bytes (see --max-frame)")
}

/// A writer that hands each line written to it to a function.
pub struct Lines<F> {
    on_line: F,
    limit: usize,
    buffer: Vec<u8>,
    overflowed: bool,
    number: u64,
}

impl<F: FnMut(Line<'_>)> Lines<F> {
    pub fn new(limit: usize, on_line: F) -> Self {
        Self {
            on_line,
            limit,
            buffer: Vec::new(),
            overflowed: false,
            number: 0,
        }
    }

    /// Hands over a last line that has no newline.
    pub fn finish(mut self) {
        self.end_line();
    }

    fn end_line(&mut self) {
        self.number += 1;
        let number = self.number;
        // A mark can start any line, since captures get concatenated.
        let marked = self.buffer.starts_with(BYTE_ORDER_MARK);
        let text = self.buffer[if marked { BYTE_ORDER_MARK.len() } else { 0 }..].trim_ascii_end();
        let text = if self.overflowed || text.len() > self.limit {
            Err(too_long(self.limit))
        } else {
            Ok(text)
        };
        (self.on_line)(Line { number, text });
        self.buffer.clear();
        self.overflowed = false;
    }
}

impl<F: FnMut(Line<'_>)> Write for Lines<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.overflowed |= self.buffer.len() + piece.len() > self.limit.saturating_add(SLACK);
            if !self.overflowed {
                self.buffer.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
