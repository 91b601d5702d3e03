//! A connection in memory, blocking or async.

use embedded_io::{ErrorKind, ErrorType, Read, ReadReady, Write};
use std::collections::VecDeque;
use std::future::pending;

#[derive(Default)]
pub struct Socket {
    /// No read spans two of these.
    pub packets: VecDeque<Vec<u8>>,
    /// What a read gives after the last packet. Until this is set, the client is only silent.
    pub ending: Option<Result<usize, ErrorKind>>,
    pub written: Vec<u8>,
    /// How many more bytes the client reads. After that, a write fails or stays pending.
    pub window: Option<usize>,
}

impl ErrorType for Socket {
    type Error = ErrorKind;
}

impl ReadReady for Socket {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(!self.packets.is_empty() || self.ending.is_some())
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        assert!(!buffer.is_empty(), "a read of nothing passes for the end");
        let Some(packet) = self.packets.front_mut() else {
            return self.ending.expect("this read would block");
        };
        let count = packet.len().min(buffer.len());
        buffer[..count].copy_from_slice(&packet[..count]);
        packet.drain(..count);
        self.packets.pop_front_if(|packet| packet.is_empty());
        Ok(count)
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let count = match self.window {
            Some(0) => return Err(ErrorKind::TimedOut),
            window => bytes.len().min(window.unwrap_or(usize::MAX)),
        };
        self.window = self.window.map(|window| window - count);
        self.written.extend(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

impl embedded_io_async::Read for Socket {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        match self.read_ready()? {
            true => Read::read(self, buffer),
            false => pending().await,
        }
    }
}

impl embedded_io_async::Write for Socket {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        match self.window {
            Some(0) => pending().await,
            _ => Write::write(self, bytes),
        }
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}
