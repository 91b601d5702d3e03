//! The stream between the client and the engine.

use embedded_io::{ErrorType, ReadReady};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::rc::Rc;

/// The stream that replies are written to.
#[derive(Clone, Default)]
pub struct Pipe(pub(crate) Rc<Ends>);

#[derive(Default)]
pub(crate) struct Ends {
    pub input: RefCell<VecDeque<u8>>,
    pub output: RefCell<Vec<u8>>,
    /// An async read waits for input, so no handler is running.
    pub is_waiting: Cell<bool>,
}

struct Waiting<'a>(&'a Cell<bool>);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.set(false);
    }
}

impl ErrorType for Pipe {
    type Error = Infallible;
}

impl ReadReady for Pipe {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        Ok(!self.0.input.borrow().is_empty())
    }
}

impl embedded_io::Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        Ok(std::io::Read::read(&mut *self.0.input.borrow_mut(), buffer).expect("memory is read"))
    }
}

impl embedded_io::Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        self.0.output.borrow_mut().extend(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl embedded_io_async::Read for Pipe {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        if !self.read_ready()? {
            // The client only adds input between runs of the server.
            self.0.is_waiting.set(true);
            let _waiting = Waiting(&self.0.is_waiting);
            std::future::pending::<()>().await;
        }
        embedded_io::Read::read(self, buffer)
    }
}

impl embedded_io_async::Write for Pipe {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        embedded_io::Write::write(self, bytes)
    }

    async fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
