//! Finds the requests in a connection's bytes.

use super::endpoint::Endpoint;
use super::fault::{Fault, MAX_OVERHEAD};
use super::head::{self, Head};
use super::text::after;
use crate::json::search;
use crate::rpc::pruner::Pruner;
use crate::transport::Partial;
use core::ops::Range;

/// A body that outgrows the buffer is read up to this length: it may fit once it is pruned, and if
/// it is refused the client gets to read that and can go on. A longer one closes the connection.
const MAX_BODY: usize = 1 << 20;
/// What a chunk's first line may hold before it counts as overhead: a size and a line ending.
const PLAIN_CHUNK_LINE: usize = 18;

pub(super) struct Reader<'b> {
    /// Holds the `Mcp-` header lines, then the body, and after a gap the unread bytes.
    pub(super) buffer: &'b mut [u8],
    pub(super) endpoint: &'b Endpoint<'b>,
    unread: Range<usize>,
    /// So many of the unread bytes are known to hold no line ending.
    searched: usize,
    pub(super) request: Reading<'b>,
    pub(super) due: Option<Due>,
    /// Whether reading waits for the end of a response.
    pub(super) paused: bool,
    /// See [`Receiver::pause_when_full`](crate::transport::Receiver::pause_when_full).
    pub(super) pauses: bool,
    pub(super) pruner: Pruner,
    pub(super) ended: bool,
}

/// The request that is being read.
#[derive(Default)]
pub(super) struct Reading<'b> {
    pub(super) part: Part,
    pub(super) head: Head<'b>,
    /// The header lines end where this begins.
    pub(super) body: Range<usize>,
    overhead: usize,
    /// How much of its body has been announced.
    length: usize,
    pub(super) is_pruned: bool,
    /// Whether a pause made no room.
    is_unrelieved: bool,
    /// Once the request is refused, how much of its body has been announced.
    dropped: Option<usize>,
}

/// What comes next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Part {
    #[default]
    RequestLine,
    Header,
    /// The rest of a header that is too long to hold and is never read, and whether a CR came last.
    Ignored(bool),
    Data(usize),
    ChunkSize,
    ChunkEnd,
    Trailer,
    Nothing,
}

#[derive(Clone, Copy)]
pub(super) enum Due {
    Continue,
    Request,
    /// The body fills the buffer, and more of it is to come.
    Relief,
    /// The engine found a fault in it then. These bytes of the buffer hold its id.
    Rejected(usize, usize),
    Refusal(Fault),
}

impl<'b> Reader<'b> {
    pub(super) fn new(buffer: &'b mut [u8], endpoint: &'b Endpoint<'b>) -> Self {
        Self {
            buffer,
            endpoint,
            unread: 0..0,
            searched: 0,
            request: Reading::default(),
            due: None,
            paused: false,
            pauses: false,
            pruner: Pruner::default(),
            ended: false,
        }
    }

