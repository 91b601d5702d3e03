//! Cuts messages into pieces, and sends them within the board's credit until it has taken each.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::dictionary::Dictionary;
use super::format::{self, END_OF_LINE, ETB, MAX_PIECE, NUMBERS, OVERHEAD, digit};

const MIN_CREDIT: usize = 32;
/// Pieces leave so much of the credit to polls.
const POLL_CREDIT: usize = 16;
/// A tag, an ending and perhaps a newline.
const MAX_POLL: usize = 3;
const TAGS: RangeInclusive<u8> = b'A'..=b'z';
/// Fewer than there are tags or numbers, so that a report names one thing only.
const MAX_IN_FLIGHT: usize = 48;
const MAX_PIECES_IN_FLIGHT: usize = 31;

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Memory,
    Part,
    /// The end of a message, without which it cannot run.
    Last,
    /// Ends a line so that it cannot be valid.
    Poison,
}

struct Piece {
    content: Content,
    symbols: Vec<u8>,
    sends: u32,
}

/// A piece or a poll that may be in the board's receive buffer.
struct Flight {
    /// What the report on it will give as its cause.
    cause: u8,
    length: usize,
}

pub struct Outgoing {
    credit: usize,
    /// The pieces that the board is not known to have taken. The first has the number `first`.
    queue: VecDeque<Piece>,
    first: u8,
    /// The place in the queue of the piece to send next.
    next: usize,
    flights: VecDeque<Flight>,
    tag: u8,
    /// Whether the pieces that have been sent end in the middle of a line.
    in_line: bool,
}

impl Outgoing {
    pub fn new(credit: usize) -> Self {
        Self {
            credit: credit.max(MIN_CREDIT),
            queue: VecDeque::new(),
            first: 0,
            next: 0,
            flights: VecDeque::new(),
            tag: *TAGS.start(),
            in_line: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn pieces(&self) -> usize {
        self.queue.len()
    }

    pub fn push_message(&mut self, text: &[u8], dictionary: &Dictionary) {
        self.cut(text, dictionary, Content::Part);
        if let Some(last) = self.queue.back_mut() {
            last.symbols.push(END_OF_LINE);
            last.content = Content::Last;
        }
    }

    pub fn push_memory(&mut self, text: &[u8], dictionary: &Dictionary) {
        self.cut(text, dictionary, Content::Memory);
    }

    /// The last piece has room for an end of line, and more than that in it: a board serves a
    /// line that lacks only its end when its input closes.
    fn cut(&mut self, mut text: &[u8], dictionary: &Dictionary, content: Content) {
        let room = MAX_PIECE.min(self.credit - POLL_CREDIT) - OVERHEAD;
        loop {
            let mut symbols = Vec::with_capacity(MAX_PIECE);
            while !text.is_empty() {
                let (before, length) = (text, symbols.len());
                dictionary.shorten(&mut text, &mut symbols);
                if symbols.len() + usize::from(text.is_empty()) > room {
                    text = before;
                    symbols.truncate(length);
                    break;
                }
            }
            self.push(content, symbols);
            if text.is_empty() {
                return;
            }
        }
    }

    fn push(&mut self, content: Content, symbols: Vec<u8>) {
        self.queue.push_back(Piece {
            content,
            symbols,
            sends: 0,
        });
    }

    /// Gives up the message being sent. Returns whether that was in time to keep it from running.
    pub fn abort(&mut self) -> bool {
        let in_time = self.cannot_have_run(None);
        (self.queue).retain(|piece| piece.sends > 0 || piece.content == Content::Memory);
        if self.in_line {
            self.push(Content::Poison, vec![b'!', END_OF_LINE]);
        }
        in_time
    }

    /// Whether the last message has certainly not reached a handler. A board with no session may
    /// have `refused` a piece, and then it has not taken those that were sent after that one.
    pub fn cannot_have_run(&self, refused: Option<u8>) -> bool {
        let is_last = |piece: &Piece| piece.content == Content::Last;
        let Some(last) = self.queue.iter().rposition(is_last) else {
            return false;
        };
        let refused = refused.map(|number| self.place_of(number));
        let sent_once = |place: usize| self.queue[place].sends == 1;
        self.queue[last].sends == 0
            || refused.is_some_and(|place| place <= last && sent_once(place) && sent_once(last))
    }

    fn place_of(&self, number: u8) -> usize {
        usize::from(number.wrapping_sub(self.first) % NUMBERS)
    }

    pub fn bytes_in_flight(&self) -> usize {
        self.flights.iter().map(|flight| flight.length).sum()
    }

    fn pieces_in_flight(&self) -> usize {
        let pieces = self.flights.iter().filter(|flight| flight.cause < NUMBERS);
        pieces.count()
    }

    /// Whether a poll is on its way behind all the pieces.
    pub fn is_polling(&self) -> bool {
        (self.flights.back()).is_some_and(|flight| flight.cause >= NUMBERS)
    }

    pub fn has_credit_for_poll(&self) -> bool {
        self.bytes_in_flight() + MAX_POLL <= self.credit && self.flights.len() < MAX_IN_FLIGHT
    }

    /// Appends the next piece to `wire` if it may go now, and returns whether it has gone before.
    pub fn write_piece(&mut self, wire: &mut Vec<u8>) -> Option<bool> {
        let length = self.queue.get(self.next)?.symbols.len() + OVERHEAD;
        // Once a piece has arrived and was not taken, the board refuses all that follow it.
        if self.pieces_in_flight() < self.next
            || self.next >= MAX_PIECES_IN_FLIGHT
            || self.flights.len() >= MAX_IN_FLIGHT
            || self.bytes_in_flight() + length + POLL_CREDIT > self.credit
        {
            return None;
        }
        let piece = &mut self.queue[self.next];
        let cause = (self.first + self.next as u8) % NUMBERS;
        let header = cause + NUMBERS * u8::from(piece.content == Content::Memory);
        format::write(digit(header.into()), &piece.symbols, ETB, wire);
        if piece.sends == 0 && piece.content != Content::Memory {
            self.in_line = piece.content == Content::Part;
        }
        piece.sends = piece.sends.saturating_add(1);
        self.next += 1;
        self.flights.push_back(Flight { cause, length });
        Some(piece.sends > 1)
    }

    pub fn write_poll(&mut self, ending: &[u8], wire: &mut Vec<u8>) {
        if !self.has_credit_for_poll() && self.is_polling() {
            self.flights.pop_back();
        }
        let (cause, length) = (self.tag, 1 + ending.len());
        self.tag = Some(cause + 1)
            .filter(|tag| TAGS.contains(tag))
            .unwrap_or(*TAGS.start());
        wire.push(cause);
        wire.extend(ending);
        self.flights.push_back(Flight { cause, length });
    }

    /// Takes a report, and returns whether its cause is something that was sent.
    pub fn report(&mut self, expected: u8, cause: u8) -> bool {
        let is_known = self.land(cause);
        let taken = self.place_of(expected);
        if taken > 0 && (self.queue.get(taken - 1)).is_some_and(|piece| piece.sends > 0) {
            self.queue.drain(..taken);
            (self.first, self.next) = (expected, self.next.saturating_sub(taken));
            self.land(expected.wrapping_sub(1) % NUMBERS);
        }
        if self.pieces_in_flight() == 0 {
            self.next = 0;
        }
        is_known
    }

    /// Notes that the board has read this flight, and so all before it.
    fn land(&mut self, cause: u8) -> bool {
        let place = self.flights.iter().position(|flight| flight.cause == cause);
        self.flights.drain(..place.map_or(0, |place| place + 1));
        place.is_some()
    }
}
