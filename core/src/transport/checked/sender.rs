//! Cuts the engine's lines into pieces, and reports on the input.
//!
//! A board cannot read while it writes a reply, and has no room to keep one. So it keeps the sum of
//! all its pieces, column by column, from which the bridge can work out any one that it lacks.

use super::dictionary::Dictionary;
use super::format::{
    CLOSED, COLUMNS, CRC_DIGITS, DATA, END_OF_LINE, ENQ, MAX_NUMBER, REPORT, SYMBOLS, UNASKED,
    crc32, digit,
};
use crate::json::{Encode, Writer, search};
use crate::transport::lines::LineEnds;
use crate::transport::{Framing, Piece};
use core::ops::Range;

/// After so many pieces with no report, a full one goes unasked.
const PIECES_PER_REPORT: u16 = 8;

/// The most bytes in one write.
const WIRE: usize = 24;

/// What comes next in the piece that is being written, after any digits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Marker,
    Symbols,
    Limits,
    Sums,
    Crc,
    Newline,
}

// Small offsets make short instructions. Padding would have it copied on the stack when it is made.
#[repr(C)]
pub struct Sender<const MEMORY: usize> {
    /// The number of the next piece from the bridge, or [`CLOSED`].
    pub(super) expected: u8,
    pub(super) cause: u8,
    credit: u16,
    /// The ending that asked for a report which has yet to be written, or 0.
    pub(super) due: u8,
    part: Part,
    column: u8,
    /// How many digits of `value` come next.
    digits: u8,
    /// The symbols that come next, the first lowest.
    queue: u32,
    crc: u32,
    value: u32,
    number: u16,
    unreported: u16,
    /// The bytes of the reserved space that the stream has yet to take.
    start: u8,
    end: u8,
    pub(super) lines: LineEnds,
    pub(super) dictionary: Dictionary<MEMORY>,
    sums: [u8; COLUMNS],
}

impl<const MEMORY: usize> Sender<MEMORY> {
    #[inline(always)]
    pub(crate) fn new(credit: u16) -> Self {
        const { assert!(MEMORY <= 512, "a checked link remembers 512 bytes at most") };
        Self {
            expected: CLOSED,
            cause: UNASKED,
            credit: credit.min(MAX_NUMBER),
            due: 0,
            part: Part::Marker,
            column: 0,
            digits: 0,
            start: 0,
            end: 0,
            lines: LineEnds::default(),
            dictionary: Dictionary::new(),
            queue: 0,
            value: 0,
            crc: 0,
            number: 0,
            unreported: 0,
            sums: [0; COLUMNS],
        }
    }

    /// Opens a session, or closes it. The bridge takes the number and the sums as it finds them.
    #[inline(never)]
    pub(super) fn restart(&mut self, expected: u8) {
        (self.due, self.part, self.column, self.digits) = (0, Part::Marker, 0, 0);
        (self.expected, self.queue, self.crc) = (expected, 0, 0);
        self.dictionary.forget();
    }

    /// Begins a report, and returns its marker.
    fn begin_report(&mut self) -> u8 {
        let cause = core::mem::replace(&mut self.cause, UNASKED);
        let state = u32::from(self.expected) | u32::from(cause) << 7;
        (self.value, self.digits) = (u32::from(self.number) | state << 14, 4);
        self.unreported = 0;
        self.part = match core::mem::take(&mut self.due) {
            ENQ => Part::Limits,
            _ => Part::Crc,
        };
        REPORT
    }

    /// Begins a piece of data, and returns its marker.
    fn begin_data(&mut self) -> u8 {
        (self.value, self.digits, self.part) = (self.number.into(), 2, Part::Symbols);
        self.number = (self.number + 1) & MAX_NUMBER;
        self.unreported += 1;
        if self.unreported == PIECES_PER_REPORT {
            self.due = ENQ;
        }
        DATA
    }

