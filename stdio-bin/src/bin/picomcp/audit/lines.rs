//! Cuts a byte stream into numbered lines, in bounded memory.

use std::io::{self, Write};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// Room for what does not count towards the limit.
const SLACK: usize = BYTE_ORDER_MARK.len() + "\r\n".len();

/// A line that is not blank.
pub struct Line<'a> {
    /// From 1, blank lines included, as an editor counts.
    pub number: u64,
    /// A copy of the text, or why there is none.
    pub text: Result<&'a mut [u8], String>,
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
        let text = &mut self.buffer[if marked { BYTE_ORDER_MARK.len() } else { 0 }..];
        let length = text.trim_ascii_end().len();
        if self.overflowed || length > self.limit {
            let text = Err(format!(
                "longer than {} bytes (see --max-frame)",
                self.limit
            ));
            (self.on_line)(Line { number, text });
        } else if length > 0 {
            let text = Ok(&mut text[..length]);
            (self.on_line)(Line { number, text });
        }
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
