//! The means to answer one request.

macro_rules! reply {
    ($($async:ident)?, $($await:tt)*) => {
        /// The means to answer one request of the [kind] `K`.
        #[must_use = "the client gets error -32603 unless this is sent or deferred"]
        pub struct Reply<'a, K, Io> {
            io: &'a mut Io,
            turn: Turn<'a>,
            kind: PhantomData<K>,
        }

        impl<'a, K, Io> Reply<'a, K, Io> {
            #[inline(always)]
            fn new(io: &'a mut Io, turn: Turn<'a>) -> Self {
                Self { io, turn, kind: PhantomData }
            }

            /// The request. What is read from it may be used in the answer.
            pub fn request(&self) -> Request<'a> {
                self.turn.request
            }
        }

        impl<K, Io: Write> Reply<'_, K, Io> {
            /// Sends the answer. When this returns it has been flushed, unless the engine is
            /// [batched](Engine::batched).
            pub $($async)? fn send(self, answer: impl Answer<K>) -> Result<(), Error> {
                let Port { sink, pending, scratch, .. } = self.turn.port;
                pending.begin_answer();
                let prepared = answer.prepare(&self.turn.request, scratch);
                let frame = match &prepared {
                    Ok(members) => Frame::new(&self.turn.request, members),
                    Err(refusal) => {
                        refusal.log();
                        Frame::new(&self.turn.request, refusal)
                    }
                };
                transmit(self.io, sink, frame, Some(pending))$($await)*
            }

            /// Sends [`Progress`](crate::Progress) ahead of the answer.
            pub $($async)? fn notify(&mut self, notice: impl Notice) -> Result<(), Error> {
                let Port { sink, pending, scratch, .. } = &mut self.turn.port;
                let Some(members) = notice.prepare(&self.turn.request, scratch.buffer, &mut pending.progress) else {
                    return Ok(());
                };
                sink.backlog().hold = false;
                transmit(self.io, *sink, Frame::new(&self.turn.request, &members), None)$($await)*
            }
        }

        impl<Io> Reply<'_, kind::Call, Io> {
            /// Leaves the call to be [resumed](Connection::resume) later, while others are served.
            /// Its arguments are gone by then, so copy what the work needs.
            ///
            /// `None` if the engine's [table](Engine::calls) has no room. The client is told why.
            #[must_use = "without its ticket, the call is never answered"]
            pub fn defer(self) -> Option<Ticket> {
                self.turn.port.defer(&self.turn.request)
            }
        }
    };
}
