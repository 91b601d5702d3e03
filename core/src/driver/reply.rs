//! The means to answer one request.

macro_rules! reply {
    ($($async:ident)?, $($await:tt)*) => {
        /// The means to answer one request of the [kind] `K`.
        #[must_use = "the client gets error -32603 unless this is sent or deferred"]
        pub struct Reply<'a, K, Io> {
            io: &'a mut Io,
            context: ReplyContext<'a>,
            kind: PhantomData<K>,
        }

        impl<'a, K, Io> Reply<'a, K, Io> {
            #[inline(always)]
            pub(super) fn new(io: &'a mut Io, context: ReplyContext<'a>) -> Self {
                Self { io, context, kind: PhantomData }
            }

            /// The request. What is read from it may be used in the answer.
            pub fn request(&self) -> Request<'a> {
                self.context.request
            }
        }

        impl<K, Io: Write> Reply<'_, K, Io> {
            /// Sends the answer. When this returns it has been flushed, unless the engine is
            /// [batched](Engine::batched).
            pub $($async)? fn send(mut self, answer: impl Answer<K>) -> Result<(), Error> {
                self.context.begin_answer();
                let ReplyContext { request, sink, pending, scratch, .. } = self.context;
                let mut prepared = answer.prepare(&request, scratch);
                // An answer is one frame, except that a legacy client gets one for each question.
                loop {
                    let frame = match &prepared {
                        Ok(members) => Frame::new(&request, members),
                        Err(refusal) => {
                            refusal.log();
                            Frame::new(&request, refusal)
                        }
                    };
                    if !prepared.as_ref().is_ok_and(Members::has_next) {
                        return transmit(self.io, sink, frame, Some(pending))$($await)*;
                    }
                    transmit(self.io, sink, frame, None)$($await)*?;
                    prepared.advance();
                }
            }

            /// Sends [`Progress`](crate::Progress) ahead of the answer.
            pub $($async)? fn notify(&mut self, notice: impl Notice) -> Result<(), Error> {
                let ReplyContext { request, sink, pending, scratch, .. } = &mut self.context;
                let Some(members) = notice.prepare(request, scratch.buffer, &mut pending.progress) else {
                    return Ok(());
                };
                sink.backlog().hold = false;
                transmit(self.io, *sink, Frame::new(request, &members), None)$($await)*
            }
        }

        impl<Io> Reply<'_, kind::Call, Io> {
            /// Leaves the call to be [resumed](Connection::resume) later, while others are served.
            /// Its arguments are gone by then, so copy what the work needs.
            ///
            /// On an engine with `tasks`, it becomes a task if the client declares that extension.
            ///
            /// `None` if the engine's [table](Engine::calls) has no room. The client is told why.
            #[must_use = "without its ticket, the call is never answered"]
            pub fn defer(self) -> Option<Ticket> {
                self.context.defer()
            }
        }
    };
}
