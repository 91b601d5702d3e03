//! Finds the requests in a connection's bytes.

use super::endpoint::Endpoint;
use super::fault::{Fault, MAX_OVERHEAD};
use super::head::Head;
use super::response::Responder;
use crate::json::search;
use crate::transport::{Incoming, IncomingKind, Receiver, Transport};
use core::ops::Range;

/// A refused body up to this long is read and dropped, so that the client gets to read the refusal
/// and can go on. A longer one closes the connection.
const MAX_DROPPED: usize = 1 << 20;
/// What a chunk's first line may hold before it counts as overhead: a size and a line ending.
const PLAIN_CHUNK_LINE: usize = 18;

/// The transport of an engine that serves [HTTP](crate::Engine::http).
pub struct Http<'b> {
    /// Holds the `Mcp-` header lines, then the body, and after a gap the unread bytes.
    buffer: &'b mut [u8],
    endpoint: &'b Endpoint<'b>,
    unread: Range<usize>,
    /// So many of the unread bytes are known to hold no line ending.
    searched: usize,
    request: Reading<'b>,
    due: Option<Due>,
    /// Whether reading waits for the end of a response.
    paused: bool,
    ended: bool,
}

/// The request that is being read.
#[derive(Default)]
struct Reading<'b> {
    part: Part,
    head: Head<'b>,
    /// The header lines end where this begins.
    body: Range<usize>,
    overhead: usize,
    /// Once the request is refused, how much of its body has been announced.
    dropped: Option<usize>,
}

/// What comes next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Part {
    #[default]
    RequestLine,
    Header,
    Data(usize),
    ChunkSize,
    ChunkEnd,
    Trailer,
    Nothing,
}

#[derive(Clone, Copy)]
enum Due {
    Continue,
    Request,
    Refusal(Fault),
}

impl<'b> Http<'b> {
    pub(crate) fn new(buffer: &'b mut [u8], endpoint: &'b Endpoint<'b>) -> Self {
        Self {
            buffer,
            endpoint,
            unread: 0..0,
            searched: 0,
            request: Reading::default(),
            due: None,
            paused: false,
            ended: false,
        }
    }

    /// Reads on, until something is due or more bytes are needed.
    fn advance(&mut self) {
        while self.due.is_none() && !self.paused {
            match self.step() {
                Ok(true) => {}
                Ok(false) => return,
                Err(fault) => {
                    if self.request.dropped.is_none() {
                        self.due = Some(Due::Refusal(fault));
                    }
                    return self.close();
                }
            }
        }
    }

    /// Reads one part, and says whether it was there.
    fn step(&mut self) -> Result<bool, Fault> {
        match self.request.part {
            Part::Nothing if self.request.head.terms.closes => {
                self.close();
                return Ok(false);
            }
            Part::Nothing => self.request = Reading::default(),
            Part::Data(0) if self.request.head.is_chunked => self.request.part = Part::ChunkEnd,
            Part::Data(0) => self.complete(),
            Part::Data(_) if self.unread.is_empty() => return self.starve(),
            Part::Data(left) => {
                let count = left.min(self.unread.len());
                self.pull(count);
                if self.request.dropped.is_none() {
                    self.request.body.end += count;
                }
                self.request.part = Part::Data(left - count);
            }
            _ => return self.line(),
        }
        Ok(true)
    }