    /// The next symbol of a piece of data, or the next of a report's sums.
    fn next_column(&mut self) -> u8 {
        let column = usize::from(self.column);
        self.column += 1;
        let is_sum = self.part == Part::Sums;
        if column == COLUMNS - 1 {
            self.part = Part::Crc;
        }
        let Some(sum) = self.sums.get_mut(column % COLUMNS) else {
            return 0;
        };
        if is_sum {
            return *sum + b' ';
        }
        // A control character other than the newline is white space between JSON's tokens.
        let mut symbol = b' '.max(self.queue as u8);
        if self.queue as u8 == b'\n' {
            (symbol, self.part) = (END_OF_LINE, Part::Crc);
        }
        self.queue >>= 8;
        let total = u32::from(*sum) + u32::from(symbol) - u32::from(b' ');
        *sum = total.checked_sub(SYMBOLS).unwrap_or(total) as u8;
        symbol
    }

    /// The next byte for the stream, or 0 if that takes more text.
    #[inline(never)]
    fn next(&mut self) -> u8 {
        while self.digits == 0 {
            match self.part {
                Part::Marker if self.due != 0 => return self.begin_report(),
                Part::Marker | Part::Symbols if self.queue == 0 => return 0,
                Part::Marker if self.expected == CLOSED => {
                    return core::mem::take(&mut self.queue) as u8;
                }
                Part::Marker => return self.begin_data(),
                Part::Symbols | Part::Sums => return self.next_column(),
                Part::Limits => {
                    self.value = u32::from(self.credit) | (MEMORY as u32) << 14;
                    (self.digits, self.part) = (4, Part::Sums);
                }
                Part::Crc => {
                    self.value = self.crc;
                    (self.digits, self.part) = (CRC_DIGITS, Part::Newline);
                }
                Part::Newline => {
                    (self.part, self.column) = (Part::Marker, 0);
                    return b'\n';
                }
            }
        }
        self.digits -= 1;
        let value = self.value;
        self.value >>= 7;
        digit(value)
    }
}

impl<const MEMORY: usize> Framing for Sender<MEMORY> {
    const RESERVED: usize = WIRE;
    const TRANSLATES: bool = true;
    const IS_LINES: bool = true;

    fn line_ends(&self) -> LineEnds {
        self.lines
    }

    fn begin(&mut self, piece: Piece, body: &dyn Encode) {
        self.lines.begin(piece, body);
    }

    fn wrap(&self, piece: Piece, body: &dyn Encode, w: &mut Writer<'_>) {
        self.lines.wrap(piece, body, w);
    }

    fn encoded(&mut self, buffer: &mut [u8], fresh: Range<usize>, done: Option<Piece>) -> usize {
        self.lines.encoded(buffer, fresh, done)
    }

    fn translate<'a>(
        &mut self,
        reserved: &'a mut [u8],
        text: &[u8],
        at: &mut usize,
        sent: usize,
    ) -> &'a [u8] {
        let Some(wire) = reserved.first_chunk_mut::<WIRE>() else {
            return &[];
        };
        self.start = self.start.wrapping_add(sent as u8);
        if self.start >= self.end {
            (self.start, self.end) = (0, 0);
            while let Some(slot) = wire.get_mut(usize::from(self.end)) {
                *slot = self.next();
                if *slot != 0 {
                    self.end += 1;
                    self.crc = match self.part {
                        Part::Marker => 0,
                        _ => crc32(self.crc, *slot),
                    };
                } else if let Some(&byte) = text.get(*at) {
                    *at += 1;
                    self.queue = match self.expected {
                        CLOSED => byte.into(),
                        _ => self.dictionary.shorten(byte),
                    };
                } else {
                    break;
                }
            }
        }
        search::within(wire, self.start.into()..self.end.into())
    }

    fn reset(&mut self, cut: bool) {
        self.lines.reset(cut);
        (self.start, self.end) = (0, 0);
        self.restart(CLOSED);
    }
}
