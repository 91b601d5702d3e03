//! The usual application's loop, around a trait for its own part.

macro_rules! handler {
    ({ $($ready:tt)* }, $($async:ident)?, $($await:tt)*) => {
        /// An application's side of a [`Connection`]. Only [`call`](Self::call) is required.
        ///
        /// This one is blocking. An async one has `async fn call`, and is given to `run`.
        ///
        /// ```
        /// use embedded_io::{Read, ReadReady, Write};
        /// use picomcp::blocking::{Connection, Handler, Reply};
        /// use picomcp::{Error, Server, Tools, kind};
        ///
        /// #[derive(Tools)]
        /// enum Tool {
        ///     /// Counts one more.
        ///     Count,
        /// }
        ///
        /// static SERVER: Server = Server::new("counter", "1.0.0").tools(Tool::LIST);
        ///
        /// struct Counter(u32);
        ///
        /// impl Handler for Counter {
        ///     type Tools = Tool;
        ///
        ///     fn call(&mut self, _: Tool, reply: Reply<kind::Call, impl Write>) -> Result<(), Error> {
        ///         self.0 += 1;
        ///         reply.send(self.0)
        ///     }
        /// }
        ///
        /// fn run(mut mcp: Connection<impl Read + ReadReady + Write>) -> ! {
        ///     let mut counter = Counter(0);
        ///     loop {
        ///         _ = mcp.run_once(&SERVER, &mut counter);
        ///     }
        /// }
        /// ```
        #[allow(async_fn_in_trait)] // A connection's futures are not `Send` anyway.
        pub trait Handler {
            /// The enum that derives [`Tools`](macro@crate::Tools).
            type Tools: Tools;

            /// Answers a call, or [defers](Reply::defer) it.
            $($async)? fn call<'a>(
                &mut self,
                tool: <Self::Tools as Tools>::Call<'a>,
                reply: Reply<'a, kind::Call, impl Write>,
            ) -> Result<(), Error>;

            /// Takes every other event, such as a resource's read or a deferred call's cancellation.
            $($async)? fn event(&mut self, event: Event<'_, impl Write>) -> Result<(), Error> {
                _ = event;
                Ok(())
            }

            $($ready)*

            /// Answers the call that [`ready`](Self::ready) named, or sends its progress. A task
            /// also comes here when it has the responses to its questions.
            $($async)? fn resume(&mut self, ticket: Ticket, reply: Reply<'_, kind::Call, impl Write>) -> Result<(), Error> {
                _ = (ticket, reply);
                Ok(())
            }
        }

        impl<'b, Io: Write, T: Transport<'b>> Connection<'b, Io, T> {
            $($async)? fn handle_next<H: Handler>(&mut self, server: &Server<'_>, handler: &mut H) -> Result<(), Error> {
                match self.next(server)$($await)*? {
                    Some(Event::Call(reply)) => match reply.request().parse::<H::Tools>() {
                        Some(tool) => handler.call(tool, reply)$($await)*,
                        None => handler.event(Event::Call(reply))$($await)*,
                    },
                    #[cfg(feature = "tasks")]
                    Some(Event::Responded(ticket)) => self.handle_ready(server, handler, ticket)$($await)*,
                    Some(event) => handler.event(event)$($await)*,
                    None => Ok(()),
                }
            }

            $($async)? fn handle_ready(&mut self, server: &Server<'_>, handler: &mut impl Handler, ticket: Ticket) -> Result<(), Error> {
                match self.resume(server, ticket) {
                    Some(reply) => handler.resume(ticket, reply)$($await)*,
                    None => Ok(()),
                }
            }

            /// Forgets the client if `error` says that it has gone.
            fn reset_after(&mut self, error: Error) {
                if let Error::Read(kind) | Error::Write(kind) = error
                    && crate::server::engine::is_hangup(kind)
                {
                    self.engine().reset();
                }
            }
        }
    };
}
