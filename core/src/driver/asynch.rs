//! Serves over an [`embedded_io_async`] stream, on any executor. [`blocking`](crate::blocking) has the same API.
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

pub use super::messages::asynch::MessageLink;

connection!(async, AsyncFnMut, [may_drop_reads], .await);
handler!({
    /// Waits until a deferred call has something to send. This future is dropped whenever a request
    /// comes, and the stream's read whenever this returns, so both must be safe to drop.
    async fn ready(&mut self) -> Ticket {
        core::future::pending().await
    }
}, async, .await);
reply!(async, .await);
stream!(async, .await);
transmit!(async, .await);

/// The engine's output, as a reply sees it. The encoder cannot wait for the stream, so it is run
/// again for each buffer.
pub(super) trait Link<Io>: Sink {}

impl<Io, S: Sink> Link<Io> for S {}

use deliver as send_on;

impl<'b, Io: Read, T: Transport<'b>> Connection<'b, Io, T> {
    /// Says that the stream loses no byte when a pending `read` is dropped, as with a driver that
    /// receives into a buffer of its own. Announcements then go out even in the middle of a request.
    pub fn cancel_safe_reads(self) -> Self {
        Self {
            may_drop_reads: true,
            ..self
        }
    }

    /// Reads until [`next`](Self::next) has something to do. `false` at the end of the input, after
    /// which another call reads again. It never writes, so it is as safe in a `select` as `read` is.
    ///
    /// An announcement ends the wait between two requests, by dropping the `read`: a request that
    /// loses its first bytes to that is refused. Inside a request it waits for the request's end,
    /// unless the reads are [cancel-safe](Self::cancel_safe_reads).
    pub async fn wait(&mut self) -> Result<bool, Error> {
        loop {
            if let Some(is_ready) = self.engine.wait_result(false) {
                return Ok(is_ready);
            }
            let may_drop = self.may_drop_reads || !self.engine.is_mid_message();
            let outcome = {
                let (space, has_changes) = self.engine.space_and_changes();
                let mut read = pin!(self.io.read(space));
                // Input comes first, so that a flood of announcements cannot starve it.
                poll_fn(|context| match read.as_mut().poll(context) {
                    Poll::Pending if may_drop && has_changes(context.waker()) => Poll::Ready(None),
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

impl<'b, Io: Read + Write, T: Transport<'b>> Connection<'b, Io, T> {
    /// Serves `handler` until the input ends or the stream fails, and may then be called again.
    ///
    /// If the error says that the client has gone, as a USB port's does, the engine is
    /// [reset](Engine::reset). The next call begins by cancelling that client's deferred calls.
    pub async fn run(
        &mut self,
        server: &Server<'_>,
        handler: &mut impl Handler,
    ) -> Result<(), Error> {
        let outcome = self.handle_all(server, handler).await;
        outcome.inspect_err(|&error| self.reset_after(error))
    }

    async fn handle_all(
        &mut self,
        server: &Server<'_>,
        handler: &mut impl Handler,
    ) -> Result<(), Error> {
        let mut has_resumed = false;
        loop {
            let (input, ticket) = {
                let (mut wait, mut ready) = (pin!(self.wait()), pin!(handler.ready()));
                // Both are polled, so that neither starves the other.
                poll_fn(|context| {
                    let input = wait.as_mut().poll(context)?;
                    // A handler that is always ready must not starve other tasks either.
                    if input.is_pending() && core::mem::take(&mut has_resumed) {
                        context.waker().wake_by_ref();
                        return Poll::Pending;
                    }
                    match (input, ready.as_mut().poll(context)) {
                        (Poll::Pending, Poll::Pending) => Poll::Pending,
                        either => Poll::Ready(Ok(either)),
                    }
                })
                .await?
            };
            if let Poll::Ready(ticket) = ticket {
                has_resumed = true;
                self.handle_ready(server, handler, ticket).await?;
            }
            match input {
                Poll::Ready(true) => self.handle_next(server, handler).await?,
                Poll::Ready(false) => return self.close(server).await,
                Poll::Pending => {}
            }
        }
    }
}

impl<Io: Write> Stream<'_, Io> {
    /// Adds formatted text, for `write!`. A `Display` that fails makes the answer fail.
    ///
    /// Formatting cannot wait, so it is done again for every 128 bytes. Give long texts to `write`.
    pub async fn write_fmt(&mut self, text: fmt::Arguments<'_>) -> Result<(), Error> {
        /// Keeps the bytes that follow the first `skipped`.
        struct Window {
            skipped: usize,
            kept: heapless::Vec<u8, 128>,
        }

        impl fmt::Write for Window {
            fn write_str(&mut self, part: &str) -> fmt::Result {
                let rest = part.as_bytes().get(self.skipped..).unwrap_or_default();
                self.skipped = self.skipped.saturating_sub(part.len());
                rest.iter()
                    .try_for_each(|&byte| self.kept.push(byte).map_err(|_| fmt::Error))
            }
        }

        let mut sent = 0;
        loop {
            let mut window = Window {
                skipped: sent,
                kept: heapless::Vec::new(),
            };
            let formatted = fmt::write(&mut window, text);
            self.write(&window.kept).await?;
            if !window.kept.is_full() {
                self.encoder.note_formatting(formatted);
                return Ok(());
            }
            sent += window.kept.len();
        }
    }
}
