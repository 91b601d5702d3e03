//! Turns whole messages into the port's bytes and back: one message a line, or in the pieces of a
//! [checked] session.
//!
//! Line endings, the pace of the line and what the port has really taken are known only here. The
//! layer above gives and gets whole messages, and this one knows nothing of what they mean.

mod checked;
mod reader;
mod writer;

use std::time::Duration;

use super::Time;
use super::message::{Field, Message};
use checked::Session;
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
    /// The board has agreed to a checked session.
    Opened,
    /// It has read all that was sent before this [probe](Link::probe).
    Probed(u64),
    /// It has read all that was sent, but some of what it wrote could not be recovered.
    Lost,
    /// It has no session any more. The link is plain again.
    Closed { may_have_run: bool },
}

/// What has happened to the pieces of all checked sessions.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Counts {
    sent: u64,
    received: u64,
    damaged: u64,
    resent: u64,
    repaired: u64,
    losses: u64,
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
    /// Whether the board has shown that it has the checked link.
    is_offered: bool,
    session: Option<Box<Session>>,
    counts: Option<Counts>,
}

impl Link {
    pub fn new(byte_time: Duration) -> Self {
        Self {
            byte_time,
            reader: Reader::new(byte_time),
            writer: Writer::new(byte_time),
            quiet_at: Time::ZERO,
            held_since: None,
            is_offered: false,
            session: None,
            counts: None,
        }
    }

    /// Starts over as a plain link.
    pub fn restart(&mut self, byte_time: Duration) {
        let counts = self.counts;
        *self = Self::new(byte_time);
        self.counts = counts;
    }

    /// Ends the checked session. The connection stays, and may still be taking its last bytes.
    pub fn close_session(&mut self) {
        let in_write = self.writer.in_write;
        self.restart(self.byte_time);
        self.writer.in_write = in_write;
    }

    /// Begins a checked session if the board has offered one, and returns whether it has.
    pub fn open_session(&mut self) -> bool {
        if self.is_offered {
            self.session = Some(Box::new(Session::new(self.byte_time, self.latency())));
        }
        self.is_offered
    }

    pub fn is_checked(&self) -> bool {
        self.session.is_some()
    }

    pub fn report(&self) -> Option<String> {
        let Counts {
            sent,
            received,
            damaged,
            resent,
            repaired,
            losses,
        } = self.counts?;
        Some(format!(
            "checked link: pieces sent {sent}, received {received}, damaged {damaged}, \
            resent {resent}, repaired {repaired}; replies or events beyond repair {losses}"
        ))
    }

    /// Asks a checked link for [`Received::Probed`].
    pub fn probe(&mut self, id: u64) {
        self.session
            .iter_mut()
            .for_each(|session| session.probe(id));
    }

    /// A checked link polls while replies are awaited, since one may be lost without a trace.
    pub fn await_replies(&mut self, awaits: bool) {
        if let Some(session) = &mut self.session {
            session.awaits_replies = awaits;
        }
    }

