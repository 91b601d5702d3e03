//! Stdout, as the engine's stream.

use embedded_io::{ErrorType, Write};
use std::io;

/// Stdout. Nothing else may be printed there while a server runs.
#[derive(Debug)]
pub struct Output(io::Stdout);

impl Output {
    pub(crate) fn new() -> Self {
        Self(io::stdout())
    }
}

impl ErrorType for Output {
    type Error = io::Error;
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::Write::write(&mut self.0, bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::Write::flush(&mut self.0)
    }
}