    fn line(&mut self) -> Result<bool, Fault> {
        let unread = self.buffer.get(self.unread.clone()).unwrap_or_default();
        self.searched = search::byte(unread, self.searched, b'\n');
        let (length, part) = (self.searched + 1, self.request.part);
        let is_head = matches!(part, Part::RequestLine | Part::Header);
        // The parser wants a blank line after a line of the head, which takes one byte more.
        if length + usize::from(is_head) > self.room() {
            return Err(if is_head {
                Fault::LineTooLong
            } else {
                Fault::BodyTooLong
            });
        }
        if length > unread.len() {
            return self.starve();
        }
        self.pull(length);
        let place = self.request.body.end..self.request.body.end + length;
        let line = self.buffer.get(place.clone()).unwrap_or_default();
        let is_blank = matches!(line, b"\r\n" | b"\n");
        let mut overhead = length;
        match part {
            Part::RequestLine | Part::Header if !is_blank => {
                let is_kept = self.head_line(place.clone())?;
                if is_kept {
                    self.request.body = place.end..place.end;
                    overhead = 0;
                }
            }
            Part::Header => self.end_head()?,
            Part::ChunkSize => {
                overhead = length.saturating_sub(PLAIN_CHUNK_LINE);
                match chunk_size(line).ok_or(Fault::Chunk)? {
                    0 => self.request.part = Part::Trailer,
                    size => self.expect(size)?,
                }
            }
            Part::ChunkEnd if line == b"\r\n" => {
                (self.request.part, overhead) = (Part::ChunkSize, 0)
            }
            Part::ChunkEnd => return Err(Fault::Chunk),
            Part::Trailer if is_blank => self.complete(),
            _ => {}
        }
        self.request.overhead += overhead;
        if self.request.overhead > MAX_OVERHEAD {
            return Err(Fault::HeadTooLong);
        }
        Ok(true)
    }

    /// Reads a line of the head, and says whether it is to be kept.
    fn head_line(&mut self, place: Range<usize>) -> Result<bool, Fault> {
        let after = self.buffer.get_mut(place.end).ok_or(Fault::LineTooLong)?;
        let borrowed = core::mem::replace(after, b'\n');
        let line = self.buffer.get(place.start..place.end + 1);
        let (line, head) = (line.unwrap_or_default(), &mut self.request.head);
        let is_kept = match core::mem::replace(&mut self.request.part, Part::Header) {
            Part::Header => head.header(line, self.endpoint),
            _ => head.request_line(line, self.endpoint).map(|()| false),
        };
        if let Some(after) = self.buffer.get_mut(place.end) {
            *after = borrowed;
        }
        is_kept
    }

    fn end_head(&mut self) -> Result<(), Fault> {
        let room = self.room();
        if let Some(fault) = self.request.head.verdict(self.endpoint, room)? {
            // Whether the body follows is then up to the client.
            if self.request.head.expects_continue {
                return Err(fault);
            }
            self.refuse(fault);
        } else if self.request.head.expects_continue {
            self.due = Some(Due::Continue);
        }
        if self.request.head.is_chunked {
            self.request.part = Part::ChunkSize;
            return Ok(());
        }
        self.expect(self.request.head.length.unwrap_or(0))
    }

    /// Prepares for `size` bytes of the body.
    fn expect(&mut self, size: usize) -> Result<(), Fault> {
        self.request.part = Part::Data(size);
        if size > self.room() && self.request.dropped.is_none() {
            self.refuse(Fault::BodyTooLong);
        }
        if let Some(dropped) = &mut self.request.dropped {
            *dropped = dropped.saturating_add(size);
            if *dropped > MAX_DROPPED {
                return Err(Fault::BodyTooLong);
            }
        }
        Ok(())
    }

    fn refuse(&mut self, fault: Fault) {
        self.due = Some(Due::Refusal(fault));
        self.request.dropped = Some(0);
        self.request.body = 0..0;
    }

    fn complete(&mut self) {
        self.request.part = Part::Nothing;
        if self.request.dropped.is_none() {
            self.due = Some(Due::Request);
        }
    }

    fn starve(&self) -> Result<bool, Fault> {
        let has_begun = self.request.part != Part::RequestLine || !self.unread.is_empty();
        if self.ended && has_begun {
            return Err(Fault::CutShort);
        }
        Ok(false)
    }

    fn close(&mut self) {
        self.request.part = Part::Nothing;
        self.request.head.terms.closes = true;
        (self.unread, self.ended) = (0..0, true);
    }

    fn room(&self) -> usize {
        self.buffer.len() - self.request.body.end
    }

    /// Moves the next `count` unread bytes to the end of the body.
    fn pull(&mut self, count: usize) {
        self.close_gap(count);
        self.unread.start += count;
        self.searched = 0;
    }

