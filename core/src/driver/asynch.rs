//! Serves over an [`embedded_io_async`] stream, on any executor. [`blocking`](crate::blocking) reads alike.
//!
//! Any future here may be dropped, provided that the stream's own `read` and `write` may. Dropping
//! [`wait`](Connection::wait) loses nothing. Dropping a send leaves its line unreadable, and the
//! client gets error -32603 on the next turn.
//!
//! ```
//! use picomcp::asynch::Connection;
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
//! async fn run(uart: impl embedded_io_async::Read + embedded_io_async::Write) -> Result<(), Error> {
//!     let buffers = Buffers { frame: &mut [0; 1024], output: &mut [0; 64], scratch: &mut [] };
//!     let mut mcp = Connection::new(uart, Engine::new(buffers));
//!     mcp.serve::<Calculator>(&SERVER, async |tool, reply| match tool {
//!         Calculator::Add { a, b } => reply.send(i64::from(a) + i64::from(b)).await,
//!     })
//!     .await
//! }
//! ```

use super::prelude::*;
use core::future::poll_fn;
use core::pin::pin;
use core::task::Poll;
use embedded_io_async::{Read, Write};

connection!(async, AsyncFnMut, .await);
reply!(async, .await);
stream!(async, .await);
transmit!(async, .await);

impl<'b, Io: Read, T: Transport<'b>> Connection<'b, Io, T> {
    /// Reads until [`next`](Self::next) has something to do, which an announcement may also bring
    /// about. `false` at the end of the input. It never writes, so it is safe in a `select`.
    pub async fn wait(&mut self) -> Result<bool, Error> {
        loop {
            if let Some(is_ready) = self.engine.outcome_of_waiting(false) {
                return Ok(is_ready);
            }
            let outcome = {
                let (space, has_changes) = self.engine.space_and_changes();
                let mut read = pin!(self.io.read(space));
                // Input comes first, so that a flood of announcements cannot starve it.
                poll_fn(|context| match read.as_mut().poll(context) {
                    Poll::Pending if has_changes(context.waker()) => Poll::Ready(None),
                    read => read.map(Some),
                })
                .await
            };
            let Some(outcome) = outcome else {
                return Ok(true);
            };
            self.engine.read(outcome.map_err(|error| error.kind()))?;
        }
    }
}
