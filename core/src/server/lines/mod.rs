//! One frame on each line, as on stdio and serial links.

mod skim;

use super::builtin::Form;
use super::transport::{Arrival, Framing, Intake, Piece, Transport};
use crate::json::{Encode, Writer, search};
use crate::wire::ErrorCode;
use core::ops::Range;
use skim::Skimmer;

pub(crate) static TOO_LONG: Form = Form::bad_request("frame too long: the limit in bytes is ");
static DAMAGED: Form = Form::error(
    ErrorCode::PARSE_ERROR,
    "line discarded: the link lost bytes",
);

/// The transport of stdio and serial links: one frame on each line.
pub struct Lines<'b> {
    buffer: &'b mut [u8],
    /// The bytes that have not been taken.
    start: usize,
    end: usize,
    /// Where the first of their lines ends, once it is complete.
    line_end: Option<usize>,
    taken: Range<usize>,
    mode: Mode,
    /// Takes the byte after a full buffer, so that a line ending does not count towards the limit.
    spare: [u8; 1],
    ended: bool,
}

enum Mode {
    Collecting,
    /// The line is too long. Its id goes to the first half of the buffer, new bytes to the second.
    Skimming(Skimmer),
    Damaged,
}

impl<'b> Lines<'b> {
    pub(crate) fn new(buffer: &'b mut [u8]) -> Self {
        let mode = Mode::Collecting;
        Self {
            buffer,
            start: 0,
            end: 0,
            line_end: None,
            taken: 0..0,
            mode,
            spare: [0],
            ended: false,
        }
    }

    /// Looks for the line's end in the bytes from `from` on.
    fn search(&mut self, from: usize) {
        let newline = search::byte(self.buffer.get(..self.end).unwrap_or_default(), from, b'\n');
        if let Mode::Skimming(skimmer) = &mut self.mode {
            for at in from..newline {
                let byte = self.buffer.get(at).copied().unwrap_or(0);
                skimmer.push(self.buffer, byte);
            }
        }
        self.line_end = (newline < self.end).then_some(newline);
        if self.line_end.is_none() && !matches!(self.mode, Mode::Collecting) {
            self.start = self.buffer.len() / 2;
            self.end = self.start;
        }
    }

    /// Moves `start` past whitespace and byte order marks, as far as `limit`.
    fn trim(&mut self, limit: usize) {
        loop {
            self.start += match self.buffer.get(self.start..limit) {
                Some([b' ' | b'\t' | b'\r', ..]) => 1,
                Some([0xef, 0xbb, 0xbf, ..]) => 3,
                _ => return,
            };
        }
    }
}

impl<'b> Transport<'b> for Lines<'b> {}

impl<'b> Intake<'b> for Lines<'b> {
    type Framing = LineEnds;

    fn space(&mut self) -> &mut [u8] {
        self.trim(self.end);
        if self.start != 0 && matches!(self.mode, Mode::Collecting) {
            search::move_down(self.buffer, self.start..self.end);
            (self.start, self.end) = (0, self.end - self.start);
        }
        match self.buffer.get_mut(self.end..) {
            Some(space @ [_, ..]) => space,
            _ => &mut self.spare,
        }
    }

    fn received(&mut self, count: usize) {
        let from = self.end;
        if from < self.buffer.len() {
            self.end = from.saturating_add(count).min(self.buffer.len());
            return self.search(from);
        }
        match self.spare {
            [b'\n'] => self.line_end = Some(self.end),
            [b' ' | b'\t' | b'\r'] => {}
            [byte] => {
                if let Mode::Collecting = self.mode {
                    self.mode = Mode::Skimming(Skimmer::default());
                }
                self.search(0);
                if let Mode::Skimming(skimmer) = &mut self.mode {
                    skimmer.push(self.buffer, byte);
                }
            }
        }
    }

    fn lost(&mut self) {
        self.mode = Mode::Damaged;
    }

    fn end(&mut self) {
        self.ended = true;
    }

    fn is_ready(&self, _: &LineEnds) -> bool {
        let unfinished = self.start < self.end || !matches!(self.mode, Mode::Collecting);
        self.line_end.is_some() || (self.ended && unfinished)
    }

    fn is_over(&self, _: &LineEnds) -> bool {
        self.ended
    }

    fn take(&mut self, _: &mut LineEnds) -> Arrival<'_> {
        let line_end = self.line_end.unwrap_or(self.end);
        self.trim(line_end);
        let mode = core::mem::replace(&mut self.mode, Mode::Collecting);
        self.taken = match &mode {
            Mode::Collecting => self.start..line_end,
            Mode::Skimming(skimmer) => 0..skimmer.kept(),
            Mode::Damaged => 0..0,
        };
        self.start = self.end.min(line_end + 1);
        self.search(self.start);
        let limit = self.buffer.len();
        let bytes = self.buffer.get_mut(self.taken.clone()).unwrap_or_default();
        match mode {
            Mode::Collecting if bytes.is_empty() => Arrival::Nothing,
            Mode::Collecting => Arrival::Frame {
                bytes,
                more: self.line_end.is_some(),
                gate: None,
            },
            Mode::Skimming(_) => Arrival::Refused {
                remnant: bytes,
                refusal: TOO_LONG.at(limit),
            },
            // Its id may have lost a digit too, and would then name another request.
            Mode::Damaged => Arrival::Refused {
                remnant: bytes,
                refusal: DAMAGED.plain(),
            },
        }
    }

    fn taken(&self) -> &[u8] {
        self.buffer.get(self.taken.clone()).unwrap_or_default()
    }

    fn reset(&mut self) {
        *self = Self::new(core::mem::take(&mut self.buffer));
    }
}

#[derive(Default)]
pub struct LineEnds {
    /// Part of a line has been written.
    open: bool,
    /// The piece in hand first ends a line that was given up.
    recovers: bool,
}

impl Framing for LineEnds {
    fn begin(&mut self, piece: Piece, _: &dyn Encode) {
        self.recovers = piece.first && self.open;
        self.open |= piece.purpose.is_frame();
    }

    fn wrap(&self, piece: Piece, body: &dyn Encode, w: &mut Writer<'_>) {
        if self.recovers {
            w.raw("\n");
        }
        if piece.purpose.is_frame() {
            body.encode(w);
            if piece.last {
                w.undivided("}\n");
            }
        }
    }

    fn finish(&mut self, piece: Piece) {
        self.open = !piece.last;
    }

    fn reset(&mut self, cut: bool) {
        self.open |= cut;
    }
}
