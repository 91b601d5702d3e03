//! Serves over a blocking [`embedded_io`] stream. [`asynch`](crate::asynch) has the same API.
//!
//! ```
//! use picomcp::blocking::Connection;
//! use picomcp::{Buffers, Engine, Error, Server, Tools};
//!
//! #[derive(Tools)]
//! enum Calculator {
//!     /// Adds two integers.
//!     Add { a: i32, b: i32 },
//! }
//!
//! static SERVER: Server = Server::new("calculator", "1.0.0").tools(Calculator::LIST);
//!
//! fn run(uart: impl embedded_io::Read + embedded_io::Write) -> Result<(), Error> {
//!     let buffers = Buffers { frame: &mut [0; 1024], output: &mut [0; 64], scratch: &mut [] };
//!     Connection::new(uart, Engine::new(buffers)).serve::<Calculator>(&SERVER, |tool, reply| match tool {
//!         Calculator::Add { a, b } => reply.send(i64::from(a) + i64::from(b)),
//!     })
//! }
//! ```

use super::prelude::*;
use crate::transport::Framing;
use crate::transport::output::Output;
use embedded_io::{Read, ReadReady, Write};

pub use super::messages::blocking::MessageLink;

// The empty arguments are `async` and `.await` in `asynch`.
connection!(, FnMut, [],);
handler!({
    /// A deferred call that has something to send. Every [`run_once`](Connection::run_once) asks.
    fn ready(&mut self) -> Option<Ticket> {
        None
    }
},,);
reply!(,);
stream!(,);
transmit!(,);

/// The engine's output, as a reply sees it.
pub(super) trait Link<Io> {
    fn send(
        &mut self,
        io: &mut Io,
        frame: Option<&Frame<'_>>,
        pending: Option<&mut PendingReply>,
    ) -> Result<(), Error>;
}

impl<Io: Write, F: Framing> Link<Io> for Output<'_, F> {
    fn send(
        &mut self,
        io: &mut Io,
        frame: Option<&Frame<'_>>,
        pending: Option<&mut PendingReply>,
    ) -> Result<(), Error> {
        if F::IS_LINES {
            super::one_run::deliver(io, self, frame, pending)
        } else {
            deliver(io, self, frame, pending)
        }
    }
}

#[inline(always)]
fn send_on<Io>(
    io: &mut Io,
    link: &mut dyn Link<Io>,
    frame: Option<&Frame<'_>>,
    pending: Option<&mut PendingReply>,
) -> Result<(), Error> {
    link.send(io, frame, pending)
}

impl<'b, Io: Read, T: Transport<'b>> Connection<'b, Io, T> {
    /// Reads until [`next`](Self::next) has something to do. `false` at the end of the input,
    /// after which another call reads again.
    ///
    /// An announcement cannot interrupt a blocking read, so use [`poll`](Self::poll) where those
    /// or deferred calls must go out while the client is silent.
    pub fn wait(&mut self) -> Result<bool, Error> {
        loop {
            if let Some(is_ready) = self.engine.wait_result(true) {
                return Ok(is_ready);
            }
            self.read()?;
        }
    }

    /// Reads what has arrived, and says whether [`next`](Self::next) has something to do.
    /// It never blocks. [`Engine::has_ended`] tells of the end of the input.
    #[tuning::for_size(inline(never))]
    pub fn poll(&mut self) -> Result<bool, Error>
    where
        Io: ReadReady,
    {
        // A stream that ended earlier is read again, once all that it gave has been served.
        let mut may_read = !self.engine.has_ended() || !T::IS_CONNECTION && !self.engine.is_busy();
        while may_read && !self.engine.holds_input() {
            match self.io.read_ready() {
                Ok(true) => {
                    self.engine.reopen();
                    self.read()?;
                }
                Ok(false) => break,
                Err(error) => self.engine.read(Err(error.kind()))?,
            }
            may_read = !self.engine.has_ended();
        }
        Ok(self.engine.is_ready())
    }

    #[tuning::for_size(inline(never))]
    fn read(&mut self) -> Result<(), Error> {
        let outcome = self.io.read(self.engine.space());
        self.engine.read(outcome.map_err(|error| error.kind()))
    }
}

impl<'b, Io: Read + ReadReady + Write, T: Transport<'b>> Connection<'b, Io, T> {
    /// Serves `handler` for one step: at most one deferred call and one request. It never waits for
    /// input. After `false`, the program may sleep until an interrupt.
    ///
    /// If an error says that the client has gone, as a USB port's does, the engine is
    /// [reset](Engine::reset). The next steps cancel that client's deferred calls.
    pub fn run_once(
        &mut self,
        server: &Server<'_>,
        handler: &mut impl Handler,
    ) -> Result<bool, Error> {
        let mut step = || {
            let has_work = self.poll()?;
            let ticket = handler.ready();
            if let Some(ticket) = ticket {
                self.handle_ready(server, handler, ticket)?;
            }
            if has_work {
                self.handle_next(server, handler)?;
            }
            Ok(has_work || ticket.is_some())
        };
        step().inspect_err(|&error| self.reset_after(error))
    }
}

impl<Io: Write> Stream<'_, Io> {
    /// Adds formatted text, for `write!`. A `Display` that fails makes the answer fail.
    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) -> Result<(), Error> {
        struct Adapter<'s, 'a, Io>(&'s mut Stream<'a, Io>, Result<(), Error>);

        impl<Io: Write> fmt::Write for Adapter<'_, '_, Io> {
            fn write_str(&mut self, part: &str) -> fmt::Result {
                self.1 = self.1.and_then(|()| self.0.write(part));
                self.1.map_err(|_| fmt::Error)
            }
        }

        let mut adapter = Adapter(self, Ok(()));
        let formatted = fmt::write(&mut adapter, text);
        adapter.1?;
        self.encoder.note_formatting(formatted);
        Ok(())
    }
}
