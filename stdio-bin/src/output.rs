//! Stdout, as the engine's stream.

use embedded_io::{ErrorType, Write};
use embedded_io_adapters::std::FromStd;
use std::io;

/// Stdout. Nothing else may be printed there while a server runs.
pub struct Output(FromStd<io::Stdout>);

impl Output {
    pub(crate) fn new() -> Self {
        Self(FromStd::new(io::stdout()))
    }
}

impl ErrorType for Output {
    type Error = io::Error;
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
