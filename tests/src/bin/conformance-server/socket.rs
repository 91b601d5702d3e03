//! A TCP stream that can be polled, so that announcements go out while the client is silent.

use embedded_io::{ErrorType, Read, ReadReady, Write};
use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::time::Duration;

/// How long an announcement may have to wait.
const TICK: Duration = Duration::from_millis(10);

pub struct Socket(TcpStream);

impl Socket {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(TICK))?;
        stream.set_write_timeout(Some(crate::IDLE))?;
        Ok(Self(stream))
    }
}

impl ErrorType for Socket {
    type Error = io::Error;
}

impl ReadReady for Socket {
    fn read_ready(&mut self) -> io::Result<bool> {
        match self.0.peek(&mut [0]) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Ok(false)
            }
            outcome => outcome.map(|_| true),
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::Read::read(&mut self.0, buffer)
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::Write::write(&mut self.0, bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::Write::flush(&mut self.0)
    }
}
