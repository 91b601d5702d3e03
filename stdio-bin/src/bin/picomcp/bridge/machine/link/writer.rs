//! Hands bytes to the port a piece at a time, each only when the port has taken the last.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Pace, Time};

/// Ends a line so that it cannot be valid: no JSON ends in `!`.
pub const POISON: &[u8] = b"!\n";
const BURST_PIECE: usize = 1024;
/// What a board must be able to buffer if it starts to write just as a piece sets out.
const YIELDING_PIECE: usize = 64;

pub struct Writer {
    byte_time: Duration,
    unsent: VecDeque<u8>,
    pace: Pace,
    /// The port has part of a line.
    in_line: bool,
    /// The port has yet to take the last piece.
    pub in_write: bool,
    arrival: Time,
}

impl Writer {
    pub fn new(byte_time: Duration) -> Self {
        Self {
            byte_time,
            unsent: VecDeque::new(),
            pace: Pace::Burst,
            in_line: false,
            in_write: false,
            arrival: Time::ZERO,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.unsent.is_empty() && !self.in_write
    }

    pub fn unsent(&self) -> usize {
        self.unsent.len()
    }

    pub fn push(&mut self, bytes: &[u8], pace: Pace) {
        self.unsent.extend(bytes);
        self.pace = pace;
    }

    pub fn abort(&mut self) -> bool {
        let in_time = !self.unsent.is_empty();
        self.unsent.clear();
        if self.in_line {
            self.unsent.extend(POISON);
        }
        in_time
    }

    pub fn next_piece_at(&self) -> Option<Time> {
        (!self.in_write && !self.unsent.is_empty()).then_some(match self.pace {
            Pace::Burst => Time::ZERO,
            Pace::Yielding => self.arrival,
        })
    }

    /// The pace of the next piece, if its time has come.
    pub fn due(&self, now: Time) -> Option<Pace> {
        (self.next_piece_at()? <= now).then_some(self.pace)
    }

    pub fn take_piece(&mut self, now: Time) -> Vec<u8> {
        let length = self.unsent.len().min(match self.pace {
            Pace::Burst => BURST_PIECE,
            Pace::Yielding => YIELDING_PIECE,
        });
        let piece: Vec<_> = self.unsent.drain(..length).collect();
        self.in_line = !piece.ends_with(b"\n");
        self.in_write = true;
        self.arrival = self.arrival.max(now) + self.byte_time * length as u32;
        piece
    }

    pub fn written(&mut self, now: Time) {
        self.in_write = false;
        self.arrival = self.arrival.max(now);
    }

    /// A USB port is faster than its baud rate, so the estimate may have run ahead.
    pub fn drained(&mut self) {
        self.arrival = Time::ZERO;
    }

    pub fn arrival(&self) -> Time {
        self.arrival
    }
}
