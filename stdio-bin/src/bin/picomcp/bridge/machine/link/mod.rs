//! Turns whole messages into the port's bytes and back, one message a line.
//!
//! Line endings, the pace of the line and what the port has really taken are known only here. The
//! layer above gives and gets whole messages, and this one knows nothing of what they mean.

mod reader;
mod writer;

use std::time::Duration;

use super::Time;
use super::message::Message;
use reader::Reader;
use writer::Writer;

/// After this long without a byte, a board that is in mid-line no longer counts as writing.
const STALL: Duration = Duration::from_secs(1);
/// A board that writes frames back to back can put off ours only for this long, and for the time
/// that [`MAX_HOLD_BYTES`] take.
const MAX_HOLD: Duration = Duration::from_millis(500);
const MAX_HOLD_BYTES: usize = 256;
/// A pause of this many bytes shows that no further frame follows straight on.
const GAP: usize = 32;

pub enum Received {
    /// A valid message, and how long it took to arrive.
    Message(Message, Duration),
    /// Bytes that are no message, such as a log line.
    Noise(Vec<u8>),
    /// The noise just before this was a broken message.
    Fragment { id: Option<String>, is_reply: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// As fast as the port takes it: the board has no reason to stop reading.
    Burst,
    /// In small pieces at the speed of the line, pausing whenever the board writes.
    Yielding,
}

pub struct Link {
    byte_time: Duration,
    reader: Reader,
    writer: Writer,
    /// When the board will have been silent for long enough to be reading.
    quiet_at: Time,
    /// Since when we have been waiting for the board to stop writing.
    held_since: Option<Time>,
}

impl Link {
    pub fn new(byte_time: Duration) -> Self {
        Self {
            byte_time,
            reader: Reader::new(byte_time),
            writer: Writer::new(byte_time),
            quiet_at: Time::ZERO,
            held_since: None,
        }
    }

    /// How long the line takes to carry so many bytes.
    pub fn time_for(&self, bytes: usize) -> Duration {
        self.byte_time * u32::try_from(bytes).unwrap_or(u32::MAX)
    }

    /// How long a board that answers at once may take to be heard.
    pub fn latency(&self) -> Duration {
        self.time_for(GAP)
    }

    pub fn receive(&mut self, bytes: &[u8], now: Time) -> Vec<Received> {
        self.quiet_at = now + self.latency();
        self.reader.push(bytes, now)
    }

    /// What is left when the port has closed.
    pub fn finish(&mut self, now: Time) -> Vec<Received> {
        self.reader.end_line(now)
    }

    /// Text that has stood without a line ending for a while, such as a shell's prompt.
    pub fn take_stalled_text(&mut self, now: Time) -> Option<Vec<u8>> {
        let stalled = self.reader.last_byte()? + self.stall() <= now;
        stalled.then(|| self.reader.take_text())?
    }

    /// When the message now arriving began, unless it has fallen behind by `patience`.
    pub fn arriving(&self, now: Time, patience: Duration) -> Option<Time> {
        let (began, on_time_until) = self.reader.arriving()?;
        (now < on_time_until + patience + self.latency()).then_some(began)
    }

    /// Whether the board has written a message, or part of one, and has not ended the line.
    pub fn lacks_ending(&self, now: Time, patience: Duration) -> bool {
        self.reader.frames_begun() > usize::from(self.arriving(now, patience).is_some())
    }

    /// Whether the port has taken all that was sent.
    pub fn is_idle(&self) -> bool {
        self.writer.is_idle()
    }

    /// Whether to wait because the board is writing, and so not reading.
    pub fn must_hold(&mut self, now: Time, pace: Pace) -> bool {
        let since = self.held_since.unwrap_or(now);
        let between_frames = pace == Pace::Yielding && now < self.quiet_at;
        let began = (self.arriving(now, STALL)).or(between_frames.then_some(now));
        let limit = since + MAX_HOLD + self.time_for(MAX_HOLD_BYTES);
        let held = began.is_some_and(|began| began <= limit);
        self.held_since = held.then_some(since);
        held
    }

    /// Notes that the board has read all that was sent, and whether more is `waiting`.
    pub fn drained(&mut self, waiting: bool) {
        self.writer.drained();
        if !waiting {
            self.held_since = None;
        }
    }

    pub fn send(&mut self, message: &str, pace: Pace) {
        self.writer.push(message.as_bytes(), pace);
        self.writer.push(b"\n", pace);
    }

    /// Ends a message whose ending was lost on the way, so that the next is not joined to it.
    pub fn resynchronize(&mut self) {
        self.writer.push(b"\n", Pace::Burst);
    }

    /// Makes the board refuse whatever unfinished message it holds.
    pub fn discard_partial(&mut self) {
        self.writer.push(writer::POISON, Pace::Burst);
    }

    /// Gives up the message being sent. Returns whether that was in time to keep it from running.
    pub fn abort(&mut self) -> bool {
        self.writer.abort()
    }

    /// The next bytes for the port. No more follow until [`Self::written`].
    pub fn transmit(&mut self, now: Time) -> Option<Vec<u8>> {
        let pace = self.writer.due(now)?;
        let held = pace == Pace::Yielding && self.must_hold(now, pace);
        (!held).then(|| self.writer.take_piece(now))
    }

    /// Notes that the port has taken the bytes last transmitted.
    pub fn written(&mut self, now: Time) {
        self.writer.written(now);
    }

    /// When all that was transmitted should have reached the board.
    pub fn arrival(&self) -> Time {
        self.writer.arrival()
    }

    /// The times at which a method above may change its answer, given the same `patience`.
    pub fn timers(&self, patience: Duration) -> impl Iterator<Item = Time> {
        let late_at = (self.reader.arriving()).map(|(_, on_time)| on_time + self.latency());
        let timers = [
            self.writer.next_piece_at(),
            self.held_since.map(|_| self.quiet_at),
            self.reader.last_byte().map(|at| at + self.stall()),
            late_at.map(|at| at + STALL),
            late_at.map(|at| at + patience),
        ];
        timers.into_iter().flatten()
    }

    fn stall(&self) -> Duration {
        STALL + self.latency()
    }
}
