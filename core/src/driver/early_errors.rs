//! For UART drivers that report an error out of order.

use embedded_io::{Error, ErrorKind, ErrorType, ReadReady};

/// A stream, blocking or async, whose read errors overtake the good bytes in its receive buffer.
///
/// The engine discards the line in which a read fails. With such a driver the gap comes later,
/// perhaps in another line. This fails every line that begins within one buffer's length of the
/// error, so that the one with the gap cannot run. embassy-nrf's `BufferedUarte` and esp-hal's
/// `Uart` need it.
///
/// ```
/// # fn wrap(uart: impl embedded_io::Read) {
/// let uart = picomcp::EarlyErrors::new(uart, 256);
/// # }
/// ```
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct EarlyErrors<Io> {
    io: Io,
    capacity: usize,
    /// How many of the coming bytes the gap may follow.
    suspect: usize,
    /// Whether a suspect line begins with the next byte.
    must_fail: bool,
}

impl<Io> EarlyErrors<Io> {
    /// Wraps a driver that holds at most `capacity` received bytes, its FIFO included.
    pub const fn new(io: Io, capacity: usize) -> Self {
        Self {
            io,
            capacity,
            suspect: 0,
            must_fail: false,
        }
    }

    /// The driver.
    pub fn get_mut(&mut self) -> &mut Io {
        &mut self.io
    }

    fn note(&mut self, error: impl Error) -> ErrorKind {
        if crate::server::engine::may_lose_bytes(error.kind()) {
            self.suspect = self.capacity;
        }
        error.kind()
    }
}

impl<Io> ErrorType for EarlyErrors<Io> {
    type Error = ErrorKind;
}

impl<Io: ReadReady> ReadReady for EarlyErrors<Io> {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(self.must_fail || self.io.read_ready().map_err(|error| self.note(error))?)
    }
}

macro_rules! forward {
    ($io:ident, $($async:ident)?, $($await:tt)*) => {
        impl<Io: $io::Read> $io::Read for EarlyErrors<Io> {
            $($async)? fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
                if core::mem::take(&mut self.must_fail) {
                    return Err(ErrorKind::InvalidData);
                }
                // Suspect bytes go one at a time, so that an error can follow each line ending.
                let limit = if self.suspect == 0 { buffer.len() } else { 1 };
                let buffer = buffer.get_mut(..limit).unwrap_or_default();
                let count = self.io.read(buffer)$($await)*.map_err(|error| self.note(error))?;
                self.suspect = self.suspect.saturating_sub(count);
                self.must_fail = self.suspect != 0 && count != 0 && buffer == b"\n";
                Ok(count)
            }
        }

        impl<Io: $io::Write> $io::Write for EarlyErrors<Io> {
            $($async)? fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
                self.io.write(bytes)$($await)*.map_err(|error| error.kind())
            }

            $($async)? fn flush(&mut self) -> Result<(), ErrorKind> {
                self.io.flush()$($await)*.map_err(|error| error.kind())
            }
        }
    };
}

forward!(embedded_io,,);
forward!(embedded_io_async, async, .await);