    fn close_gap(&mut self, count: usize) {
        let gap = self.unread.start - self.request.body.end;
        if gap != 0 {
            let rest = self.buffer.get_mut(self.request.body.end..);
            search::move_down(rest.unwrap_or_default(), gap..gap + count);
        }
    }

    /// The body, less a byte order mark.
    fn frame(&self) -> Range<usize> {
        let Range { start, end } = self.request.body;
        match self.buffer.get(start..end) {
            Some([0xef, 0xbb, 0xbf, ..]) => start + 3..end,
            _ => start..end,
        }
    }
}

fn chunk_size(line: &[u8]) -> Option<usize> {
    // The parser would take a missing size for 0.
    line.first().filter(|digit| digit.is_ascii_hexdigit())?;
    match httparse::parse_chunk_size(line) {
        Ok(httparse::Status::Complete((_, size))) => Some(size.try_into().unwrap_or(usize::MAX)),
        _ => None,
    }
}

impl<'b> Transport<'b> for Http<'b> {}

impl<'b> Receiver<'b> for Http<'b> {
    type Framing = Responder;

    const IS_CONNECTION: bool = true;
    const HAS_HEADERS: bool = true;

    fn space(&mut self) -> &mut [u8] {
        if self.request.part == Part::Nothing {
            self.request.body = 0..0;
            // Reading goes on during a response, to notice the client leaving. Requests that pile up
            // meanwhile are dropped with the connection, and HTTP has the client send them again.
            if self.unread.len() == self.buffer.len() {
                self.request.head.terms.closes = true;
                self.unread = 0..0;
            }
        }
        let (start, count) = (self.request.body.end, self.unread.len());
        self.close_gap(count);
        self.unread = start..start + count;
        self.buffer.get_mut(self.unread.end..).unwrap_or_default()
    }

    fn received(&mut self, count: usize) {
        self.unread.end = self.unread.end.saturating_add(count).min(self.buffer.len());
        self.advance();
    }

    fn lost(&mut self) {
        self.close();
    }

    fn set_ended(&mut self, ended: bool) {
        self.ended |= ended;
        self.advance();
    }

    fn is_ready(&self, responder: &Responder) -> bool {
        if responder.is_open() {
            self.ended || responder.needs_turn()
        } else {
            self.due.is_some() || self.paused
        }
    }

    fn has_ended(&self) -> bool {
        self.ended
    }

    fn take(&mut self, responder: &mut Responder) -> Incoming<'_> {
        if responder.is_open() {
            if !self.ended && !responder.is_torn() {
                return Incoming::default();
            }
            *responder = Responder::default();
            self.close();
            return Incoming::new(IncomingKind::Hangup, &mut []);
        }
        let terms = self.request.head.terms;
        match self.due.take() {
            Some(Due::Request) => {
                self.paused = true;
                responder.open(terms, None);
                let frame = self.frame();
                let parts = self.buffer.split_at_mut_checked(frame.start);
                let (before, rest) = parts.unwrap_or_default();
                Incoming {
                    headers: before.get(..self.request.body.start).unwrap_or_default(),
                    ..Incoming::new(
                        IncomingKind::Message,
                        rest.get_mut(..frame.len()).unwrap_or_default(),
                    )
                }
            }
            Some(Due::Refusal(fault)) => {
                self.paused = true;
                let (status, refusal) = fault.refusal(self.buffer.len(), self.endpoint.path);
                responder.open(terms, Some(status));
                Incoming::new(IncomingKind::Refused(refusal), &mut [])
            }
            // A request that this finds waits a turn, as the engine has already asked who sent it.
            due => {
                if due.is_some() {
                    responder.invite_body();
                }
                self.paused = false;
                self.advance();
                Incoming::default()
            }
        }
    }

    fn taken(&mut self) -> &mut [u8] {
        let frame = self.frame();
        self.buffer.get_mut(frame).unwrap_or_default()
    }

    fn reset(&mut self) {
        *self = Self::new(core::mem::take(&mut self.buffer), self.endpoint);
    }

    fn is_mid_message(&mut self) -> bool {
        !matches!(self.request.part, Part::RequestLine | Part::Nothing)
    }

    fn principal(&self) -> Option<&'b str> {
        self.request.head.principal
    }
}
