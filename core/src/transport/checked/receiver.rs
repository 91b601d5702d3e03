//! Verifies the pieces of the input, and tells them from plain lines.

use super::format::{
    BRACE, CLOSED, CRC_DIGITS, END_OF_LINE, ENQ, ETB, MAX_PIECE, NUMBERS, OPEN, REFERENCE, UNASKED,
    ZERO, crc32, digit,
};
use super::sender::Sender;
use crate::json::search;
use crate::transport::lines::Lines;
use crate::transport::{Incoming, Partial, Receiver};

/// The transport of a serial link that `picomcp bridge` checks, and that serves any other peer in
/// plain [`Lines`]. See [`Engine::checked`](crate::Engine::checked).
///
/// `MEMORY` is the room, 512 bytes at most, for text that then travels only once: the values of
/// `serverInfo`, `clientCapabilities` and `clientInfo`.
#[repr(C)] // Small offsets make short instructions.
pub struct Checked<'b, const MEMORY: usize = 64> {
    state: State,
    lines: Lines<'b>,
    piece: [u8; MAX_PIECE],
}

#[derive(Default)]
#[repr(C, align(4))] // Clearing what is not aligned would link `memclr`.
struct State {
    /// What remains of a reference to the dictionary: `run` bytes from here.
    place: u16,
    previous: u8,
    mode: Mode,
    /// Whether `byte` ended a piece, or showed that a plain line has begun.
    is_complete: bool,
    /// Whether `lines` holds part of a line.
    in_line: bool,
    length: u8,
    /// The part of the piece that has yet to be handed on, and whether to the dictionary.
    start: u8,
    end: u8,
    remembers: bool,
    run: u8,
    /// One byte is read at a time, so that nothing of the next piece comes with this one.
    byte: [u8; 1],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    // A state that was all zeros would be made on the stack, and then copied.
    #[default]
    Plain = 1,
    Pieces,
    /// A brace has come, which no piece holds. It is damage if a piece's ending soon follows.
    MaybePlain,
}

impl<'b, const MEMORY: usize> Checked<'b, MEMORY> {
    #[inline(always)]
    pub(crate) fn new(lines: Lines<'b>) -> Self {
        Self {
            state: State::default(),
            lines,
            piece: [0; MAX_PIECE],
        }
    }

    #[inline(never)]
    fn forward(&mut self, byte: u8) {
        self.state.in_line = byte != b'\n';
        if let Some(slot) = self.lines.space().first_mut() {
            *slot = byte;
            self.lines.received(1);
        }
    }

    /// The header of the piece that has ended, or 0 unless its CRC is right.
    #[inline(never)]
    fn verify(&self) -> u8 {
        let mut crc = 0;
        let mut left = u32::from(self.state.length);
        if left <= CRC_DIGITS.into() {
            return 0;
        }
        for &byte in &self.piece {
            if left > CRC_DIGITS.into() {
                crc = crc32(crc, byte);
            } else if left == 0 {
                return self.piece[0];
            } else if byte == digit(crc) {
                crc >>= 7;
            } else {
                break;
            }
            left -= 1;
        }
        0
    }

    /// Acts on a piece that has ended, or on the start of a plain line.
    #[inline(never)]
    fn complete(&mut self, sender: &mut Sender<MEMORY>) {
        let [ending] = self.state.byte;
        let is_piece = matches!(ending, ETB | ENQ);
        // A line must not have checked and unchecked parts.
        if self.state.in_line && (!is_piece || self.state.mode == Mode::Plain) {
            self.lines.lost();
            self.forward(b'\n');
        }
        let header = self.verify();
        let state = &mut self.state;
        state.end = core::mem::take(&mut state.length);
        if !is_piece {
            (state.mode, state.remembers, state.start) = (Mode::Plain, false, 0);
            return sender.restart(CLOSED);
        }
        (state.mode, state.start) = (Mode::Pieces, u8::MAX);
        if header == OPEN && sender.expected == CLOSED {
            sender.restart(0);
        }
        sender.due = ending;
        sender.cause = state.previous.clamp(NUMBERS, UNASKED - 1);
        if let Some(header) = header.checked_sub(ZERO) {
            sender.cause = header % NUMBERS;
            if sender.cause == sender.expected {
                sender.expected = (header + 1) % NUMBERS;
                state.remembers = header >= NUMBERS;
                (state.start, state.end) = (1, state.end - CRC_DIGITS);
            }
        }
    }

