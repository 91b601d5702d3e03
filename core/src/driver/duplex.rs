//! One stream made of two.

use embedded_io::{Error, ErrorKind, ErrorType, ReadReady};

/// A reader and a writer as one stream, blocking or async, such as the halves of a UART.
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Duplex<R, W>(pub R, pub W);

impl<R, W> ErrorType for Duplex<R, W> {
    type Error = ErrorKind;
}

impl<R: ReadReady, W> ReadReady for Duplex<R, W> {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        self.0.read_ready().map_err(|error| error.kind())
    }
}

macro_rules! halves {
    ($io:ident, $($async:ident)?, $($await:tt)*) => {
        impl<R: $io::Read, W> $io::Read for Duplex<R, W> {
            $($async)? fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
                self.0.read(buffer)$($await)*.map_err(|error| error.kind())
            }
        }

        impl<R, W: $io::Write> $io::Write for Duplex<R, W> {
            $($async)? fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
                self.1.write(bytes)$($await)*.map_err(|error| error.kind())
            }

            $($async)? fn flush(&mut self) -> Result<(), ErrorKind> {
                self.1.flush()$($await)*.map_err(|error| error.kind())
            }
        }
    };
}

halves!(embedded_io,,);
halves!(embedded_io_async, async, .await);
