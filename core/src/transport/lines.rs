//! One frame on each line, as on stdio and serial links.

use super::{Framing, Incoming, IncomingKind, Partial, Piece, Receiver};
use crate::json::{Encode, Writer, search};
use crate::rpc::pruner::Pruner;
use crate::rpc::refusal::ErrorTemplate;
use crate::tuning;
use crate::wire::ErrorCode;
use core::ops::Range;

static DAMAGED: ErrorTemplate = ErrorTemplate::new(
    ErrorCode::PARSE_ERROR,
    "line discarded: the link lost bytes",
);

/// The transport of stdio and serial links: one frame on each line.
#[derive(Default)]
#[repr(C)] // Small offsets make short instructions.
pub struct Lines<'b> {
    mode: Mode,
    /// Whether the first line that has not been taken is complete.
    has_line: bool,
    ended: bool,
    /// See [`Receiver::pause_when_full`].
    pauses: bool,
    /// Takes the byte after a full buffer, so that a line ending does not count towards the limit.
    spare: [u8; 1],
    /// Whether a carriage return came there, which is part of the frame if more follows.
    holds_return: bool,
    buffer: &'b mut [u8],
    /// The bytes that have not been taken, and where the first of their lines ends so far.
    start: usize,
    end: usize,
    line_end: usize,
    taken: Range<usize>,
    pruner: Pruner,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    #[default]
    Collecting,
    /// The line is too long. What is kept of it goes to the front, and new bytes behind that.
    Pruning,
    /// The same, after a pause that made no room.
    PruningWithoutPause,
    Damaged,
}

impl<'b> Lines<'b> {
    pub(crate) fn new(buffer: &'b mut [u8]) -> Self {
        Self {
            buffer,
            ..Self::default()
        }
    }

    /// Looks for the line's end in the bytes from `from` on.
    #[tuning::for_size(inline(never))]
    fn search(&mut self, from: usize) {
        let Some(bytes) = self.buffer.get(..self.end) else {
            return;
        };
        self.line_end = search::line_end(bytes, from);
        self.has_line = self.line_end < self.end;
        if self.mode == Mode::Collecting {
            return;
        }
        let mut at = from;
        while self.mode != Mode::Damaged
            && at < self.line_end
            && let Some(&byte) = self.buffer.get(at)
        {
            self.pruner.push(self.buffer, byte);
            at += 1;
        }
        if !self.has_line {
            self.start = if self.mode == Mode::Damaged {
                0
            } else {
                self.pruner.length()
            };
            (self.end, self.line_end) = (self.start, self.start);
        }
    }

    /// Prunes the line that fills the buffer, unless that has begun.
    fn begin_pruning(&mut self) {
        if self.mode == Mode::Collecting {
            self.mode = Mode::Pruning;
            self.pruner.restart(false);
            self.search(0);
        }
    }

    /// Prunes a byte that found no room in the buffer.
    fn overflow(&mut self, byte: u8) {
        self.begin_pruning();
        self.pruner.push(self.buffer, byte);
        self.search(self.end);
    }

    fn is_paused(&self) -> bool {
        self.pauses && self.end == self.buffer.len() && self.mode <= Mode::Pruning
    }

    /// Moves `start` past whitespace and byte order marks.
    #[tuning::for_size(inline(never))]
    fn trim(&mut self) {
        if tuning::FOR_SPEED && self.buffer.get(self.start) == Some(&b'{') {
            return;
        }
        loop {
            self.start += match search::within(self.buffer, self.start..self.line_end) {
                [b' ' | b'\t' | b'\r', ..] => 1,
                [0xef, 0xbb, 0xbf, ..] => 3,
                _ => return,
            };
        }
    }
}