    #[inline(never)]
    fn next_symbol(&mut self) -> u8 {
        self.state.start += 1;
        search::byte_at(&self.piece, usize::from(self.state.start) - 1)
    }

    #[inline(never)]
    fn hand_on_line(&mut self, sender: &mut Sender<MEMORY>) {
        while self.holds_text() && !self.lines.is_ready(&sender.lines) {
            self.hand_on(sender);
        }
    }

    /// Hands on one byte of the piece's text, or begins a reference.
    fn hand_on(&mut self, sender: &mut Sender<MEMORY>) {
        let state = &mut self.state;
        let byte = if state.run != 0 {
            state.run -= 1;
            state.place += 1;
            sender.dictionary.get(usize::from(state.place) - 1)
        } else {
            match self.next_symbol() {
                byte if self.state.mode == Mode::Plain => byte,
                BRACE => b'{',
                END_OF_LINE => b'\n',
                page @ REFERENCE.. => {
                    let low = self.next_symbol().wrapping_sub(ZERO);
                    self.state.place = u16::from(page - REFERENCE) << 7 | u16::from(low);
                    self.state.run = self.next_symbol().wrapping_sub(ZERO);
                    return;
                }
                byte => byte,
            }
        };
        match self.state.remembers {
            true => sender.dictionary.remember(byte),
            false => self.forward(byte),
        }
    }

    fn holds_text(&self) -> bool {
        self.state.start < self.state.end || self.state.run != 0
    }
}

impl<'b, const MEMORY: usize> Receiver<'b> for Checked<'b, MEMORY> {
    type Framing = Sender<MEMORY>;

    fn space(&mut self) -> &mut [u8] {
        &mut self.state.byte
    }

    #[inline(never)]
    fn received(&mut self, _: usize) {
        let state = &mut self.state;
        let [byte] = state.byte;
        if let ETB | ENQ = byte {
            state.is_complete = true;
            return;
        }
        state.previous = byte;
        if byte == b'{' && state.mode == Mode::Pieces {
            (state.mode, state.length) = (Mode::MaybePlain, 0);
        }
        // Even plain bytes are collected: they may be a piece for a board that has been reset.
        if let Some(slot) = self.piece.get_mut(usize::from(state.length)) {
            *slot = byte;
            state.length += 1;
        }
        if state.mode == Mode::MaybePlain {
            state.is_complete = byte == b'\n' || usize::from(state.length) == MAX_PIECE;
            return;
        }
        if byte == b'\n' {
            state.length = 0;
        }
        if state.mode == Mode::Plain {
            self.forward(byte);
        }
    }

    fn lost(&mut self) {
        if self.state.mode == Mode::Plain {
            self.lines.lost();
        }
        // Neither a piece nor JSON holds this.
        self.state.byte = [0];
        self.received(1);
    }

    fn set_ended(&mut self, ended: bool) {
        self.lines.set_ended(ended);
    }

    fn has_ended(&self) -> bool {
        self.lines.has_ended()
    }

    #[inline(never)]
    fn is_ready(&self, sender: &Sender<MEMORY>) -> bool {
        self.state.is_complete || self.holds_text() || self.lines.is_ready(&sender.lines)
    }

    fn take(&mut self, sender: &mut Sender<MEMORY>) -> Incoming<'_> {
        // Each of these is a step of its own. The report goes out before a handler takes its time,
        // and the engine sees that `lines` is ready before it takes from it.
        if core::mem::take(&mut self.state.is_complete) {
            self.complete(sender);
        } else if self.lines.is_ready(&sender.lines) {
            return self.lines.take(&mut sender.lines);
        } else {
            self.hand_on_line(sender);
        }
        Incoming::default()
    }

    fn taken(&mut self) -> &mut [u8] {
        self.lines.taken()
    }

    fn reset(&mut self) {
        self.state = State::default();
        self.lines.reset();
    }

    fn pause_when_full(&mut self) {
        self.lines.pause_when_full();
    }

    fn relieve(&mut self, make_room: &mut dyn FnMut(Partial<'_>) -> bool) {
        self.lines.relieve(make_room);
    }

    fn is_mid_message(&mut self) -> bool {
        match self.state.mode {
            Mode::Plain => self.lines.is_mid_message(),
            Mode::Pieces => false,
            Mode::MaybePlain => true,
        }
    }
}
