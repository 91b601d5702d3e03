//! Results that need not fit in memory.

macro_rules! stream {
    ($($async:ident)?, $($await:tt)*) => {
        impl<'a, Io: Write> Reply<'a, kind::Call, Io> {
            /// Begins a result of text.
            pub $($async)? fn stream_text(self) -> Result<Stream<'a, Io>, Error> {
                Stream::open(self, Medium::ToolText)$($await)*
            }

            /// Begins a result that is a picture's file.
            pub $($async)? fn stream_image(self, mime_type: &str) -> Result<Stream<'a, Io>, Error> {
                Stream::open(self, Medium::ToolMedia { is_audio: false, mime_type })$($await)*
            }

            /// Begins a result that is a sound's file.
            pub $($async)? fn stream_audio(self, mime_type: &str) -> Result<Stream<'a, Io>, Error> {
                Stream::open(self, Medium::ToolMedia { is_audio: true, mime_type })$($await)*
            }
        }

        impl<'a, Io: Write> Reply<'a, kind::Read, Io> {
            /// Begins the contents as text.
            pub $($async)? fn stream_text(self) -> Result<Stream<'a, Io>, Error> {
                Stream::open(self, Medium::ResourceText)$($await)*
            }

            /// Begins the contents as bytes.
            pub $($async)? fn stream_blob(self) -> Result<Stream<'a, Io>, Error> {
                Stream::open(self, Medium::ResourceBlob)$($await)*
            }
        }

        /// An answer that is written a part at a time. One that is cut short never passes as whole.
        #[must_use = "the client gets error -32603 unless this is finished"]
        pub struct Stream<'a, Io> {
            responder: Responder<'a, Io>,
            encoder: StreamEncoder,
        }

        impl<Io> embedded_io::ErrorType for Stream<'_, Io> {
            type Error = Error;
        }

        /// It must still be [finished](Stream::finish).
        impl<Io: Write> Write for Stream<'_, Io> {
            $($async)? fn write(&mut self, part: &[u8]) -> Result<usize, Error> {
                Stream::write(self, part)$($await)*.map(|()| part.len())
            }

            $($async)? fn flush(&mut self) -> Result<(), Error> {
                self.responder.flush()$($await)*
            }
        }

        impl<'a, Io: Write> Stream<'a, Io> {
            $($async)? fn open<K>(reply: Reply<'a, K, Io>, medium: Medium<'_>) -> Result<Self, Error> {
                let mut responder = reply.responder;
                responder.pending.begin_answer();
                let encoder = StreamEncoder::new(medium, &responder.request);
                if let StreamState::Open = encoder.state {
                    responder.transmit(&StreamEncoder::opening(medium), Portion::First)$($await)*?;
                }
                Ok(Self { responder, encoder })
            }

            /// Adds a part, which may end anywhere, even inside a character.
            pub $($async)? fn write(&mut self, part: impl AsRef<[u8]>) -> Result<(), Error> {
                if let Some((piece, state)) = self.encoder.piece(part.as_ref()) {
                    self.responder.transmit(&piece, Portion::Middle)$($await)*?;
                    self.encoder.state = state;
                }
                Ok(())
            }

            /// Ends the answer. Text that was not UTF-8 [fails](Self::fail) instead.
            pub $($async)? fn finish(self) -> Result<(), Error> {
                self.end(None)$($await)*
            }

            /// Adds all that `source` has, and finishes. If the source fails, so does the answer.
            pub $($async)? fn finish_from(mut self, mut source: impl Read) -> Result<(), Error> {
                let mut part = [0; 96];
                while let StreamState::Open = self.encoder.state {
                    match source.read(&mut part)$($await)*.map_err(|error| error.kind()) {
                        Ok(0) => break,
                        Ok(count) => self.write(part.get(..count).unwrap_or_default())$($await)*?,
                        Err(ErrorKind::Interrupted) => {}
                        Err(_) => return self.fail(SOURCE_FAILED)$($await)*,
                    }
                }
                self.finish()$($await)*
            }

            /// Gives up. A tool's result ends with `reason` and `isError`. A resource's frame is
            /// left unreadable, and error -32603 follows it.
            pub $($async)? fn fail(self, reason: &str) -> Result<(), Error> {
                self.end(Some(reason))$($await)*
            }

            $($async)? fn end(mut self, failure: Option<&str>) -> Result<(), Error> {
                let ending = self.encoder.ending(&self.responder.request, failure);
                let (members, portion): (&dyn Members, _) = match &ending {
                    Ok(piece) => (piece, Portion::Last),
                    Err(refusal) => {
                        refusal.log();
                        (refusal, Portion::Reply)
                    }
                };
                self.responder.transmit(members, portion)$($await)*
            }
        }
    };
}
