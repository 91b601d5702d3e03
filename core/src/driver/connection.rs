//! An engine together with its stream.

macro_rules! connection {
    ($($async:ident)?, $handler:ident, [$($flag:ident)?], $($await:tt)*) => {
        /// An [`Engine`] on the stream `Io`.
        pub struct Connection<'b, Io, T: Transport<'b> = Lines<'b>> {
            io: Io,
            engine: Engine<'b, T>,
            $($flag: bool,)?
        }

        /// A connection whose engine is [checked](Engine::checked).
        pub type CheckedConnection<'b, Io> = Connection<'b, Io, crate::transport::checked::receiver::Checked<'b>>;

        /// What the application has to do. A reply that is dropped unsent becomes error -32603.
        #[non_exhaustive]
        pub enum Event<'a, Io> {
            /// A tool is called. Its arguments fit its schema.
            Call(Reply<'a, kind::Call, Io>),
            /// A resource is read, at a URI that the server lists or has a template for.
            Read(Reply<'a, kind::Read, Io>),
            /// The resources are [listed](Server::list_resources_on_request).
            ListResources(Reply<'a, kind::ListResources, Io>),
            /// A prompt is wanted. Its required arguments are there.
            Prompt(Reply<'a, kind::Prompt, Io>),
            /// An argument is to be [completed](Request::completing).
            Complete(Reply<'a, kind::Complete, Io>),
            /// The next piece of a [streamed argument](crate::Uploads). Its call follows the last.
            Upload(crate::Upload<'a>),
            /// The call of those pieces will not come. Discard them.
            UploadAborted,
            /// A deferred call was cancelled, or its client has gone, or its task has expired or
            /// failed. Stop its work.
            Cancelled(Ticket),
            /// A task has the responses to all its questions. [Resume](Connection::resume) it to read them.
            #[cfg(feature = "tasks")]
            Responded(Ticket),
            /// A deprecated feature was used for the first time on this engine. Show it to someone.
            Deprecated(&'static Deprecation),
        }

        impl<'b, Io, T: Transport<'b>> Connection<'b, Io, T> {
            /// Joins the two. [`Duplex`](crate::Duplex) makes one stream of a reader and a writer.
            pub fn new(io: Io, engine: Engine<'b, T>) -> Self {
                Self { io, engine, $($flag: false)? }
            }

            /// The engine, to [reset](Engine::reset) it for instance.
            pub fn engine(&mut self) -> &mut Engine<'b, T> {
                &mut self.engine
            }

            /// The stream.
            pub fn io(&mut self) -> &mut Io {
                &mut self.io
            }

            /// Parts the two again.
            pub fn into_parts(self) -> (Io, Engine<'b, T>) {
                (self.io, self.engine)
            }
        }

        impl<'b, Io: Write, T: Transport<'b>> Connection<'b, Io, T> {
            /// Does one step, and returns what the application must do, if anything. It never reads.
            ///
            /// The engine deals with lists, handshakes, refusals and notifications itself. Those give `None`.
            #[tuning::for_size(inline(never))]
            pub $($async)? fn next<'a>(&'a mut self, server: &'a Server<'a>) -> Result<Option<Event<'a, Io>>, Error> {
                self.step(server, Scope::Everything)$($await)*
            }

            #[inline(always)] // Otherwise every event is built, even where only calls are wanted.
            $($async)? fn step<'a>(&'a mut self, server: &'a Server<'a>, scope: Scope) -> Result<Option<Event<'a, Io>>, Error> {
                let mut outcome = Outcome::Idle;
                let context = self.engine.step(server, scope, &mut outcome);
                let io = &mut self.io;
                Ok(Some(match outcome {
                    Outcome::Call => Event::Call(Reply::new(io, context)),
                    Outcome::Read => Event::Read(Reply::new(io, context)),
                    Outcome::ListResources => Event::ListResources(Reply::new(io, context)),
                    Outcome::Prompt => Event::Prompt(Reply::new(io, context)),
                    Outcome::Complete => Event::Complete(Reply::new(io, context)),
                    Outcome::Upload(offset, bytes) => {
                        let tool = context.request.tool().map_or("", crate::Tool::name);
                        Event::Upload(crate::Upload { tool, offset, bytes })
                    }
                    Outcome::UploadAborted => Event::UploadAborted,
                    Outcome::Cancelled(ticket) => Event::Cancelled(ticket),
                    #[cfg(feature = "tasks")]
                    Outcome::Responded(ticket) => Event::Responded(ticket),
                    Outcome::Deprecated(feature) => Event::Deprecated(feature),
                    _ => {
                        outcome.log();
                        let (mut responder, _) = Responder::new(io, context);
                        return responder.transmit(&outcome, Portion::Reply)$($await)*.map(|()| None);
                    }
                }))
            }

            /// The reply to a [deferred](Reply::defer) call, or `None` if it is answered or
            /// cancelled. Dropping that reply unsent leaves the call deferred.
            pub fn resume<'a>(&'a mut self, server: &'a Server<'a>, ticket: Ticket) -> Option<Reply<'a, kind::Call, Io>> {
                Some(Reply::new(&mut self.io, self.engine.resume(server, ticket)?))
            }

            /// Sends all that is due, announcements included, and flushes the stream.
            pub $($async)? fn flush(&mut self, server: &Server<'_>) -> Result<(), Error> {
                self.engine.collect_changes();
                loop {
                    let is_last = !self.engine.has_due();
                    self.step(server, Scope::DueFrames)$($await)*?;
                    if is_last {
                        return Ok(());
                    }
                }
            }

            /// Ends subscriptions gracefully, fails the calls that are still open, and flushes.
            pub $($async)? fn close(&mut self, server: &Server<'_>) -> Result<(), Error> {
                self.flush(server)$($await)*?;
                self.engine.begin_closing();
                self.flush(server)$($await)*
            }
        }

        impl<'b, Io: Read + Write, T: Transport<'b>> Connection<'b, Io, T> {
            /// Serves the tools of `S` until the input ends, after which it can be called again.
            /// For anything more, loop over
            /// [`wait`](Self::wait) and [`next`](Self::next), and then [`close`](Self::close).
            pub $($async)? fn serve<S: Tools>(
                &mut self,
                server: &Server<'_>,
                mut handler: impl for<'a> $handler(S::Call<'a>, Reply<'a, kind::Call, Io>) -> Result<(), Error>,
            ) -> Result<(), Error> {
                while self.wait()$($await)*? || self.engine.begin_last_steps() {
                    self.serve_step::<S>(server, &mut handler)$($await)*?;
                }
                Ok(())
            }

            /// This is `next`, less the events that would only be dropped.
            #[tuning::for_size(inline(never))] // Inlined, its variables would lie beyond the caller's buffers.
            $($async)? fn serve_step<S: Tools>(
                &mut self,
                server: &Server<'_>,
                handler: &mut impl for<'a> $handler(S::Call<'a>, Reply<'a, kind::Call, Io>) -> Result<(), Error>,
            ) -> Result<(), Error> {
                let mut outcome = Outcome::Idle;
                let context = self.engine.step(server, Scope::Everything, &mut outcome);
                if !outcome.is_event() {
                    outcome.log();
                    let (mut responder, _) = Responder::new(&mut self.io, context);
                    responder.transmit(&outcome, Portion::Reply)$($await)*
                } else if let Outcome::Call = outcome
                    && let Some(call) = context.request.parse::<S>()
                {
                    handler(call, Reply::new(&mut self.io, context))$($await)*
                } else {
                    Ok(())
                }
            }
        }
    };
}
