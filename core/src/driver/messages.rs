//! A link that carries whole messages, as a stream of lines.

use crate::server::engine::is_hangup;
use embedded_io::{Error, ErrorKind, ErrorType, ReadReady};

/// A [blocking](crate::blocking::MessageLink) or [async](crate::asynch::MessageLink) link that
/// carries messages, such as a WebSocket, as the stream for an ordinary [`Engine`](crate::Engine).
///
/// Each frame travels as one message, with no line ending. A request may hold newlines. When the
/// link drops, [reset](crate::Engine::reset) the engine, and wrap any new link anew.
///
/// ```
/// use picomcp::blocking::{Connection, MessageLink};
/// use picomcp::{Buffers, Engine, Messages};
///
/// fn connect(link: impl MessageLink, buffers: Buffers<'_>) {
///     let mcp = Connection::new(Messages::new(link), Engine::new(buffers));
/// }
/// ```
#[derive(Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Messages<L> {
    link: L,
    /// A message ended where the reader had no room left for its newline.
    owes_newline: bool,
    /// The last byte that was sent of a message that has not ended.
    last_sent: Option<u8>,
    /// How many bytes of a character have yet to be sent.
    missing: u8,
}

/// How many bytes of a message were read, and whether they end it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Part {
    /// The message goes on. `More(0)` says that nothing came for the server, as after a ping.
    More(usize),
    /// The message ends with these.
    Last(usize),
}

impl<L> Messages<L> {
    /// Wraps a link that is between two messages, in both directions.
    pub const fn new(link: L) -> Self {
        Self {
            link,
            owes_newline: false,
            last_sent: None,
            missing: 0,
        }
    }

    /// The link.
    pub fn get_mut(&mut self) -> &mut L {
        &mut self.link
    }

    /// Gives the link back.
    pub fn into_inner(self) -> L {
        self.link
    }

    /// Makes part of a line of the `part` that was read into `buffer`, and returns its length.
    fn received(&mut self, part: Part, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let (Part::More(len) | Part::Last(len)) = part;
        let (bytes, room) = buffer
            .split_at_mut_checked(len)
            .ok_or(ErrorKind::InvalidInput)?;
        // JSON treats the two alike: as white space between tokens, and as a fault in a string.
        for byte in bytes.iter_mut().filter(|byte| **byte == b'\n') {
            *byte = b'\r';
        }
        match (part, room.first_mut()) {
            // `Ok(0)` would end the input.
            (Part::More(0), _) => return Err(ErrorKind::Interrupted),
            (Part::More(_), _) => {}
            (Part::Last(_), None) => self.owes_newline = true,
            (Part::Last(_), Some(end)) => {
                *end = b'\n';
                return Ok(len + 1);
            }
        }
        Ok(len)
    }

    /// A byte that helps to complete the character in which a reply was given up. A WebSocket's
    /// peer would hang up on a text that is not UTF-8.
    fn filler(&self) -> Option<&'static [u8]> {
        match self.last_sent? {
            _ if self.missing == 0 => None,
            // After these, a lower byte would make an overlong form.
            0xe0 | 0xf0 => Some(&[0xa0]),
            _ => Some(&[0x80]),
        }
    }

    /// Notes that the link took `count` bytes of `part`, and says whether that ended the message.
    fn sent(&mut self, part: &[u8], count: usize, is_last: bool) -> bool {
        for &byte in part.get(count.saturating_sub(3)..count).unwrap_or_default() {
            self.last_sent = Some(byte);
            self.missing = match byte {
                0xf0.. => 3,
                0xe0.. => 2,
                0xc0.. => 1,
                _ => self.missing.saturating_sub(1),
            };
        }
        let has_ended = is_last && count >= part.len();
        if has_ended {
            (self.last_sent, self.missing) = (None, 0);
        }
        has_ended
    }

    /// A link that has dropped comes back with no message begun.
    fn failed(&mut self, error: impl Error) -> ErrorKind {
        if is_hangup(error.kind()) {
            (self.owes_newline, self.last_sent, self.missing) = (false, None, 0);
        }
        error.kind()
    }
}

impl<L> ErrorType for Messages<L> {
    type Error = ErrorKind;
}

impl<L: ReadReady> ReadReady for Messages<L> {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(self.owes_newline || self.link.read_ready().map_err(|error| self.failed(error))?)
    }
}

macro_rules! link {
    ($(#[$doc:meta])* $module:ident, $io:ident, $($async:ident)?, $($await:tt)*) => {
        pub(super) mod $module {
            use super::{ErrorKind, ErrorType, Messages, Part};

            /// Anything that delivers whole messages, in order: a WebSocket, MQTT, BLE, a queue
            /// between cores. [`Messages`] makes a connection's stream of it.
            ///
            /// When the peer has gone, fail with [`ErrorKind::NotConnected`] or
            /// [`ConnectionReset`](ErrorKind::ConnectionReset). A message that was cut never runs.
            ///
            $(#[$doc])*
            #[allow(async_fn_in_trait)] // A connection's futures are not `Send` anyway.
            pub trait MessageLink: ErrorType {
                /// Waits for the next bytes of one message, and puts them at the start of `buffer`.
                /// That is never empty, but may hold a single byte: keep the rest for the next call.
                $($async)? fn read_part(&mut self, buffer: &mut [u8]) -> Result<Part, Self::Error>;

                /// Adds the first of `bytes` to the message that is going out, and says how many.
                /// If it takes them all and `is_last`, that message ends. Only a last part can be
                /// empty, and no message is.
                $($async)? fn write_part(&mut self, bytes: &[u8], is_last: bool) -> Result<usize, Self::Error>;

                /// Sends what the link has buffered.
                $($async)? fn flush(&mut self) -> Result<(), Self::Error> {
                    Ok(())
                }
            }

            impl<L: MessageLink> $io::Read for Messages<L> {
                $($async)? fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
                    if buffer.is_empty() {
                        return Ok(0);
                    }
                    let part = match core::mem::take(&mut self.owes_newline) {
                        true => Part::Last(0),
                        false => self.link.read_part(buffer)$($await)*.map_err(|error| self.failed(error))?,
                    };
                    self.received(part, buffer)
                }
            }

            impl<L: MessageLink> $io::Write for Messages<L> {
                $($async)? fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
                    let line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
                    let has_newline = line.len() < bytes.len();
                    if bytes.is_empty() || line.is_empty() && self.last_sent.is_none() {
                        return Ok(has_newline.into());
                    }
                    loop {
                        // A line that was given up may stop inside a character. Its newline then
                        // waits for the next call, which sends the fillers first.
                        let is_last = has_newline && line.last().map_or(self.missing == 0, u8::is_ascii);
                        let filler = self.filler().filter(|_| line.is_empty());
                        let part = filler.unwrap_or(line);
                        let count = self.link.write_part(part, is_last)$($await)*.map_err(|error| self.failed(error))?;
                        let has_ended = self.sent(part, count, is_last);
                        if filler.is_none() || count == 0 {
                            return Ok(count + usize::from(has_ended));
                        }
                    }
                }

                $($async)? fn flush(&mut self) -> Result<(), ErrorKind> {
                    self.link.flush()$($await)*.map_err(|error| self.failed(error))
                }
            }
        }
    };
}

link!(
    /// For [`poll`](crate::blocking::Connection::poll), implement [`embedded_io::ReadReady`] too.
    blocking, embedded_io,,
);
link!(
    /// A connection's futures may be dropped if these may: a call that is dropped must have taken
    /// and given nothing. An announcement drops a pending [`read_part`](Self::read_part).
    asynch, embedded_io_async, async, .await
);
