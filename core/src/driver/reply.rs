//! The means to answer one request.

macro_rules! reply {
    ($($async:ident)?, $($await:tt)*) => {
        /// The means to answer one request of the [kind] `K`.
        #[must_use = "the client gets error -32603 unless this is sent or deferred"]
        #[repr(C)] // A pointer to it is one to the responder.
        pub struct Reply<'a, K, Io> {
            responder: Responder<'a, Io>,
            room: Room<'a>,
            kind: PhantomData<K>,
        }

        impl<'a, K, Io> Reply<'a, K, Io> {
            /// The request. What is read from it may be used in the answer.
            pub fn request(&self) -> Request<'a> {
                self.responder.request
            }
        }

        impl<'a, K, Io: Write> Reply<'a, K, Io> {
            #[inline(always)]
            pub(super) fn new(io: &'a mut Io, context: ReplyContext<'a, impl Link<Io>>) -> Self {
                let (responder, room) = Responder::new(io, context);
                Self { responder, room, kind: PhantomData }
            }

            /// Sends the answer. When this returns it has been flushed, unless the engine is
            /// [batched](Engine::batched).
            #[tuning::for_size(inline(never))]
            pub $($async)? fn send(mut self, answer: impl Answer<K>) -> Result<(), Error> {
                let responder = &mut self.responder;
                responder.pending.begin_answer();
                let request = responder.request;
                let mut prepared = answer.prepare(&request, self.room.into_scratch(responder.pending));
                // An answer is one frame, except that a legacy client gets one for each question.
                loop {
                    let has_next = prepared.has_next();
                    let members: &dyn Members = match &prepared {
                        Ok(members) => members,
                        Err(refusal) => {
                            refusal.log();
                            refusal
                        }
                    };
                    let portion = if has_next { Portion::Notice } else { Portion::Reply };
                    let sent = responder.transmit(members, portion)$($await)*;
                    if !has_next || sent.is_err() {
                        return sent;
                    }
                    prepared.advance();
                }
            }

            /// Sends [`Progress`](crate::Progress) ahead of the answer.
            pub $($async)? fn notify(&mut self, notice: impl Notice) -> Result<(), Error> {
                let (request, progress) = (self.responder.request, Cell::new(self.responder.pending.progress));
                let Some(members) = notice.prepare(&request, self.room.scratch, &progress) else {
                    return Ok(());
                };
                self.responder.pending.progress = progress.get();
                self.responder.transmit(&members, Portion::Notice)$($await)*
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
                self.room.defer(&self.responder.request, self.responder.pending)
            }
        }
    };
}