impl<'b> Receiver<'b> for Lines<'b> {
    type Framing = LineEnds;

    fn space(&mut self) -> &mut [u8] {
        // Trimming matters only once room is short.
        if self.end == self.buffer.len() {
            self.trim();
        }
        if self.start != 0 && self.mode == Mode::Collecting {
            search::move_down(self.buffer, self.start..self.end);
            self.end -= core::mem::take(&mut self.start);
            self.line_end = self.end;
        }
        match self.buffer.get_mut(self.end..) {
            Some(space @ [_, ..]) => space,
            _ => &mut self.spare,
        }
    }

    fn received(&mut self, count: usize) {
        let from = self.end;
        if from < self.buffer.len() {
            self.end += count.min(self.buffer.len() - from);
            return self.search(from);
        }
        let ([byte], held) = (self.spare, core::mem::take(&mut self.holds_return));
        match byte {
            b'\n' => self.has_line = true,
            b'\r' => self.holds_return = true,
            _ => {
                if held {
                    self.overflow(b'\r');
                }
                self.overflow(byte);
            }
        }
    }

    fn lost(&mut self) {
        self.mode = Mode::Damaged;
    }

    fn set_ended(&mut self, ended: bool) {
        self.ended = ended;
    }

    #[tuning::for_speed(inline(always))]
    #[tuning::for_size(inline(never))]
    fn is_ready(&self, _: &LineEnds) -> bool {
        self.has_line
            || self.is_paused()
            || self.ended && (self.start < self.end || self.mode != Mode::Collecting)
    }

    fn has_ended(&self) -> bool {
        self.ended
    }

    #[tuning::for_speed(inline(always))]
    fn take(&mut self, _: &mut LineEnds) -> Incoming<'_> {
        if !self.has_line && !self.ended {
            return Incoming::default();
        }
        self.holds_return = false;
        self.trim();
        let is_pruned = self.mode != Mode::Collecting && self.pruner.has_dropped();
        let kind;
        (self.taken, kind) = match core::mem::take(&mut self.mode) {
            Mode::Collecting if self.start < self.line_end => {
                (self.start..self.line_end, IncomingKind::Message)
            }
            Mode::Collecting => (0..0, IncomingKind::Nothing),
            Mode::Pruning | Mode::PruningWithoutPause => {
                let refusal = self.pruner.refusal(self.buffer.len());
                (
                    0..self.pruner.length(),
                    refusal.map_or(IncomingKind::Message, IncomingKind::Refused),
                )
            }
            // Its id may have lost a digit too, and would then name another request.
            Mode::Damaged => (0..0, IncomingKind::Refused(DAMAGED.plain())),
        };
        self.start = self.end.min(self.line_end + 1);
        self.search(self.start);
        Incoming {
            more: self.has_line,
            is_pruned,
            ..Incoming::new(kind, self.taken())
        }
    }

    fn taken(&mut self) -> &mut [u8] {
        search::within_mut(self.buffer, self.taken.clone())
    }

    /// True once a line has begun with a brace. One that loses that brace is no request at all.
    fn is_mid_message(&mut self) -> bool {
        self.trim();
        match self.mode {
            Mode::Collecting => search::within(self.buffer, self.start..self.end).starts_with(b"{"),
            Mode::Pruning | Mode::PruningWithoutPause => true,
            Mode::Damaged => false,
        }
    }

    fn reset(&mut self) {
        (self.mode, self.has_line, self.ended, self.holds_return) =
            (Mode::Collecting, false, false, false);
        (self.start, self.end, self.line_end, self.taken) = (0, 0, 0, 0..0);
    }

    fn pause_when_full(&mut self) {
        self.pauses = true;
    }

    fn relieve(&mut self, make_room: &mut dyn FnMut(Partial<'_>) -> bool) {
        if self.has_line || !self.is_paused() {
            return;
        }
        // Earlier lines, and metadata, may be all that is in the way.
        self.space();
        if self.is_paused() {
            self.begin_pruning();
        }
        if self.is_paused() {
            let (pruner, buffer) = (&mut self.pruner, &mut *self.buffer);
            if pruner.keeps_only_id()
                || !make_room(Partial {
                    pruner,
                    buffer,
                    name: None,
                })
            {
                self.mode = Mode::PruningWithoutPause;
            }
            self.taken = 0..self.buffer.len();
            self.search(self.end);
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct LineEnds {
    /// Part of a line has been written.
    open: bool,
    /// The piece in hand begins with a newline, to end a reply that was abandoned.
    recovers: bool,
}

impl Framing for LineEnds {
    const IS_LINES: bool = true;

    fn line_ends(&self) -> Self {
        *self
    }

    fn begin(&mut self, piece: Piece, _: &dyn Encode) {
        self.recovers = piece.first && self.open;
        if piece.purpose.is_frame() {
            self.open = true;
        }
    }

    fn wrap(&self, piece: Piece, body: &dyn Encode, w: &mut Writer<'_>) {
        if self.recovers {
            w.byte(b'\n');
        }
        if piece.purpose.is_frame() {
            body.encode(w);
            if piece.last {
                w.byte(b'\n');
            }
        }
    }

    fn encoded(&mut self, _: &mut [u8], fresh: Range<usize>, done: Option<Piece>) -> usize {
        if let Some(piece) = done {
            self.open = !piece.last;
        }
        fresh.end
    }

    fn reset(&mut self, cut: bool) {
        self.open |= cut;
    }
}