    pub(super) fn space(&mut self) -> &mut [u8] {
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

    pub(super) fn received(&mut self, count: usize) {
        self.unread.end = self.unread.end.saturating_add(count).min(self.buffer.len());
        self.advance();
    }

    pub(super) fn lost(&mut self) {
        // The engine must hear that a request has ended, if it may have had part of it.
        if self.pauses
            && self.request.is_pruned
            && self.request.part != Part::Nothing
            && self.request.dropped.is_none()
        {
            self.due = Some(Due::Refusal(Fault::CutShort));
        }
        self.close();
    }

    pub(super) fn relieve(&mut self, make_room: &mut dyn FnMut(Partial<'_>) -> bool) {
        let (Some(Due::Relief), body) = (self.due, self.request.body.clone()) else {
            return;
        };
        let kept = self.buffer.get_mut(..body.end).unwrap_or_default();
        let (lines, buffer) = kept.split_at_mut_checked(body.start).unwrap_or_default();
        let (pruner, name) = (&mut self.pruner, Self::name(lines));
        self.request.is_unrelieved = !make_room(Partial {
            pruner,
            buffer,
            name,
        });
        self.request.body.end = body.start + self.pruner.length();
        if self.pruner.keeps_only_id() {
            let Range { start, end } = self.request.body;
            self.refuse(Fault::BodyTooLong);
            (self.due, self.request.body) = (Some(Due::Rejected(start, end)), 0..0);
            if let Part::Data(left) = self.request.part
                && self.expect(left).is_err()
            {
                self.close();
            }
        } else if !self.needs_relief() {
            self.due = None;
            self.advance();
        }
    }

    /// Reads on, until something is due or more bytes are needed.
    pub(super) fn advance(&mut self) {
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
            Part::Data(_) | Part::Ignored(_) if self.unread.is_empty() => return self.starve(),
            Part::Ignored(follows_cr) => self.ignore_byte(follows_cr)?,
            Part::Data(left) if self.request.is_pruned && self.request.dropped.is_none() => {
                self.prune(left)?
            }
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
            // So much is there however the bytes arrive.
            let start = search::within(unread, 0..self.room().saturating_sub(1));
            if part == Part::Header && head::is_ignored(start, self.endpoint) {
                (self.request.part, self.searched) = (Part::Ignored(false), 0);
                return Ok(true);
            }
            if !is_head && !self.request.is_pruned && self.request.dropped.is_none() {
                self.begin_pruning();
                if !self.pruner.keeps_only_id() {
                    return Ok(true);
                }
            }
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
        self.add_overhead(overhead)?;
        Ok(true)
    }

    fn ignore_byte(&mut self, follows_cr: bool) -> Result<(), Fault> {
        self.request.part = match search::byte_at(self.buffer, self.unread.start) {
            b'\n' => Part::Header,
            // A proxy might take a bare CR for the end of the line.
            _ if follows_cr => return Err(Fault::Header),
            b'\r' => Part::Ignored(true),
            b'\t' | b' '..=b'~' | 0x80.. => Part::Ignored(false),
            _ => return Err(Fault::Header),
        };
        self.unread.start += 1;
        self.add_overhead(1)
    }

    fn add_overhead(&mut self, length: usize) -> Result<(), Fault> {
        self.request.overhead += length;
        if self.request.overhead > MAX_OVERHEAD {
            return Err(Fault::HeadTooLong);
        }
        Ok(())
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
        if let Some(fault) = self
            .request
            .head
            .verdict(self.endpoint, self.longest_body())?
        {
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
        self.request.length = self.request.length.saturating_add(size);
        if self.request.dropped.is_none() {
            if self.request.length > self.longest_body() {
                self.refuse(Fault::BodyTooLong);
            } else if size.saturating_add(self.margin()) > self.room() && !self.request.is_pruned {
                self.begin_pruning();
            }
        }
        if let Some(dropped) = &mut self.request.dropped {
            *dropped = dropped.saturating_add(size);
            if *dropped > MAX_BODY {
                return Err(Fault::BodyTooLong);
            }
        }
        Ok(())
    }

    /// An upload has the limit of its tool instead.
    fn longest_body(&self) -> usize {
        let room = self.buffer.len() - self.request.body.start;
        if self.pauses {
            usize::MAX - 1
        } else {
            room.max(MAX_BODY)
        }
    }

    /// The room that a body leaves for the lines around its chunks, if it can be relieved.
    fn margin(&self) -> usize {
        if self.pauses && self.request.head.is_chunked {
            PLAIN_CHUNK_LINE
        } else {
            0
        }
    }

    fn begin_pruning(&mut self) {
        self.request.is_pruned = true;
        self.pruner.restart(false);
        let body = self.request.body.clone();
        self.request.body.end = body.start;
        for at in body {
            self.keep(search::byte_at(self.buffer, at));
        }
    }

    /// Gives the body's next byte to the pruner, which leaves one byte of room for reading.
    fn keep(&mut self, byte: u8) {
        let start = self.request.body.start;
        let is_order_mark = self.pruner.length() == 0 && matches!(byte, 0xef | 0xbb | 0xbf);
        if !is_order_mark && let Some([room @ .., _]) = self.buffer.get_mut(start..) {
            self.pruner.push(room, byte);
        }
        self.request.body.end = start + self.pruner.length();
    }

    fn needs_relief(&self) -> bool {
        self.pauses && !self.request.is_unrelieved && self.room() <= self.margin() + 1
    }

    /// Prunes what has come of the `left` bytes of data.
    fn prune(&mut self, mut left: usize) -> Result<(), Fault> {
        while left != 0 && !self.unread.is_empty() && !self.pruner.keeps_only_id() {
            if self.needs_relief() {
                self.due = Some(Due::Relief);
                break;
            }
            self.keep(search::byte_at(self.buffer, self.unread.start));
            (self.unread.start, left) = (self.unread.start + 1, left - 1);
        }
        self.request.part = Part::Data(left);
        if self.pruner.keeps_only_id() {
            self.refuse(Fault::BodyTooLong);
            return self.expect(left);
        }
        Ok(())
    }

    /// The value of the request's `Mcp-Name`, among the header `lines` that were kept.
    fn name(lines: &[u8]) -> Option<&[u8]> {
        let mut lines = lines.split(|&byte| byte == b'\n');
        lines
            .find_map(|line| after(line, "Mcp-Name:"))
            .map(<[u8]>::trim_ascii)
    }

    fn refuse(&mut self, fault: Fault) {
        self.due = Some(Due::Refusal(fault));
        self.request.dropped = Some(0);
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

    pub(super) fn close(&mut self) {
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
    pub(super) fn frame(&self) -> Range<usize> {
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