    /// Lets a checked link send only once what a `reply` and its `request` will have again.
    pub fn remember(&mut self, request: &Message, reply: &Message) {
        if let (Some(session), Some(server)) = (&mut self.session, reply.get(Field::ServerInfo)) {
            let get = |field| request.get(field).unwrap_or_default();
            let parts = [Field::Capabilities, Field::ClientInfo].map(get);
            session.remember(server, get(Field::Meta), parts);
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

    /// Takes all the `bytes`, unless it stops at [`Received::Closed`].
    pub fn receive(&mut self, bytes: &mut &[u8], now: Time) -> Vec<Received> {
        if let Some(session) = &mut self.session {
            return session.receive(bytes, now, self.counts.get_or_insert_default());
        }
        self.quiet_at = now + self.latency();
        let mut received = self.reader.push(std::mem::take(bytes), now);
        let before = received.len();
        received.retain(|item| !matches!(item, Received::Noise(noise) if checked::is_piece(noise)));
        self.is_offered |= received.len() < before;
        received
    }

    /// What is left when the port has closed.
    pub fn finish(&mut self, now: Time) -> Vec<Received> {
        match &mut self.session {
            Some(session) => Vec::from_iter(session.take_text().map(Received::Noise)),
            None => self.reader.end_line(now),
        }
    }

    /// Text that has stood without a line ending for a while, such as a shell's prompt.
    pub fn take_stalled_text(&mut self, now: Time) -> Option<Vec<u8>> {
        let stalled = self.last_text()? + self.stall() <= now;
        stalled.then(|| match &mut self.session {
            Some(session) => session.take_text(),
            None => self.reader.take_text(),
        })?
    }

    fn last_text(&self) -> Option<Time> {
        match &self.session {
            Some(session) => session.text_heard_at(),
            None => self.reader.last_byte(),
        }
    }

    /// When the message now arriving began, and until when it has been on time.
    fn on_time(&self) -> Option<(Time, Time)> {
        match &self.session {
            Some(session) => session.arriving(),
            None => self.reader.arriving(),
        }
    }

    /// When the message now arriving began, unless it has fallen behind by `patience`.
    pub fn arriving(&self, now: Time, patience: Duration) -> Option<Time> {
        let (began, on_time_until) = self.on_time()?;
        (now < on_time_until + patience + self.latency()).then_some(began)
    }

    /// Whether the board has written a message, or part of one, and has not ended the line.
    pub fn lacks_ending(&self, now: Time, patience: Duration) -> bool {
        !self.is_checked()
            && self.reader.frames_begun() > usize::from(self.arriving(now, patience).is_some())
    }

    /// Whether the port has taken all that was sent, and on a checked link the board too.
    pub fn is_idle(&self) -> bool {
        self.writer.is_idle() && self.session.as_ref().is_none_or(|open| open.is_settled())
    }

    pub fn unsent(&self) -> usize {
        (self.session.as_ref()).map_or(self.writer.unsent(), |session| session.unsent())
    }

    /// Whether to wait because the board is writing, and so not reading.
    pub fn must_hold(&mut self, now: Time, pace: Pace) -> bool {
        if self.is_checked() {
            return false;
        }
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
        if let Some(session) = &mut self.session {
            return session.send(message);
        }
        self.writer.push(message.as_bytes(), pace);
        self.writer.push(b"\n", pace);
    }

    /// Ends a message whose ending was lost on the way, so that the next is not joined to it.
    pub fn resynchronize(&mut self) {
        self.writer.push(b"\n", Pace::Burst);
    }

    /// Makes the board refuse whatever unfinished message it holds, and offers it the checked link.
    pub fn greet(&mut self) {
        self.writer.push(checked::OFFER, Pace::Burst);
        self.writer.push(writer::POISON, Pace::Burst);
    }

    /// Gives up the message being sent. Returns whether that was in time to keep it from running.
    pub fn abort(&mut self) -> bool {
        match &mut self.session {
            Some(session) => session.abort(),
            None => self.writer.abort(),
        }
    }

    /// The next bytes for the port. No more follow until [`Self::written`].
    pub fn transmit(&mut self, now: Time) -> Option<Vec<u8>> {
        if let Some(session) = self.session.as_mut().filter(|_| self.writer.is_idle()) {
            let bytes = session.transmit(now, self.counts.get_or_insert_default())?;
            self.writer.in_write = true;
            return Some(bytes);
        }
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
        (self.session.as_ref()).map_or(self.writer.arrival(), |session| session.arrival)
    }

    /// Whether the bytes last transmitted were new, and not the link's own polls and repeats.
    pub fn has_advanced(&self) -> bool {
        self.session.as_ref().is_none_or(|open| open.has_advanced)
    }

    /// The times at which a method above may change its answer, given the same `patience`.
    pub fn timers(&self, patience: Duration) -> impl Iterator<Item = Time> {
        let late_at = self.on_time().map(|(_, on_time)| on_time + self.latency());
        let timers = [
            self.writer.next_piece_at(),
            self.held_since.map(|_| self.quiet_at),
            self.session.as_ref().and_then(|session| session.poll_at()),
            self.last_text().map(|at| at + self.stall()),
            late_at.map(|at| at + STALL),
            late_at.map(|at| at + patience),
        ];
        timers.into_iter().flatten()
    }

    fn stall(&self) -> Duration {
        STALL + self.latency()
    }
}
